"""Private runs that would publish real people are refused, and spend nothing."""

import json

import pytest
from qgis.core import (
    QgsField,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsVectorLayer,
    QgsVectorLayerJoinInfo,
)
from qgis.PyQt.QtCore import QMetaType

from tests.core.privacy.checks import recording
from tests.processing.village import (
    CRS,
    EAST,
    NORTH,
    cafes,
    new_project,
    people,
    query,
    run_and_load,
)
from tests.support import coordinates, opened, points, refusal, reproject, rows, run, save


def refused(ledger, **more):
    message = refusal("privatequery", "RESULTS", **query(**more))
    assert ledger.entries() == []
    return message


def test_the_survey_cannot_be_the_places_too(ledger, tmp_path):
    survey = people(3)
    assert refused(ledger, USERS=survey, POIS=survey).startswith("POIS: this layer is the same")
    path = save(survey, tmp_path / "survey.gpkg")
    filtered = opened(f"{path}|layername=survey|subset=who > 500")
    assert refused(ledger, USERS=path, POIS=filtered).startswith("POIS: this layer is the same")


def copy_of(survey, processing, tmp_path, how):
    def native(name, **parameters):
        return processing.run(f"native:{name}", {"INPUT": survey, "OUTPUT": "memory:"} | parameters)

    return {
        "a shapefile": lambda: save(survey, tmp_path / "copy.shp"),
        "reprojected": lambda: reproject(survey, "EPSG:4326"),
        "a part": lambda: native("extractbyexpression", EXPRESSION="who % 6 = 0")["OUTPUT"],
        "without ids": lambda: native("deletecolumn", COLUMN=["who"])["OUTPUT"],
        "buffered": lambda: native("buffer", DISTANCE=20)["OUTPUT"],
        "recoded": lambda: points(*coordinates(survey), crs=CRS, taste=[1] * 60, price=[2] * 60),
        "merged with places": lambda: points(
            *coordinates(survey)[:20],
            *coordinates(cafes()),
            crs=CRS,
            taste=[*rows(survey, "taste")[:20], "yes", "no", "no"],
            price=[*rows(survey, "price")[:20], "yes", "no", "no"],
        ),
    }[how]()


@pytest.mark.parametrize(
    "how",
    [
        "a shapefile",
        "reprojected",
        "a part",
        "without ids",
        "buffered",
        "recoded",
        "merged with places",
    ],
)
def test_an_evident_copy_cannot_be_the_places(ledger, processing, tmp_path, how):
    copy = copy_of(people(), processing, tmp_path, how)
    assert refused(ledger, POIS=copy).startswith("POIS: this layer holds the same people as USERS")


def test_people_who_were_asked_at_the_places_are_no_copy():
    spots = [(EAST + 100 * n, NORTH) for n in range(12)]
    places = points(*spots, crs=CRS, taste=[n % 2 for n in range(12)], price=[1] * 12)
    answers = people()
    columns = {name: rows(answers, name) for name in ("who", "taste", "price")}
    survey = points(*spots * 5, crs=CRS, **columns)
    assert run("privatequery", "RESULTS", **query(POIS=places, USERS=survey))["EPSILON_TOTAL"] == 1


def as_csv(path, lines):
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    return str(path)


def two_text_files(tmp_path, places):
    """Sixty people on twelve spots, and places that are made from the rows of that survey."""
    survey = [("who", "lon", "lat", "taste", "price")]
    survey += [(500 + n, EAST + 100 * (n % 12), NORTH, n % 2, n % 5 % 2) for n in range(60)]
    return {
        "USERS": as_csv(tmp_path / "survey.csv", survey),
        "POIS": as_csv(tmp_path / "places.csv", places(survey)),
        "XY_CRS": CRS,
        "POI_XY_CRS": CRS,
    }


def test_the_same_coordinates_in_two_text_files_are_no_copy(tmp_path):
    def places(survey):
        return [("lon", "lat", "stars"), *((*row[1:3], 4) for row in survey[1:13])]

    given = query(**two_text_files(tmp_path, places), HIGHER_FIELDS=["stars"], LOWER_FIELDS=None)
    given["COLUMN_MAP"] = ["stars", "taste"]
    assert run("privatequery", "RESULTS", **given)["EPSILON_TOTAL"] == 1


TEXT_COPIES = {
    "whole": lambda survey: survey,
    "without ids": lambda survey: [row[1:] for row in survey],
    "a part": lambda survey: survey[:21],
    "a part without ids": lambda survey: [row[1:] for row in survey[:41]],
    "moved": lambda survey: [survey[0], *((n, x + 30, *rest) for n, x, *rest in survey[1:])],
}


@pytest.mark.parametrize("how", TEXT_COPIES)
def test_a_copy_in_a_text_file_cannot_be_the_places(ledger, tmp_path, how):
    message = refused(ledger, **two_text_files(tmp_path, TEXT_COPIES[how]))
    assert message.startswith("POIS: this layer holds the same people as USERS")


def test_confidential_layers_are_not_public_inputs(ledger, tmp_path):
    members = run("exactquery", "MEMBERS", **query(USERS=people(7)))["MEMBERS"]
    assert "known to be confidential" in refused(ledger, POIS=members)
    last_year = save(people(9), tmp_path / "last year.gpkg")
    groups = run("privatequery", "CLUSTERS", **query(USERS=last_year))["CLUSTERS"]
    assert "known to be confidential" in refusal("privatequery", **query(POIS=last_year))
    again = run("selectplaces", "RESULTS", **query(POIS=last_year), CLUSTERS=groups)["RESULTS"]
    assert again.metadata().abstract().startswith("Confidential")


@pytest.mark.parametrize("name", [None, "fid", "OBJECTID", "fid_2", "number"])
def test_a_row_number_is_a_person_only_if_the_analyst_says_so(ledger, tmp_path, name):
    numbers = list(range(60))
    survey = opened(save(people(OBJECTID=numbers, fid_2=numbers), tmp_path / "survey.gpkg"))
    survey.addExpressionField("$id", QgsField("number", QMetaType.Type.Int))
    message = refused(ledger, USERS=survey, USER_ID=name)
    assert message.startswith("USER_ID: ")
    assert "ONE_ROW_EACH" in message
    confirmed = query(USERS=survey, USER_ID=name, ONE_ROW_EACH=True)
    assert run("privatequery", "CLUSTERS", **confirmed)["EPSILON_TOTAL"] == 1


def test_one_row_each_still_merges_the_rows_of_a_real_id():
    def counted(**more):
        with recording() as tape:
            run("privatequery", "CLUSTERS", **query(USERS=people(who=[1, 2, 3] * 20), **more))
        return tape.releases[0][0].sum()

    assert counted(ONE_ROW_EACH=True) == counted() == 3
    assert counted(ONE_ROW_EACH=True, USER_ID=None) == 60


def test_a_limit_on_features_would_let_one_row_push_out_another(ledger):
    survey, context = people(), QgsProcessingContext()
    context.setProject(project := new_project(survey))
    first = QgsProcessingFeatureSourceDefinition(survey.id(), featureLimit=10)
    assert "limit on the number of features" in refused(ledger, USERS=first, context=context)
    assert project.count() == 1


@pytest.mark.parametrize("detect", ["yes", "no"])
def test_a_joined_text_file_must_not_have_guessed_its_types(ledger, tmp_path, detect):
    path = tmp_path / "more.csv"
    path.write_text("who,distance\n500,1\n501,0\n")
    uri = f"{path.as_uri()}?type=csv&geomType=none&detectTypes={detect}"
    survey, more, join = (
        people(),
        QgsVectorLayer(uri, "more", "delimitedtext"),
        QgsVectorLayerJoinInfo(),
    )
    join.setJoinLayer(more)
    join.setJoinFieldName("who")
    join.setTargetFieldName("who")
    join.setPrefix("")
    survey.addJoin(join)
    if detect == "yes":
        assert "the joined layer 'more' were guessed" in refused(ledger, USERS=survey)
    else:
        assert run("privatequery", "CLUSTERS", **query(USERS=survey))["EPSILON_TOTAL"] == 1


def test_ids_that_geojson_turned_into_real_numbers_are_refused(ledger, tmp_path):
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [24.93, 60.17]},
            "properties": {"who": who, "taste": "yes", "price": "no"},
        }
        for who in (10**18 + 1, 10**18 + 2, 1.5)
    ]
    path = tmp_path / "survey.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    assert "lost their last digits" in refused(ledger, USERS=str(path))


def test_a_private_run_hides_the_people_and_the_confidential_layers(tmp_path):
    path = save(people(), tmp_path / "survey.gpkg")
    survey, twin, places = opened(path), QgsVectorLayer(path, "twin"), cafes()
    project = new_project(survey, twin, places)
    exact = run_and_load("exactquery", project, query(USERS=survey), "MEMBERS")["MEMBERS"]

    def visible():
        return {layer.id() for layer in project.layerTreeRoot().checkedLayers()}

    assert visible() == {each.id() for each in (survey, twin, places, exact)}
    groups = run_and_load("privatequery", project, query(USERS=survey), "CLUSTERS")["CLUSTERS"]
    assert visible() == {places.id(), groups.id()}
