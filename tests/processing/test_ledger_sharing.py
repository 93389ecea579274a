"""Nothing that an analyst ordinarily does to a table resets its budget."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import geopandas as gpd
import pytest

from pipkq_plugin import api
from tests.processing.village import EAST, NORTH, people, query
from tests.support import Log, algorithm, rows, run, save

XY = {"X_FIELD": "x", "Y_FIELD": "y", "XY_CRS": "EPSG:3067"}


def total(users, name=None, **more):
    inputs = query(USERS=users, DATASET_NAME=name, BUDGET_CAP=99, **more)
    return run("privatequery", "CLUSTERS", **inputs)["EPSILON_TOTAL"]


def test_copies_moves_exports_and_names_all_add_up(tmp_path):
    (tmp_path / "may").mkdir()
    first = save(people(), tmp_path / "may/survey.gpkg")
    totals = [total(first), total(save(people(), tmp_path / "saved as.shp"))]
    moved = shutil.move(tmp_path / "may", tmp_path / "archive") / "survey.gpkg"
    (tmp_path / "june.csv").write_text(f"Who,x,y,Price,Taste\n1,{EAST},{NORTH},no,yes\n")
    totals += [total(str(moved)), total(str(tmp_path / "june.csv"), **XY)]
    totals += [total(str(moved), "Cafe survey"), total(people(), "CAFE SURVEY ")]
    assert totals == [1, 2, 3, 4, 5, 6]


def test_only_a_new_name_on_a_new_source_starts_at_zero_and_the_log_says_so(tmp_path):
    logs = [Log(), Log(), Log()]
    one, other = (save(people(), tmp_path / f"{name}.gpkg") for name in ("north", "south"))
    runs = zip((one, other, other), ("north", "south", "again"), logs, strict=True)
    assert [total(path, name, log=log) for path, name, log in runs] == [1, 1, 2]
    assert ["starts at zero" in str(log) for log in logs] == [True, True, False]


def test_bare_counts_of_unlike_tables_stay_apart(tmp_path):
    def counted(name):
        users = save(people(**{name: list(range(60))}), tmp_path / f"{name}.gpkg")
        inputs = query(USERS=users, USER_ID=name, DATASET_NAME=None)
        return run("privatecounts", "OUTPUT", **inputs)["EPSILON_TOTAL"]

    assert [counted("patient"), counted("pupil")] == [1, 1]


def test_the_api_shares_the_ledger(tmp_path):
    inputs = query()
    total(inputs["USERS"], "survey")
    frames = {
        name.lower(): gpd.read_file(save(inputs[name], tmp_path / f"{name}.gpkg"))
        for name in ("ROADS", "POIS", "USERS")
    }
    found = api.privatequery(**frames, user_id="who", higher_fields="taste", dataset_name="Survey")
    assert found.epsilon_total == 2
    assert rows(run("budget", ...)["OUTPUT"], "total") == [1, 2]


@pytest.fixture
def profile_ledger(qgis_app):
    path = Path(qgis_app.qgisSettingsDirPath(), "pipkq", "ledger.sqlite")
    path.parent.mkdir()
    yield path
    shutil.rmtree(path.parent)


def test_this_profiles_ledger_1_counts_once(profile_ledger, tmp_path):
    survey = save(people(), tmp_path / "survey.gpkg")
    with closing(sqlite3.connect(profile_ledger)) as old, old:
        old.executescript(
            """PRAGMA application_id = 0x50504B51; PRAGMA user_version = 1;
            CREATE TABLE runs (id INTEGER PRIMARY KEY, dataset TEXT NOT NULL,
                algorithm TEXT NOT NULL, epsilon TEXT NOT NULL, time TEXT NOT NULL);"""
        )
        old.execute(
            "INSERT INTO runs VALUES (1, ?, 'pipkq:privatequery', '2.5', ?)",
            [survey, "2026-01-01T00:00:00+00:00"],
        )
    assert [total(survey), total(survey)] == [3.5, 4.5]


def test_the_dialog_shows_the_name_and_leaves_the_id_empty():
    dialog = algorithm("privatequery")
    name, person = (dialog.parameterDefinition(each) for each in ("DATASET_NAME", "USER_ID"))
    assert not name.flags() & name.Flag.FlagAdvanced
    assert person.flags() & person.Flag.FlagOptional  # a required field starts as the first, fid
