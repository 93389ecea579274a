"""Areas hold the land whose nearest road is in reach, and no other."""

import numpy as np
import pytest
import shapely

from pipkq_plugin.core.network.areas import draw_areas
from pipkq_plugin.core.network.cells import draw_cells
from pipkq_plugin.core.network.earth import Frame
from pipkq_plugin.core.network.voronoi import Voronoi
from tests.core.network.support import drawn, grid, place


def areas_and_lines(network, places, max_cost=np.inf):
    placed = place(network, places)
    stretches = Voronoi.around(placed.graph, placed.place_node).stretches(max_cost)
    [cells] = draw_cells(network, stretches)
    return draw_areas(network, stretches).polygons, cells.lines.shapes()


def test_a_cut_off_on_a_grid_gives_a_diamond():
    (area,), _ = areas_and_lines(drawn(grid(21)), [(1000, 1000)], 450)
    homes = np.random.default_rng(0).uniform(0, 2000, (40_000, 2))
    # A home's nearest road is the nearer of the two grid lines beside it.
    corner, rows = homes.round(-2), np.arange(len(homes))
    foot, across = homes.copy(), np.abs(homes - corner).argmin(axis=1)
    foot[rows, across] = corner[rows, across]
    served = np.abs(foot - 1000).sum(axis=1) <= 450
    inside = shapely.contains_xy(area, *homes.T)
    assert inside.sum() == pytest.approx(served.sum(), rel=0.02)
    assert (inside != served).sum() < 0.04 * served.sum()


def test_land_beside_a_road_across_the_river_is_nobodys():
    banks = [[(0, 0), (1000, 0)], [(-500, 80), (1500, 80)]]
    (area,), _ = areas_and_lines(drawn(banks), [(0, 0)], 2000)
    assert shapely.contains_xy(area, 500, [-100, 30, 50, 80]).tolist() == [True, True, False, False]


def test_a_stray_footpath_leaves_no_hole_as_its_homes_take_the_street():
    (area,), _ = areas_and_lines(drawn([*grid(8), [(330, 350), (370, 350)]]), [(0, 0)], 5000)
    assert shapely.contains_xy(area, 350, 350)


@pytest.mark.parametrize("max_cost", [np.inf, 3e6])
def test_roads_round_the_world(max_cost):
    lons, lats = range(-175, 176, 50), range(-89, 90, 35)
    lines = [[(x, y), (x + 50, y)] for x in lons[:-1] for y in lats]
    lines += [[(x, y), (x, y + 35)] for x in lons for y in lats[:-1]]
    places = [(-125, 16), (25, 51), (125, -19)]
    areas, cells = areas_and_lines(drawn(lines, frame=Frame()), places, max_cost)
    assert shapely.is_valid(areas).all()
    assert np.abs(shapely.get_coordinates(areas)[:, 1]).max() <= 90
    assert shapely.area(areas).sum() == pytest.approx(shapely.union_all(areas).area)
    assert shapely.length(shapely.intersection(areas, cells)) == pytest.approx(
        shapely.length(cells), rel=0.01
    )
