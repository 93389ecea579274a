import math
from pathlib import Path

import numpy as np
import pytest

from tests.core.privacy.checks import recording
from tests.support import layer, points, refusal, rows, run


def protect(places, bounds, **more):
    with recording():
        return run(
            "protectplaces",
            ...,
            POIS=places,
            BOUNDS=bounds,
            DATASET_NAME="shops",
            BUDGET_CAP=1e9,
            **more,
        )


def test_grades_are_clamped_midpoints_in_the_order_of_position():
    shapes = [f"PointZM ({x} 0 7 8)" for x in (5, 4, 3, 2, 1)]
    places = layer(
        "PointZM",
        shapes,
        name=list("edcba"),
        revenue=[-9.0, None, 25.0, 74.9, 1e6],
        risk=["1", "2", "$3", "4,5", None],
        copy=[1] * 5,
    )
    found = protect(
        places, ["revenue", 0, 100, "RISK", 5, 1], KEEP_FIELDS=["name"], GRADES=4, EPSILON=10_000
    )["OUTPUT"]
    assert found.fields().names() == ["name", "revenue", "risk"]
    assert rows(found, "name", "revenue", "risk") == [
        ("a", 87.5, 4.5),
        ("b", 62.5, 4.5),
        ("c", 37.5, 2.5),
        ("d", 12.5, 1.5),
        ("e", 12.5, 1.5),
    ]
    assert [f.geometry().asWkt() for f in found.getFeatures()] == [
        f"Point ({x} 0)" for x in range(1, 6)
    ]


@pytest.mark.parametrize(("fields", "stated"), [("a", "73%"), ("abc", "58%")])
def test_a_grade_is_right_as_often_as_the_report_says(fields, stated):
    places = points(*((n, 0) for n in range(5000)), **{name: [1] * 5000 for name in fields})
    found = protect(places, [cell for name in fields for cell in (name, 0, 1)])
    right = np.mean(np.array(rows(found["OUTPUT"], "a")) == 0.75)
    assert right == pytest.approx(1 / (1 + math.exp(-1 / len(fields))), abs=0.02)
    assert f"keeps it {stated} of the time" in Path(found["REPORT"]).read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("bounds", "keep", "message"),
    [
        (["a", 0, 1], ["A"], "KEEP_FIELDS: 'a' is in BOUNDS too"),
        (["a", 1, 1], [], "BOUNDS: each field's worst and best"),
        (["a", "low", 1], [], "BOUNDS: each field's worst and best"),
        (["a", 0], [], "BOUNDS: fill in"),
        (["a", 0, 1, "a", 0, 2], [], "BOUNDS: list each"),
        (["b", 0, 1], [], "BOUNDS: POIS has no column 'b'"),
    ],
)
def test_faults_spend_nothing(bounds, keep, message, ledger):
    assert refusal(
        "protectplaces",
        POIS=points((0, 0), a=[1]),
        BOUNDS=bounds,
        KEEP_FIELDS=keep,
        DATASET_NAME="x",
    ).startswith(message)
    assert ledger.entries() == []


def test_the_source_row_number_is_never_kept():
    found = protect(points((0, 0), fid=[1], a=[1]), ["a", 0, 1], KEEP_FIELDS=["fid"])
    assert found["OUTPUT"].fields().names() == ["a"]
