"""Input layers as QGIS offers them, and output layers in every format."""

import pytest
from qgis.core import (
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt.QtCore import QMetaType

from tests.core.privacy.checks import recording
from tests.support import (
    contents,
    coordinates,
    layer,
    opened,
    output_names,
    points,
    refusal,
    rows,
    run,
    sample,
    save,
    street,
)


def query(places, users=None, name="exactquery", **parameters):
    users = users if users is not None else points((0, 0), taste=["yes"])
    return run(
        name, ..., ROADS=street(), POIS=places, USERS=users, HIGHER_FIELDS=["taste"], **parameters
    )


def test_multipoints_and_polygons_are_one_place_each():
    horseshoe = "Polygon ((400 10, 500 10, 500 90, 480 90, 480 20, 420 20, 420 90, 400 90, 400 10))"
    for kind, shape in (
        ("MultiPoint", "MultiPoint (400 10, 410 10, 490 10)"),
        ("Polygon", horseshoe),
        ("CurvePolygon", "CurvePolygon (CircularString (400 0, 440 0, 400 0))"),
    ):
        found = run(
            "nearest",
            ...,
            ROADS=street(),
            POIS=layer(kind, [shape, None]),
            ORIGINS=points((0, 0), None, (0, 5000)),
        )
        [place] = found["OUTPUT"].getFeatures()
        assert QgsGeometry.fromWkt(shape).intersects(place.geometry())
        assert place["cost"] == pytest.approx(place.geometry().asPoint().x(), abs=0.002)
        assert rows(found["UNMATCHED"], "layer", "source_id", "reason") == [
            ("POIS", "2", "no position"),
            ("ORIGINS", "2", "no position"),
            ("ORIGINS", "3", "further than POINT_TOLERANCE from a road"),
        ]


def test_selections_filters_edits_joins_and_virtual_fields(tmp_path):
    project, context = QgsProject(), QgsProcessingContext()
    context.setProject(project)
    places = opened(
        save(
            points(*((100 * n, 0) for n in range(1, 6)), code=[1, 2, 3, 4, 5]),
            tmp_path / "places.gpkg",
        )
    )
    ratings = layer("None", [None] * 6, code=[1, 2, 3, 4, 5, 6], stars=[9, 9, 1, 2, 3, 4])
    project.addMapLayers([places, ratings])
    places.setSubsetString("code > 1")
    join = QgsVectorLayerJoinInfo()
    join.setJoinLayer(ratings)
    join.setJoinFieldName("code")
    join.setTargetFieldName("code")
    join.setPrefix("")
    places.addJoin(join)
    places.addExpressionField('"stars" * 2', QgsField("taste", QMetaType.Type.Int))
    places.startEditing()
    new = QgsFeature(places.fields())
    new["code"] = 6
    new.setGeometry(QgsGeometry.fromWkt("Point (600 0)"))
    places.addFeature(new)
    places.changeGeometry(5, QgsGeometry.fromWkt("Point (550 0)"))
    places.selectByExpression("code <> 2")
    chosen = QgsProcessingFeatureSourceDefinition(places.id(), selectedFeaturesOnly=True)
    found = query(
        chosen, points((0, 0), taste=["yes"], distance=["no"]), POI_ID="code", context=context
    )
    assert rows(found["RESULTS"], "poi_id", "cost", "taste") == [
        (6, 600, 8),
        (5, 550, 6),
        (4, 400, 4),
        (3, 300, 2),
    ]
    places.rollBack()


def test_a_place_in_many_groups_keeps_its_rows_and_fields(tmp_path):
    places = opened(
        save(
            points((0, 0), (50, 0), taste=[1, 2], rank=["a", "b"], Cost=[7, 8], code=["z", "y"]),
            tmp_path / "p.gpkg",
        )
    )
    users = points((1000, 0), (3000, 0), (5000, 0), taste=["yes"] * 3)
    path = query(places, users, POI_ID="code", RESULTS=str(tmp_path / "out.gpkg"))["RESULTS"]
    assert rows(path, "cluster_id", "poi_id", "rank", "fid_2", "rank_2", "Cost_2") == [
        (group, *place)
        for group in (1, 2, 3)
        for place in (("y", 1, 2, "b", 8), ("z", 2, 1, "a", 7))
    ]


@pytest.mark.parametrize(
    ("ids", "message"), [(["a", "a"], "'a' is repeated"), ([1, None], "no id")]
)
def test_place_ids_must_be_unique(ids, message):
    found = refusal("voronoi", ROADS=street(), POIS=points((0, 0), (9, 0), code=ids), POI_ID="code")
    assert found.startswith("POI_ID")
    assert message in found


@pytest.mark.parametrize("name", ["exactquery", "privatequery"])
def test_no_users_is_a_run_that_succeeds(name):
    found = query(
        points((0, 0), taste=[1]),
        layer("Point", [], taste=[], who=[]),
        name,
        USER_ID="who",
        DATASET_NAME="x",
    )
    assert found["VORONOI"].featureCount() == 1
    assert found["CLUSTERS"].featureCount() == (name == "privatequery")


def test_no_origins_and_no_groups_give_empty_layers():
    assert (
        run("nearest", ..., ROADS=street(), POIS=points((0, 0)), ORIGINS=points())[
            "ROUTES"
        ].featureCount()
        == 0
    )
    completed = run(
        "completepreferences", ..., USERS=layer("Point", [], taste=[]), PREFERENCE_FIELDS=["taste"]
    )
    groups = run("clusterusers", ..., ROADS=street(), USERS=completed["OUTPUT"])["CLUSTERS"]
    assert (
        run("selectplaces", ..., ROADS=street(), POIS=points((0, 0)), CLUSTERS=groups)[
            "RESULTS"
        ].featureCount()
        == 0
    )


def test_no_places_is_an_error():
    assert refusal("voronoi", ROADS=street(), POIS=points()) == "POIS: the layer holds no places."
    assert "POIS: no place is within" in refusal(
        "voronoi", ROADS=street(), POIS=points((-5000, 5000))
    )


def test_outputs_take_the_roads_crs():
    place = points((25.01, 60), crs="EPSG:4326", taste=[1])
    assert coordinates(query(place)["RESULTS"]) == [pytest.approx((558.0, 0.04), abs=0.01)]


@pytest.fixture(scope="module")
def everything():
    """Parameters that suit every algorithm."""
    inputs = sample(300) | {"BOUNDS": ["taste", 1, 5], "KEEP_FIELDS": ["cafe_id"]}
    inputs |= {
        "ORIGINS": inputs["USERS"],
        "CLUSTERS": run("exactquery", "CLUSTERS", **inputs)["CLUSTERS"],
        "USER_COUNT": 50,
    }
    return inputs | {
        "POINT_TOLERANCE": 25,
        "PREFERENCE_FIELDS": ["taste", "environment", "service", "price"],
    }


@pytest.mark.parametrize("suffix", [".gpkg", ".shp"])
@pytest.mark.parametrize(
    "name",
    [
        "privatequery",
        "exactquery",
        "completepreferences",
        "clusterusers",
        "selectplaces",
        "protectplaces",
        "nearest",
        "voronoi",
        "checkinputs",
        "budget",
        "sampledata",
    ],
)
def test_files_hold_what_memory_layers_hold(everything, name, suffix, tmp_path):
    inputs = {key: value for key, value in everything.items() if key not in output_names(name)}
    if name == "clusterusers":
        inputs["USERS"] = run("completepreferences", "OUTPUT", **everything)["OUTPUT"]
    if name == "budget":
        run("protectplaces", "OUTPUT", **everything)
    folder = tmp_path / "väli lyönti"
    folder.mkdir()
    names = [output for output in output_names(name) if output != "REPORT"]
    with recording():
        memory = run(name, *names, **inputs)
    with recording():
        files = run(
            name, **inputs | {output: str(folder / f"{output} é{suffix}") for output in names}
        )
    for output in names:
        (fields, expected), (file_fields, found) = (
            contents(memory[output], 6),
            contents(files[output], 6),
        )
        assert file_fields == [
            field[:10] if suffix == ".shp" and field == "environment" else field for field in fields
        ]
        cells = [
            [None if cell == "" else cell for cell in (row if len(fields) > 1 else [row])]
            for row, _ in (*expected, *found)
        ]
        assert cells[len(expected) :] == [pytest.approx(row) for row in cells[: len(expected)]]
        assert [shape == "" for _, shape in found] == [shape == "" for _, shape in expected]


def test_a_skipped_output_is_not_computed(everything, monkeypatch):
    for target in (
        "core.pipeline.select_places",
        "core.outputs.voronoi.draw_cells",
        "core.outputs.voronoi.draw_areas",
    ):
        monkeypatch.setattr(f"pipkq_plugin.{target}", None)
    inputs = {key: value for key, value in everything.items() if key != "CLUSTERS"}
    assert list(run("exactquery", "CLUSTERS", **inputs)) == ["CLUSTERS"]
