"""Preference tables as surveys and spreadsheets save them."""

import pytest
from qgis.core import QgsVectorLayer

from tests.support import Log, layer, opened, points, refusal, roads, rows, run, save

CLEAN = """id,lon,lat,taste,hinta €,distance,top
1,25.001,60.0001,yes,no,,taste
2,25.002,60.0001,no,yes,yes,hinta €
3,25.018,59.9999,yes,,no,
4,25.019,60.0001,,yes,yes,distance
"""
FORMS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "upper case": CLEAN.upper(),
    "stray spaces": CLEAN.replace(",", " , "),
    "empty rows": CLEAN.replace("\n3", "\n,,,,,,\n\n3") + ",,,,,,\n" * 3,
    "ones and zeros": CLEAN.replace("yes", "1").replace("no", "0"),
    "true and false": CLEAN.replace("yes", "TRUE").replace("no", "False"),
    "ticks": CLEAN.replace("yes", "✔\ufe0f").replace("no", "N").replace(",,", ",N/A,"),
    "quoted": "\n".join('"' + line.replace(",", '","') + '"' for line in CLEAN.splitlines()),
}


def parameters(users, **more):
    places = points(
        (25.0, 60),
        (25.01, 60),
        (25.02, 60),
        crs="EPSG:4326",
        **{"taste": [1, 5, 3], "hinta €": [4, 9, 2]},
    )
    return {
        "ROADS": roads([(25, 60), (25.02, 60)], crs="EPSG:4326"),
        "POIS": places,
        "USERS": users,
        "HIGHER_FIELDS": ["taste"],
        "LOWER_FIELDS": ["hinta €"],
        "USER_ID": "id",
        "KEY_FIELD": "top",
        "X_FIELD": "lon",
        "Y_FIELD": "lat",
        **more,
    }


def csv(tmp_path, text, name="users.csv"):
    (tmp_path / name).write_bytes(text.encode())
    return str(tmp_path / name)


def answer(users, **more):
    found = run("exactquery", ..., **parameters(users, **more))
    assert found["UNMATCHED"].featureCount() == 0
    shapes = [f.geometry().asWkt(6) for f in found["MEMBERS"].getFeatures()]
    members = rows(
        found["MEMBERS"], "cluster_id", "key_pref", "inferred", "taste", "hinta €", "distance"
    )
    return shapes, members, rows(found["RESULTS"], "cluster_id", "poi_id", "cost")


def test_the_clean_file_is_read_as_written(tmp_path):
    shapes, members, _ = answer(csv(tmp_path, CLEAN))
    assert shapes[2] == "Point (25.018 59.9999)"
    assert [row[1:3] for row in members] == [
        ("taste", "distance"),
        ("hinta €", ""),
        ("taste", "hinta €"),
        ("distance", "taste"),
    ]
    assert members[1][3:] == (0, 1, 1)


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_give_the_same_answer(tmp_path, form):
    assert answer(csv(tmp_path, FORMS[form], "other.csv")) == answer(csv(tmp_path, CLEAN))


@pytest.mark.parametrize("form", ["ones and zeros", "true and false"])
def test_columns_that_qgis_guesses_as_numbers_or_booleans(tmp_path, form):
    guessed = QgsVectorLayer(
        f"file://{csv(tmp_path, FORMS[form], 'other.csv')}?type=csv&geomType=none",
        "users",
        "delimitedtext",
    )
    assert guessed.fields()["taste"].typeName() != "text"
    assert answer(guessed) == answer(csv(tmp_path, CLEAN))


@pytest.mark.parametrize("suffix", [".xlsx", ".ods", ".gpkg"])
@pytest.mark.parametrize("typed", [False, True])
def test_spreadsheets(tmp_path, suffix, typed):
    clean = csv(tmp_path, CLEAN)
    source = (
        QgsVectorLayer(f"file://{clean}?type=csv&geomType=none", "users", "delimitedtext")
        if typed
        else opened(clean)
    )
    assert answer(save(source, tmp_path / f"sheet{suffix}")) == answer(clean)


def test_other_scripts_and_a_column_map(tmp_path):
    mapped = csv(tmp_path, CLEAN.replace("taste", "Вкус").replace("hinta €", "価格"), "other.csv")
    assert answer(mapped, COLUMN_MAP=["taste", "вкус", "hinta €", "価格"]) == answer(
        csv(tmp_path, CLEAN)
    )


def test_ratings_need_a_threshold(tmp_path):
    ratings = csv(
        tmp_path, CLEAN.replace(",", ";").replace("yes", "3,5").replace("no", "1"), "other.csv"
    )
    message = refusal("exactquery", **parameters(ratings))
    assert all(part in message for part in ("'taste'", "'3,5'", "MATTERS_FROM"))
    assert answer(ratings, MATTERS_FROM=3.5) == answer(csv(tmp_path, CLEAN))


@pytest.mark.parametrize(
    ("text", "more", "cause"),
    [
        ("Cafe survey\n" + CLEAN, {}, "no title above it"),
        ("Cafe survey,,,,,,\n" + CLEAN, {}, "no title above it"),
        (CLEAN, {"X_FIELD": "lat", "Y_FIELD": "lon"}, "X and Y seem to be swapped"),
        (CLEAN.replace(",25.", ",385000."), {}, "XY_CRS"),
        (
            CLEAN.replace(",taste\n", ",tatse\n"),
            {},
            "'tatse'. KEY_FIELD should be empty or one of taste, hinta €, distance",
        ),
        (CLEAN.replace("lat,taste", "lat,flavour"), {}, "COLUMN_MAP"),
        (
            CLEAN.replace("lon,lat", "x,y"),
            {"X_FIELD": None, "Y_FIELD": None},
            "X_FIELD, Y_FIELD: choose both",
        ),
    ],
)
def test_ambiguous_tables_name_the_cause(tmp_path, text, more, cause):
    assert cause in refusal("exactquery", **parameters(csv(tmp_path, text), **more))


def cheapest_first(prices):
    places = points(*((10 * n, 0) for n in range(len(prices))), price=prices)
    users = points((0, 0), price=["x"], distance=["no"])
    return {
        "ROADS": roads([(0, 0), (99, 0)]),
        "POIS": places,
        "USERS": users,
        "LOWER_FIELDS": ["price"],
    }


@pytest.mark.parametrize(
    "prices",
    [
        ["$1,200.00", "$59.00", "n/a", "$7.50"],
        ["1.200,00 €", "59 €", None, "7,5 €"],
        ["1,200", "59.5", "", "7"],
        ["1 200", "59", "-", "-3"],
    ],
)
def test_prices_as_text(prices):
    assert rows(run("exactquery", "RESULTS", **cheapest_first(prices))["RESULTS"], "poi_id") == [
        4,
        2,
        1,
        3,
    ]


@pytest.mark.parametrize(
    ("prices", "cause"),
    [
        (["1,200", "59"], "could be 1200 or 1.2"),
        (["$5", "€4"], "another unit"),
        (["5", "cheap"], "'cheap'"),
    ],
)
def test_prices_that_cannot_be_read(prices, cause):
    message = refusal("exactquery", **cheapest_first(prices))
    assert message.startswith("POIS: column 'price'")
    assert cause in message


@pytest.mark.parametrize("name", ["Distance", "a,b"])
def test_names_that_a_chain_cannot_hold(name):
    inputs = cheapest_first([1]) | {"POIS": points((0, 0), **{name: [1]}), "LOWER_FIELDS": [name]}
    assert refusal("exactquery", **inputs).startswith("LOWER_FIELDS: a criterion cannot be named")


def test_rows_with_one_id_are_one_person():
    log = Log()
    table = layer(
        "Point",
        [(9, 0), (5, 0), None, (1, 1)],
        who=["a", "a ", "a", None],
        p=["yes", None, "yes", "no"],
        q=["yes", "no", None, "no"],
    )
    found = run(
        "completepreferences",
        "OUTPUT",
        USERS=table,
        USER_ID="who",
        PREFERENCE_FIELDS=["p", "q"],
        log=log,
    )
    assert rows(found["OUTPUT"], "p", "inferred") == [(1, "q")]
    assert "2 rows repeat an id" in str(log)
    assert "1 left out (no id)" in str(log)
