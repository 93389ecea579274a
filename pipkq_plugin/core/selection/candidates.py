"""Reducing the places to each group's candidates (theorems 6 to 8, on the network)."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import Bools, Floats, Ints, distinct, offsets
from ..network.costs import Pairs, cheapest_targets, pair_costs
from ..network.graph import arc_matrix
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..network.search import search
from ..network.voronoi import NOBODY, Voronoi
from ..progress import Progress

PAIRS_AT_ONCE = 2_000_000
# A search goes this far past the radius, to the places of the cells that it touches: as far as this
# share of the nodes are from their place, but at most this part of the radius.
BEYOND_SHARE, MOST_BEYOND = 0.995, 0.3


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
    for groups, inside in _within_radius(placed, voronoi, radius, pool, progress):
        part = progress.part(done / total, (done + len(groups)) / total)
        done += len(groups)
        centres, pricing = placed.origin_node[groups], part.part(0, 0.5)
        pairs = _priced(placed, centres, radius[groups], inside, pool, max_cost, pricing)
        bounds = offsets(np.bincount(pairs.row, minlength=len(groups))).tolist()
        for number, group in enumerate(groups.tolist()):
            part.at(0.5 + 0.5 * number / len(groups))
            if (first := bounds[number]) < (last := bounds[number + 1]):
                yield group, pairs.node[first:last], pairs.cost[first:last]


def _priced(
    placed: PlacedGraph,
    centres: Ints,
    radius: Floats,
    inside: Pairs,
    pool: int,
    max_cost: float,
    progress: Progress,
) -> Pairs:
    """Add each group's pool of cheapest places to those inside its radius, and find all costs."""
    graph = placed.graph
    # A radius that holds enough places holds the pool.
    well_inside = inside.cost < radius[inside.row] - graph.resolution
    held = np.bincount(inside.row, placed.counts[inside.node] * well_inside, len(centres))
    short = np.flatnonzero(held < pool)
    part = progress.part(0, 0.6)
    cheap = cheapest_targets(graph, centres[short], placed.counts, pool, max_cost, part)
    row = np.concatenate([short[cheap.row], inside.row])
    node = np.concatenate([cheap.node, inside.node])
    sample, pair = distinct(row * len(graph.node_spot) + node)
    row, node, cost = row[sample], node[sample], np.empty(len(sample))
    cost[pair[len(cheap.cost) :]] = inside.cost
    cost[pair[: len(cheap.cost)]] = cheap.cost
    rest = np.isinf(cost)
    cost[rest] = pair_costs(graph, centres[row[rest]], node[rest], max_cost, progress.part(0.6, 1))
    reached = np.isfinite(cost) & (cost <= max_cost)
    return Pairs(row[reached], node[reached], cost[reached])


def _within_radius(
    placed: PlacedGraph, voronoi: Voronoi, radius: Floats, pool: int, progress: Progress
) -> Iterator[tuple[Ints, Pairs]]:
    """Yield batches of groups, with the places whose spots or cells lie inside their radii.

    Where costs are road distances, the same search finds most of them. The others are infinite.
    """
    graph = placed.graph
    groups = np.flatnonzero(placed.origin_node != NOWHERE)
    held = np.flatnonzero(placed.counts)
    if not len(groups):
        return
    centres = placed.origin_node[groups]
    limits = radius = np.minimum(radius[groups], graph.length.sum()) + 0.0005
    if with_costs := graph.in_metres is graph:
        limits = radius * (1 + MOST_BEYOND)
    reach = dijkstra(graph.in_metres.matrix, indices=centres, min_only=True, limit=limits.max())
    near, size = np.isfinite(reach), len(reach)
    matrix = _with_cell_nodes(placed, voronoi, held, near)
    is_target = np.arange(matrix.shape[0]) >= size
    if with_costs:
        is_target[held] = True
        beyond = np.quantile(np.minimum(voronoi.cost[near], limits.max()), BEYOND_SHARE)
        limits = np.minimum(limits, radius + beyond)
    batch, rows, pairs, done = [], 0, 0, 0
    for block in search(
        matrix, centres, graph.space_of(centres), limits, is_target, progress.part(0, 0)
    ):
        first_cell = int(np.searchsorted(block.nodes, size))
        row, column = np.nonzero(block.cost[:, first_cell:] <= radius[block.rows, None])
        node = held[block.nodes[first_cell:] - size][column]
        batch.append((groups[block.rows], rows + row, node, block.cost_to(row, node)))
        rows += len(block.rows)
        pairs += len(row) + len(block.rows) * min(pool, len(held))
        done += len(block.rows)
        if pairs > PAIRS_AT_ONCE or done == len(groups):
            some, row, node, cost = (np.concatenate(part) for part in zip(*batch, strict=True))
            yield some, Pairs(row, node, graph.rounded(cost))
            batch, rows, pairs = [], 0, 0


def _with_cell_nodes(placed: PlacedGraph, voronoi: Voronoi, held: Ints, near: Bools) -> csr_array:
    """Return road distances from the `near` nodes, with a new node for each `held` node's cell.

    Arcs lead to it from the place itself and from wherever its cell begins, so the distance to it
    is the distance to the place or to its nearest road, whichever is less.
    """
    graph, size = placed.graph, len(near)
    own_cell = np.full(size, NOBODY)
    own_cell[held] = size + np.arange(len(held))
    cell = np.where(voronoi.owner == NOBODY, NOBODY, own_cell[placed.place_node[voronoi.owner]])
    nodes, edges = np.flatnonzero(near), np.flatnonzero(near[graph.tail] | near[graph.head])
    tail, head, length, cut = (
        graph.tail[edges],
        graph.head[edges],
        graph.length[edges],
        voronoi.cuts(edges),
    )
    split, free = cell[tail] != cell[head], np.zeros(len(nodes))
    # A radius must pass the cut, not merely end on it.
    past = graph.in_metres.resolution
    arcs = [
        (tail, head, length),
        (head, tail, length),
        (nodes, own_cell[nodes], free),
        (nodes, cell[nodes], free),
        (tail, np.where(split & (cut < length), cell[head], NOBODY), cut + past),
        (head, np.where(split & (cut > 0), cell[tail], NOBODY), length - cut + past),
    ]
    tails, heads, metres = (np.concatenate(part) for part in zip(*arcs, strict=True))
    real = heads != NOBODY
    return arc_matrix(size + len(held), tails[real], heads[real], metres[real])
