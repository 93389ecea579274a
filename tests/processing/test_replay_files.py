"""The replay test from real files, in which one row could change how the others are read."""

import csv
import itertools

import pytest
from osgeo import ogr
from qgis.core import QgsCoordinateReferenceSystem, QgsVectorLayer

from pipkq_plugin.layers.as_text import TextSource
from tests.core.privacy.checks import PrivacyViolation, check_replay, recording
from tests.processing.village import CRS, EAST, NORTH, query
from tests.support import contents, opened, run, save

NAMES = itertools.count()
HEADER = ["who", "x", "y", "taste", "price", "shape"]
EPSILON = 1.0


def person(who, x, taste="1", price="0", shape=None):
    east, north = ("", "") if x is None else (str(EAST + x), str(NORTH))
    return [str(who), east, north, taste, price, shape or f"POINT ({east} {north})"]


def crowd(who=lambda n: n + 1):
    return [person(who(n), 6 * n, str(n % 2), str(n // 2 % 2)) for n in range(300)]


SQUARE = f"POLYGON (({EAST} {NORTH}, {EAST + 4} {NORTH}, {EAST + 4} {NORTH + 4}, {EAST} {NORTH}))"
# The people, one more who comes first in the file, and parameters.
CASES = {
    "a 20-digit id among 19-digit ones": (crowd(lambda n: 10**18 + n), person(10**19 + 5, 9), {}),
    "a 3 in a column of 0 and 1": (crowd(), person(999, 9, taste="3"), {"MATTERS_FROM": 2}),
    "a polygon as the first shape": (crowd(), person(999, 9, shape=SQUARE), {}),
    "a first row without coordinates": (crowd(), person("new", None, "yes", "no", "none"), {}),
    "the ids 1.1 and 1.10": (crowd(lambda n: f"1.{n + 1}"), person("1.10000", 1900, "0", "1"), {}),
    "a word among numbers": (crowd(), person(999, 9, taste="maybe"), {}),
    "a coordinate off the Earth": (crowd(), person(999, 1e300), {}),
}


def as_csv(folder, people):
    path = folder / f"{next(NAMES)}.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([HEADER, *people])
    return path


def as_xlsx(folder, people):
    """Write a sheet whose cells are numbers wherever they can be, as a spreadsheet keeps them."""
    path = folder / f"{next(NAMES)}.xlsx"
    with ogr.GetDriverByName("XLSX").CreateDataSource(str(path)) as book:
        sheet = book.CreateLayer("answers")
        for name in HEADER:
            sheet.CreateField(ogr.FieldDefn(name, ogr.OFTReal if name in "xy" else ogr.OFTString))
        for cells in people:
            row = ogr.Feature(sheet.GetLayerDefn())
            for name, cell in zip(HEADER, cells, strict=True):
                if cell:
                    row[name] = cell
            sheet.CreateFeature(row)
    return str(path)


def delimited(folder, people, settings):
    uri = f"{as_csv(folder, people).as_uri()}?type=csv&crs={CRS}&{settings}"
    return QgsVectorLayer(uri, "survey", "delimitedtext")


def converted(folder, people, suffix):
    source = delimited(folder, people, "xField=x&yField=y&detectTypes=no")
    return save(source, folder / f"{next(NAMES)}{suffix}")


XY = {"X_FIELD": "x", "Y_FIELD": "y", "XY_CRS": QgsCoordinateReferenceSystem(CRS)}
WAYS = {
    "CSV by path": lambda *given: {"USERS": str(as_csv(*given))} | XY,
    "delimited text, X and Y": lambda *given: {"USERS": delimited(*given, "xField=x&yField=y")},
    "delimited text, WKT": lambda *given: {"USERS": delimited(*given, "wktField=shape")},
    "XLSX by path": lambda *given: {"USERS": as_xlsx(*given)} | XY,
    "XLSX as a layer": lambda *given: {"USERS": opened(as_xlsx(*given))} | XY,
    "GeoPackage": lambda *given: {"USERS": converted(*given, ".gpkg")},
    "shapefile": lambda *given: {"USERS": converted(*given, ".shp")},
}


def publisher(folder, way, parameters):
    def publish(people):
        inputs = query(**WAYS[way](folder, people), **parameters, EPSILON=EPSILON, BUDGET_CAP=99)
        found = run("privatequery", "CLUSTERS", "RESULTS", **inputs)
        return {
            name: (contents(found[name]), found[name].metadata().abstract())
            for name in ("CLUSTERS", "RESULTS")
        }

    return publish


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("way", WAYS)
def test_one_more_row_changes_nothing_but_its_own_record(tmp_path, way, case):
    people, extra, parameters = CASES[case]
    check_replay(publisher(tmp_path, way, parameters), people, [extra, *people], EPSILON)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("case", ["a 20-digit id among 19-digit ones", "the ids 1.1 and 1.10"])
def test_different_ids_are_different_people(tmp_path, way, case):
    people, extra, _ = CASES[case]
    with recording() as tape:
        publisher(tmp_path, way, {})([extra, *people])
    assert tape.releases[0][0].sum() == 301


@pytest.mark.parametrize(
    ("way", "case"),
    [
        ("delimited text, X and Y", "a 3 in a column of 0 and 1"),
        ("delimited text, WKT", "a polygon as the first shape"),
    ],
)
def test_trusting_the_guesses_fails_the_replay(tmp_path, monkeypatch, way, case):
    monkeypatch.setattr(TextSource, "of", lambda _: None)
    people, extra, parameters = CASES[case]
    with pytest.raises(PrivacyViolation, match="loss"):
        check_replay(publisher(tmp_path, way, parameters), people, [extra, *people], EPSILON)


def test_a_sheet_whose_header_qgis_missed_is_read_by_its_header(tmp_path):
    people = [person("new", None, "yes", "no", "none"), *crowd()]
    sheet = opened(as_xlsx(tmp_path, people))
    assert sheet.fields().names()[:3] == ["Field1", "Field2", "Field3"]
    chosen = XY | {"USER_ID": "Field1", "X_FIELD": "Field2", "Y_FIELD": "Field3"}
    assert (
        run("exactquery", "MEMBERS", **query(USERS=sheet, **chosen))["MEMBERS"].featureCount()
        == 301
    )
