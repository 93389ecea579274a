"""Moving the cells' borders to where catchments' borders tend to fall. It reads no person.

A zone that cuts a cell must guess how the cell's people divide, and in a small survey that is most
of its error. So roads that many invented catchments keep together are counted together.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, renumbered, runs_of
from ..network.graph import Graph, arc_matrix
from ..network.network import NOWHERE
from ..network.voronoi import NOBODY, Voronoi
from ..network.waves import nearest_sources
from ..progress import Progress
from .regions import Bundles, Parts, within

DIAGRAMS = 64  # of invented catchments; twice as many gain nothing
CATCHMENTS_A_CELL = 0.7  # zones little larger than the cells are those that cuts harm most
ROUNDS = 5


def fit_to_catchments(bundles: Bundles, parts: Parts, progress: Progress) -> Parts:
    """Regroup the atoms into at most as many parts, which catchments by road cut less often."""
    atoms, spots = bundles.atoms, bundles.atoms.middle[bundles.sample]
    graph = Graph.through(atoms.network, spots).in_metres
    patches = Voronoi.around(graph, graph.node_at(spots), progress)
    part, (patch, _) = parts[bundles.sample], patches.at(atoms.middle)
    # A patch is the roads nearest to a bundle's sample. Unlike a bundle, it never spans a river.
    of_atoms = bundles.weight.take(bundles.of_atom) * within(bundles.of_atom, atoms.exposure)
    weight = np.bincount(patch + 1, of_atoms, len(spots) + 1)[1:] + 1e-9 * bundles.weight
    inside = _invent_catchments(_between_patches(patches, len(spots)), part, weight)
    for _ in range(ROUNDS):
        progress.at()
        part = _likest_part(inside, part, weight)
    return renumbered(np.where(patch == NOBODY, parts, part.take(patch)))


def _between_patches(patches: Voronoi, count: int) -> csr_array:
    """Return a small stand-in for the roads: the metres between the sites of cells that touch."""
    graph, owner, cost = patches.graph, patches.owner, patches.cost
    across = np.flatnonzero(owner[graph.tail] != owner[graph.head])
    tail, head = graph.tail[across], graph.head[across]
    metres = cost[tail] + graph.length[across] + cost[head]
    ends = owner[tail], owner[head]
    return arc_matrix(count, np.append(*ends), np.append(*ends[::-1]), np.tile(metres, 2))


def _invent_catchments(roads: csr_array, part: Ints, weight: Floats) -> csr_array:
    """Return (patches, catchments): a 1 for the catchment that holds a patch, in each diagram."""
    rng, parts = np.random.default_rng(0), int(part.max()) + 1
    count, labels = int(np.ceil(CATCHMENTS_A_CELL * parts)), []
    for diagram in range(DIAGRAMS):
        sites = np.unique(rng.choice(len(part), count, p=weight / weight.sum()))
        _, site = nearest_sources(roads, sites)
        # Where no site can be reached, the present part serves as the catchment.
        label = np.where(site == NOWHERE, count + part, np.searchsorted(sites, site))
        labels.append(label + diagram * (count + parts))
    column = np.column_stack(labels).ravel()
    return csr_array((np.ones(len(column)), column, np.arange(len(part) + 1) * DIAGRAMS))


def _likest_part(inside: csr_array, part: Ints, weight: Floats) -> Ints:
    """Take a step of k-means on the rows of `inside`, among the parts that share a catchment."""
    means = csr_array((within(part, weight), (part, np.arange(len(part))))) @ inside
    # All rows are equally long, so the nearest mean has the most of 2 row . mean - mean . mean.
    nearness = inside @ means.T.tocsr()
    nearness.data = 2 * nearness.data - np.ravel((means * means).sum(axis=1))[nearness.indices]
    # A row always has an entry for its own part. `argmax` would count the gaps as zeros.
    first, row = nearness.indptr[:-1], runs_of(nearness.indptr)
    is_best = nearness.data == np.maximum.reduceat(nearness.data, first)[row]
    return np.maximum.reduceat(nearness.indices * is_best, first).astype(np.int64)
