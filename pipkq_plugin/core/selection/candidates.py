"""Reducing the places to each group's candidates (theorems 6 to 8, on the network)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, distinct, offsets
from ..network.costs import Pairs, cheapest_targets, pair_costs
from ..network.graph import arc_matrix
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..network.search import search
from ..network.voronoi import NOBODY, Voronoi
from ..progress import Progress

PAIRS_AT_ONCE = 2_000_000


def candidate_nodes(
    placed: PlacedGraph,
    voronoi: Voronoi,
    radius: Floats,
    pool: int,
    max_cost: float,
    progress: Progress,
) -> Iterator[tuple[int, Ints, Floats]]:
    """Yield each group with the nodes that hold its candidates, and the cost to each."""
    done, total = 0, len(radius)
    for groups, *inside in _within_radius(placed, voronoi, radius, pool, progress):
        part = progress.part(done / total, (done + len(groups)) / total)
        done += len(groups)
        pairs = _priced(placed, groups, inside, pool, max_cost, part.part(0, 0.5))
        bounds = offsets(np.bincount(pairs.row, minlength=len(groups))).tolist()
        for number, group in enumerate(groups.tolist()):
            part.at(0.5 + 0.5 * number / len(groups))
            if (first := bounds[number]) < (last := bounds[number + 1]):
                yield group, pairs.node[first:last], pairs.cost[first:last]


def _priced(
    placed: PlacedGraph,
    groups: Ints,
    inside: list[Ints],
    pool: int,
    max_cost: float,
    progress: Progress,
) -> Pairs:
    """Add each group's pool of cheapest places to the (row, node) inside its radius, with costs."""
    graph, centres = placed.graph, placed.origin_node[groups]
    cheap = cheapest_targets(graph, centres, placed.counts, pool, max_cost, progress.part(0, 0.6))
    row, node = np.concatenate([cheap.row, inside[0]]), np.concatenate([cheap.node, inside[1]])
    sample, pair = distinct(row * len(graph.node_spot) + node)
    row, node, cost = row[sample], node[sample], np.full(len(sample), np.nan)
    cost[pair[: len(cheap.cost)]] = cheap.cost
    rest = np.isnan(cost)
    cost[rest] = pair_costs(graph, centres[row[rest]], node[rest], max_cost, progress.part(0.6, 1))
    reached = np.isfinite(cost)
    return Pairs(row[reached], node[reached], cost[reached])


def _within_radius(
    placed: PlacedGraph, voronoi: Voronoi, radius: Floats, pool: int, progress: Progress
) -> Iterator[tuple[Ints, Ints, Ints]]:
    """Yield batches of groups, with the (row, node) of places and cells inside their radii."""
    graph = placed.graph
    groups = np.flatnonzero(placed.origin_node != NOWHERE)
    held = np.flatnonzero(placed.counts)
    matrix, size = _with_cell_nodes(placed, voronoi, held), len(graph.node_spot)
    centres, limits = placed.origin_node[groups], radius[groups] + 0.0005
    is_cell = np.arange(matrix.shape[0]) >= size
    batch, rows, pairs, done = [], 0, 0, 0
    for block in search(
        matrix, centres, graph.space_of(centres), limits, is_cell, progress.part(0, 0)
    ):
        row, column = np.nonzero(np.isfinite(block.cost))
        batch.append((groups[block.rows], rows + row, held[block.nodes[column] - size]))
        rows, pairs = (
            rows + len(block.rows),
            pairs + len(row) + len(block.rows) * min(pool, len(held)),
        )
        done += len(block.rows)
        if pairs > PAIRS_AT_ONCE or done == len(groups):
            some, row, node = (np.concatenate(part) for part in zip(*batch, strict=True))
            yield some, row, node
            batch, rows, pairs = [], 0, 0


def _with_cell_nodes(placed: PlacedGraph, voronoi: Voronoi, held: Ints) -> csr_array:
    """Add to the graph of road distance a node for each of the `held` nodes' cells.

    Arcs lead to it from the place itself and from wherever its cell begins, so the distance to it
    is the distance to the place or to its nearest road, whichever is less.
    """
    graph = placed.graph.in_metres
    size, cut = len(graph.node_spot), voronoi.cut
    owned = np.flatnonzero(voronoi.owner != NOBODY)
    cell = np.full(size, NOBODY)
    cell[held] = size + np.arange(len(held))
    cell[owned] = cell[placed.place_node[voronoi.owner[owned]]]
    split = cell[graph.tail] != cell[graph.head]
    ahead = split & (cell[graph.head] != NOBODY) & (cut < graph.length)
    behind = split & (cell[graph.tail] != NOBODY) & (cut > 0)
    # A radius must pass the cut, not merely end on it.
    arcs = [
        graph.arcs[:3],
        (held, size + np.arange(len(held)), np.zeros(len(held))),
        (owned, cell[owned], np.zeros(len(owned))),
        (graph.tail[ahead], cell[graph.head[ahead]], cut[ahead] + graph.resolution),
        (
            graph.head[behind],
            cell[graph.tail[behind]],
            (graph.length - cut)[behind] + graph.resolution,
        ),
    ]
    return arc_matrix(size + len(held), *(np.concatenate(part) for part in zip(*arcs, strict=True)))
