"""Costs to the k cheapest targets, or between given pairs, by searches that widen as needed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import breadth_first_order
from scipy.spatial import cKDTree

from ..arrays import Bools, Floats, Ints, expand, norms
from ..progress import Progress
from .graph import Graph
from .search import Block, search

DETOUR = 1.8
WIDENING = (1.0, 1.5, 2.5, 5.0, 15.0, 100.0, np.inf)


@dataclass(frozen=True)
class Pairs:
    """Costs from rows of a list of sources to nodes."""

    row: Ints
    node: Ints
    cost: Floats


def cheapest_targets(
    graph: Graph, sources: Ints, weight: Ints, k: int, max_cost: float, progress: Progress
) -> Pairs:
    """Find each source's cheapest nodes until their weights add up to `k`, with ties."""
    targets = np.flatnonzero(weight)
    found: list[tuple[Ints, Ints, Floats]] = [(sources[:0], sources[:0], np.empty(0))]
    if not (len(sources) and len(targets)):
        return Pairs(*found[0])
    wanted = np.minimum(np.bincount(graph.component, weight)[graph.component[sources]], k)

    def collect(block: Block, rows: Ints, limits: Floats) -> Bools:
        cost, nodes = graph.rounded(block.cost), block.nodes % len(weight)
        count = min(k, cost.shape[1])
        if not count:
            return np.isinf(limits)
        near = np.argpartition(cost, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(cost, near, 1).argsort(axis=1), 1)
        enough = np.cumsum(weight[nodes[near]], axis=1) >= wanted[rows, None]
        each = np.arange(len(rows))
        last = np.where(enough[:, -1], cost[each, near[each, enough.argmax(axis=1)]], np.inf)
        done = graph.beyond(last) <= limits
        bound = np.minimum(last, min(max_cost, np.finfo(float).max))
        row, column = np.nonzero(cost <= np.where(done, bound, -1)[:, None])
        found.append((rows[row], nodes[column], cost[row, column]))
        return done

    spots = int(np.ceil(min(k / weight[targets].mean(), len(targets))))
    # The guess needs only the targets' density, so a sample does where they abound.
    stride = max(min(spots // 4, len(targets) // (20 * len(sources) + 1)), 1)
    spots = max(spots // stride, 1)
    tree = cKDTree(graph.space_of(targets[::stride]), balanced_tree=False, compact_nodes=False)
    straight = tree.query(graph.space_of(sources), [spots], workers=-1)[0][:, 0]
    pending = np.flatnonzero(wanted)
    is_target = np.bincount(graph.arrival(targets), minlength=graph.matrix.shape[0]) > 0
    _widen(graph, sources, pending, straight, is_target, max_cost, collect, progress)
    return Pairs(*(np.concatenate(column) for column in zip(*found, strict=True)))


def pair_costs(graph: Graph, start: Ints, end: Ints, max_cost: float, progress: Progress) -> Floats:
    """Return the cost from each start node to its end node; infinite if none within `max_cost`."""
    cost = np.full(len(start), np.inf)
    pairs = np.flatnonzero(_may_reach(graph, start, end))
    pairs = pairs[np.argsort(start[pairs], kind="stable")]
    sources, first, counts = np.unique(start[pairs], return_index=True, return_counts=True)
    if not len(sources):
        return cost

    def collect(block: Block, rows: Ints, _limits: Floats) -> Bools:
        row, step = expand(counts[rows])
        pair = pairs[first[rows][row] + step]
        cost[pair] = block.cost_to(row, graph.arrival(end[pair]))
        return np.bincount(row, np.isinf(cost[pair])) == 0

    straight = norms(
        np.repeat(graph.space_of(sources), counts, axis=0) - graph.space_of(end[pairs])
    )
    is_target = np.bincount(graph.arrival(end[pairs]), minlength=graph.matrix.shape[0]) > 0
    farthest = np.maximum.reduceat(straight, first)
    _widen(
        graph, sources, np.arange(len(sources)), farthest, is_target, max_cost, collect, progress
    )
    cost = graph.rounded(cost)
    return np.where(cost <= max_cost, cost, np.inf)


def _may_reach(graph: Graph, start: Ints, end: Ints) -> Bools:
    """Rule out the pairs for which a search would cover the whole network in vain."""
    network = graph.network
    graph = (
        graph.with_any_turn
    )  # what no trip reaches with every turn allowed, none does with fewer
    possible = graph.component[start] == graph.component[end]
    if graph.reversed is not graph:
        # Whatever a node downstream of the main roads reaches is downstream of them too.
        main = np.bincount(np.maximum(network.strong_component, 0)).argmax()
        hub = network.tail[np.argmax(network.strong_component == main)]
        downstream = np.zeros(len(graph.node_spot), dtype=bool)
        downstream[breadth_first_order(graph.matrix, hub, return_predecessors=False)] = True
        possible &= downstream[end] | ~downstream[start]
    return possible


def _widen(
    graph: Graph,
    sources: Ints,
    pending: Ints,
    straight: Floats,
    is_target: Bools,
    max_cost: float,
    collect: Callable[[Block, Ints, Floats], Bools],
    progress: Progress,
) -> None:
    """Search from a guess based on straight-line metres, then further, until `collect` is content.

    `collect` gets a block, its rows of `sources`, and their limits (infinite on a last try).
    """
    horizon = min(max_cost, float(graph.matrix.data.sum())) + graph.resolution
    guess = (straight * DETOUR + 20.0) * graph.rate
    space = graph.space_of(sources)
    for attempt, factor in enumerate(WIDENING):
        limits = np.minimum(guess[pending] * factor, horizon)
        final = np.where(limits == horizon, np.inf, limits)
        done = np.isinf(final)
        part = progress.part(1 - 0.4**attempt, 1 - 0.4 ** (attempt + 1))
        for block in search(
            graph.matrix, sources[pending], space[pending], limits, is_target, part
        ):
            done[block.rows] |= collect(block, pending[block.rows], final[block.rows])
        pending = pending[~done]
