"""Costs to the k cheapest targets, to all within a limit, or between given pairs."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from ..arrays import (
    Bools,
    CostArray,
    Ints,
    Labels,
    Nodes,
    Rows,
    components,
    count_up,
    distinct,
    expand,
    norms,
    offsets,
    order_of,
    pair_keys,
    place_in_run,
)
from ..progress import Progress
from .best import Best
from .floods import Floods, flood
from .graph import Graph, arc_matrix, arc_tails
from .search import Block, search
from .targets import Quest
from .widening import Searches, first_guess, widen


@dataclass(frozen=True)
class Pairs:
    """Costs from rows of a list of sources to nodes."""

    row: Rows
    node: Nodes
    cost: CostArray


def cheapest_targets(
    graph: Graph,
    sources: Nodes,
    weight: Ints,
    k: int,
    max_cost: float,
    progress: Progress,
    precedence: Ints | None = None,
) -> Pairs:
    """Find each source's cheapest nodes until their weights add up to `k`, in no order.

    `weight` and `precedence` have a row for each node. All nodes that tie for the last place are
    listed or, with `precedence`, at least the `k` of them for which that is least.
    """
    targets = np.flatnonzero(weight)
    if not (len(sources) and len(targets)):
        return Pairs(sources[:0], sources[:0], np.empty(0))
    # Rows that reach each other for free are one zone, with one search and one column for them all.
    matrix, zone = progress.muted.await_call(lambda: _merge_free(graph))
    sample, search_of = distinct(zone[sources])
    rank = count_up(len(targets)) if precedence is None else precedence[targets]
    order = np.argsort(pair_keys(zone[graph.arrival(targets)], rank))
    targets, rank = targets[order], rank[order]
    ends = zone[graph.arrival(targets)]
    component = progress.muted.await_call(lambda: graph.component)
    within_reach = np.bincount(component, weight)[component[sources[sample]]]
    best = Best(
        graph=graph,
        weight=np.bincount(ends, weight[targets], matrix.shape[0]).astype(np.int64),
        wanted=np.minimum(within_reach, k).astype(np.int64),
        max_cost=max_cost,
        rank_of=None if precedence is None else lambda zones: rank[np.searchsorted(ends, zones)],
    )

    starts = sources[sample]
    Quest(best, matrix, zone[starts], graph.space_of(starts), targets, ends).settle(progress)
    if precedence is not None:
        targets, ends = (each[place_in_run(ends) < k] for each in (targets, ends))

    def from_zones() -> Pairs:
        row, end, cost = (np.concatenate(column) for column in zip(*best.found, strict=True))
        pair, target = _members(ends, end, matrix.shape[0])
        pair_of, source = _members(search_of, row[pair], len(sample))
        return Pairs(source, targets[target[pair_of]], cost[pair[pair_of]])

    return progress.part(1, 1).await_call(from_zones)


def targets_within(
    graph: Graph, sources: Nodes, limits: CostArray, weight: Ints, progress: Progress
) -> Pairs:
    """List the nodes with some weight within each source's limit, unrounded and in no order.

    The graph has no restricted turns.
    """
    never_enough = np.full(len(sources), weight.sum() + 1)
    is_left = np.ones(len(sources), dtype=bool)
    found: list[tuple[Rows, Nodes, CostArray]] = [(count_up(0), count_up(0), np.empty(0))]
    for some in flood(Floods(graph.matrix, weight, sources, limits, never_enough), 0, progress):
        is_left[some.rows] = is_cut_short = np.isfinite(some.complete)
        kept = ~is_cut_short[some.search]
        found.append((some.rows[some.search[kept]], some.node[kept], some.cost[kept]))
    rest = np.flatnonzero(is_left)
    space = graph.space_of(sources[rest])
    for block in search(graph.matrix, sources[rest], space, limits[rest], weight > 0, progress):
        row, column = np.nonzero(np.isfinite(block.cost))
        found.append((rest[block.rows[row]], block.nodes[column], block.cost[row, column]))
    return Pairs(*(np.concatenate(column) for column in zip(*found, strict=True)))


def pair_costs(
    graph: Graph, start: Nodes, end: Nodes, max_cost: float, progress: Progress
) -> CostArray:
    """Return the cost from each start node to its end node; infinite if none within `max_cost`."""
    cost = np.full(len(start), np.inf)
    pairs = np.flatnonzero(_may_reach(graph.with_any_turn, start, end))
    pairs = pairs[np.argsort(start[pairs], kind="stable")]
    sources, first, counts = np.unique(start[pairs], return_index=True, return_counts=True)
    if not len(sources):
        return cost
    space, arrival = graph.space_of(sources), graph.arrival(end)

    def collect(block: Block, rows: Rows, _limits: CostArray) -> Bools:
        row, step = expand(counts[rows])
        pair = pairs[first[rows][row] + step]
        cost[pair] = block.cost_to(row, arrival[pair])
        return np.bincount(row, np.isinf(cost[pair])) == 0

    beeline = norms(np.repeat(space, counts, axis=0) - graph.space_of(end[pairs]))
    guess = first_guess(graph, np.maximum.reduceat(beeline, first))
    searches = Searches(graph.matrix, sources, space, guess, np.zeros(len(sources)))
    is_target = np.bincount(arrival[pairs], minlength=graph.matrix.shape[0]) > 0
    widen(graph, searches, is_target, max_cost, collect, count_up(len(sources)), progress)
    cost = graph.rounded(cost)
    return np.where(cost <= max_cost, cost, np.inf)


def _merge_free(graph: Graph) -> tuple[csr_array, Labels]:
    """Return the matrix of the zones within which all trips are free, and each row's zone."""
    matrix = graph.matrix
    if graph.forward.all() and graph.backward.all():
        return matrix, count_up(matrix.shape[0])
    tails, heads, free = arc_tails(matrix), matrix.indices, matrix.data == 0
    zone = components(matrix.shape[0], tails[free], heads[free], "strong")
    arcs = np.flatnonzero(zone[tails] != zone[heads])
    tails, heads = zone[tails[arcs]], zone[heads[arcs]]
    return arc_matrix(int(zone.max()) + 1, tails, heads, matrix.data[arcs]), zone


def _members(group: Labels, wanted: Labels, count: int) -> tuple[Rows, Rows]:
    """List the members of each wanted group: the row of `wanted`, and the row of `group`."""
    sizes = np.bincount(group, minlength=count)
    row, step = expand(sizes[wanted])
    return row, order_of(group)[offsets(sizes)[wanted[row]] + step]


def _may_reach(graph: Graph, start: Nodes, end: Nodes) -> Bools:
    """Rule out the pairs for which a search would cover the whole network in vain."""
    network = graph.network
    possible = graph.component[start] == graph.component[end]
    if graph.reversed is not graph:
        # Whatever a node downstream of the main roads reaches is downstream of them too.
        main = np.bincount(np.maximum(network.strong_component, 0)).argmax()
        hub = network.tail[np.argmax(network.strong_component == main)]
        downstream = np.zeros(len(graph.node_spot), dtype=bool)
        downstream[breadth_first_order(graph.matrix, hub, return_predecessors=False)] = True
        possible &= downstream[end] | ~downstream[start]
    return possible
