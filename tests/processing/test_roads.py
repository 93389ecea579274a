"""Roads as they really come: any CRS, any geometry, any spelling of direction and speed."""

import math

import pytest
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsProcessingContext,
    QgsProject,
)

from tests.support import (
    METRES,
    Log,
    cost,
    layer,
    move,
    points,
    refusal,
    reproject,
    roads,
    rows,
    run,
    sample,
    street,
)

DEGREES = "EPSG:4326"
FEET = METRES.replace("+units=m", "+units=us-ft")


def test_a_hundredth_of_a_degree_at_60_north():
    assert cost(roads([(0, 60), (0.01, 60)], crs=DEGREES), (0, 60), (0.01, 60)) == pytest.approx(
        558.0, abs=0.05
    )


def test_a_thousand_units_of_web_mercator_at_60_north():
    x, y = move((0, 60), DEGREES, "EPSG:3857")
    assert cost(
        roads([(x, y), (x + 1000, y)], crs="EPSG:3857"), (x, y), (x + 1000, y)
    ) == pytest.approx(501.3, abs=0.05)


def test_ten_degrees_of_the_equator():
    assert cost(roads([(0, 0), (10, 0)], crs=DEGREES), (0, 0), (10, 0)) == pytest.approx(
        6_378_137 * math.pi / 18, rel=1e-4
    )


@pytest.mark.parametrize("project_crs", [DEGREES, "EPSG:3857", "EPSG:2263"])
def test_a_kilometre_at_50_under_any_project(project_crs):
    project, context = QgsProject(), QgsProcessingContext()
    project.setCrs(QgsCoordinateReferenceSystem(project_crs))
    context.setProject(project)
    assert cost(street(), (0, 0), (1000, 0), STRATEGY=1, context=context) == pytest.approx(1.2)


def test_the_nearest_road_is_found_in_metres_not_degrees():
    lines = roads(
        [(0.0015, 59.99), (0.0015, 60.0005)], [(-0.01, 60.001), (0.001, 60.001)], crs=DEGREES
    )
    places = points((0.0015, 59.999), (0, 60.001), crs=DEGREES)
    found = run("nearest", "OUTPUT", ROADS=lines, POIS=places, ORIGINS=points((0, 60), crs=DEGREES))
    assert rows(found["OUTPUT"], "poi_id", "entry_m") == [(1, pytest.approx(83.7, abs=0.05))]


@pytest.mark.parametrize(
    "crss",
    [(DEGREES, "EPSG:3857", "EPSG:3067"), (FEET, DEGREES, METRES), ("EPSG:3857", FEET, DEGREES)],
)
def test_layers_in_three_crss(crss):
    layers = roads([(0, 0), (300, 0), (300, 400)]), points((300, 390), (100, -20)), points((10, 30))
    moved = dict(zip(("ROADS", "POIS", "ORIGINS"), map(reproject, layers, crss), strict=True))
    found = run("nearest", "OUTPUT", **moved)["OUTPUT"]
    assert rows(found, "poi_id", "cost", "entry_m", "exit_m") == [
        pytest.approx(row, abs=0.01) for row in [(2, 90, 30, 20), (1, 680, 30, 0)]
    ]
    assert found.crs() == moved["ROADS"].crs()


@pytest.mark.parametrize("crs", [DEGREES, "EPSG:3857"])
@pytest.mark.parametrize(
    "lines",
    [
        [[(179.99, 0), (-179.99, 0)]],
        [[(179.99, 0), (180, 0)], [(-180, 0), (-179.99, 0)]],
        [[(179.99, 0), (180.01, 0)]],
    ],
)
def test_roads_across_180_degrees(lines, crs):
    network, places = (
        reproject(roads(*lines, crs=DEGREES), crs),
        points((179.99, 0), (-179.996, 0.0001), crs=DEGREES),
    )
    degree = 6_378_137 * math.pi / 180
    assert cost(network, (179.995, 0), (-179.995, 0), DEGREES) == pytest.approx(
        0.01 * degree, abs=0.01
    )
    found = run("voronoi", ..., ROADS=network, POIS=places)
    assert rows(found["VORONOI"], "length_m") == pytest.approx(
        [0.007 * degree, 0.013 * degree], abs=0.01
    )
    for area in found["VORONOI_AREAS"].getFeatures():
        assert area.geometry().isGeosValid()
        assert area.geometry().boundingBox().width() < (0.1 if crs == DEGREES else 10_000)


@pytest.mark.parametrize("crs", [METRES, DEGREES])
def test_two_points_that_attach_to_one_spot_of_a_one_way_road(crs):
    scale, (x, y) = (1, (0, 0)) if crs == METRES else (1e-5, (25, 60))
    line = roads([(x, y), (x + 2000 * scale, y)], crs=crs, oneway=["yes"])
    one, other = (x + 310 * scale, y + 40 * scale), (x + 310 * scale, y - 40 * scale)
    assert (
        cost(line, one, other, DIRECTION_FIELD="oneway")
        == cost(line, other, one, DIRECTION_FIELD="oneway")
        == 0
    )


def test_all_directions_are_open_from_a_vertex_and_a_dead_end():
    lines = roads(
        [(-100, 0), (0, 0)], [(0, 0), (200, 0)], [(0, 300), (0, 0)], oneway=["-1", "yes", "no"]
    )
    places = points((-100, 0), (200, 0), (0, 300), (0, 0))
    found = run(
        "nearest",
        "OUTPUT",
        ROADS=lines,
        POIS=places,
        ORIGINS=points((0, 0), (0, 300)),
        DIRECTION_FIELD="oneway",
        FRAGMENT_DISTANCE=0,
    )
    assert rows(found["OUTPUT"], "poi_id", "cost") == [
        (4, 0),
        (1, 100),
        (2, 200),
        (3, 300),
        (3, 0),
        (4, 300),
        (1, 400),
        (2, 500),
    ]


def test_lines_join_at_shared_vertices_and_never_at_a_bare_crossing():
    east = [(0, 0), (500, 0), (1000, 0)]
    assert cost(roads(east, [(500, -300), (500, 0), (500, 300)]), (0, 0), (500, 300)) == 800
    assert cost(roads(east, [(400, -300), (400, 300)]), (0, 0), (400, 300)) == math.inf


def test_tolerance_joins_close_vertices():
    lines = roads([(0, 0), (500, 0)], [(500.4, 0), (1000, 0)])
    assert cost(lines, (0, 0), (1000, 0), TOLERANCE=0.3) == math.inf
    assert cost(lines, (0, 0), (1000, 0), TOLERANCE=0.5) == 1000


@pytest.mark.parametrize(
    ("kind", "shape", "metres"),
    [
        ("CircularString", "CircularString (0 0, 100 100, 200 0)", 100 * math.pi),
        (
            "CompoundCurve",
            "CompoundCurve ((0 0, 100 0), CircularString (100 0, 150 50, 200 0))",
            100 + 50 * math.pi,
        ),
        ("MultiCurve", "MultiCurve (CircularString (0 0, 100 100, 200 0))", 100 * math.pi),
        ("MultiLineString", "MultiLineString ((0 0, 50 0), (200 0, 50 0), (0 50, 9 50))", 200),
        ("MultiLineString", "MultiLineString ((7 7), (0 0, 200 0))", 200),
        ("MultiLineString", "MultiLineString ((0 0, 90 0), (110 0, 200 0))", math.inf),
        ("LineStringZ", "LineStringZ (0 0 0, 200 0 900)", 200),
        ("LineStringM", "LineStringM (0 0 5, 200 0 9)", 200),
        (
            "MultiLineStringZM",
            "MultiLineStringZM ((0 0 1 2, 100 0 3 4), (100 0 9 9, 200 0 3 4))",
            200,
        ),
        ("LineString", "LineString (0 0, 0 300, 200 300, 200 0, 0 0)", 200),
    ],
)
def test_kinds_of_geometry(kind, shape, metres):
    assert cost(layer(kind, [shape]), (0, 0), (200, 0)) == pytest.approx(metres, rel=1e-4)


def test_broken_lines_are_skipped_and_counted():
    log, good = Log(), [(0, 0), (200, 0)]
    lines = roads(
        None,
        good,
        good[::-1],
        [(5, 5), (5, 5)],
        "LineString (9 9)",
        "LineString EMPTY",
        [(0, 0), (0, 0), (200, 0)],
    )
    found = run("voronoi", "VORONOI", ROADS=lines, POIS=points((9, 9)), log=log)
    assert rows(found["VORONOI"], "length_m") == [200]
    assert "skipped 4 lines" in str(log)


@pytest.mark.parametrize(
    ("values", "ways"),
    [
        (["Yes", "yes ", "-1", "NO", None, "reverse"], "ffr22r"),
        ([1, -1, 0, None], "fr22"),
        ([1.0, -1.0, 0.0], "fr2"),
        ([True, False, None], "f22"),
        (["F", "T", "B", "ft", "TF"], "fr2fr"),
    ],
)
def test_one_way_values(values, ways):
    assert directions(values) == ways


def directions(values, **parameters):
    count = range(len(values))
    lines = roads(*([(0, 500 * n), (100, 500 * n)] for n in count), oneway=values)
    west, east = (points(*((x, 500 * n) for n in count)) for x in (10, 90))
    shared = {
        "ROADS": lines,
        "POIS": east,
        "ORIGINS": west,
        "DIRECTION_FIELD": "OneWay",
        **parameters,
    }
    there, back = (
        set(rows(run("nearest", "OUTPUT", **shared, TRAVEL=way)["OUTPUT"], "origin_id"))
        for way in (0, 1)
    )
    return "".join("?fr2"[(n + 1 in there) + 2 * (n + 1 in back)] for n in count)


def test_an_unknown_direction_takes_the_default_and_is_counted():
    log = Log()
    assert directions(["reversible", "no", "alternating"], DEFAULT_DIRECTION=1, log=log) == "r2r"
    assert "2 roads take the default direction" in str(log)


def test_only_t_and_f_is_ambiguous_until_the_lists_say():
    lines = roads([(0, 0), (9, 0)], [(9, 0), (20, 0)], way=["T", "f"])
    assert "true and false, or to and from" in refusal(
        "voronoi", ROADS=lines, POIS=points((0, 0)), DIRECTION_FIELD="way"
    )
    assert directions(["T", "F"], VALUE_FORWARD="T", VALUE_BOTH="F") == "f2"
    assert directions([True, False], VALUE_BACKWARD="1", VALUE_BOTH="0") == "r2"
    assert directions(["T", "F"], VALUE_FORWARD="F", VALUE_BACKWARD="T") == "rf"


@pytest.mark.parametrize(
    ("speed", "kmh"),
    [
        ("30 mph", 48.28032),
        ("50", 50),
        ("12,5 km/h", 12.5),
        (80, 80),
        ("walk", 6),
        (None, None),
        (0, None),
        (-5.0, None),
    ],
)
def test_speeds(speed, kmh):
    log, line = Log(), roads([(0, 0), (1000, 0)], speed=[speed])
    minutes = cost(
        line, (0, 0), (1000, 0), STRATEGY=1, SPEED_FIELD="speed", DEFAULT_SPEED=20, log=log
    )
    assert minutes == pytest.approx(60 / (kmh or 20), abs=1e-6)
    assert ("1 roads have no usable speed" in str(log)) == (kmh is None)


def test_a_cost_field_is_shared_by_length_and_the_cheapest_parallel_counts():
    log, line = Log(), [(0, 0), (100, 0), (400, 0)]
    lines = roads(line, line, line, line, [(400, 0), (500, 0)], toll=[8.0, 20.0, None, -1.0, 0.0])
    assert cost(lines, (50, 0), (500, 0), STRATEGY=2, COST_FIELD="toll", log=log) == pytest.approx(
        7
    )
    assert "2 roads are closed" in str(log)


@pytest.mark.parametrize(
    ("stub", "way"), [([(500, 0), (500, 60)], "yes"), ([(480, 60), (520, 60)], "no")]
)
def test_a_cafe_beside_a_stub_or_a_footpath_uses_the_through_road(stub, way):
    lines = roads([(0, 0), (500, 0), (10_000, 0)], stub, oneway=["no", way])
    for travel in (0, 1):
        assert cost(lines, (0, 0), (505, 58), DIRECTION_FIELD="oneway", TRAVEL=travel) == 505
    assert (
        cost(lines, (505, 58), (0, 0), DIRECTION_FIELD="oneway", FRAGMENT_DISTANCE=10) == math.inf
    )


def test_an_island_is_served_from_its_own_places():
    lines = roads([(0, 0), (100_000, 0)], [(0, 700), (300, 700)], [(5000, 700), (5300, 700)])
    found = run(
        "nearest",
        ...,
        ROADS=lines,
        POIS=points((0, 0), (300, 700)),
        ORIGINS=points((0, 700), (5000, 700), (50, 0)),
    )
    assert rows(found["OUTPUT"], "origin_id", "poi_id", "cost") == [
        (1, 2, 300),
        (3, 1, pytest.approx(50, rel=1e-4)),
    ]
    assert rows(found["UNMATCHED"], "source_id", "reason") == [("2", "no place in reach")]


def test_coordinates_that_are_not_on_earth_blame_the_crs():
    wrong = roads([(385_000, 6_672_000), (386_000, 6_672_000)], crs=DEGREES)
    assert "ROADS: some coordinates are not on Earth" in refusal(
        "voronoi", ROADS=wrong, POIS=points((0, 0))
    )


def test_a_point_on_a_slanting_road_needs_no_tolerance():
    assert cost(roads([(0, 0), (3000, 4000)]), (33, 44), (333, 444), POINT_TOLERANCE=0) == 500


@pytest.mark.parametrize("spacing", [0.3, 1, 1.9])
def test_tolerance_does_not_shrink_a_finely_drawn_road(spacing):
    steps = [n * spacing for n in range(round(500 / spacing))] + [500]
    lines = roads([(x, 0) for x in steps], [(500, 1.5 + y) for y in steps])
    assert cost(lines, (0, 0), (500, 501.5), TOLERANCE=2) == pytest.approx(1001.5, abs=6)


def test_no_cost_depends_on_which_other_origins_there_are():
    """About one cost in a thousand ends in half a millimetre, and must always round one way."""
    inputs = sample(1000) | {"K": 100, "ORIGIN_ID": "user_id"}
    everyone = inputs["USERS"]
    some = everyone.materialize(QgsFeatureRequest().setLimit(150))
    together, alone = (
        rows(
            run("nearest", "OUTPUT", **inputs, ORIGINS=each)["OUTPUT"],
            "origin_id",
            "poi_id",
            "cost",
        )
        for each in (everyone, some)
    )
    assert len(alone) == 150 * inputs["POIS"].featureCount()
    assert together[: len(alone)] == alone
