"""Dropping, from very many candidates, those that cannot change the first k."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Rows, count_up

WORTHWHILE_K = 32  # for a shorter list, testing lazily costs less than the sorts here
WORTHWHILE_SURPLUS = 4  # times k: fewer candidates leave little to drop
GROWTH = 1.4  # from one box to the next


def thin(items: Sequence[Floats] | Floats, k: int) -> Rows:
    """Return the columns of (items, candidates) to keep, in order. Lower values are better.

    A place that k others dominate outright is listed after all of them. Whatever it beats, they
    beat too, so dropping it frees nothing. Any box that holds k places shows such ones: all beyond
    its far corner.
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
