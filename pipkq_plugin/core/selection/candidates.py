"""Reducing the places to each group's candidates (theorems 6 to 8, on the network)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from ..arrays import (
    Bools,
    CostArray,
    Ints,
    Metres,
    Nodes,
    Rows,
    distinct,
    expand,
    offsets,
    order_of,
    pair_keys,
    runs_of,
)
from ..network.costs import Pairs, cheapest_targets, pair_costs
from ..network.graph import arc_matrix
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..network.search import search
from ..network.voronoi import NOBODY, Voronoi
from ..progress import Progress

PAIRS_AT_ONCE = 2_000_000  # of a group and a node, which bounds the memory
CROWDED = 8  # places a spot, from which work on one group is worth keeping for the next
HALF_MILLIMETRE = 0.0005  # metres: a place at exactly the radius is inside it
# A search goes this far past the radius, to the places of the cells that it touches: as far as this
# share of the nodes are from their place, but at most this part of the radius.
BEYOND_SHARE, MOST_BEYOND = 0.995, 0.3


@dataclass(frozen=True)
class Candidates:
    """Some groups, each with at least one node that holds candidates, and the cost to each node.

    The nodes of ``groups[i]`` are ``node[first[i] : first[i + 1]]``.
    """

    placed: PlacedGraph
    groups: Rows
    first: Rows
    node: Nodes
    cost: CostArray

    @classmethod
    def of(cls, placed: PlacedGraph, groups: Rows, pairs: Pairs) -> Candidates:
        """Gather pairs whose rows, which rise, are rows of `groups`."""
        counts = np.bincount(pairs.row, minlength=len(groups))
        return cls(placed, groups[counts > 0], offsets(counts[counts > 0]), pairs.node, pairs.cost)

    @cached_property
    def sizes(self) -> Ints:
        """The number of each group's candidate places."""
        return np.diff(offsets(self.placed.counts[self.node])[self.first])

    def costs_of_ranks(self, *ranks: int) -> CostArray:
        """Return (ranks, groups): the cost of the place of each rank from 1, or of the last."""
        order = np.argsort(self.cost)
        order = order[order_of(runs_of(self.first)[order])]
        before = offsets(self.placed.counts[self.node[order]])
        wanted = before[self.first[:-1]] + np.minimum(self.sizes, np.array(ranks)[:, None])
        return self.cost[order[np.searchsorted(before, wanted) - 1]]


class Picks(NamedTuple):
    """The places picked from candidates. Those of one group stand together, in rank order."""

    group: Rows
    place: Rows
    cost: CostArray
    tier: Ints


def cheapest_candidates(
    placed: PlacedGraph, count: int, max_cost: float, progress: Progress
) -> Iterator[tuple[Candidates, Progress]]:
    """Yield batches of groups with their `count` cheapest places, and those that tie with them.

    Each comes with the stretch of the progress bar that is left for ranking it.
    """
    groups = np.flatnonzero(placed.origin_node != NOWHERE)
    if not len(groups):
        return
    # In a tree's order each batch is one part of the map, whose searches share their subgraphs.
    groups = groups[cKDTree(placed.graph.space_of(placed.origin_node[groups])).indices]
    step = max(PAIRS_AT_ONCE // max(min(count, len(placed.places)), 1), 1)
    for first in range(0, len(groups), step):
        some = groups[first : first + step]
        part = progress.part(first / len(groups), (first + len(some)) / len(groups))
        centres, centre = np.unique(placed.origin_node[some], return_inverse=True)
        found = cheapest_targets(
            placed.graph, centres, placed.counts, count, max_cost, part.part(0, 0.6)
        )
        counts = np.bincount(found.row, minlength=len(centres))
        row, place = expand(counts[centre])
        pair = order_of(found.row)[offsets(counts)[centre[row]] + place]
        pairs = Pairs(row, found.node[pair], found.cost[pair])
        yield Candidates.of(placed, some, pairs), part.part(0.6, 1)


def reduced_candidates(
    placed: PlacedGraph,
    voronoi: Voronoi,
    radius: Metres,
    pool: int,
    max_cost: float,
    progress: Progress,
) -> Iterator[tuple[Candidates, Progress]]:
    """Yield batches as `cheapest_candidates` does, with the places inside each radius as well."""
    done, total = 0, len(radius)
    for groups, inside in _within_radius(placed, voronoi, radius, pool, progress):
        part = progress.part(done / total, (done + len(groups)) / total)
        done += len(groups)
        centres, pricing = placed.origin_node[groups], part.part(0, 0.5)
        pairs = _priced(placed, centres, radius[groups], inside, pool, max_cost, pricing)
        yield Candidates.of(placed, groups, pairs), part.part(0.5, 1)


def _priced(
    placed: PlacedGraph,
    centres: Nodes,
    radius: Metres,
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
    sample, pair = distinct(pair_keys(row, node))
    row, node, cost = row[sample], node[sample], np.empty(len(sample))
    cost[pair[len(cheap.cost) :]] = inside.cost
    cost[pair[: len(cheap.cost)]] = cheap.cost
    rest = np.isinf(cost)
    cost[rest] = pair_costs(graph, centres[row[rest]], node[rest], max_cost, progress.part(0.6, 1))
    reached = np.isfinite(cost) & (cost <= max_cost)
    return Pairs(row[reached], node[reached], cost[reached])


def _within_radius(
    placed: PlacedGraph, voronoi: Voronoi, radius: Metres, pool: int, progress: Progress
) -> Iterator[tuple[Rows, Pairs]]:
    """Yield batches of groups, with the places whose spots or cells lie inside their radii.

    The pairs' rows are rows of the batch. A cost that the search did not find is infinite.
    """
    graph = placed.graph
    groups, held = np.flatnonzero(placed.origin_node != NOWHERE), np.flatnonzero(placed.counts)
    if not (len(groups) and len(held)):
        return
    centres, size = placed.origin_node[groups], len(graph.node_spot)
    radius = np.minimum(radius[groups], graph.length.sum()) + HALF_MILLIMETRE
    # Where costs are road distances, a search that goes a little past the radius also prices the
    # places of most of the cells that it touched, and saves them a search of their own.
    finds_costs = graph.in_metres is graph
    limits = radius * (1 + MOST_BEYOND) if finds_costs else radius
    to_a_centre = dijkstra(
        graph.in_metres.matrix, indices=centres, min_only=True, limit=limits.max()
    )
    near = np.isfinite(to_a_centre)
    # Node size + i stands for the cell of held[i], so to touch the cell is to reach that node.
    matrix = _with_cell_nodes(placed, voronoi, held, near)
    is_target = np.arange(matrix.shape[0]) >= size
    if finds_costs:
        is_target[held] = True
        beyond = np.quantile(np.minimum(voronoi.cost[near], limits.max()), BEYOND_SHARE)
        limits = np.minimum(limits, radius + beyond)

    blocks: list[tuple[Rows, Rows, Nodes, CostArray]] = []
    rows = pairs = done = 0  # the first two count the batch so far, and the last all batches
    space, part = graph.space_of(centres), progress.part(0, 0)
    for block in search(matrix, centres, space, limits, is_target, part):
        first_cell = int(np.searchsorted(block.nodes, size))
        row, column = np.nonzero(block.cost[:, first_cell:] <= radius[block.rows, None])
        node = held[block.nodes[first_cell:] - size][column]
        blocks.append((groups[block.rows], rows + row, node, block.cost_to(row, node)))
        rows += len(block.rows)
        pairs += len(row) + len(block.rows) * min(pool, len(held))
        done += len(block.rows)
        if pairs > PAIRS_AT_ONCE or done == len(groups):
            some, row, node, cost = (np.concatenate(each) for each in zip(*blocks, strict=True))
            yield some, Pairs(row, node, graph.rounded(cost))
            blocks, rows, pairs = [], 0, 0


def _with_cell_nodes(placed: PlacedGraph, voronoi: Voronoi, held: Nodes, near: Bools) -> csr_array:
    """Return road distances from the `near` nodes, with a new node for each `held` node's cell.

    Arcs lead to it from the place itself and from wherever its cell begins, so the distance to it
    is the distance to the place or to its nearest road, whichever is less.
    """
    graph, size = placed.graph, len(near)
    own_cell = np.full(size, NOBODY, dtype=np.int64)
    own_cell[held] = size + np.arange(len(held))
    cell_of = np.append(own_cell[placed.place_node], NOBODY)  # by owner; the last is NOBODY's
    cell = cell_of[voronoi.owner]
    nodes, edges = np.flatnonzero(near), np.flatnonzero(near[graph.tail] | near[graph.head])
    tail, head, length, cut = (
        graph.tail[edges],
        graph.head[edges],
        graph.length[edges],
        voronoi.cuts(edges),
    )
    by_tail, by_head = (cell_of[owner] for owner in voronoi.end_owners(edges))
    # A radius must pass the cut, not merely end on it.
    past, free = graph.in_metres.resolution, np.zeros(len(nodes))
    arcs = [
        (tail, head, length),
        (head, tail, length),
        (nodes, own_cell[nodes], free),
        (nodes, cell[nodes], free),
    ]
    # Beside a restricted turn, even the near part of an edge can have another owner than its node.
    for node, near_cell, far_cell, to_cut in (
        (tail, by_tail, by_head, cut),
        (head, by_head, by_tail, length - cut),
    ):
        for part, exists, begins in (
            (near_cell, to_cut > 0, 0 * cut),
            (far_cell, to_cut < length, to_cut),
        ):
            new = exists & (part != cell[node])
            arcs.append((node[new], part[new], begins[new] + past))
    tails, heads, metres = (np.concatenate(part) for part in zip(*arcs, strict=True))
    real = heads != NOBODY
    return arc_matrix(size + len(held), tails[real], heads[real], metres[real])
