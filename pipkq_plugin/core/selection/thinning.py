"""Dropping, from very many candidates, those that cannot change the first k.

A place that k others dominate outright is listed after all of them. Whatever it beats, they beat
too, so dropping it frees nothing. Values have a row for each item, and lower is better.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Rows, count_up

WORTHWHILE_K = 32  # for a shorter list, testing lazily costs less than the sorts here
WORTHWHILE_SURPLUS = 4  # times k: fewer candidates leave little to drop
GROWTH = 1.4  # from one box to the next
STRONGEST, STRONG_AT_ONCE = 256, 16  # places tried as dominators; more would drop few more


def thin(items: Sequence[Floats] | Floats, k: int) -> Rows:
    """Return the columns to keep, in order, for a long list on few items.

    Any box that holds k places dominates all that lies beyond its far corner.
    """
    count = len(items[0])
    if k < WORTHWHILE_K or count < WORTHWHILE_SURPLUS * k:
        return count_up(count)
    kept = np.argsort(items[0])
    values = np.take(items, kept, axis=1)
    others = np.zeros(count, dtype=np.int64)  # each place's worst rank on the other items
    for row in values[1:]:
        order = np.argsort(row)
        others[order] = np.maximum(others[order], count_up(count))
    # Each box holds the k that are best on the other items, of ever more of the best on the first.
    among = k
    while among <= len(kept):
        corner = values[:, np.argpartition(others[:among], k - 1)[:k]].max(axis=1, keepdims=True)
        stays = (values < corner).any(axis=0) | (values == corner).all(axis=0)
        kept, values, others = kept[stays], values.compress(stays, axis=1), others[stays]
        among = int(among * GROWTH) + 1
    return np.sort(kept)


def thin_spots(values: Floats, strength: Floats, spot: Rows, k: int) -> Rows:
    """Return the columns to keep, in order, for a short list from many places on few spots.

    Places on one spot cost the same from everywhere, so what they do to each other holds for every
    group that weighs these items. Only those of the greatest `strength` are tried as dominators.
    """
    strong = np.argpartition(-strength, min(STRONGEST, len(spot)) - 1)[:STRONGEST]
    strong = strong[np.argsort(-strength[strong])]
    # The strongest k of one spot dominate all that lies there beyond the far corner of their box.
    box = strong[spot[strong] == spot[strong[0]]][:k]
    corner = values[:, box].max(axis=1, keepdims=True) if len(box) == k else np.inf
    kept = np.flatnonzero((spot != spot[box[0]]) | (values <= corner).any(axis=0))

    # A place that is no worse on any item, and has another total, is better on some item.
    def table_of(columns: Rows) -> Floats:
        some = values.take(columns, axis=1)
        return np.vstack([spot.take(columns), np.where(np.isinf(some), 0, some).sum(axis=0), some])

    table, rest = table_of(strong), table_of(kept)
    dominators = np.zeros(len(kept), dtype=np.int64)
    for first in range(0, len(strong), STRONG_AT_ONCE):
        some = table[:, first : first + STRONG_AT_ONCE, None]
        dominates = (some[0] == rest[0]) & (some[1] != rest[1])
        for theirs, own in zip(some[2:], rest[2:], strict=True):
            dominates &= theirs <= own
        dominators += dominates.sum(axis=0, dtype=np.int8)
        stays = np.flatnonzero(dominators < k)
        kept, dominators, rest = kept.take(stays), dominators.take(stays), rest.take(stays, axis=1)
    return kept
