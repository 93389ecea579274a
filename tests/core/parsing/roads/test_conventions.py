"""Direction, speed and cost columns that the user names."""

import math

import numpy as np
import pytest

from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.parsing.roads.measures import duration_minutes, size_metres, speed_kmh
from pipkq_plugin.core.parsing.roads.options import Strategy
from pipkq_plugin.core.parsing.roads.profiles import Mode
from tests.core.parsing.roads.test_modes import usage, ways


def directions(values, /, **options):
    rows = [{"Way": value} for value in values]
    return ways(usage(rows, Mode.AUTOMATIC, direction_field="way", **options))


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["Y", "N", None], "f22"),
        (["N"], "2"),
        (["FT", "TF", "N", "", "B"], "fr-22"),
        ([1, -1, 0.0, True, False, math.nan], "fr2f22"),
    ],
)
def test_direction_codes(values, expected):
    assert directions(values) == expected


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["FT", "Y", "N"], "not one-way, or closed"),
        (["F", "T", "N"], "not one-way, or closed"),
        (["N", "S", "E"], "compass points"),
        (["T", "F"], "true and false, or to and from"),
    ],
)
def test_an_ambiguous_column_is_refused_with_its_cause(values, cause):
    with pytest.raises(PipkqError, match=f"^DIRECTION_FIELD: .*{cause}"):
        directions(values)


def test_the_lists_settle_what_n_means():
    assert directions(["FT", "Y", "N"], values=("FT,Y", "TF", "N")) == "ff2"


def test_a_roundabout_is_one_way_unless_the_named_field_says_otherwise():
    rows = [{"junction": "roundabout", "oneway": way} for way in (None, "no", "-1")] + [{}]
    assert ways(usage(rows, Mode.AS_DRAWN, direction_field="oneway")) == "f2r2"
    assert ways(usage(rows, Mode.AS_DRAWN)) == "2222"


@pytest.mark.parametrize(
    ("reverse", "named"), [("reverse_cost", ""), ("REVERSE_CO", ""), ("back", "back")]
)
def test_pgrouting_costs_close_each_direction_alone(reverse, named):
    rows = [{"cost": a, reverse: b} for a, b in [(2, 3), (2, -1), (-1, 0), (None, 5), (-1, None)]]
    options = {"strategy": Strategy.COST_FIELD, "cost_field": "cost", "reverse_cost_field": named}
    found = usage(rows, Mode.AUTOMATIC, **options)
    inf = np.inf
    assert found.rates().tolist() == [[2, 3], [2, inf], [inf, 0], [inf, 5], [inf, inf]]
    assert found.dropped()[4] == "null or negative cost"


@pytest.mark.parametrize(
    ("text", "kmh"),
    [
        ("30 mph", 48.28032),
        ("de:rural", 100),
        ("it:rural", 90),
        ("de:zone30", 30),
        ("de:zone:20", 20),
        ("uk:zone20", 32.18688),
        ("gb:nsl_single", 96.56064),
        ("30|60", 40),
        ("30; 60", 40),
        ("walk", 6),
        ("5 knots", 9.26),
        ("signals", math.nan),
        ("0", math.nan),
    ],
)
def test_speed_spellings(text, kmh):
    assert speed_kmh(text) == pytest.approx(kmh, nan_ok=True)


def test_sizes_and_durations():
    assert [size_metres(t) for t in ("2,1 m", "6'6\"", "6'")] == pytest.approx(
        [2.1, 1.9812, 1.8288]
    )
    assert [duration_minutes(t) for t in ("20", "1:05", "00:10:30", "pt1h5m")] == [20, 65, 10.5, 65]
