import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.network.graph import Graph
from pipkq_plugin.core.network.voronoi import Voronoi
from pipkq_plugin.core.preferences.answers import UNKNOWN
from pipkq_plugin.core.privacy.counts import count_in_catchments, count_in_polygons
from pipkq_plugin.core.privacy.zones import Zones
from pipkq_plugin.core.progress import SILENT
from tests.core.privacy.town import METRES_A_DEGREE, gate, grid, in_space, records

TOWN = grid()
RANDOM = np.random.default_rng(4)
HOMES = RANDOM.uniform(0, 4000, (20_000, 2))
NO_NOISE = 1e6


def zones(*boxes):
    corners = np.array(boxes, dtype=float) / np.tile(METRES_A_DEGREE, 2)
    return Zones.of(shapely.box(*corners.T), SILENT)


def squares(side):
    return [(x, y, x + side, y + side) for x in range(0, 4000, side) for y in range(0, 4000, side)]


def inside(boxes, homes=HOMES):
    boxes = np.array(boxes)[:, None]
    return ((homes >= boxes[..., :2]) & (homes < boxes[..., 2:])).all(axis=2)


def covered(found, true):
    return ((found.low <= true) & (true <= found.high)).mean()


def test_wards_are_counted_to_within_a_person():
    boxes = squares(160)
    found = count_in_polygons(gate(records(TOWN, HOMES)), zones(*boxes), 0)
    true = inside(boxes).sum(axis=1)
    assert 0.75 < np.abs(found.people.estimate - true).mean() < 1
    assert 0.93 < covered(found.people, true) < 0.99
    assert (found.depth, found.too_few) == (1, False)


def test_a_shared_border_or_a_sliver_counts_nobody_twice():
    held = records(TOWN, [(0, 500), (1, 500), (500, 500)])
    wards = zones((-1000, 0, 2, 1000), (0, 0, 1000, 1000))
    found = count_in_polygons(gate(held, NO_NOISE), wards, 0)
    assert (found.people.estimate.tolist(), found.depth) == ([2, 1], 1)


def test_overlapping_zones_pay_for_it_and_the_others_do_not():
    nested = [*squares(200)[:200], (0, 0, 2000, 4000), (0, 0, 2000, 4000)]
    boxes = [*nested, *squares(200)[200:]]
    found = count_in_polygons(gate(records(TOWN, HOMES)), zones(*boxes), 0)
    true = inside(boxes).sum(axis=1)
    miss = np.abs(found.people.estimate - true)
    assert found.depth == 3
    assert (miss[:202].mean(), miss[202:].mean()) == pytest.approx((3.1, 1), rel=0.2)
    assert covered(found.people, true) > 0.93


@given(st.lists(st.tuples(*[st.integers(0, 5)] * 2, *[st.integers(1, 4)] * 2), min_size=1))
def test_without_noise_any_zones_hold_their_own_people(shapes):
    boxes = [(400 * x, 400 * y, 400 * (x + w), 400 * (y + h)) for x, y, w, h in shapes]
    found = count_in_polygons(gate(records(TOWN, HOMES[:300]), NO_NOISE), zones(*boxes), 0)
    assert found.people.estimate.tolist() == inside(boxes, HOMES[:300]).sum(axis=1).tolist()


def test_zones_that_overlap_without_end_are_refused():
    with pytest.raises(PipkqError, match=r"^ZONES: they overlap more than 16"):
        zones(*[(0, 0, 9, 9)] * 5000)


@pytest.mark.parametrize("ticks_only", [False, True])
def test_shares_are_of_those_who_answered_or_of_all_who_could_tick(ticks_only):
    boxes = squares(500)
    matters = RANDOM.random((len(HOMES), 5)) < HOMES[:, :1] / 4000
    known = matters if ticks_only else RANDOM.random(matters.shape) < 0.7
    held = records(TOWN, HOMES, np.where(known, matters, UNKNOWN))
    found = count_in_polygons(gate(held), zones(*boxes), 5)
    member = inside(boxes).astype(float)
    true = member @ (matters & known) / (member @ (known | ticks_only))
    assert found.ticks_only == ticks_only
    assert np.abs(found.shares.estimate - true).mean() < 0.04
    assert 0.93 < covered(found.shares, true) < 0.995


def test_ticks_are_recognised_in_one_busy_zone_among_many_empty_ones():
    cells = np.where(RANDOM.random((600, 5)) < 0.3, 1, UNKNOWN)
    found = count_in_polygons(gate(records(TOWN, HOMES[:600] / 50, cells)), zones(*squares(200)), 5)
    assert found.shares.estimate[0] == pytest.approx([0.3] * 5, abs=0.07)


def test_a_share_among_nobody_is_withheld():
    found = count_in_polygons(gate(records(TOWN, HOMES[:0])), zones(*squares(500)), 5)
    assert found.too_few
    unknown = np.isnan(found.shares.estimate)
    assert unknown.mean() > 0.9
    assert (found.shares.high - found.shares.low)[unknown].min() == 1


def test_catchments_go_by_road_and_end_at_the_greatest_cost():
    places = TOWN.attach(in_space([(0, 0), (2000, 0)]))[0]
    graph = Graph.through(TOWN.network, places)
    voronoi = Voronoi.around(graph, graph.node_at(places))
    held = records(TOWN, [(900, 0), (1100, 0), (2600, 600), (2000, 900), (9e5, 0)])
    for max_cost, people in ((np.inf, [1, 3]), (1000, [1, 2])):
        found = count_in_catchments(gate(held, NO_NOISE), voronoi, np.arange(2), 0, max_cost)
        assert found.people.estimate.tolist() == people


def test_a_few_wards_of_a_region_are_counted_but_swapped_coordinates_stop_the_run():
    ward = zones((0, 0, 400, 400))
    found = count_in_polygons(gate(records(TOWN, HOMES)), ward, 0)
    assert found.people.estimate[0] == pytest.approx(200, abs=40)
    with pytest.raises(PipkqError, match="swapped"):
        count_in_polygons(gate(records(TOWN, HOMES + 4e6)), ward, 0)
