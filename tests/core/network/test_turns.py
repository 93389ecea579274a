"""Turns and barriers on streets small enough to work out by hand."""

import math
import pickle

import numpy as np
import pytest

from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.network.building import Costs, build_network, network_for
from pipkq_plugin.core.network.snapping import Snapper
from pipkq_plugin.core.network.topology import Topology
from tests.core.network.support import METRES, attach, drawn, grid, roads_of, shapes, trip, turns

CROSS = [[(-100, 0), (0, 0), (300, 0)], [(0, -100), (0, 0), (0, 200)]]
LEFT = [(-50, 0), (0, 0), (0, 50)]


def test_a_banned_turn_goes_by_the_nearest_dead_end():
    network = drawn(CROSS, turns=turns(LEFT))
    assert trip(network, (-80, 0), (0, 70)) == 80 + 2 * 100 + 70
    assert trip(network, (0, 70), (-80, 0)) == 150
    assert trip(network, (0, 0), (0, 70)) == 70


def test_no_trip_turns_back_at_another_point():
    others = [(1, 0), (0, -1), (0, 0), (-1, 0), (20, 0)]
    assert trip(drawn(CROSS, turns=turns(LEFT)), (-80, 0), (0, 70), others) == 350


def test_no_trip_turns_back_at_a_junction_or_where_the_speed_changes():
    lines = [[(-100, 0), (0, 0), (10, 0)], [(10, 0), (300, 0)], [(0, 0), (0, 200)]]
    network = drawn(lines, [1, 2, 1], [1, 2, 1], turns=turns(LEFT))
    assert trip(network, (-80, 0), (0, 70)) == 80 + 2 * (10 + 2 * 290) + 70
    network = drawn(grid(6), turns=turns([(150, 200), (200, 200), (200, 250)]))
    assert trip(network, (190, 200), (200, 210)) == 90 + 200 + 90


def test_the_only_turn_allowed():
    network = drawn(CROSS, turns=turns([(-50, 0), (0, 0), (50, 0)], only=True))
    assert trip(network, (-80, 0), (0, -70)) == 80 + 2 * 300 + 70


def test_a_ban_over_two_junctions_spares_the_trips_that_share_only_part_of_it():
    carriageways = [[(0, 0), (100, 0), (500, 0)], [(500, 10), (100, 10), (0, 10)]]
    lines = [*carriageways, [(100, -50), (100, 0), (100, 10), (100, 60)], [(500, 0), (500, 10)]]
    u_turn = [(50, 0), (100, 0), (100, 10), (50, 10)]
    network = drawn(lines, backward=[np.inf, np.inf, 1, 1], turns=turns(u_turn))
    assert trip(network, (20, 0), (20, 10), [(100, 5)], 0) == 80 + 10 + 2 * 50 + 80
    assert trip(network, (20, 0), (100, 40), (), 0) == 120
    assert trip(network, (100, -30), (20, 10), (), 0) == 120


@pytest.mark.parametrize(
    "line",
    [
        [(-40, 2), (1.5, -2), (-2, 30)],
        [(-40, 1), (-6, 2), (-2, 3), (1, 7), (1, 30)],
        [(-40, 0), (0, 30)],
        [(-100, 0), (-60, 0), (0, 0), (0, 0), (0, 200)],
    ],
)
def test_turns_that_were_drawn_by_hand(line):
    assert trip(drawn(CROSS, turns=turns(line)), (-80, 0), (0, 70)) == 350


def test_a_turn_drawn_from_beyond_a_side_street_binds_those_who_come_from_it():
    lines = [[(-100, 0), (-60, 0), (0, 0), (300, 0)], [(-60, 0), (-60, 500)], CROSS[1]]
    network = drawn(lines, turns=turns([(-90, 0), (0, 0), (0, 50)]))
    assert trip(network, (-60, 20), (0, 70)) == 20 + 60 + 200 + 70


def test_turns_that_match_no_road_are_listed_and_ban_nothing():
    lines = [*CROSS, [(0, 0), (40, 40)], [(-70, -50), (-70, 50)]]
    drawn_turns = turns(
        None,
        [(-50, 30), (0, 0), (0, 50)],
        [(-2, 0), (0, 0), (2, 2)],
        [(0, 50), (0, 0), (50, 0)],
        [(20, 0), (90, 0)],
        [(-90, 0), (-70, 0), (-70, 30)],
    )
    network = drawn(lines, [1, 1, np.inf, 1], [1, np.inf, np.inf, 1], turns=drawn_turns)
    assert network.unmatched_turns == {
        0: "has no geometry",
        1: "is not on a road",
        2: "is on a road that is closed or not for this mode",
        3: "runs against a one-way road",
        4: "does not pass over a junction",
        5: "does not follow the roads",
    }
    assert trip(network, (-60, 0), (0, 70), (), 0) == 130


RING = [[(0, 0), (500, 0), (1000, 0), (1000, 300), (0, 300), (0, 0)]]


@pytest.mark.parametrize(
    "barrier",
    [
        "POINT (500 0)",
        "POINT (410 3)",
        "MULTIPOINT (410 0, 9000 9000)",
        "LINESTRING (400 -10, 420 10)",
        "LINESTRING (400 -10, 400 0)",
        "LINESTRING (400 0, 600 0)",
        "POLYGON ((400 -9, 600 -9, 600 9, 400 9, 400 -9))",
        "POLYGON ((400 -9, 600 9, 600 -9, 400 9, 400 -9))",
        "GEOMETRYCOLLECTION (POINT EMPTY, MULTIPOINT (410 0))",
    ],
)
def test_a_barrier_closes_only_the_stretch_that_it_touches(barrier):
    network = drawn(RING, barriers=shapes(barrier))
    assert network.unmatched_barriers == {}
    assert trip(network, (100, 0), (900, 0)) == pytest.approx(1800, abs=0.002)
    assert trip(network, (100, 0), (399, 0)) == 299


def test_barriers_that_touch_no_road_are_listed():
    barriers = shapes(
        None, "POINT (500 40)", "LINESTRING (9 9, 50 50)", "POINT (200 3)", "POINT EMPTY"
    )
    network = drawn([*RING, [(0, 3), (400, 3)]], [1, np.inf], [1, np.inf], barriers=barriers)
    assert network.unmatched_barriers == {
        0: "has no geometry",
        1: "is not on a road",
        2: "is not on a road",
        3: "is on a road that is closed or not for this mode",
        4: "has no geometry",
    }
    assert trip(network, (100, 0), (900, 0)) == 800


def test_a_home_behind_a_barrier_does_not_hop_over_it():
    network = drawn([*grid(12), [(0, 0), (-60, 0)]], barriers=shapes("POINT (-20 0)"))
    assert trip(network, (-50, 0), (300, 0)) == math.inf


def test_barriers_over_everything_are_an_error():
    with pytest.raises(PipkqError, match="BARRIERS: they close every road"):
        drawn(CROSS, barriers=shapes("POLYGON ((-999 -999, 999 -999, 0 999, -999 -999))"))


def test_a_junction_is_paid_for_once_whatever_cuts_the_street():
    lines = [[(0, 0), (100, 0)], [(100, 0), (400, 0)], [(400, 0), (900, 0)], [(400, 0), (400, 50)]]
    roads = roads_of(lines, junction_delay=np.array([0, 8, 4, 20]))
    assert trip(build_network(roads), (0, 0), (900, 0)) == 900 + 4 + 2
    assert trip(build_network(roads), (0, 0), (400, 50)) == 450 + 4 + 10
    barred = build_network(roads, barriers=shapes("POINT (700 0)"))
    assert trip(barred, (0, 0), (400, 50)) == 450 + 4 + 10


def test_homes_keep_off_a_motorway_unless_they_are_on_it_or_have_no_other_road():
    lines = [[(0, 0), (2000, 0)], [(0, 0), (0, 60), (500, 60)]]
    network = build_network(roads_of(lines, no_stopping=np.array([True, False])))
    spots = attach(network, [(300, 5), (300, 0.5), (1500, 5)])
    assert network.xy_at(spots).round(3).tolist() == [[300, 60], [300, 0], [1500, 0]]


def test_one_topology_serves_two_modes_and_all_of_it_pickles():
    roads = roads_of([[(0, 0), (600, 0)], [(0, 0), (0, 400), (600, 400), (600, 0)]])
    topology = pickle.loads(pickle.dumps(Topology.of(roads.xy, roads.part, roads.road, METRES)))
    for rates, cost, road in (([1.0, 1.0], 600, 0), ([np.inf, 2.0], 2800, 1)):
        network = network_for(topology, Costs(np.array(rates), np.array(rates))).prepare()
        network = pickle.loads(pickle.dumps(Snapper(network))).network
        assert "sound_index" in vars(network)
        assert trip(network, (0, 0), (600, 0)) == cost
        assert network.road_at(attach(network, [(250, 10), (9, 390)])).tolist() == [road, 1]


@pytest.mark.parametrize("corner", range(4))
def test_a_ban_holds_at_every_corner_of_a_ring_whichever_it_was_opened_at(corner):
    ring = np.array([(0, 0), (100, 0), (100, 100), (0, 100)])
    before, at, after = (ring[(corner + step) % 4] for step in (-1, 0, 1))
    start, end = at + (before - at) * 0.2, at + (after - at) * 0.2
    network = drawn([[*ring, ring[0]]], turns=turns([start, at, end]))
    assert network.unmatched_turns == {}
    assert (trip(network, start, end), trip(network, end, start)) == (360, 40)
