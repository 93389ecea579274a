"""The survey's widgets, in the real desktop."""

import csv

import pytest

from tests.desktop.launch import launch
from tests.support import points, roads, save

QUESTION = "How important is the following when you are choosing somewhere to eat out?"
COLUMNS = [f"{QUESTION} [{label}]" for label in ("Good taste", "Cost", "Close to home")]


@pytest.fixture(scope="module")
def seen(tmp_path_factory, qgis_app):
    folder = tmp_path_factory.mktemp("survey")
    with (folder / "survey.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["Response ID", "Longitude", "Latitude", *COLUMNS],
                ["R_a", 25.001, 60, "Very important", "Neutral", ""],
                ["R_b", "", "", "Vital", "Don't know", "Important"],
                *([f"R_{n}", 25.01, 60, "Important", "", "Not important"] for n in range(50)),
            ]
        )
    places = points((25, 60), (25.02, 60), crs="EPSG:4326", taste=[1, 2], price=[2, 1])
    parameters = {
        "ROADS": save(roads([(25, 60), (25.02, 60)], crs="EPSG:4326"), folder / "roads.gpkg"),
        "POIS": save(places, folder / "places.gpkg"),
        "USERS": str(folder / "survey.csv"),
        "HIGHER_FIELDS": ["taste"],
        "LOWER_FIELDS": ["price"],
        "USER_ID": "Response ID",
    }
    return launch(folder, "survey_dialog.py", 200, parameters=parameters, columns=COLUMNS)


def test_columns_are_paired_from_lists(seen):
    assert seen["lists"] == [
        "Found: ... [Good taste]",
        "Choose a column",
        "Found: ... [Close to home]",
    ]
    assert "'price'" in seen["message"]
    assert seen["value"] == ["price", COLUMNS[1]]
    assert seen["restored"][1] == "... [Cost]"
    assert seen["spent"] == 1, seen["log"]


def test_the_first_rows_show_how_they_will_be_read(seen):
    assert {name: cells[:2] for name, cells in seen["rows"].items()} == {
        "(id)": ["R_a", "R_b"],
        "taste": ["Very important → yes", "Vital → unreadable"],
        "price": ["Neutral → no", "Don't know → unknown"],
        "distance": ["unknown", "Important → yes"],
        "(position)": ["25.001, 60", "none"],
    }
    assert "ANSWER_MAP" in seen["advice"]
    assert list(seen["others"].values()) == ["Neutral → no"] * 4
    assert seen["named"] == ["Good taste", "Cost", "distance", "(position)"]


def test_advanced_parameters_are_folded_by_subject(seen):
    assert "Meanings of other answers [optional]" in seen["subjects"]["What the answers mean"]
    assert seen["subjects"]["Roads"] == []


def test_models_and_batches_keep_the_table(seen):
    assert seen["batch"] == seen["modeler"] == ["price", "Cost"]
