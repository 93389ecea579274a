from pathlib import Path

import numpy as np
import pytest
import shapely

from tests.core.privacy.checks import recording
from tests.reference.towns import town
from tests.support import coordinates, points, roads, rows, run, sample, street


def shapes(output):
    return shapely.from_wkb([f.geometry().asWkb().data() for f in output.getFeatures()])


def check_areas(found, inside):
    areas, lines = shapes(found["VORONOI_AREAS"]), shapes(found["VORONOI"])
    assert rows(found["VORONOI_AREAS"], "poi_id") == rows(found["VORONOI"], "poi_id")
    assert rows(found["VORONOI_AREAS"], "colour") == rows(found["VORONOI"], "colour")
    assert shapely.is_valid(areas).all()
    land = shapely.union_all(areas)
    assert shapely.area(areas).sum() == pytest.approx(land.area, rel=1e-9)
    assert not shapely.get_num_interior_rings(shapely.get_parts(land)).any()
    assert land.contains(shapely.union_all(lines))
    assert (
        shapely.length(shapely.intersection(areas, lines)).sum()
        > inside * shapely.length(lines).sum()
    )
    for output, cells in (("VORONOI", lines), ("VORONOI_AREAS", areas)):
        colour = np.array(rows(found[output], "colour"))
        one, other = shapely.STRtree(cells).query(cells, "touches")
        assert (colour[one] != colour[other]).mean() > 0.97


def test_areas_of_helsinki():
    check_areas(run("voronoi", ..., **sample(0)), 0.997)  # the rest is at 295 bridges and tunnels


@pytest.mark.parametrize("seed", range(6))
def test_areas_of_random_towns(seed):
    made = town(seed)
    check_areas(run("voronoi", ..., **made.network_parameters(), **made.place_parameters()), 0.995)


def test_areas_on_an_exact_grid_with_a_close_parallel_road():
    stops = range(0, 1001, 250)
    lines = (
        [[(x, y) for x in stops] for y in stops]
        + [[(x, y) for y in stops] for x in stops]
        + [[(0, 1000), (-3, 1000), (-3, 10)]]
    )
    check_areas(
        run(
            "voronoi",
            ...,
            ROADS=roads(*lines),
            POIS=points((0, 0), (1000, 0), (0, 1000), (500, 500)),
        ),
        0.9999,
    )


def test_a_straight_road_is_cut_at_the_equal_cost_point():
    lines = roads([(0, 0), (600, 0)], [(600, 0), (1200, 0)], speed=[30, 60])
    found = run(
        "voronoi",
        ...,
        ROADS=lines,
        POIS=points((0, 0), (1200, 0), (0, 9)),
        STRATEGY=1,
        SPEED_FIELD="speed",
    )
    assert rows(found["VORONOI"], "poi_id", "length_m", "max_cost") == [
        (1, 450, 0.9),
        (2, 750, 0.9),
    ]
    assert shapely.bounds(shapes(found["VORONOI_AREAS"]))[0, 2] == pytest.approx(450, abs=12)
    assert rows(found["UNMATCHED"], "source_id", "reason") == [
        ("3", "shares its spot with a place of lower id")
    ]


def test_a_cut_off_of_zero_leaves_no_roads():
    found = run("voronoi", ..., ROADS=street(), POIS=points((5, 0)), MAX_COST=0)
    assert [found[name].featureCount() for name in ("VORONOI", "VORONOI_AREAS", "UNMATCHED")] == [
        0,
        0,
        1,
    ]


@pytest.mark.parametrize(
    ("travel", "route"), [(0, "(10 0, 100 0, 100 60)"), (1, "(100 60, 100 100, 0 100, 0 0, 10 0)")]
)
def test_routes_follow_the_road_in_the_direction_of_travel(travel, route):
    ring = roads([(0, 0), (100, 0), (100, 100), (0, 100), (0, 0)], oneway=["yes"])
    found = run(
        "nearest",
        "ROUTES",
        ROADS=ring,
        POIS=points((105, 60)),
        ORIGINS=points((10, -5), (95, 60)),
        DIRECTION_FIELD="oneway",
        TRAVEL=travel,
    )
    drawn = [f.geometry().asWkt(2).replace("-0", "0") for f in found["ROUTES"].getFeatures()]
    assert drawn == [f"LineString {route}", "LineString (100 60, 100 60)"]


def test_private_group_areas_hold_their_centres_and_do_not_overlap_within_a_priority():
    with recording():
        found = run("privatequery", "CLUSTERS", "CLUSTER_AREAS", **sample(3000))
    areas, keys = shapes(found["CLUSTER_AREAS"]), np.array(rows(found["CLUSTER_AREAS"], "key_pref"))
    assert shapely.is_valid(areas).all()
    assert (shapely.distance(areas, shapely.points(coordinates(found["CLUSTERS"]))) < 10).all()
    for key in set(keys):
        assert shapely.area(areas[keys == key]).sum() == pytest.approx(
            shapely.union_all(areas[keys == key]).area
        )


def test_every_kind_of_problem_is_found():
    lines = roads(
        [(0, 0), (500, 0), (50_000, 0)],
        [(500, 0), (500, 60)],
        [(900, 1.5), (900, 80)],
        [(3000, 300), (3040, 300)],
        oneway=["no", "yes", "no", "no"],
    )
    places = points((10, 0), (10, 400), None, taste=["good", "1", "2"])
    users = points(
        (20, 0), (20, 5000), (30, 0), who=["<b>", "far", None], taste=["<script>", "yes", "no"]
    )
    found = run(
        "checkinputs",
        ...,
        ROADS=lines,
        DIRECTION_FIELD="oneway",
        POIS=places,
        USERS=users,
        USER_ID="who",
        HIGHER_FIELDS=["taste"],
    )
    problems = rows(found["PROBLEMS"], "layer", "problem", "source_id", "detail")
    assert sorted((kind, detail) for name, kind, _, detail in problems if name == "ROADS") == [
        ("fragment", "40 m of road"),
        ("fragment", "78 m of road"),
        ("near miss", "a gap of 1.50 m"),
        ("one-way trap", "60 m of road"),
    ]
    assert [row[:3] for row in problems if row[0] != "ROADS"] == [
        ("POIS", "no position", "3"),
        ("POIS", "far from a road", "2"),
        ("POIS", "unreadable cell", "1"),
        ("USERS", "far from a road", "far"),
        ("USERS", "no id", None),
        ("USERS", "unreadable cell", "<b>"),
    ]
    page = Path(found["REPORT"]).read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert "<script>" not in page
    assert "<b>" not in page


def test_a_sound_network_has_no_problems():
    assert (
        run("checkinputs", ..., ROADS=roads([(0, 0), (1, 0), (90, 0)], [(1, 0), (1, 1)]))[
            "PROBLEM_COUNT"
        ]
        == 0
    )


def test_the_sample_has_no_names_and_credits_its_source():
    found = run("sampledata", ..., USER_COUNT=1000)
    assert found["POIS"].fields().names() == ["cafe_id", "taste", "environment", "service", "price"]
    assert "OpenStreetMap" in found["ROADS"].metadata().abstract()
    assert rows(found["USERS"], "taste").count(None) == pytest.approx(300, abs=50)
