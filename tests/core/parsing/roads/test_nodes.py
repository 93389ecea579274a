"""Gates and signs on a road, and turn restrictions between roads."""

import numpy as np
import pytest

from pipkq_plugin.core.parsing.roads.nodes import cut_at_gates, judge_nodes, waits_at_vertices
from pipkq_plugin.core.parsing.roads.restrictions import binding_rule, draw_relation
from tests.core.parsing.roads.test_modes import MODES, hstore, parse

DEGREE = 111_319.49  # metres along the equator


@pytest.mark.parametrize(
    ("tags", "walk_bike_car"),
    [
        ("barrier=bollard", "..x"),
        ("barrier=bollard access=yes", "..x"),
        ("barrier=bollard motorcar=yes", "..."),
        ("barrier=bollard bollard=rising", "..."),
        ("barrier=gate", "..."),
        ("barrier=gate locked=yes", "xxx"),
        ("barrier=gate access=private foot=yes", ".xx"),
        ("barrier=height_restrictor maxheight=1.8", "..x"),
        ("barrier=wall", "xxx"),
        ("highway=crossing bicycle=no", "..."),
    ],
)
def test_who_is_stopped(tags, walk_bike_car):
    columns = {"other_tags": np.array([hstore(parse(tags))], object)}
    assert (
        "".join(".x"[int(judge_nodes(columns, 1, mode)[0][0])] for mode in MODES) == walk_bike_car
    )


def test_lines_stop_five_centimetres_short_of_a_gate():
    lonlat = np.array([[0, 0], [1, 0], [2, 0], [1, 0], [3, 0]]) / 1000
    cut, part, old = cut_at_gates(lonlat, np.array([0, 0, 0, 1, 1]), lonlat[[1]])
    assert (part.tolist(), old.tolist()) == ([0, 0, 1, 1, 2, 2], [0, 1, 1, 2, 3, 4])
    assert (cut - lonlat[old])[:, 0] * DEGREE == pytest.approx([0, -0.05, 0.05, 0, 0.05, 0])


def test_two_lines_that_meet_at_a_signal_share_its_wait():
    lonlat = np.array([[0, 0], [1, 0], [2, 0], [2, 0], [3, 0]]) - 170.0 * np.array([1, 0.3])
    waits = waits_at_vertices(lonlat, np.array([0, 0, 0, 1, 1]), lonlat[[2, 1]], np.array([4, 1]))
    assert waits.tolist() == [0, 1, 2, 2, 0]


@pytest.mark.parametrize(
    ("tags", "walk_bike_car"),
    [
        ("type=restriction restriction=no_left_turn", ".xx"),
        ("type=restriction restriction=no_left_turn except=psv;bicycle", "..x"),
        ("type=restriction restriction:motorcar=only_straight_on", "..x"),
        ("type=restriction restriction:hgv=no_left_turn", "..."),
        ("type=restriction:bicycle restriction=no_left_turn", ".x."),
        ("type=restriction restriction:conditional=no_left_turn@(Mo)", "..."),
        ("type=restriction restriction=no_left_turn hour_on=7", ".xx"),
        ("type=restriction restriction=no_right_turn_on_red", "..."),
    ],
)
def test_whom_a_restriction_binds(tags, walk_bike_car):
    assert "".join(".x"[bool(binding_rule(parse(tags), mode))] for mode in MODES) == walk_bike_car


def draw(*members):
    nodes = {1: [1, 0], 2: [1, 2], 3: [3, 2], 4: [3, 4], 5: [4, None]}
    ways = {
        way: [(n, None if n is None else (n / 1000, 0.0)) for n in each]
        for way, each in nodes.items()
    }
    [found] = draw_relation(7, "no_u_turn", list(members), ways)
    return found.fault or (found.lonlat[:, 0] * 1000).round(2).tolist()


def test_a_restriction_is_drawn_whatever_the_order_and_direction_of_its_ways():
    """The arms are 15 m, or 0.13 of the 111 m between nodes."""
    assert draw(("to", "w", 2), ("via", "n", 1), ("from", "w", 1)) == [0.87, 1, 1.13]
    assert draw(("from", "w", 2), ("via", "n", 2), ("to", "w", 2)) == [1.87, 2, 1.87]
    long = ("from", "w", 1), ("via", "w", 3), ("via", "w", 2), ("to", "w", 4)
    assert draw(*long) == [0.87, 1, 2, 3, 3.13]


def test_a_broken_restriction_says_why():
    assert "not in the file" in draw(("from", "w", 1), ("via", "n", 1), ("to", "w", 9))
    assert "do not meet" in draw(("from", "w", 1), ("via", "n", 1), ("to", "w", 4))
    assert "lacks" in draw(("from", "w", 1), ("to", "w", 2))
