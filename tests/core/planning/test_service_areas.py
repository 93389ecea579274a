"""Bands of road and their polygons, judged at points whose costs come from networkx."""

import numpy as np
import pytest
import shapely

from pipkq_plugin.core.network.graph import Graph
from pipkq_plugin.core.network.segments import MICRONS
from pipkq_plugin.core.planning.bands import Reach
from pipkq_plugin.core.planning.contours import Contours
from pipkq_plugin.core.planning.mesh import Mesh
from pipkq_plugin.core.progress import SILENT
from tests.core.network.support import drawn
from tests.core.planning.towns import reference_costs, spots_on, town

BREAKS = np.array([300.0, 600.0, 900.0])


def reaches(network, places, breaks):
    """Return each place's reach, then the merged one, and what draws them."""
    graph = Graph.through(network, places)
    starts = graph.node_at(places)
    each = dict(Reach.of_each(graph, starts, breaks[-1], SILENT))
    merged = Reach.of_all(graph, starts, breaks[-1])
    contours = Contours(Mesh.around(merged, breaks, SILENT), breaks)
    return [*(each[row] for row in range(len(places))), merged], contours


@pytest.mark.parametrize("seed", range(4))
def test_stretches_and_polygons_hold_the_points_of_their_band(seed):
    network = town(seed)
    places, probes = spots_on(network, 3, seed), spots_on(network, 3000, seed + 10)
    cost = reference_costs(network, places, probes)
    found, contours = reaches(network, places, BREAKS)
    both = either = 0
    for reach, costs in zip(found, [*cost, cost.min(axis=0)], strict=True):
        expected = np.searchsorted(BREAKS, costs)
        band, start, end = reach.stretches(BREAKS)
        holds = (start <= probes[:, None]) & (probes[:, None] < end)
        assert holds.sum(axis=1).max() == 1
        assert np.array_equal(np.where(holds.any(axis=1), band[holds.argmax(axis=1)], 3), expected)

        bands, polygons = contours.polygons(reach)
        assert shapely.is_valid(polygons).all()
        assert shapely.union_all(polygons).area == pytest.approx(
            shapely.area(polygons).sum(), 1e-6, 0
        )
        inside = shapely.contains_xy(polygons[:, None], *network.xy_at(probes).T)
        within = bands[:, None] == expected
        both, either = both + (inside & within).sum(), either + (inside | within).sum()
    assert both / either > 0.97


def test_a_road_beside_the_one_in_reach_is_left_out():
    # The second road is 6 m away, and is reached only round the far end.
    network = drawn([[(0, 0), (2000, 0)], [(2000, 0), (2000, 6), (37, 6)]])
    (reach, _), contours = reaches(network, network.start[:1], BREAKS)
    area, along = shapely.union_all(contours.polygons(reach)[1]), np.arange(5, 2000, 10)
    assert np.array_equal(shapely.contains_xy(area, along, 0), along < 900)
    assert not shapely.contains_xy(area, along[4:], 6).any()


def test_a_free_road_is_in_the_band_where_it_starts():
    lines = [[(0, 0), (100, 0)], [(100, 0), (600, 0)], [(600, 0), (1000, 0)]]
    network = drawn(lines, [1, 0, 1], np.inf)
    (reach, _), _ = reaches(network, network.start[:1], np.array([100.0, 150.0]))
    band, start, end = reach.stretches(np.array([100.0, 150.0]))
    assert np.bincount(band, end - start) / MICRONS == pytest.approx([600, 50], abs=0.01)


def test_bands_past_the_last_road_have_no_lines():
    network = drawn([[(0, 0), (100, 0)]])
    (reach, _), contours = reaches(network, network.start[:1], BREAKS)
    bands, lines = reach.lines(BREAKS)
    assert bands.tolist() == [0]
    assert contours.polygons(reach)[1][0].contains(lines[0])
