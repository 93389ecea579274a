"""Cheapest routes, along the roads' real shapes."""

from __future__ import annotations

import numpy as np
import shapely

from .. import limits
from ..arrays import Array, Floats, Ints, expand, least_by, run_starts, sorted_set
from ..progress import SILENT, Progress
from .graph import Graph
from .search import Block, search

VERTICES_AT_ONCE = 400_000


def draw_routes(
    graph: Graph, start: Ints, end: Ints, cost: Floats, progress: Progress = SILENT
) -> Array:
    """Return a line from each start node to its end node, which is known to be `cost` away."""
    network = graph.network
    spacing = graph.length.sum() / len(network.xy)
    vertices = cost / graph.rate / spacing
    limits.check(
        int(vertices.sum()), limits.ROUTE_VERTICES, "vertices in ROUTES", "Lower K, or skip ROUTES."
    )
    # Searches start from whichever side has fewer nodes.
    backwards = len(sorted_set(end)) < len(sorted_set(start))
    if backwards:
        graph, start, end = graph.reversed, end, start
    tails, heads, costs = graph.arcs()
    key = tails.astype(np.int64) * len(graph.node_spot) + heads
    cheapest = least_by(key, costs)
    keys = key[cheapest]

    order = np.argsort(start, kind="stable")
    sources, first, counts = np.unique(start[order], return_index=True, return_counts=True)
    reach = np.maximum.reduceat(cost[order], first) + graph.resolution
    lines = np.empty(len(start), dtype=object)

    def draw(block: Block, row: Ints, pairs: Ints) -> None:
        route, tail, head = _walk_back(block, row, np.searchsorted(block.nodes, end[pairs]))
        edge = cheapest[np.searchsorted(keys, tail * len(graph.node_spot) + head)] % len(graph.tail)
        along = graph.tail[edge] == tail
        # A route without a step is a line of no length at its node.
        still = np.flatnonzero(start[pairs] == end[pairs])
        spot = graph.node_spot[start[pairs[still]]]
        route = np.concatenate([route, still])
        near = np.concatenate([np.where(along, graph.end[edge], graph.start[edge]), spot])
        far = np.concatenate([np.where(along, graph.start[edge], graph.end[edge]), spot])
        by_route = np.argsort(route, kind="stable")
        xy, stretch = network.trace(near[by_route], far[by_route])
        route = route[by_route][stretch]
        kept = ~run_starts(stretch) | run_starts(route)
        drawn = shapely.linestrings(xy[kept], indices=route[kept])
        lines[pairs] = drawn if backwards else shapely.reverse(drawn)

    done = 0
    for block in search(
        graph.matrix, sources, graph.space_of(sources), reach, None, progress.part(0, 0)
    ):
        row, step = expand(counts[block.rows])
        pairs = order[first[block.rows][row] + step]
        batch = np.cumsum(vertices[pairs]) // VERTICES_AT_ONCE
        for some in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(batch)) + 1):
            progress.at(done / len(start))
            draw(block, row[some], pairs[some])
            done += len(some)
    return lines


def _walk_back(block: Block, row: Ints, column: Ints) -> tuple[Ints, Ints, Ints]:
    """List the steps from each column back to its row's source: route, tail node and head node."""
    previous = np.asarray(block.previous)
    route, steps = np.arange(len(row)), []
    while len(route):
        before = previous[row[route], column]
        moving = before >= 0
        route, head, column = route[moving], column[moving], before[moving]
        steps.append((route, column, head))
    route, tail, head = (np.concatenate(part) for part in zip(*steps, strict=True))
    return route, block.nodes[tail], block.nodes[head]
