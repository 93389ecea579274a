"""Reasons, links, weights, the look-up and the meeting place, through Processing."""

import pytest

from tests.support import coordinates, layer, points, refusal, roads, rows, run, street

SIDE_BY_SIDE = {"HIGHER_FIELDS": ["quiet"], "LOWER_FIELDS": ["price"], "K": 1}


def venues():
    """A cheap place and a quiet one in the west, and again in the east."""
    return points(
        *((x, 0) for x in (900, 1200, 8800, 9100)),
        name=["Thrift West", "Hush West", "Thrift East", None],
        code=["TW", "HW", "TE", "HE"],
        price=[10, 80, 20, 90],
        quiet=[1, 5, 2, 4],
    )


def groups(**more):
    return points(
        (1000, 0),
        (9000, 0),
        cluster_id=[7, 8],
        chain=["price", "quiet"],
        radius_m=[0.0, 0.0],
        **more,
    )


def select(clusters, *outputs, **parameters):
    inputs = {"ROADS": street(), "POIS": venues(), "CLUSTERS": clusters, **SIDE_BY_SIDE}
    return run("selectplaces", *(outputs or ["RESULTS"]), **inputs | parameters)


def test_each_row_says_whose_place_it_is_and_why():
    found = select(groups(), "RESULTS", "LINKS")
    for output in found.values():
        assert rows(output, "cluster_id", "key_pref", "poi_name", "match", "why") == [
            # Merits of 7/8 and 5/8, less next to nothing. The quietest place is across town.
            (7, "price", "Thrift West", 87, "Cheapest; 100 m by road"),
            (8, "quiet", None, 62, "Middling for quiet; 100 m by road"),
        ]
    lines = [
        [point.x() for point in f.geometry().asPolyline()] for f in found["LINKS"].getFeatures()
    ]
    assert lines == [[1000, 900], [9000, 9100]]


def test_the_name_can_come_from_any_field_and_the_trip_is_in_the_unit_of_the_costs():
    found = select(groups(), POI_NAME="code", STRATEGY=1, DEFAULT_SPEED=2)["RESULTS"]
    assert rows(found, "poi_name", "why")[0] == ("TW", "Cheapest; 3 min by road")


def test_stored_weights_decide_and_a_group_without_them_goes_by_its_chain():
    chains = {"cluster_id": [1, 2, 3], "chain": ["price,quiet"] * 3, "radius_m": [0.0] * 3}
    weights = ["price=2.00,quiet=0.40,distance=0.00", "Price=0.5, quiet=2,unused=1", None]
    found = select(points(*[(1000, 0)] * 3, **chains, weights=weights))["RESULTS"]
    assert rows(found, "code") == ["TW", "HW", "TW"]


@pytest.mark.parametrize("text", ["price=2.00,qui", "price=-1", "price=2," + "x" * 241 + "=0.12"])
def test_weights_that_were_cut_short_are_refused(text):
    message = refusal(
        "selectplaces",
        ROADS=street(),
        POIS=venues(),
        CLUSTERS=groups(weights=[text, text]),
        **SIDE_BY_SIDE,
    )
    assert message.startswith("CLUSTERS: the weights")


def test_a_warning_on_the_groups_stays_with_their_places():
    thin = groups(caution=["Too few people."] * 2)
    inputs = {"ROADS": street(), "POIS": venues(), "ORIGINS": points((0, 0)), **SIDE_BY_SIDE}
    for name, output in (("selectplaces", "RESULTS"), ("bestplaces", "OUTPUT")):
        found = run(name, output, **inputs, CLUSTERS=thin)[output]
        assert rows(found, "caution") == ["Too few people."] * 2


def test_the_groups_hold_their_weights():
    users = points((0, 0), (9, 0), price=["yes", "yes"], quiet=["yes", "no"], top=["price"] * 2)
    found = run(
        "exactquery",
        "CLUSTERS",
        ROADS=street(),
        POIS=venues(),
        USERS=users,
        KEY_FIELD="top",
        **SIDE_BY_SIDE,
    )
    assert rows(found["CLUSTERS"], "weights") == ["price=2.00,quiet=0.50,distance=1.00"]


def test_a_ward_looks_up_each_priority_from_its_own_position():
    wards = layer(
        "Polygon",
        ["Polygon ((800 -50, 1000 -50, 1000 50, 800 50, 800 -50))", None],
        ward=["West", "Nowhere"],
    )
    found = run(
        "bestplaces",
        ...,
        ROADS=street(),
        POIS=venues(),
        CLUSTERS=groups(),
        ORIGINS=wards,
        ORIGIN_ID="ward",
        **SIDE_BY_SIDE,
    )
    output = found["OUTPUT"]
    assert output.fields().names()[:4] == ["origin_id", "key_pref", "cluster_id", "rank"]
    assert rows(output, "origin_id", "key_pref", "cluster_id", "poi_name", "cost") == [
        ("West", "price", 7, "Thrift West", 0),
        ("West", "quiet", 8, "Hush West", pytest.approx(300, abs=0.01)),
    ]
    assert coordinates(output) == [(900, 0), (1200, 0)]
    assert rows(found["UNMATCHED"], "source_id", "reason") == [("Nowhere", "no position")]


@pytest.mark.parametrize(
    ("goal", "place", "trips", "why"),
    [
        (0, 1, [100, 0, 900], "1,000 m by road in all"),
        (1, 2, [500, 400, 500], "500 m by road at most"),
    ],
)
def test_a_party_meets_where_the_goal_says(goal, place, trips, why):
    party = points((0, 0), (100, 0), (1000, 0), who=["Ana", "Bo", "Cy"], distance=["yes"] * 3)
    found = run(
        "meetingplace",
        ...,
        ROADS=street(),
        POIS=points((100, 0), (500, 0)),
        USERS=party,
        USER_ID="who",
        K=1,
        GOAL=goal,
    )
    assert rows(found["RESULTS"], "poi_id", "size", "why") == [(place, 3, f"The nearest; {why}")]
    expected = [
        (who, place, pytest.approx(trip, abs=0.01))
        for who, trip in zip(["Ana", "Bo", "Cy"], trips, strict=True)
    ]
    assert rows(found["TRIPS"], "user_id", "poi_id", "cost") == expected
    assert [f.geometry().length() for f in found["ROUTES"].getFeatures()] == pytest.approx(
        trips, abs=0.01
    )
    assert all(found[name].metadata().abstract().startswith("Confidential") for name in found)


def test_a_party_that_cannot_meet_is_told_who_is_cut_off():
    message = refusal(
        "meetingplace",
        ROADS=roads([(0, 0), (500, 0)], [(500, 0), (2000, 0)], oneway=["no", "yes"]),
        DIRECTION_FIELD="oneway",
        POIS=points((100, 0), (300, 0)),
        USERS=points((0, 0), (1500, 0), (400, 0), who=["Ana", "Bo", "Cy"], distance=["yes"] * 3),
        USER_ID="who",
    )
    assert "The fewest, 0, are in reach of user 'Bo'." in message


def test_a_party_follows_one_way_streets_and_its_own_tastes():
    loop = roads([(0, 0), (1000, 0), (1000, 100), (0, 100), (0, 0)], oneway=["yes"])
    found = run(
        "meetingplace",
        "RESULTS",
        "TRIPS",
        ROADS=loop,
        DIRECTION_FIELD="oneway",
        POIS=points((300, 0), (400, 0), price=[90, 10]),
        USERS=points((200, 0), (500, 0), price=["yes", "yes"]),
        LOWER_FIELDS=["price"],
        K=1,
    )
    assert rows(found["RESULTS"], "poi_id", "key_pref") == [(2, "price")]
    assert rows(found["TRIPS"], "cost") == pytest.approx([200, 2100], abs=0.01)
