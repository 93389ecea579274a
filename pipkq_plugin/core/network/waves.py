"""One search from many sources at once, as a wave that numpy moves a whole front at a time.

This is delta-stepping (Meyer and Sanders, 2003). A node may be reached again at a lower cost, and
then passes that on, so the costs are Dijkstra's. On a wide front it takes half of scipy's time and,
unlike scipy, lets other threads run.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import BATCH, CostArray, Nodes, Rows, count_up, offsets, runs_of
from ..progress import SILENT, Progress
from .spots import NOWHERE

ARCS_A_STEP = 400  # a step's fixed cost is what scipy takes for this many arcs
NARROWEST_FRONT = 10_000  # below this scipy is as quick
MOST_ARCS = 4_000_000  # for scipy, which holds up all other threads, and Cancel, while it searches
FRONT_DEPTH = 5  # usual arcs; a deeper front takes fewer steps, but reaches more nodes twice
SAMPLE = 1000  # arcs from which the usual cost is found


def usual_cost(matrix: csr_array) -> float:
    """Return about the median cost of the arcs that are not free."""
    costs = matrix.data[:: matrix.nnz // SAMPLE + 1]
    return float(np.median(costs[costs > 0])) if costs.any() else 1.0


def step_from(matrix: csr_array, nodes: Nodes, cost: CostArray) -> tuple[Rows, Nodes, CostArray]:
    """Take every arc out of nodes. Return its row of `nodes`, its head, and the cost there."""
    first = matrix.indptr.take(nodes)
    before = offsets(matrix.indptr[1:].take(nodes) - first)
    row = runs_of(before)
    arc = (first - before[:-1]).take(row) + count_up(len(row))
    return row, matrix.indices.take(arc).astype(np.int64), cost.take(row) + matrix.data.take(arc)


def without_repeats(rows: Rows, scratch: Rows) -> Rows:
    """Keep one of each row, in no order. `scratch` has a cell for each, and is overwritten."""
    position = np.arange(len(rows), dtype=scratch.dtype)
    scratch[rows] = position
    return rows.compress(scratch.take(rows) == position)


def nearest_sources(
    matrix: csr_array, sources: Nodes, limit: float = np.inf, progress: Progress = SILENT
) -> tuple[CostArray, Nodes]:
    """Return each row's cost from the nearest of the distinct sources, and that source.

    Past the `limit` they are infinite and `NOWHERE`. Of sources that tie, any may be named.
    """
    # On a map, the length of the front grows as the root of the nodes times the sources.
    is_wide = (matrix.shape[0] * len(sources)) ** 0.5 >= NARROWEST_FRONT
    if (is_wide or matrix.nnz > MOST_ARCS) and (found := _wave(matrix, sources, limit, progress)):
        return found
    cost, _, source = dijkstra(
        matrix, indices=sources, min_only=True, return_predecessors=True, limit=limit
    )
    return cost, np.maximum(source, NOWHERE)


def _wave(
    matrix: csr_array, sources: Nodes, limit: float, progress: Progress
) -> tuple[CostArray, Nodes] | None:
    """Move the wave to its end, or give up once it has proved too narrow, as on one long road."""
    size, depth = matrix.shape[0], FRONT_DEPTH * usual_cost(matrix)
    cost, source = np.full(size, np.nextafter(limit, np.inf)), np.full(size, NOWHERE, np.int32)
    cost[sources], source[sources] = 0, sources
    pending, scratch = sources.astype(np.int64), np.empty(size, dtype=np.int32)
    for _ in range(matrix.nnz // ARCS_A_STEP):
        progress.at()
        so_far = cost.take(pending)
        is_next = so_far <= so_far.min(initial=np.inf) + depth
        front, lowered = pending.compress(is_next), [pending.compress(~is_next)]
        for first in range(0, len(front), BATCH):
            nodes = front[first : first + BATCH]
            row, head, offer = step_from(matrix, nodes, cost.take(nodes))
            better = np.flatnonzero(offer < cost.take(head))
            row, head, offer = row.take(better), head.take(better), offer.take(better)
            np.minimum.at(cost, head, offer)
            won = np.flatnonzero(offer == cost.take(head))
            lowered.append(head.take(won))
            source[lowered[-1]] = source.take(nodes.take(row.take(won)))
        pending = without_repeats(np.concatenate(lowered), scratch)
        if not len(pending):
            cost[source == NOWHERE] = np.inf
            return cost, source
    return None
