"""Outputs that cannot be written cost no epsilon, and those that can are written truly."""

import csv
import json
from decimal import Decimal

import pytest

from pipkq_plugin.core import limits
from tests.processing.village import cafes, people, query
from tests.support import Log, opened, refusal, rows, run, save


@pytest.mark.parametrize(
    ("output", "name", "cause"),
    [
        ("CLUSTERS", "folder", "is a folder"),
        ("CLUSTERS", "folder.gpkg", "is a folder"),
        ("REPORT", "folder", "is a folder"),
        ("CLUSTERS", "out.dxf", "cannot be written there"),
        ("CLUSTERS", "out.gpx", "cannot be written there"),
        ("VORONOI_AREAS", "out.gpx", "cannot be written there"),
        ("CLUSTERS", "out.shp|layername=y", "only a GeoPackage's"),
        ("CLUSTERS", "out.gpkg|subset=a", "only |layername="),
    ],
)
def test_a_destination_that_cannot_work_is_refused_first(ledger, tmp_path, output, name, cause):
    for folder in ("folder", "folder.gpkg"):
        (tmp_path / folder).mkdir()
    message = refusal("privatequery", "RESULTS", **query(**{output: f"{tmp_path}/{name}"}))
    assert message.startswith(f"{output}: ")
    assert cause in message
    assert "disk full" not in message
    assert ledger.entries() == []
    assert len(list(tmp_path.rglob("*"))) == 2


def test_a_table_may_be_named_as_qgis_names_a_layer(tmp_path):
    path = save(cafes(), tmp_path / "x.gpkg")
    found = run("privatequery", **query(RESULTS=f"{path}|layername=best ones"))
    assert found["RESULTS"] == f"{path}|layername=best ones"
    assert opened(found["RESULTS"]).featureCount() == 3
    assert rows(f"{path}|layername=x", "taste") == [3, 1, 2]
    assert "would overwrite POIS" in refusal(
        "voronoi", **query(POIS=path, VORONOI=f"{path}|layername=X")
    )


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".geojson", ".csv", ".xlsx", ".fgb"])
def test_places_with_lists_objects_and_dates_can_be_written_anywhere(tmp_path, suffix):
    path = tmp_path / "places.geojson"
    places = json.loads(open_text(save(cafes(), path)))
    for feature in places["features"]:
        feature["properties"] |= {"tags": ["a"], "more": {"b": 1}, "since": "2020-02-03"}
    path.write_text(json.dumps(places))
    found = run("privatequery", **query(POIS=str(path), RESULTS=str(tmp_path / f"out{suffix}")))
    tags, more = rows(found["RESULTS"], "tags", "more")[0]
    assert [json.loads(each) if isinstance(each, str) else each for each in (tags, more)] == [
        ["a"],
        {"b": 1},
    ]


def open_text(path):
    with open(path, encoding="utf-8-sig") as file:  # noqa: PTH123
        return file.read()


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    places = cafes(**{"name": ["=1+1", "@SUM(A1)", "-2+3"], "=head": ["-4.5", " +cmd", "a=b"]})
    found = run("exactquery", **query(POIS=places, USERS=people(1), RESULTS=f"{tmp_path}/out.csv"))
    written = csv.DictReader(open_text(found["RESULTS"]).splitlines())
    assert {(row["name"], row["'=head"]) for row in written} == {
        ("'=1+1", "-4.5"),
        ("'@SUM(A1)", "' +cmd"),
        ("'-2+3", "a=b"),
    }


def test_a_wholly_misread_table_costs_a_tenth_at_most(ledger):
    survey = people(3000, taste=["delicious"] * 3000)
    assert "cannot be read" in refusal("privatequery", **query(USERS=survey))
    [entry] = ledger.entries()
    assert 0 < entry.epsilon <= Decimal("0.1")


def test_a_cancelled_run_pays_for_the_tables_that_it_drew(ledger):
    log = Log()
    log.setProgressText = lambda text: text.startswith("Stage 2") and log.cancel()
    assert "cancelled" in refusal("privatequery", **query(), log=log)
    [entry] = ledger.entries()
    assert 0 < entry.epsilon < Decimal("0.5")


def test_a_limit_never_fails_a_run_that_has_paid(ledger, monkeypatch):
    monkeypatch.setattr(limits, "ROUTE_VERTICES", 0)
    log = Log()
    found = run("privatequery", "CLUSTERS", "ROUTES", **query(USERS=people(400)), log=log)
    assert set(found) == {"CLUSTERS", "EPSILON_TOTAL"}
    assert "ROUTES is skipped" in str(log)


def test_a_message_gives_the_dialogs_label_for_each_id():
    assert refusal("privatequery", **query(KEY_FIELD="top")).endswith(
        "[KEY_FIELD is \u201cTop priority field\u201d]"
    )
