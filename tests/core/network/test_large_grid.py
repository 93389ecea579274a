"""The engine against arithmetic, on a grid whose node numbers overflow 32 bits when paired."""

import numpy as np
import pytest
import shapely

from pipkq_plugin.core.network.areas import draw_areas
from pipkq_plugin.core.network.cells import colour_apart, colour_cells, draw_cells
from pipkq_plugin.core.network.nearest import nearest_places
from pipkq_plugin.core.network.routes import draw_routes
from pipkq_plugin.core.network.voronoi import Voronoi
from tests.core.network.support import attach, drawn, grid, place, trip

SIDE = 230  # 52,900 junctions, and 46,341 squared is past 2**31


@pytest.fixture(scope="module")
def network():
    return drawn(grid(SIDE), whole=True)


def corners(count, seed):
    return np.random.default_rng(seed).integers(1, SIDE - 1, (count, 2))


def blocks_between(one, other):
    return np.abs(one[:, None] - other).sum(axis=2)


def test_points_attach_to_the_foot_of_the_perpendicular(network):
    at = corners(2000, 0) * 100
    spots = attach(network, at + np.array([30, 7]))
    assert spots.max() > 2**32
    assert np.abs(network.xy_at(spots) - at - (30, 0)).max() < 0.001


def test_nearest_places_and_their_routes(network):
    places, origins = corners(900, 1), corners(600, 2)
    placed = place(network, places * 100, origins * 100)
    ranking = nearest_places(placed, 3)
    blocks = blocks_between(origins, places)
    assert ranking.place.tolist() == np.argsort(blocks, kind="stable")[:, :3].ravel().tolist()
    assert ranking.cost.tolist() == np.sort(blocks)[:, :3].ravel().tolist()

    ends = placed.origin_node[ranking.origin], placed.place_node[ranking.place]
    lines = draw_routes(placed.graph, *ends, ranking.cost).shapes()
    assert shapely.length(lines) == pytest.approx(100 * ranking.cost)
    for end, expected in ((0, origins[ranking.origin]), (-1, places[ranking.place])):
        assert shapely.get_coordinates(shapely.get_point(lines, end)) == pytest.approx(
            expected * 100
        )


def test_voronoi_cells_and_areas(network):
    places, probes = np.unique(corners(150, 3), axis=0), corners(3000, 4)
    placed = place(network, places * 100)
    voronoi, blocks = (
        Voronoi.around(placed.graph, placed.place_node),
        blocks_between(probes, places),
    )
    owner, cost = voronoi.at(attach(network, probes * 100))
    assert owner.tolist() == blocks.argmin(axis=1).tolist()
    assert cost.tolist() == blocks.min(axis=1).tolist()

    stretches = voronoi.stretches()
    cells, areas = draw_cells(network, stretches), draw_areas(network, stretches)
    assert sum(each.length.sum() for each in cells) == pytest.approx(
        2 * SIDE * (SIDE - 1) * 100, rel=1e-5
    )
    assert shapely.is_valid(areas.polygons).all()
    clear = np.diff(np.sort(blocks)[:, :2])[:, 0] > 0
    assert shapely.contains_xy(areas.polygons[owner[clear]], *(probes[clear].T * 100)).all()
    one, other = shapely.STRtree(areas.polygons).query(areas.polygons, "touches")
    colour = colour_cells(network, stretches)
    assert (colour[one] != colour[other]).mean() > 0.97


def test_forty_cells_that_all_meet_get_forty_colours():
    assert sorted(colour_apart(40, *np.triu_indices(40, 1))) == list(range(40))


def test_a_finely_drawn_road_keeps_its_length_under_a_tolerance():
    line = np.column_stack([np.arange(5001), np.zeros(5001)])
    assert trip(drawn([line], tolerance=2), (0, 0), (5000, 0)) == pytest.approx(5000, abs=0.01)
