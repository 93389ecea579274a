"""Picking each group's best matches from its candidates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import CostArray, Floats, Ints, Rows, count_up, expand, place_in_run
from ..grouping.groups import Chain
from ..preferences.answers import DISTANCE
from ..progress import Progress
from .candidates import Candidates, Picks
from .listing import list_best
from .match import Matcher
from .tiers import tolerances

# A group's tastes fit each member only roughly, so it must look through more places than one
# person would to do as well by them.
WIDER_POOL = 2
CELLS_AT_ONCE = 100_000  # groups times candidates: each item's values then stay in the cache


def pick_best_matches(
    batch: Candidates,
    matcher: Matcher,
    chains: Sequence[Chain],
    reach: CostArray,
    k: int,
    relaxation: float,
    progress: Progress,
) -> Iterator[Picks]:
    """Yield the picks of a batch's groups, a table of them at a time.

    `chains` and `reach` cover all groups. The trip always counts, so a chain without `distance`
    gets it at its end.
    """
    full = [
        chains[group] if DISTANCE in chains[group] else (*chains[group], DISTANCE)
        for group in batch.groups.tolist()
    ]
    spreads = {item: scale.spread for item, scale in matcher.scales.items()}
    done = 0
    for rows in _alike(np.array([len(chain) for chain in full]), batch.sizes):
        group = batch.groups[rows]
        place, cost = _table(batch, rows)
        match = matcher.match(group[:, None], place, cost, reach[group, None])
        names = np.array([full[row] for row in rows.tolist()]).T
        values, spread = np.empty((*names.shape, place.shape[1])), np.empty(names.shape)
        for item in np.unique(names).tolist():
            position, row = np.nonzero(names == item)
            if item == DISTANCE:
                values[position, row], spread[position, row] = cost[row], reach[group[row]]
            else:
                values[position, row] = matcher.criteria[item][place[row]]
                spread[position, row] = spreads[item]
        values[np.isnan(values)] = np.inf
        values[:, np.isnan(cost)], match[np.isnan(cost)] = np.nan, -np.inf

        part = progress.part(done / len(full), (done + len(rows)) / len(full))
        row, column, tier = list_best(match, values, tolerances(spread, relaxation), k, part)
        yield Picks(group[row], place[row, column], cost[row, column], tier)
        done += len(rows)


def _alike(length: Ints, size: Ints) -> Iterator[Rows]:
    """Split rows into tables whose chains are of one length, and whose sizes are within double."""
    width = 2 ** np.ceil(np.log2(size)).astype(np.int64)
    for each_length, each_width in sorted(set(zip(length.tolist(), width.tolist(), strict=True))):
        rows = np.flatnonzero((length == each_length) & (width == each_width))
        yield from np.array_split(rows, min(len(rows) * each_width // CELLS_AT_ONCE + 1, len(rows)))


def _table(batch: Candidates, rows: Rows) -> tuple[Rows, Floats]:
    """Lay out some groups' places and costs, a row each by cost and id. Spare cells cost NaN."""
    row, step = expand(np.diff(batch.first)[rows])
    pair = batch.first[rows][row] + step
    at, places = batch.placed.places_at(batch.node[pair])
    row = row[at]
    shape = len(rows), int(batch.sizes[rows].max())
    place, cost = np.zeros(shape, dtype=np.int64), np.full(shape, np.nan)
    cell = row, place_in_run(row)
    place[cell], cost[cell] = places, batch.cost[pair[at]]
    order = count_up(len(rows))[:, None], np.lexsort((place, cost))
    return place[order], cost[order]
