"""Costs from many nodes to many nodes of a directed graph, a batch at a time.

scipy's Dijkstra climbs a `Hierarchy` from each source and crosses its core, which is a small
search. The descent then needs no queue: it is one sweep, level by level, for many sources at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints, expand, run_starts
from ..network.search import Block
from ..progress import SILENT, Progress
from .hierarchy import Hierarchy, build_hierarchy

CELLS_A_BATCH = 4_000_000  # 32 MB of costs
CELLS_A_SWEEP = 500_000  # nodes times sources; a larger table falls out of the processor's cache
FEWEST_A_SWEEP = 16  # numpy is slow on shorter rows
NEIGHBOURS = 128  # sources that share one bounded subgraph; more would make it needlessly wide


def cost_matrix(
    matrix: csr_array,
    sources: Ints,
    targets: Ints,
    progress: Progress = SILENT,
    kind: DTypeLike = float,
) -> Floats:
    """Return the least costs, shaped (sources, targets); infinite where there is no way.

    `matrix` is as for `build_hierarchy`. Nodes may repeat. Costs are not rounded, but are stored
    as `kind`.
    """
    searches = min(len(sources), len(targets))
    hierarchy = build_hierarchy(matrix, searches, progress.part(0, 0.2))
    return costs_between(hierarchy, sources, targets, progress.part(0.2, 1), kind)


def cost_batches(
    matrix: csr_array, sources: Ints, targets: Ints, progress: Progress = SILENT
) -> Iterator[tuple[slice, Floats]]:
    """Yield `cost_matrix` from top to bottom, as a slice of the sources and their rows."""
    step = max(CELLS_A_BATCH // max(len(targets), 1), 1)
    searches = min(step, len(sources), len(targets)) * -(-len(sources) // step)
    hierarchy = build_hierarchy(matrix, searches, progress.part(0, 0))
    for first in range(0, len(sources), step):
        rows = slice(first, min(first + step, len(sources)))
        part = progress.part(rows.start / len(sources), rows.stop / len(sources))
        yield rows, costs_between(hierarchy, sources[rows], targets, part)


def costs_between(
    hierarchy: Hierarchy,
    sources: Ints,
    targets: Ints,
    progress: Progress = SILENT,
    kind: DTypeLike = float,
) -> Floats:
    """Return `cost_matrix` on a hierarchy that is already built, searching from the fewer side."""
    cost = np.empty((len(sources), len(targets)), dtype=kind)
    # The first columns written would otherwise fetch all the memory in one long, deaf step.
    for part in np.array_split(cost, cost.size // CELLS_A_BATCH + 1):
        progress.at()
        part.fill(np.inf)
    by_target = cost.T
    if len(targets) < len(sources):
        hierarchy, sources, targets, by_target = hierarchy.reversed, targets, sources, cost
    if not cost.size:
        return cost
    sources, targets = hierarchy.rank[sources], hierarchy.rank[targets]
    descent = _Descent.plan(hierarchy, _above(hierarchy.entering, targets))
    for rows, found in _sweep(hierarchy, descent, sources, targets, np.inf):
        by_target[:, rows] = found
        progress.at(rows.stop / len(sources))
    return cost


def costs_within(
    matrix: csr_array,
    sources: Ints,
    space: Floats,
    targets: Ints,
    limit: float,
    progress: Progress = SILENT,
) -> Iterator[Block]:
    """Yield the costs from each source to the targets within `limit`, a neighbourhood at a time.

    `space` says roughly where each source is. Every source is in one block, whose `nodes` are
    rising rows of `targets`. A cost past the limit is infinite.
    """
    if not len(sources):
        return
    order = cKDTree(space).indices
    # A few trial searches show how many whole ones the bounded ones amount to.
    trials = sources[order[len(order) // 8 :: max(len(order) // 4, 1)]]
    reached = np.isfinite(dijkstra(matrix, indices=trials, limit=limit)).mean()
    hierarchy = build_hierarchy(matrix, len(sources) * reached, progress.part(0, 0.1))
    target_ranks = hierarchy.rank[targets]
    for first in range(0, len(order), NEIGHBOURS):
        some = order[first : first + NEIGHBOURS]
        # A path within the limit stays, with its twin in the hierarchy, among these nodes.
        near = np.isfinite(dijkstra(matrix, indices=sources[some], limit=limit, min_only=True))
        ranks = np.sort(hierarchy.rank[near])
        columns = np.flatnonzero(near[targets])
        descent = _Descent.plan(hierarchy, ranks)
        starts, ends = hierarchy.rank[sources[some]], target_ranks[columns]
        for rows, found in _sweep(hierarchy, descent, starts, ends, limit):
            progress.at(0.1 + 0.9 * (first + rows.stop) / len(order))
            found[found > limit] = np.inf
            yield Block(some[rows], columns, found.T)


@dataclass(frozen=True)
class _Descent:
    """A plan for lowering the costs in a table that has a row for each of some ranks.

    Within a level the rows with the most arcs come first. So the n-th arcs of all its rows lower
    one unbroken run of the table, in one call.

    Attributes
    ----------
    row
        For each rank, its row. Those left out share one last row, which stays infinite.
    tail, cost
        For each arc, ordered by level, then by n and then by row: where from, and its cost.
    runs
        For each level, its runs: the first row, the first arc and the arc after the last.
    """

    size: int
    row: Ints
    tail: Ints
    cost: Floats
    runs: list[list[list[int]]]

    @classmethod
    def plan(cls, hierarchy: Hierarchy, ranks: Ints) -> _Descent:
        entering, level = hierarchy.entering, hierarchy.level[ranks]
        degree = np.where(level > 0, entering.indptr[ranks + 1] - entering.indptr[ranks], 0)
        order = np.argsort(level << 32 | (degree.max() - degree), kind="stable")
        ranks, level, degree = ranks[order], level[order], degree[order]
        row = np.full(len(hierarchy.rank), len(ranks), dtype=np.int32)
        row[ranks] = np.arange(len(ranks))

        head, nth = expand(degree)
        order = np.argsort(level[head] << 32 | nth, kind="stable")
        head, nth = head[order], nth[order]
        arc = entering.indptr[ranks[head]] + nth
        bounds = np.append(np.flatnonzero(run_starts(level[head], nth)), len(arc))
        runs = np.column_stack([head[bounds[:-1]], bounds[:-1], bounds[1:]]).tolist()
        opens = [*np.flatnonzero(nth[bounds[:-1]] == 0).tolist(), len(runs)]
        by_level = [runs[first:last] for first, last in pairwise(opens)]
        tails = row[entering.indices[arc]].astype(np.intp)
        return cls(len(ranks) + 1, row, tails, entering.data[arc, None], by_level)

    def lower(self, table: Floats) -> None:
        """Complete the costs that the climb left in `table`, shaped (size, sources)."""
        for runs in self.runs:
            start, end = runs[0][1], runs[-1][2]
            offers = table.take(self.tail[start:end], axis=0)
            offers += self.cost[start:end]
            for row, first, last in runs:
                run = table[row : row + last - first]
                np.minimum(run, offers[first - start : last - start], out=run)


def _above(arcs: csr_array, ranks: Ints, limit: float = np.inf) -> Ints:
    """Return, in order, the given ranks and all that can be climbed to from them."""
    return np.flatnonzero(np.isfinite(dijkstra(arcs, indices=ranks, limit=limit, min_only=True)))


def _climb(hierarchy: Hierarchy, sources: Ints, limit: float) -> tuple[Ints, Floats]:
    """Return the ranks above some sources, and their costs shaped (sources, those ranks).

    Where the core has its own cost matrix, the searches stop at their doors into the core.
    """
    across = hierarchy.across
    arcs = hierarchy.leaving if across is None else hierarchy.up_to_core
    ranks = _above(arcs, sources, limit)
    if across is not None:
        ranks = np.concatenate([np.arange(len(across)), ranks[ranks >= len(across)]])
    cost = dijkstra(arcs[ranks][:, ranks], indices=np.searchsorted(ranks, sources), limit=limit)
    if across is not None:
        for in_core in cost[:, : len(across)]:
            doors = np.flatnonzero(in_core < np.inf)
            in_core[:] = (across[doors] + in_core[doors, None]).min(axis=0, initial=np.inf)
    return ranks, cost


def _sweep(
    hierarchy: Hierarchy, descent: _Descent, sources: Ints, targets: Ints, limit: float
) -> Iterator[tuple[slice, Floats]]:
    """Yield slices of the sources with their costs, shaped (targets, sources). All are ranks.

    Costs past `limit` may be too high.
    """
    # The core may be the whole graph, and a climb has a column for each of its nodes.
    a_climb = max(min(NEIGHBOURS, CELLS_A_BATCH // hierarchy.core), 1)
    a_sweep = max(CELLS_A_SWEEP // descent.size, FEWEST_A_SWEEP)
    ends = descent.row[targets]
    for first in range(0, len(sources), a_climb):
        ranks, climbed = _climb(hierarchy, sources[first : first + a_climb], limit)
        shared = np.flatnonzero(descent.row[ranks] < descent.size - 1)
        for some in np.array_split(np.arange(len(climbed)), -(-len(climbed) // a_sweep)):
            table = np.full((descent.size, len(some)), np.inf)
            table[descent.row[ranks[shared]]] = climbed[some[0] : some[-1] + 1].T[shared]
            descent.lower(table)
            yield slice(first + some[0], first + some[-1] + 1), table.take(ends, axis=0)
