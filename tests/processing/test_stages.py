"""The stages alone and chained, and what the exact answer must not depend on."""

import itertools
import math
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference.towns import town
from tests.support import (
    contents,
    coordinates,
    layer,
    points,
    refusal,
    reproject,
    roads,
    rows,
    run,
    sample,
    street,
)


def test_table_5_of_the_paper():
    places = points(
        *((x, 0) for x in (20, 50, 5, 10, 30)),
        taste=[1, 1, 3, 4, 1],
        environment=[2, 1, 3, 2, 1],
        service=[2, 2, 1, 2, 4],
        price=[70, 70, 80, 50, 65],
    )
    user = points(
        (0, 0), **{item: [1] for item in ("taste", "environment", "service", "price", "distance")}
    )
    found = run(
        "exactquery",
        "RESULTS",
        ROADS=street(),
        POIS=places,
        USERS=user,
        HIGHER_FIELDS=["taste", "environment", "service"],
        LOWER_FIELDS=["price"],
        RELAXATION=0,
        ORDER=0,
    )
    assert rows(found["RESULTS"], "poi_id", "tier", "cost") == [
        (3, 1, 5),
        (4, 1, 10),
        (5, 1, 30),
        (1, 2, 20),
        (2, 3, 50),
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"MIN_GROUP_SIZE": 30, "CENTRE": 1, "ORDER": 1, "STRATEGY": 1, "DIRECTION_FIELD": "oneway"},
    ],
)
def test_the_stages_chained_through_files_equal_the_exact_query(tmp_path, options):
    inputs = sample() | options
    inputs["USERS"] = reproject(inputs["USERS"], "EPSG:4326")
    whole = run("exactquery", "CLUSTERS", "MEMBERS", "RESULTS", "LINKS", "ROUTES", **inputs)
    fields = ["price", "service", "environment", "taste"]
    first = run(
        "completepreferences", **inputs, PREFERENCE_FIELDS=fields, OUTPUT=str(tmp_path / "1.gpkg")
    )
    second = run(
        "clusterusers",
        "MEMBERS",
        **inputs | {"USERS": first["OUTPUT"]},
        CLUSTERS=str(tmp_path / "2.gpkg"),
    )
    third = run("selectplaces", ..., **inputs, CLUSTERS=second["CLUSTERS"])
    for name, output in (second | third).items():
        assert contents(output) == contents(whole[name])


def test_private_groups_give_the_same_places_again_for_no_budget(ledger, tmp_path):
    inputs = sample()
    private = run("privatequery", "RESULTS", **inputs, CLUSTERS=str(tmp_path / "groups.gpkg"))
    again = run("selectplaces", "RESULTS", **inputs, CLUSTERS=private["CLUSTERS"])["RESULTS"]
    assert contents(again) == contents(private["RESULTS"])
    assert "epsilon = 1 " in again.metadata().abstract()
    more = run("selectplaces", "RESULTS", **inputs | {"K": 6}, CLUSTERS=private["CLUSTERS"])[
        "RESULTS"
    ]
    assert more.featureCount() == 2 * again.featureCount()
    assert len(ledger.entries()) == 1


def test_format_1_of_the_groups_layer_keeps_opening():
    groups = points(
        (0, 0),
        cluster_id=[7],
        size=[None],
        key_pref=["Taste"],
        chain=["Taste,distance"],
        radius_m=[0.0],
        mean_m=[None],
    )
    inputs = {"ROADS": street(), "POIS": points((10, 0), (20, 0), taste=[1, 2]), "CLUSTERS": groups}
    found = run("selectplaces", "RESULTS", **inputs, HIGHER_FIELDS=["taste"], RELAXATION=1)
    assert rows(found["RESULTS"], "cluster_id", "poi_id", "tier", "size") == [
        (7, 2, 1, None),
        (7, 1, 2, None),
    ]
    assert "the groups care about 'taste'" in refusal("selectplaces", "RESULTS", **inputs)


def test_groups_that_see_a_crowded_spot_differently_get_their_own_answers():
    places = points(*[(0, 0)] * 30, *[(1000, 0)] * 30, taste=[1] * 60)
    groups = points(
        (100, 0),
        (200, 0),
        (900, 0),
        cluster_id=[1, 2, 3],
        chain=["taste,distance"] * 3,
        radius_m=[2000.0] * 3,
    )
    found = run(
        "selectplaces",
        "RESULTS",
        ROADS=street(),
        POIS=places,
        CLUSTERS=groups,
        HIGHER_FIELDS=["taste"],
        K=1,
    )
    assert rows(found["RESULTS"], "poi_id", "cost") == [(1, 100), (1, 200), (31, 100)]


def test_rules_output():
    table = points(
        *[(0, 0)] * 5, a=["x"] * 5, b=["x", "x", "x", None, None], c=[None, None, None, None, "x"]
    )
    found = run(
        "completepreferences",
        "RULES",
        USERS=table,
        PREFERENCE_FIELDS=["a", "b", "c"],
        MIN_SUPPORT=0.4,
    )
    assert rows(found["RULES"], "kind", "if_yes", "items", "support", "confidence", "cells") == [
        ("rule", "a", "b", 0.6, 0.6, 2),
        ("maximal itemset", "", "a,b", 0.6, None, None),
    ]


def group(people, network=None, **options):
    """Group people given as (position, key, a, b)."""
    xy, keys, a, b = zip(*people, strict=True)
    users = layer(
        "Point", xy, key_pref=keys, inferred=[""] * len(xy), a=a, b=b, distance=[0] * len(xy)
    )
    found = run(
        "clusterusers", ..., ROADS=street() if network is None else network, USERS=users, **options
    )
    ids = rows(found["MEMBERS"], "cluster_id")
    return found, sorted([n for n, each in enumerate(ids) if each == wanted] for wanted in set(ids))


def alike(*xs, y=0):
    return [((x, y), "a", 1, 0) for x in xs]


def test_centre_radius_and_chain():
    people = [((0, 30), "a", 1, 1), ((20, 0), "a", 1, 1), *alike(40, 60), ((400, -30), "a", 1, 0)]
    found, _ = group(people)
    assert coordinates(found["CLUSTERS"]) == [pytest.approx((200, 0), abs=1e-4)]
    assert rows(found["CLUSTERS"], "size", "chain", "radius_m", "mean_m") == [(5, "a,b", 200, 176)]
    [circle] = found["CLUSTER_AREAS"].getFeatures()
    assert circle.geometry().area() == pytest.approx(math.pi * (200**2 + 30**2), rel=0.002)
    assert all(
        circle.geometry().contains(user.geometry()) for user in found["MEMBERS"].getFeatures()
    )
    found, _ = group([*people, *alike(80)], CENTRE=1)
    assert coordinates(found["CLUSTERS"]) == [pytest.approx((100, 0), abs=1e-4)]
    assert rows(found["CLUSTERS"], "chain", "radius_m") == [("a", 300)]


def test_a_lone_users_centre_is_where_they_attach():
    found, _ = group(alike(123, y=45))
    assert coordinates(found["CLUSTERS"]) == [pytest.approx((123, 0), abs=1e-4)]
    assert rows(found["CLUSTERS"], "radius_m") == [0]


def test_similar_pairs_do_not_chain():
    found, _ = group(alike(*range(0, 10_000, 100)))
    assert max(rows(found["CLUSTERS"], "size")) <= 11


def test_radius_0_groups_only_those_on_one_spot():
    assert group([*alike(5, 5.1), *alike(5, y=20)], GROUP_RADIUS=0)[1] == [[0, 2], [1]]


def test_grouping_goes_by_road_and_ignores_one_way_rules():
    bend = roads([(0, 0), (1000, 0), (1000, 50), (0, 50)], oneway=["yes"])
    assert group([*alike(0, 300), *alike(0, y=50)], bend, DIRECTION_FIELD="oneway")[1] == [
        [0, 1],
        [2],
    ]


@pytest.mark.parametrize(("gap", "together"), [(370, True), (390, False)])
def test_related_priorities_are_similar_within_radius_times_root_phi(gap, together):
    # Both items matter to 2 of 4 and a alone to 1, so phi is 2 / sqrt(12) and the reach is 379.9 m.
    people = [
        ((0, 0), "a", 1, 1),
        ((gap, 0), "b", 1, 1),
        ((5000, 0), "a", 1, 0),
        ((9000, 0), "distance", 0, 0),
    ]
    assert ([0, 1] in group(people)[1]) == together


def test_unrelated_priorities_never_share_a_seed():
    assert group([((0, 0), "a", 1, 0), ((0, 0), "b", 0, 1)])[1] == [[0], [1]]


@pytest.mark.parametrize(("x", "joins"), [(2000, 0), (3200, 5)])
def test_a_dissolved_user_counts_another_priority_three_times_as_far(x, joins):
    others = [((1000, 0), "b", 0, 1)] * 5
    _, groups = group([*others, *alike(*[7000] * 5), *alike(x)], MIN_GROUP_SIZE=2, CENTRE=1)
    assert next(members for members in groups if 10 in members)[0] == joins


def test_a_components_last_group_stays():
    network = roads([(0, 0), (9000, 0)], [(0, 3000), (2000, 3000)])
    _, groups = group([*alike(0, 1, 2, 3, 4), *alike(0, 2000, y=3000)], network, MIN_GROUP_SIZE=4)
    assert groups == [[0, 1, 2, 3, 4], [5, 6]]


def test_a_centre_stays_on_roads_that_connect_to_the_members():
    network = roads([(0, 0), (0, 200), (100, 200), (100, 0)], [(50, -900), (50, 20)])
    found, _ = group(alike(0, 100), network, GROUP_RADIUS=600)
    assert abs(coordinates(found["CLUSTERS"])[0][0] - 50) == pytest.approx(50)


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.integers(1, 12), st.sampled_from([0, 200, 900]))
def test_groups_agree_with_the_reference(seed, smallest, radius):
    made = town(seed, people=60)
    found = run(
        "exactquery",
        "CLUSTERS",
        "MEMBERS",
        **made.network_parameters(),
        **made.place_parameters(),
        **made.user_parameters(),
        MIN_GROUP_SIZE=smallest,
        GROUP_RADIUS=radius,
    )
    centres = coordinates(found["CLUSTERS"])
    exact = made.reference(*centres)
    membership = rows(found["MEMBERS"], "cluster_id")
    assert [each is None for each in membership] == [
        exact.node[person] is None for person in made.people
    ]
    for centre, (number, size, reach, mean) in zip(
        centres, rows(found["CLUSTERS"], "cluster_id", "size", "radius_m", "mean_m"), strict=True
    ):
        metres = exact.distances_from(exact.node[centre])
        members = [
            metres[exact.node[p]]
            for p, each in zip(made.people, membership, strict=True)
            if each == number
        ]
        assert size == len(members)
        assert size >= min(smallest, sum(exact.node[p] in metres for p in made.people))
        assert (reach, mean) == pytest.approx((max(members), sum(members) / size), abs=0.03)


def exact_answer(made, change=lambda layer: layer, **options):
    inputs = made.network_parameters() | made.place_parameters() | made.user_parameters()
    inputs |= {name: change(inputs[name]) for name in ("ROADS", "POIS", "USERS")}
    found = run("exactquery", ..., **inputs, K=4, **options)
    names = (
        sorted(rows(found["MEMBERS"], "user_id", "cluster_id", "key_pref")),
        rows(found["RESULTS"], "cluster_id", "poi_id", "tier"),
        rows(found["CLUSTERS"], "chain"),
    )
    return names, rows(found["RESULTS"], "cost") + rows(found["CLUSTERS"], "radius_m") + rows(
        found["VORONOI"], "length_m"
    )


def shuffled(source):
    features = list(source.getFeatures())
    random.Random(0).shuffle(features)
    copy = source.clone()
    copy.dataProvider().truncate()
    copy.dataProvider().addFeatures(features)
    return copy


towns = st.builds(town, st.integers(0, 10_000), people=st.just(50))
sizes = st.sampled_from([1, 6])


@settings(max_examples=15)
@given(towns, sizes)
def test_shuffling_rows_changes_nothing(made, smallest):
    assert exact_answer(made, shuffled, MIN_GROUP_SIZE=smallest) == exact_answer(
        made, MIN_GROUP_SIZE=smallest
    )


@settings(max_examples=15)
@given(towns, sizes, st.sampled_from(["EPSG:3067", "EPSG:3857"]))
def test_reprojecting_changes_nothing(made, smallest, crs):
    names, figures = exact_answer(made, MIN_GROUP_SIZE=smallest)
    assert exact_answer(made, lambda each: reproject(each, crs), MIN_GROUP_SIZE=smallest) == (
        names,
        pytest.approx(figures, abs=0.05),
    )


@settings(max_examples=15)
@given(towns.filter(lambda made: made.strategy < 2), sizes)
def test_splitting_roads_at_their_vertices_changes_nothing(made, smallest):
    pieces = [
        replace(road, points=list(pair))
        for road in made.roads
        for pair in itertools.pairwise(road.points)
    ]
    assert exact_answer(replace(made, roads=pieces), MIN_GROUP_SIZE=smallest) == exact_answer(
        made, MIN_GROUP_SIZE=smallest
    )
