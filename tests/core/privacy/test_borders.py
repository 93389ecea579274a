"""Cells that are fitted to invented catchments, against catchments that they have not seen."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist

from pipkq_plugin.core.network.building import Roads, build_network
from pipkq_plugin.core.network.graph import Graph
from pipkq_plugin.core.network.voronoi import Voronoi
from pipkq_plugin.core.privacy.borders import _likest_part, fit_to_catchments
from pipkq_plugin.core.privacy.regions import Atoms, Bundles
from pipkq_plugin.core.progress import SILENT
from tests.core.privacy.town import METRES_A_DEGREE, grid


def streets(*lines):
    line = np.repeat(np.arange(len(lines), dtype=np.int64), [len(each) for each in lines])
    ones = np.ones(len(lines))
    return build_network(Roads(np.concatenate(lines) / METRES_A_DEGREE, line, line, ones, ones))


def bundles_on(network, count=2000):
    atoms = Atoms.cover(network, 4 * count)
    return Bundles.of(atoms, atoms.exposure, count)


def kept_together(atoms, parts, sites):
    """Return the chance that two atoms of one part lie in one of some random catchments."""
    random, chances = np.random.default_rng(1), []
    for _ in range(40):
        spots = random.choice(atoms.middle, sites)
        graph = Graph.through(atoms.network, spots)
        zone, _ = Voronoi.around(graph, graph.node_at(spots)).at(atoms.middle)
        both = np.zeros((parts.max() + 1, sites))
        np.add.at(both, (parts, zone), 1)
        chances.append(((both**2).sum(axis=1) / both.sum(axis=1)).sum() / len(parts))
    return np.mean(chances)


def test_new_catchments_cut_the_fitted_cells_less():
    bundles = bundles_on(grid().network)
    before = bundles.split(60, SILENT)
    after = fit_to_catchments(bundles, before, SILENT)
    assert np.unique(after).tolist() == list(range(60))
    was, now = (kept_together(bundles.atoms, each, 30) for each in (before, after))
    assert now > was + 0.01


def test_a_cell_stops_spanning_a_river_without_a_bridge():
    """The banks are 20 m apart, and joined only at their west ends."""
    bundles = bundles_on(streets([(4000, 0), (0, 0), (0, 20), (4000, 20)]))
    x, y = (bundles.atoms.flat - bundles.atoms.flat.min(axis=0)).T
    # Each bank has eight cells, but a fifth of each has been given to the cell across the water.
    north, step = y > 10, np.minimum(x // 500, 7).astype(np.int64)
    before = 2 * step + (north ^ (x % 500 < 100))
    after = fit_to_catchments(bundles, before, SILENT)
    assert not set(after[north & (x > 600)]) & set(after[~north & (x > 600)])


@pytest.mark.parametrize("count", [1, 4, 50])
@pytest.mark.parametrize("islands", [1, 30])
def test_every_atom_keeps_a_cell_on_short_roads_that_do_not_meet(count, islands):
    bundles = bundles_on(streets(*([(0, 300 * n), (25, 300 * n)] for n in range(islands))), 20)
    after = fit_to_catchments(bundles, bundles.split(count, SILENT), SILENT)
    assert len(after) == len(bundles.atoms.start)
    assert np.bincount(after).all()
    assert after.max() < count


def test_a_step_gives_each_row_the_nearest_weighted_mean():
    random = np.random.default_rng(0)
    rows = np.eye(3)[random.integers(3, size=(200, 12))].reshape(200, -1)
    part, weight = np.arange(200) % 7, random.uniform(1, 5, 200)
    means = [np.average(rows[part == n], 0, weight[part == n]) for n in range(7)]
    expected = cdist(rows, means).argmin(axis=1)
    assert _likest_part(csr_array(rows), part, weight).tolist() == expected.tolist()
