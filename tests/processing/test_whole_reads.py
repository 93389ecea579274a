"""A table is read whole, or the run is refused before anything is spent or written."""

import sqlite3
from contextlib import closing

import pytest
from qgis.core import (
    QgsFeature,
    QgsGeometry,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
)

from pipkq_plugin.core import limits
from pipkq_plugin.layers import feature_loop
from pipkq_plugin.layers.arrow_stream import ArrowSource
from tests.processing.village import EAST, NORTH, cafes, new_project, people, query
from tests.support import Log, opened, refusal, rows, run, save


@pytest.fixture(params=["by columns", "by features"])
def either_reader(request, monkeypatch):
    if request.param == "by features":
        monkeypatch.setattr(ArrowSource, "of", lambda _: None)


@pytest.fixture
def refused(ledger, tmp_path):
    def check(users, **more):
        output = tmp_path / "groups.gpkg"
        message = refusal("privatequery", **query(USERS=users, CLUSTERS=str(output), **more))
        assert message.startswith("USERS: ")
        assert (ledger.entries(), output.exists()) == ([], False)
        return message

    return check


@pytest.mark.parametrize(
    ("name", "part"), [("a.shp", "a.dbf"), ("a.shp", "a.shp"), ("a.fgb", "a.fgb")]
)
def test_a_truncated_file(either_reader, refused, tmp_path, name, part):
    path, cut = save(people(3000), tmp_path / name), tmp_path / part
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size * 3 // 4])
    assert "could not be read to its end" in refused(path)


def test_a_damaged_geopackage(either_reader, refused, tmp_path):
    path = save(people(3000), tmp_path / "a.gpkg")
    data = bytearray((tmp_path / "a.gpkg").read_bytes())
    with closing(sqlite3.connect(path)) as database:
        [(blob,)] = database.execute("SELECT geom FROM a WHERE fid = 1500")
    page = data.index(blob) // 4096 * 4096
    data[page : page + 4096] = bytes(4096)
    (tmp_path / "a.gpkg").write_bytes(data)
    assert "could not be read to its end" in refused(path)


def test_a_filter_on_a_missing_field(either_reader, refused, tmp_path):
    path = save(people(), tmp_path / "a.gpkg")
    assert "could not be read to its end" in refused(f"{path}|subset=age > 18")
    survey, context = people(), QgsProcessingContext()
    context.setProject(project := new_project(survey))
    narrowed = QgsProcessingFeatureSourceDefinition(survey.id(), filterExpression="age > 18")
    assert "'age'" in refused(narrowed, context=context)
    survey.setSubsetString("age > 18")
    assert "'age'" in refused(project.mapLayer(survey.id()))


def survey_file(tmp_path, remarks):
    lines = [f"{n},{EAST + n},{NORTH},yes,no,{remarks.get(n, '')}" for n in range(24)]
    path = tmp_path / "survey.csv"
    path.write_text("\n".join(["who,x,y,taste,price,remark", *lines]) + "\n")
    return path


XY = {"X_FIELD": "x", "Y_FIELD": "y", "XY_CRS": "EPSG:3067"}


@pytest.mark.parametrize("loaded", [False, True])
@pytest.mark.parametrize(
    "remarks", [{4: '"best in town'}, {4: '"one', 9: '"two'}, {4: '5"', 9: '6"'}]
)
def test_an_unclosed_quote_is_named_by_its_line(refused, tmp_path, loaded, remarks):
    path = survey_file(tmp_path, remarks)
    text = QgsVectorLayer(f"{path.as_uri()}?type=csv&geomType=none", "survey", "delimitedtext")
    assert "line 6 has a quote" in refused(text if loaded else str(path), **XY)


def test_quotes_that_lose_nothing_are_fine(tmp_path):
    path = survey_file(tmp_path, {4: '"two\nlines, and ""more"""', 9: 'Cafe "De Zon"'})
    found = run("exactquery", "MEMBERS", **query(USERS=str(path), **XY))
    assert found["MEMBERS"].featureCount() == 24


def test_rows_deleted_since_the_layer_was_loaded_are_no_fault(either_reader, tmp_path):
    path = save(people(), tmp_path / "a.gpkg")
    survey = opened(path)
    assert survey.featureCount() == 60
    other = opened(path)
    other.dataProvider().deleteFeatures([1, 2, 3])
    assert run("exactquery", "MEMBERS", **query(USERS=survey))["MEMBERS"].featureCount() == 57


def test_places_deleted_in_mid_run_keep_their_own_fields(either_reader, tmp_path):
    places, log = opened(save(cafes(name=["a", "b", "c"]), tmp_path / "a.gpkg")), Log()
    log.setProgressText = lambda text: (
        "Stage 2" in text and places.dataProvider().deleteFeatures([1])
    )
    found = run("exactquery", "RESULTS", **query(POIS=places), log=log)
    assert places.featureCount() == 2
    assert set(rows(found["RESULTS"], "poi_id", "name")) == {(1, "a"), (2, "b"), (3, "c")}


def test_the_limit_holds_when_the_source_cannot_give_its_count(monkeypatch):
    survey, context = people(), QgsProcessingContext()
    context.setProject(project := new_project(survey))
    narrowed = QgsProcessingFeatureSourceDefinition(survey.id(), filterExpression="who > 0")
    monkeypatch.setattr(limits, "USERS", 59)
    assert "limit of 59" in refusal("exactquery", **query(USERS=narrowed), context=context)
    assert project.count() == 1


def test_roads_past_the_limit_are_refused_before_the_rest_is_read(monkeypatch):
    roads = QgsVectorLayer("LineString?crs=EPSG:3067", "roads", "memory")
    features = [QgsFeature() for _ in range(50)]
    for row, feature in enumerate(features):
        feature.setGeometry(QgsGeometry.fromWkt(f"LINESTRING (0 {row}, 5 {row}, 9 {row})"))
    roads.dataProvider().addFeatures(features)
    batches, parse = [], feature_loop.from_wkb
    monkeypatch.setattr(feature_loop, "FEATURES_AT_ONCE", 10)
    monkeypatch.setattr(feature_loop, "from_wkb", lambda rows: batches.append(1) or parse(rows))
    monkeypatch.setattr(limits, "SEGMENTS", 59)  # its 50 rows are within that, but not 3 batches
    assert "more segments than the limit of 59" in refusal("voronoi", ROADS=roads, POIS=cafes())
    assert len(batches) == 3
