"""Dead ends that all but touch a line, against arithmetic."""

import math

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.network.earth import Frame
from pipkq_plugin.core.network.index import segments_near
from tests.core.network.support import METRES, drawn, trip
from tests.reference.network import EARTH

STREET = [(0, 0), (1000, 0)]


@pytest.mark.parametrize("gap", [0, 0.009, -0.009])
@pytest.mark.parametrize("twice", [False, True])
def test_a_dead_end_joins_the_middle_of_a_segment(gap, twice):
    lines = [STREET, [(500, gap), (500, 400)]]
    lines += [line[::-1] for line in lines] * twice
    assert trip(drawn(lines), (0, 0), (500, 400)) == 900
    assert trip(drawn(lines), (0, 0), (1000, 0)) == 1000


def test_a_wider_gap_needs_a_tolerance():
    lines = [STREET, [(500, 0.02), (500, 400)], [(700, -3), (700, -100)]]
    assert trip(drawn(lines), (0, 0), (500, 400)) == math.inf
    assert trip(drawn(lines, tolerance=2.9), (0, 0), (500, 400)) == 900
    assert trip(drawn(lines, tolerance=2.9), (0, 0), (700, -100)) == math.inf
    assert trip(drawn(lines, tolerance=3), (0, 0), (700, -100)) == 800


@pytest.mark.parametrize("tolerance", [0, 20])
def test_bare_crossings_never_join(tolerance):
    lines = [STREET, [(500, -300), (500, 400)]]
    assert trip(drawn(lines, tolerance=tolerance), (0, 0), (500, 400)) == math.inf


def test_four_ends_that_pair_off_still_all_join():
    ends = [(-0.003, 0), (-0.003, 0.001), (0.003, 0), (0.003, -0.001)]
    far = [(-100, 0), (0, 100), (100, 0), (0, -100)]
    network = drawn(list(zip(ends, far, strict=True)))
    assert [trip(network, far[0], end) for end in far[1:]] == pytest.approx([200] * 3, abs=0.01)


def test_two_ends_that_meet_on_a_third_line_join_it():
    lines = [STREET, [(500, 0.002), (500, 400)], [(500, -0.002), (500, -300)]]
    assert trip(drawn(lines), (0, 0), (500, -300)) == pytest.approx(800, abs=0.01)
    assert trip(drawn(lines), (500, 400), (500, -300)) == pytest.approx(700, abs=0.01)


def test_a_line_that_ends_on_itself_closes_its_loop():
    line = [(0, 0), (1000, 0), (1000, 200), (400, 200), (400, 0.004)]
    assert trip(drawn([line]), (0, 0), (400, 100)) == 500


def test_a_closed_road_takes_no_loose_end():
    lines = [STREET, [(0, 1), (1000, 1)], [(500, 2), (500, 400)]]
    rates = [1, np.inf, 1]
    assert trip(drawn(lines, rates, rates, tolerance=0.9), (0, 0), (500, 400)) == math.inf
    assert (
        trip(
            drawn([STREET, [(9, 1), (900, 1)], lines[2]], rates, rates, tolerance=2.5),
            (0, 0),
            (500, 400),
        )
        == 900
    )


def test_joined_roads_keep_their_whole_costs_and_directions():
    network = drawn([STREET, [(250, 4), (250, 40)]], [8, 3], [np.inf, 3], whole=True, tolerance=5)
    assert trip(network, (0, 0), (250, 40)) == 2 + 3
    assert trip(network, (250, 40), (1000, 0)) == 3 + 6
    assert trip(network, (250, 40), (0, 0)) == math.inf


@pytest.mark.parametrize("west", [25, 179.9])
def test_a_dead_end_joins_a_long_line_where_the_map_shows_it(west):
    east = (west + 0.4 + 180) % 360 - 180
    end = (west + 0.05, 60.1)
    network = drawn([[(west, 60), (east, 60)], [(end[0], 60), end]], frame=Frame())
    metres = EARTH.line_length([west, end[0], end[0]], [60, 60, 60.1])
    assert trip(network, (west, 60), end) == pytest.approx(metres, abs=0.05)


@given(st.integers(0, 10_000), st.sampled_from([0.01, 3, 80]))
def test_every_segment_near_a_point_is_found(seed, reach):
    random = np.random.default_rng(seed)
    start = random.uniform(0, 2000, (150, 1, 2))
    lines = np.hstack(
        [start, start + random.normal(0, 1, start.shape) * random.choice([2, 300], start.shape)]
    )
    points = lines[: random.integers(1, 60)].mean(axis=1) + random.normal(0, reach, 2)
    segments = drawn(lines).segments()
    near = segments_near(segments, METRES.to_space(points), reach)
    drawn_lines = shapely.linestrings(segments.xy[np.column_stack([segments.tail, segments.head])])
    gaps = shapely.distance(shapely.points(points)[:, None], drawn_lines)
    found = np.zeros(gaps.shape, dtype=bool)
    found[near.point, near.segment] = True
    assert (found == (gaps <= reach))[np.abs(gaps - reach) > 1e-3].all()
