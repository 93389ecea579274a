"""Cheapest routes, along the roads' real shapes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .. import limits
from ..arrays import (
    XY,
    Array,
    CostArray,
    Nodes,
    Rows,
    Spots,
    count_up,
    distinct,
    expand,
    least_by,
    norms,
    offsets,
    order_of,
    pair_keys,
    places_among,
    run_starts,
    sorted_set,
)
from ..geometry import LineGeometry
from ..progress import SILENT, Progress
from .graph import Graph
from .search import Block, search

VERTICES_AT_ONCE = 400_000


def draw_routes(
    graph: Graph, start: Nodes, end: Nodes, cost: CostArray, progress: Progress = SILENT
) -> LineGeometry:
    """Return a line from each start node to its end node, which is known to be `cost` away."""
    straight = norms(graph.space_of(start) - graph.space_of(end))
    _check_size(int(straight.sum() / _spacing(graph)))
    rows, batches, vertices = [count_up(0)], [LineGeometry(np.empty((0, 2)), count_up(0))], 0
    for pairs, route, arc in walk_routes(graph, start, end, cost, progress):
        rows.append(pairs)
        batches.append(_draw(graph, graph.node_spot[start[pairs]], route, arc))
        _check_size(vertices := vertices + len(batches[-1].xy))
    counts, row = np.concatenate([each.counts for each in batches]), np.concatenate(rows)
    counts = counts[order_of(row)]
    xy, first = np.empty((vertices, 2)), offsets(counts)
    while batches:
        line, step = expand((batch := batches.pop()).counts)
        _as_pairs(xy)[first[rows.pop()].take(line) + step] = _as_pairs(batch.xy)
    return LineGeometry(xy, counts)


def _as_pairs(xy: XY) -> Array:
    """View each vertex as one number, which numpy moves several times quicker than a row."""
    return xy.view(np.complex128)[:, 0]


def _draw(graph: Graph, start: Spots, route: Rows, arc: Rows) -> LineGeometry:
    """Draw a batch of `walk_routes`, whose routes begin at `start`."""
    # Routes share most of their arcs, so each arc is traced once.
    sample, stretch = distinct(arc)
    backwards, edge = np.divmod(arc[sample], len(graph.start))
    near = np.where(backwards, graph.end[edge], graph.start[edge])
    far = np.where(backwards, graph.start[edge], graph.end[edge])
    # A route without a step is a line of no length at its node.
    still = np.flatnonzero(np.bincount(route, minlength=len(start)) == 0)
    xy, owner = graph.network.trace(np.append(near, start[still]), np.append(far, start[still]))
    slot, first = np.searchsorted(route, still), offsets(np.bincount(owner))
    stretch = np.insert(stretch, slot, len(sample) + count_up(len(still)))
    route = np.insert(route, slot, still)
    # Each stretch after a route's first starts at the vertex where the last one ended.
    begin = first.take(stretch) + ~run_starts(route)
    counts = first.take(stretch + 1) - begin
    row, step = expand(counts)
    in_route = np.add.reduceat(counts, np.flatnonzero(run_starts(route)))
    return LineGeometry(xy.take(begin.take(row) + step, axis=0), in_route)


def walk_routes(
    graph: Graph, start: Nodes, end: Nodes, cost: CostArray, progress: Progress
) -> Iterator[tuple[Rows, Rows, Rows]]:
    """Yield the routes between pairs of nodes in batches, step by step in the order of travel.

    A batch is its rows of the pairs; and for each step, its route among those and its row of
    `Graph.arcs`.
    """
    if not len(start):
        return
    # Searches start from whichever side has fewer nodes.
    backwards = len(sorted_set(end)) < len(sorted_set(start))
    if backwards:
        graph, start, end = graph.reversed, end, start
    order = np.argsort(start, kind="stable")
    sources, first, counts = np.unique(start[order], return_index=True, return_counts=True)
    reach = graph.beyond(np.maximum.reduceat(cost[order], first))
    # Free roads and penalties make a cost a poor guide to length, and detours do so to a beeline.
    metres = np.maximum(cost / graph.rate, 2 * norms(graph.space_of(start) - graph.space_of(end)))
    vertices = np.minimum(metres / _spacing(graph), VERTICES_AT_ONCE / 100)
    steps, done = _Steps(graph), 0
    for block in search(
        graph.matrix, sources, graph.space_of(sources), reach, None, progress.part(0, 0)
    ):
        row, step = expand(counts[block.rows])
        pairs = order[first[block.rows][row] + step]
        batch = np.cumsum(vertices[pairs]) // VERTICES_AT_ONCE
        for some in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(batch)) + 1):
            progress.at(done / len(start))
            route, arc = steps.back_from(block, row[some], end[pairs[some]])
            if backwards:
                arc = (arc + len(graph.start)) % (2 * len(graph.start))
            else:
                route, arc = route[::-1], arc[::-1]
            by_route = order_of(route)
            yield pairs[some], route[by_route], arc[by_route]
            done += len(some)


class _Steps:
    """Reads the paths of a search as arcs of the graph."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        if graph.states is None:
            tails, heads, costs = graph.arcs()
            key = pair_keys(tails, heads)
            self._cheapest = least_by(key, costs)
            self._keys = key[self._cheapest]

    def back_from(self, block: Block, row: Rows, end: Nodes) -> tuple[Rows, Rows]:
        """List each route's arcs from its end back to its row's source: the route, and the arc."""
        graph, previous = self._graph, np.asarray(block.previous)
        route, column, steps = np.arange(len(row)), block.nodes.searchsorted(graph.arrival(end)), []
        while len(route):
            before = previous[row[route], column]
            moving = before >= 0
            route, head, column = route[moving], column[moving], before[moving]
            steps.append((route, column, head))
        route, tail, head = (np.concatenate(part) for part in zip(*steps, strict=True))
        tail, head = block.nodes[tail], block.nodes[head]
        if graph.states is None:
            return route, self._cheapest[places_among(self._keys, pair_keys(tail, head))]
        state = tail - 2 * len(graph.node_spot)
        return route[state >= 0], graph.states.arc[state[state >= 0]]


def _spacing(graph: Graph) -> float:
    """Return the mean metres between vertices."""
    return float(graph.length.sum()) / len(graph.network.xy)


def _check_size(vertices: int) -> None:
    limits.check(vertices, limits.ROUTE_VERTICES, "vertices in ROUTES", "Lower K, or skip ROUTES.")
