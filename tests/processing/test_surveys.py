"""Surveys and places as their tools export them, from real files. All the people are invented."""

import csv
import itertools
import json
import random
from dataclasses import dataclass, field

import pytest
from qgis.core import QgsVectorLayer

from pipkq_plugin.core.parsing import survey
from tests.core.privacy.checks import PrivacyViolation, check_replay
from tests.support import Log, contents, layer, opened, points, refusal, roads, rows, run, save

ITEMS = ("taste", "price", "service")
LABELS = ("Good taste", "Low price", "Quick, friendly service")
WORDS = ("", "Not at all important", "Slightly important", "Neutral", "Important", "Very important")
QUESTION = "How important is the following when you are choosing somewhere to eat out?"
WGS84, NAMES = "EPSG:4326", itertools.count()


@dataclass
class Person:
    id: str
    stop: int
    ratings: list  # 0 is no answer

    @property
    def start(self):
        return [self.id, f"{25 + self.stop / 1000:.3f}", "60.0001"]


def crowd(count=40):
    dice = random.Random(count)
    return [Person(f"R_{n}", n % 20, dice.sample(range(6), 3)) for n in range(count)]


@dataclass
class Shape:
    """`cells` writes three ratings. `says` is what one must be read as; None is unknown."""

    header: list
    cells: object
    options: dict = field(default_factory=dict)
    says: object = lambda rating: int(rating >= 4) if rating else None
    has_degrees: bool = False


def each(write):
    return lambda ratings: [write(rating) for rating in ratings]


def ticked(ratings, names=ITEMS):
    return [name for name, rating in zip(names, ratings, strict=True) if rating >= 4]


def only_ticks(rating):
    return 1 if rating >= 4 else None


START = ["id", "lon", "lat"]
PLAIN = [[*START, *ITEMS]]
QUALTRICS = [
    ["ResponseId", "lon", "lat", "Q1_1", "Q1_2", "Q1_3"],
    ["Response ID", "Your longitude", "Your latitude", *(f"{QUESTION} - {x}" for x in LABELS)],
    [json.dumps({"ImportId": f"QID{n}"}) for n in range(6)],
]
SHAPES = {
    "words": Shape(
        [[*START, *(f"{QUESTION} [{x}]" for x in LABELS)]],
        each(WORDS.__getitem__),
        has_degrees=True,
    ),
    "numbers with labels": Shape(
        PLAIN, each(lambda r: (r and f"{r} - {WORDS[r]}") or ""), has_degrees=True
    ),
    "missing codes": Shape(PLAIN, each(lambda r: r or 99), {"MATTERS_FROM": 4}, has_degrees=True),
    "a scale that runs down": Shape(
        PLAIN, each(lambda r: 6 - r), {"SCALE_LOW": 5, "SCALE_HIGH": 1}, has_degrees=True
    ),
    "German": Shape(PLAIN, each(lambda r: "Ja" if r >= 4 else "Nein" if r else "Weiß nicht")),
    "1 yes, 2 no": Shape(
        PLAIN,
        each(lambda r: 1 if r >= 4 else 2 if r else ""),
        {"ANSWER_MAP": ["1", "yes", "2", "no"]},
    ),
    "ticked or blank": Shape(
        PLAIN, each(lambda r: only_ticks(r) or ""), {"BLANK_MEANS": 1}, lambda r: int(r >= 4)
    ),
    "ranks": Shape(
        PLAIN,
        each(lambda r: (r and 6 - r) or ""),
        {"RANKS": True, "MATTERS_FROM": 2},
        has_degrees=True,
    ),
    "choices": Shape(
        [[*START, "q"]],
        lambda r: [", ".join(ticked(r, LABELS))],
        {"CHOICES_FIELD": "q", "ANSWER_MAP": [LABELS[2], "service"]},
        only_ticks,
    ),
    "choices with spaces": Shape(
        [[*START, "q"]], lambda r: [" ".join(ticked(r))], {"CHOICES_FIELD": "q"}, only_ticks
    ),
    "Qualtrics": Shape(QUALTRICS, each(lambda r: r or ""), {"MATTERS_FROM": 4}, has_degrees=True),
    "Qualtrics, two rows": Shape(
        QUALTRICS[:2],
        each(WORDS.__getitem__),
        {"COLUMN_MAP": ["taste", "Q1_1", "price", "Q1_2", "service", "Q1_3"]},
        has_degrees=True,
    ),
    "SurveyMonkey": Shape(
        [
            ["Respondent ID", "lon", "lat", QUESTION, "", ""],
            ["", *["Open-Ended Response"] * 2, *LABELS],
        ],
        lambda r: [label if label in ticked(r, LABELS) else "" for label in LABELS],
        says=only_ticks,
    ),
}


def write(folder, lines):
    path = folder / f"table{next(NAMES)}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(lines)
    return str(path)


def lines_of(shape, people):
    return [*shape.header, *([*one.start, *shape.cells(one.ratings)] for one in people)]


def as_points(path):
    return QgsVectorLayer(
        f"file://{path}?type=csv&xField=lon&yField=lat&crs={WGS84}", "u", "delimitedtext"
    )


WAYS = {
    "path": lambda path, _: path,
    "loaded": lambda path, _: as_points(path),
    "xlsx": lambda path, folder: save(opened(path), folder / f"sheet{next(NAMES)}.xlsx"),
}


def query(users, shape=SHAPES["words"], **more):
    places = points(
        (25.0, 60),
        (25.01, 60),
        (25.02, 60),
        crs=WGS84,
        taste=[1, 5, 3],
        price=[4, 9, 2],
        service=[5, 1, 2],
    )
    return {
        "ROADS": roads([(25, 60), (25.02, 60)], crs=WGS84),
        "POIS": places,
        "USERS": users,
        "HIGHER_FIELDS": ["taste", "service"],
        "LOWER_FIELDS": ["price"],
        "USER_ID": shape.header[0][0],
        **shape.options,
        **more,
    }


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", SHAPES)
def test_each_shape_is_read_as_it_was_meant(tmp_path, name, way):
    shape, people, log = SHAPES[name], crowd(), Log()
    users = WAYS[way](write(tmp_path, lines_of(shape, people)), tmp_path)
    members = run("exactquery", "MEMBERS", log=log, **query(users, shape))["MEMBERS"]
    assert "left out" not in str(log)
    found = rows(members, "user_id", "key_pref", "inferred", *ITEMS)
    for person, (who, key, inferred, *matters) in zip(people, found, strict=True):
        stated = [None if item in inferred else m for item, m in zip(ITEMS, matters, strict=True)]
        assert (who, stated) == (person.id, list(map(shape.says, person.ratings)))
        if shape.has_degrees and max(person.ratings) >= 3:
            assert key == ITEMS[person.ratings.index(max(person.ratings))]


def publisher(folder, way, shape, **more):
    def publish(lines):
        users = WAYS[way](write(folder, lines), folder)
        parameters = query(users, shape, EPSILON=4, DATASET_NAME=str(next(NAMES)), **more)
        found = run("privatequery", "CLUSTERS", "RESULTS", **parameters)
        return {name: contents(found[name]) for name in ("CLUSTERS", "RESULTS")}

    return publish


def intruders(shape):
    """One person's rows: strange cells, and copies of the header under their own id."""
    width = len(shape.header[0]) - 3
    odd = ["7", "Extremely important", "taste;distance", "0", "Ja", "-2", '{"ImportId": "x"}']
    rows = [["new", "25.001", "60", *[cell] * width] for cell in odd]
    return rows + [["new", *line[1:]] for line in shape.header]


@pytest.mark.parametrize(("name", "way"), list(zip(SHAPES, itertools.cycle(WAYS), strict=False)))
def test_one_person_changes_no_other_row(tmp_path, name, way):
    shape = SHAPES[name]
    lines, first = lines_of(shape, crowd(200)), len(shape.header)
    neighbour = [*lines[:first], *intruders(shape), *lines[first:]]
    assert check_replay(publisher(tmp_path, way, shape), lines, neighbour, 4) > 0


def test_a_row_that_passes_for_a_header_pairs_nothing(tmp_path):
    shape = Shape([["ResponseId", "lon", "lat", *ITEMS]], each(WORDS.__getitem__))
    lines = lines_of(shape, crowd(200))
    swapped = ["Response ID", "", "", "Q - price", "Q - service", "Q - taste"]
    publish = publisher(tmp_path, "path", shape)
    assert check_replay(publish, lines, [lines[0], swapped, *lines[1:]], 4) == 0


def test_the_replay_catches_a_scale_taken_from_the_rows(tmp_path, monkeypatch):
    distinct = survey.distinct_cells

    def guessing(values):
        texts, kind = distinct(values)
        return ["1" if "7" in texts and text == "4" else text for text in texts], kind

    monkeypatch.setattr(survey, "distinct_cells", guessing)
    with pytest.raises(PrivacyViolation):
        test_one_person_changes_no_other_row(tmp_path, "missing codes", "path")


def districts():
    squares = [
        f"Polygon (({x} 60, {x + 0.002} 60, {x + 0.002} 60.0002, {x} 60.0002, {x} 60))"
        for x in (25.002, 25.016)
    ]
    islet = "Polygon ((25.01 60, 25.0101 60, 25.0101 60.0001, 25.01 60))"
    return {
        "AREAS": layer("Polygon", [islet, *squares], WGS84, code=["1069 AB", "1069 AB", "0150"]),
        "AREA_ID": "code",
        "AREA_FIELD": "postcode",
    }


def test_positions_by_postcode(tmp_path):
    codes = ["1069ab", " 1069  AB", "150", "9999", ""]
    lines = [["id", "postcode", *ITEMS], *([n, code, 1, 0, 1] for n, code in enumerate(codes))]
    found = run(
        "exactquery", "MEMBERS", "UNMATCHED", **query(write(tmp_path, lines), **districts())
    )
    homes = [
        each.geometry().asPoint().x()
        for each in found["MEMBERS"].getFeatures()
        if each.hasGeometry()
    ]
    assert homes == pytest.approx([25.003, 25.003, 25.017])
    assert found["UNMATCHED"].featureCount() == 2
    message = refusal("exactquery", **query(write(tmp_path, [lines[0], lines[4]]), **districts()))
    assert "no user's code is in AREAS. The first is '9999'" in message

    lines = [lines[0], *([n, codes[n % 3], 1, n % 2, ""] for n in range(200))]
    publish = publisher(tmp_path, "path", SHAPES["words"], **districts())
    assert check_replay(publish, lines, [*lines, ["new", "0150 x", 1, 1, 1]], 4) > 0


def test_a_weight_counts_as_that_many_rows(tmp_path):
    shape, people = SHAPES["words"], crowd()
    header, *body = lines_of(shape, people)
    weighted = [[*header, "w"], *([*line, 1 + n % 4] for n, line in enumerate(body))]
    repeated = [
        header,
        *([f"{line[0]}.{k}", *line[1:]] for n, line in enumerate(body) for k in range(1 + n % 4)),
    ]
    inputs = [query(write(tmp_path, weighted), WEIGHT_FIELD="w"), query(write(tmp_path, repeated))]
    one, other = (run("exactquery", "CLUSTERS", **each)["CLUSTERS"] for each in inputs)
    assert sum(rows(one, "size")) == 100
    assert rows(one, "size", "chain") == rows(other, "size", "chain")

    weighted[3][-1] = "-1"
    message = refusal("exactquery", **query(write(tmp_path, weighted), WEIGHT_FIELD="w"))
    assert "column 'w' holds '-1'" in message


def test_the_stages_carry_weights_and_strengths(tmp_path):
    header, *body = lines_of(SHAPES["words"], crowd())
    users = write(
        tmp_path, [[*header, "w"], *([*line, 0.5 + n % 3] for n, line in enumerate(body))]
    )
    inputs = query(users, WEIGHT_FIELD="w")
    named = [
        cell for item, column in zip(ITEMS, header[3:], strict=True) for cell in (item, column)
    ]
    completed = run(
        "completepreferences",
        USERS=users,
        USER_ID="id",
        PREFERENCE_FIELDS=header[3:],
        COLUMN_MAP=named,
        WEIGHT_FIELD="w",
        OUTPUT=str(tmp_path / "completed.gpkg"),
    )["OUTPUT"]
    assert rows(completed, "s_taste") == [
        (p.ratings[0] - 1) / 4 if p.ratings[0] else None for p in crowd()
    ]
    staged = run("clusterusers", "CLUSTERS", ROADS=inputs["ROADS"], USERS=completed)["CLUSTERS"]
    assert contents(staged) == contents(run("exactquery", "CLUSTERS", **inputs)["CLUSTERS"])


@pytest.mark.parametrize(
    ("name", "more", "items"),
    [
        (
            "words",
            {"PREFERENCE_FIELDS": SHAPES["words"].header[0][3:]},
            [*LABELS[:2], "Quick friendly service"],
        ),
        ("SurveyMonkey", {"PREFERENCE_FIELDS": [QUESTION, "field_5"]}, list(LABELS[:2])),
        ("choices with spaces", {"CHOICES": "price, taste"}, ["price", "taste"]),
    ],
)
def test_items_without_places_are_named_by_their_labels(tmp_path, name, more, items):
    shape = SHAPES[name]
    users = write(tmp_path, lines_of(shape, crowd()))
    found = run("completepreferences", "OUTPUT", USERS=users, **shape.options, **more)["OUTPUT"]
    assert found.fields().names()[-len(items) - 2 :] == ["inferred", *items, "distance"]
    assert found.featureCount() == 40


def test_a_criterion_that_no_choice_names_is_refused(tmp_path):
    lines = [[*START, "q"], ["a", 25, 60, "Taste;Cheap"], ["b", 25, 60, "Service;Parking"]]
    inputs, log = query(write(tmp_path, lines), CHOICES_FIELD="q"), Log()
    assert "name 'price', while they hold 'cheap', 'parking'" in refusal("exactquery", **inputs)
    found = run("exactquery", "MEMBERS", log=log, **inputs, ANSWER_MAP=["Cheap", "price"])
    assert rows(found["MEMBERS"], "inferred") == ["service", "taste,price"]
    assert "ignored: 'parking'" in str(log)


def test_a_message_names_the_other_sheet(tmp_path):
    book = tmp_path / "survey.xlsx"
    save(opened(write(tmp_path, [["About", "this"], ["an invented", "survey"]])), book, "Notes")
    save(opened(write(tmp_path, lines_of(SHAPES["words"], crowd()))), book, "Answers")
    message = refusal("exactquery", **query(str(book)))
    assert "another sheet ('Answers')" in message
    assert "title" not in message
    found = run("exactquery", "MEMBERS", **query(f"{book}|layername=Answers"))
    assert found["MEMBERS"].featureCount() == 40


@pytest.mark.parametrize(
    ("prices", "more"),
    [
        (["3/5", "5/5", "1/5"], {}),
        (["$$", "$$$", "$"], {}),
        (["Medium", "high", "low"], {}),
        (["fair", "dear", "cheap"], {"VALUE_MAP": ["cheap", "1", "fair", "2", "dear", "3"]}),
    ],
)
def test_places_in_a_table_with_words_for_values(tmp_path, prices, more):
    places = [
        ["n", "Longitude", "Latitude", "price"],
        *([n, f"25.0{n}", 60, p] for n, p in enumerate(prices)),
    ]
    users = points((25, 60), crs=WGS84, id=["a"], price=["yes"], distance=["no"])
    inputs = query(users, POIS=write(tmp_path, places), POI_ID="n", HIGHER_FIELDS=[], **more)
    assert rows(run("exactquery", "RESULTS", **inputs)["RESULTS"], "poi_id") == ["2", "0", "1"]


def test_origins_and_places_in_tables(tmp_path):
    street = roads([(385_000, 6_650_000), (386_000, 6_650_000)], crs="EPSG:3067")
    places = write(
        tmp_path, [["n", "e", "north"], [10, 385_100, 6_650_000], [9, 385_100, 6_650_000]]
    )
    origins = write(tmp_path, [["x", "y"], [385_600, 6_650_000]])
    inputs = {"ROADS": street, "POIS": places, "POI_ID": "n", "ORIGINS": origins, "K": 1}
    assert "POI_X_FIELD, POI_Y_FIELD: choose both" in refusal("nearest", **inputs)
    inputs |= {
        "POI_X_FIELD": "e",
        "POI_Y_FIELD": "north",
        "ORIGIN_X_FIELD": "x",
        "ORIGIN_Y_FIELD": "y",
    }
    assert "are in POI_XY_CRS" in refusal("nearest", **inputs)
    found = run("nearest", "OUTPUT", **inputs, POI_XY_CRS="EPSG:3067", ORIGIN_XY_CRS="EPSG:3067")
    assert rows(found["OUTPUT"], "poi_id", "cost") == [("9", pytest.approx(500, abs=0.5))]


def test_a_copy_of_the_survey_is_no_table_of_places(tmp_path):
    shape = SHAPES["missing codes"]
    users, copy = (write(tmp_path, lines_of(shape, crowd())) for _ in range(2))
    assert "holds the same people" in refusal("privatequery", **query(users, shape, POIS=copy))


def test_a_row_of_totals_is_nobody(tmp_path):
    shape = SHAPES["missing codes"]
    lines = [*lines_of(shape, crowd()), ["Total", "", "", 390, 412, 377]]
    found = run("exactquery", "MEMBERS", "UNMATCHED", **query(write(tmp_path, lines), shape))
    assert (found["MEMBERS"].featureCount(), found["UNMATCHED"].featureCount()) == (40, 0)
