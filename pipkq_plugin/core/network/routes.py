"""Cheapest routes, along the roads' real shapes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import shapely

from .. import limits
from ..arrays import (
    CostArray,
    Geometries,
    Nodes,
    Rows,
    expand,
    least_by,
    norms,
    pair_keys,
    run_starts,
    sorted_set,
)
from ..progress import SILENT, Progress
from .graph import Graph
from .search import Block, search

VERTICES_AT_ONCE = 400_000


def draw_routes(
    graph: Graph, start: Nodes, end: Nodes, cost: CostArray, progress: Progress = SILENT
) -> Geometries:
    """Return a line from each start node to its end node, which is known to be `cost` away."""
    straight = norms(graph.space_of(start) - graph.space_of(end))
    _check_size(int(straight.sum() / _spacing(graph)))
    lines, vertices = np.empty(len(start), dtype=object), 0
    for pairs, route, arc in walk_routes(graph, start, end, cost, progress):
        backwards, edge = np.divmod(arc, len(graph.start))
        near = np.where(backwards, graph.end[edge], graph.start[edge])
        far = np.where(backwards, graph.start[edge], graph.end[edge])
        # A route without a step is a line of no length at its node.
        still = np.flatnonzero(np.bincount(route, minlength=len(pairs)) == 0)
        spot, slot = graph.node_spot[start[pairs[still]]], np.searchsorted(route, still)
        xy, stretch = graph.network.trace(np.insert(near, slot, spot), np.insert(far, slot, spot))
        line = np.insert(route, slot, still)[stretch]
        kept = ~run_starts(stretch) | run_starts(line)
        _check_size(vertices := vertices + int(kept.sum()))
        lines[pairs] = shapely.linestrings(xy[kept], indices=line[kept])
    return lines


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
            by_route = np.argsort(route, kind="stable")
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
            return route, self._cheapest[np.searchsorted(self._keys, pair_keys(tail, head))]
        state = tail - 2 * len(graph.node_spot)
        return route[state >= 0], graph.states.arc[state[state >= 0]]


def _spacing(graph: Graph) -> float:
    """Return the mean metres between vertices."""
    return float(graph.length.sum()) / len(graph.network.xy)


def _check_size(vertices: int) -> None:
    limits.check(vertices, limits.ROUTE_VERTICES, "vertices in ROUTES", "Lower K, or skip ROUTES.")
