"""Forming groups around seeds (MCR, algorithm 2)."""

from __future__ import annotations

import numpy as np

from ..arrays import (
    Floats,
    Ints,
    distinct,
    expand,
    least_by,
    mean_by,
    norms,
    offsets,
    order_of,
    pair_keys,
    sum_by,
)
from ..network.costs import targets_within
from ..network.graph import Graph
from ..network.network import Network
from ..progress import Progress
from .people import People

UNASSIGNED = -1


def grid_cells(network: Network, people: People, radius: float) -> Ints:
    """Number the sets of people that share a key, a component and a cube as wide as the radius."""
    grid = np.floor(network.space_at(people.spot) / max(radius, 0.001))
    return distinct(*grid.T, network.component_at(people.spot), people.key)[1]


def seed_groups(
    graph: Graph, people: People, phi: Floats, radius: float, progress: Progress
) -> Ints:
    """Number each person's group, in the order that the groups were seeded.

    `graph` measures road distance and has the people as nodes. Each round offers one seed for each
    grid cell and key that still has unassigned people, the densest cell first.
    """
    # People with one spot and key stay together, so they are handled as one site.
    node = graph.node_at(people.spot)
    sample, site = distinct(pair_keys(node, people.key))
    node, key = node[sample], people.key[sample]
    weight, space = sum_by(site, people.weight, len(sample)), graph.space_of(node)
    cell = grid_cells(graph.network, people.take(sample), radius)

    group, count = np.full(len(sample), UNASSIGNED, dtype=np.int64), 0
    while len(free := np.flatnonzero(group == UNASSIGNED)):
        seeds = free[_densest_first(space[free], weight[free], cell[free])]
        done = 1 - len(free) / len(group)
        part = progress.part(done, (1 + done) / 2)
        row, similar = _similar_sites(graph, node, key, seeds, free, phi, radius, part)
        bounds = offsets(np.bincount(row, minlength=len(seeds))).tolist()
        for number, seed in enumerate(seeds.tolist()):
            if group[seed] == UNASSIGNED:
                sites = similar[bounds[number] : bounds[number + 1]]
                group[sites[group[sites] == UNASSIGNED]] = count
                count += 1
            if number % 10_000 == 0:
                part.at()
    return group[site]


def _densest_first(space: Floats, weight: Floats, cell: Ints) -> Ints:
    """Pick the site nearest the middle of each cell, and order them by the cells' weights."""
    cells, cell = np.unique(cell, return_inverse=True)
    off_centre = np.round(norms(space - mean_by(cell, space, weight, len(cells))[cell]), 2)
    coordinates = np.round(space, 1).T
    seeds = least_by(cell, off_centre, *coordinates)
    return seeds[np.lexsort((*coordinates[::-1, seeds], -sum_by(cell, weight, len(cells))))]


def _similar_sites(
    graph: Graph,
    node: Ints,
    key: Ints,
    seeds: Ints,
    free: Ints,
    phi: Floats,
    radius: float,
    progress: Progress,
) -> tuple[Ints, Ints]:
    """List the free sites that are similar to each seed: the row of `seeds`, and the site."""
    margin = graph.resolution / 2
    reach = np.where(phi > 0, radius * np.sqrt(phi) + margin, -1.0)
    counts = np.bincount(node[free], minlength=len(graph.node_spot))
    first = offsets(counts)
    limits = np.full(len(seeds), radius + margin)
    near = targets_within(graph, node[seeds], limits, counts, progress)
    pair, step = expand(counts[near.node])
    seed, site = near.row[pair], free[first[near.node[pair]] + step]
    similar = np.flatnonzero(near.cost[pair] <= reach[key[seeds[seed]], key[site]])
    similar = similar[order_of(seed[similar])]
    return seed[similar], site[similar]
