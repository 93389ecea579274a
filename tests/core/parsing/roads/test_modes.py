"""Walk, bike and car on OpenStreetMap tags. Expected values are from the wiki and arithmetic."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.parsing.roads.columns import road_usage, wanted_columns
from pipkq_plugin.core.parsing.roads.options import CostWords, RoadOptions, Strategy
from pipkq_plugin.core.parsing.roads.osm_rules import KEYS, KNOWN_CLASSES
from pipkq_plugin.core.parsing.roads.profiles import Mode

MODES = Mode.WALK, Mode.BIKE, Mode.CAR


def parse(text):
    return dict(pair.split("=") for pair in text.split())


def usage(rows, mode, **options):
    names = dict.fromkeys(name for row in rows for name in row)
    options = RoadOptions(mode, **options)
    columns = {
        name: np.fromiter((row.get(name) for row in rows), object)
        for name in wanted_columns(names, options)
    }
    return road_usage(columns, len(rows), options, lambda _: None)


def ways(found):
    """Spell each road as - (closed), f (forward), r (reverse) or 2 (both ways)."""
    return "".join("-fr2"[int(f) + 2 * int(r)] for f, r in np.isfinite(found.rates()))


def hstore(tags):
    return ",".join(f'"{key}"=>"{value}"' for key, value in tags.items())


@pytest.mark.parametrize(
    ("tags", "walk_bike_car"),
    [
        ("highway=residential", "222"),
        ("waterway=river", "---"),
        ("boundary=administrative foot=yes", "---"),
        ("railway=rail", "---"),
        ("highway=construction foot=yes", "---"),
        ("highway=proposed", "---"),
        ("highway=motorway", "--f"),
        ("highway=motorway oneway=no", "--2"),
        ("highway=trunk", "--2"),
        ("highway=trunk sidewalk=both cycleway=lane", "222"),
        ("highway=primary motorroad=yes", "--2"),
        ("highway=footway", "2--"),
        ("highway=footway access=yes", "2--"),
        ("highway=footway bicycle=yes", "22-"),
        ("highway=pedestrian motor_vehicle=destination", "2--"),
        ("highway=steps bicycle=yes motorcar=yes", "2--"),
        ("highway=steps conveying=backward", "r--"),
        ("highway=cycleway", "-2-"),
        ("highway=cycleway foot=designated", "22-"),
        ("highway=track", "22-"),
        ("highway=track motor_vehicle=yes", "222"),
        ("highway=pedestrian area=yes", "2--"),
        ("highway=service area=yes", "22-"),
        ("man_made=pier", "2--"),
        ("highway=service access=private", "---"),
        ("highway=service access=destination", "222"),
        ("highway=service access=no foot=yes", "2--"),
        ("highway=service vehicle=no bicycle=yes", "22-"),
        ("highway=service access=no motor_vehicle=no motorcar=yes", "--2"),
        ("highway=service motor_vehicle=agricultural;destination", "222"),
        ("highway=service motor_vehicle=agricultural;forestry", "22-"),
        ("highway=service service=emergency_access", "22-"),
        ("highway=primary motor_vehicle:forward=no", "22r"),
        ("highway=primary bicycle=use_sidepath", "2-2"),
        ("highway=primary maxheight=1.8", "22-"),
        ("highway=primary maxheight=default maxweight=3.5", "222"),
        ("highway=primary oneway=yes", "2ff"),
        ("highway=primary oneway=-1", "2rr"),
        ("highway=primary oneway=yes oneway:bicycle=no", "22f"),
        ("highway=primary oneway=yes cycleway:left=opposite_lane", "22f"),
        ("highway=primary oneway:foot=yes oneway:motor_vehicle=-1", "f2r"),
        ("highway=primary oneway=reversible", "2--"),
        ("highway=primary oneway=alternating", "222"),
        ("highway=primary junction=roundabout", "2ff"),
        ("highway=primary junction=circular oneway=no", "222"),
        ("route=ferry", "222"),
        ("route=ferry foot=yes", "22-"),
        ("route=ferry foot=yes motorcar=yes bicycle=no", "2-2"),
    ],
)
def test_who_may_go_which_way(tags, walk_bike_car):
    tags = parse(tags)
    forms = [
        tags,
        {key.replace(":", "_").upper(): value.title() for key, value in tags.items()},
        {"other_tags": hstore({"note": r"\"access\"=>\"no\""} | tags)},
        {"tags": json.dumps(tags)},
    ]
    for form in forms:
        found = [usage([form, {"highway": "path"}], mode) for mode in MODES]
        assert "".join(ways(each)[0] for each in found) == walk_bike_car
        assert [bool(each.dropped()[0]) for each in found] == [way == "-" for way in walk_bike_car]


@pytest.mark.parametrize(
    ("mode", "tags", "kmh"),
    [
        (Mode.CAR, "highway=primary", [65, 65]),
        (Mode.CAR, "highway=primary maxspeed=50", [40, 40]),
        (Mode.CAR, "highway=primary maxspeed=signals maxspeed:type=DE:rural", [80, 80]),
        (Mode.CAR, "highway=primary maxspeed=50 maxspeed:backward=30", [40, 24]),
        (Mode.CAR, "highway=primary maxspeed=100 surface=cobblestone", [30, 30]),
        (Mode.BIKE, "highway=primary maxspeed=100", [15, 15]),
        (Mode.BIKE, "highway=living_street maxspeed=7", [7, 7]),
        (Mode.BIKE, "highway=cycleway bicycle=dismount", [4, 4]),
        (Mode.WALK, "highway=primary maxspeed=100", [5, 5]),
        (Mode.WALK, "highway=steps", [3, 3]),
    ],
)
def test_speeds(mode, tags, kmh):
    found = usage([parse(tags)], mode, strategy=Strategy.MINUTES)
    assert 0.06 / found.rates()[0] == pytest.approx(kmh)


def test_a_bicycle_is_pushed_only_where_time_is_what_counts():
    rows = [parse("highway=footway"), parse("highway=footway bicycle=no")]
    assert usage(rows, Mode.BIKE).dropped().tolist() == ["bicycles must be pushed", "bicycle=no"]
    assert ways(usage(rows, Mode.BIKE, strategy=Strategy.MINUTES)) == "2-"


def test_timetables_waits_and_an_own_speed():
    rows = [parse("route=ferry duration=00:30"), parse("route=ferry"), parse("highway=path")]
    found = usage(rows, Mode.BIKE, own_speed=30).timed(np.full(3, 2600.0), np.array([0, 0, 360]))
    assert found.kmh[:, 0] == pytest.approx([5.2, 5, 13])


def test_a_street_is_left_to_its_pavements_only_if_the_layer_has_them():
    street = parse("highway=primary sidewalk:both=separate")
    assert ways(usage([street], Mode.WALK)) == "2"
    assert ways(usage([street, {"highway": "footway"}], Mode.WALK)) == "-2"


@pytest.mark.parametrize("spell", [list, str, lambda v: f"({len(v)}:{','.join(map(str, v))})"])
def test_every_stretch_of_a_merged_osmnx_edge_must_be_open(spell):
    rows = [
        {"highway": spell(["residential", "footway"]), "oneway": False},
        {"highway": spell(["primary", "secondary"]), "maxspeed": spell(["30", "60"])},
        {"highway": "service", "access": spell(["yes", "private"]), "oneway": float("nan")},
        {"highway": "service", "oneway": spell([False, True])},
        {"highway": "service", "oneway": True},
    ]
    car = usage(rows, Mode.CAR)
    assert (ways(car), ways(usage(rows, Mode.WALK))) == ("-2-ff", "22-22")
    assert car.kmh[1, 0] == pytest.approx(0.8 * 40)


def test_geofabrik_shapefiles():
    rows = [
        {"fclass": fclass, "oneway": oneway, "maxspeed": limit}
        for fclass, oneway, limit in [
            ("primary", "F", 50),
            ("primary", "T", 0),
            ("motorway", "B", 0),
            ("track_grade2", "B", 0),
        ]
    ]
    car = usage(rows, Mode.CAR)
    assert (ways(car), ways(usage(rows, Mode.WALK))) == ("fr2-", "22-2")
    assert car.kmh[:3, 0].tolist() == [40, 65, 90]


def test_a_name_that_a_shapefile_cut_short():
    assert ways(usage([{"highway": "primary", "motor_vehi": "no"}], Mode.CAR)) == "-"
    assert (
        ways(usage([{"highway": "primary", "oneway": "yes", "oneway_bic": "no"}], Mode.BIKE)) == "2"
    )


@pytest.mark.parametrize(
    "row", [{"highway": "primary"}, {"fclass": "path"}, {"other_tags": '"power"=>"line"'}]
)
def test_tags_without_a_mode_ask_for_one(row):
    with pytest.raises(PipkqError, match=r"^MODE: .*walk \(1\)"):
        usage([row], Mode.AUTOMATIC)
    assert ways(usage([row], Mode.AS_DRAWN)) == "2"


def test_without_tags_every_line_is_open_at_the_speed_of_the_mode():
    rows = [{"highway": "I-90", "oneway": "yes"}]
    found = [usage(rows, mode, default_speed=70) for mode in (Mode.AUTOMATIC, *MODES)]
    assert [(ways(each), each.kmh[0, 0]) for each in found] == [("2", v) for v in (70, 5, 15, 70)]


def test_named_fields_override_the_tags_but_open_no_footpath_to_cars():
    rows = [
        {"highway": "primary", "oneway": "yes", "way": "B", "kmh": 33},
        {"highway": "primary", "oneway": "reversible", "way": "TF"},
        {"highway": "motorway"},
        {"highway": "footway", "way": "B", "kmh": 33},
    ]
    found = usage(rows, Mode.CAR, direction_field="way", speed_field="kmh")
    assert ways(found) == "2rf-"
    assert found.kmh[:3, 0].tolist() == [33, 65, 90]
    assert found.dropped().tolist() == ["", "", "", "highway=footway"]


VALUES = st.sampled_from(["yes", "no", "-1", "0", "30", "1e999", "", "|", "[]", "a;b", "ferry"])
ROWS = st.builds(
    lambda highway, tags: tags | {"highway": highway},
    st.sampled_from(sorted(KNOWN_CLASSES - {"no"})),
    st.dictionaries(st.sampled_from(KEYS), VALUES | st.text(max_size=4), max_size=8),
)


@given(st.lists(ROWS, min_size=1, max_size=8), st.sampled_from(MODES))
def test_any_tags_give_each_road_a_cost_or_a_reason_of_its_own(rows, mode):
    found = usage(rows, mode, strategy=Strategy.MINUTES)
    assert (found.rates() > 0).all()
    assert (np.isinf(found.rates()).all(axis=1) == (found.dropped() != "")).all()
    alone = [usage([row], mode, strategy=Strategy.MINUTES).rates()[0] for row in rows]
    assert np.array_equal(found.rates(), alone)


def test_words():
    walking = CostWords(Mode.WALK, Strategy.MINUTES)
    assert (str(walking), walking.amount(4.53)) == ("minutes on foot", "4.5 min on foot")
    assert CostWords().amount(1249.6) == "1,250 m by road"
