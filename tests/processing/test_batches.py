"""Layers that are read, attached and written in many batches, partly on side threads."""

import threading

import numpy as np
import pytest

from pipkq_plugin.layers import arrow_stream, feature_loop, sinks
from tests.support import Log, layer, points, refusal, roads, rows, run, sample, street


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(feature_loop, "FEATURES_AT_ONCE", 3)
    monkeypatch.setattr(arrow_stream, "ROWS_AT_ONCE", 5)
    monkeypatch.setattr(sinks, "ROWS_AT_ONCE", 4)


@pytest.mark.parametrize("count", [3, 8, 9, 31])
@pytest.mark.parametrize("output", ["memory:", "out.gpkg"])
def test_every_point_keeps_its_own_id_and_step(count, output, tmp_path):
    """Origin n is 3 m along the street from place n, and they are 2n m and n m off it."""
    order = np.random.default_rng(count).permutation(count).tolist()
    ids = [2**53 + 1 + n for n in order]  # no float holds the odd ones
    found = run(
        "nearest",
        ROADS=street(),
        POIS=points(*((100 * n, n) for n in order), code=ids),
        ORIGINS=points(*((100 * n + 3, -2 * n) for n in range(count))),
        POI_ID="code",
        K=1,
        OUTPUT=output if ":" in output else str(tmp_path / output),
    )["OUTPUT"]
    assert rows(found, "origin_id", "poi_id") == [(n + 1, 2**53 + 1 + n) for n in range(count)]
    expected = [(3, 2 * n, n) for n in range(count)]
    assert np.allclose(rows(found, "cost", "entry_m", "exit_m"), expected, atol=0.01)


def test_batches_with_and_without_nulls_keep_their_values():
    whole = [2**53 + 1, 2, 3, None, 5, 6, 7, 8, 9]
    real = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, None, 8.5]
    found = run(
        "exactquery",
        "RESULTS",
        ROADS=street(),
        POIS=points(*((10 * n, 0) for n in range(9)), whole=whole, real=real, taste=[1] * 9),
        USERS=points((0, 0), taste=["yes"]),
        HIGHER_FIELDS=["taste"],
    )
    assert rows(found["RESULTS"], "whole", "real") == list(zip(whole, real, strict=True))


def test_a_row_without_geometry_inherits_none_from_an_earlier_batch():
    shapes = [None if n in (1, 9, 18) else (n, 0) for n in range(20)]
    found = run(
        "completepreferences",
        "OUTPUT",
        USERS=layer("Point", shapes, taste=["yes"] * 20),
        PREFERENCE_FIELDS=["taste"],
    )["OUTPUT"]
    written = [
        tuple(f.geometry().asPoint()) if f.hasGeometry() else None for f in found.getFeatures()
    ]
    assert written == shapes


def test_merged_and_dropped_rows_leave_each_person_on_their_own_spot():
    person = [5, None, 4, 5, 3, 2, 4, 1]
    x = [5000, 7000, 4000, 5001, 3000, 2000, 4001, 1000]
    found = run(
        "exactquery",
        "RESULTS",
        "MEMBERS",
        ROADS=street(),
        POIS=points(*((1000 * n, 0) for n in range(1, 8)), taste=[1] * 7),
        USERS=points(*((each, 0) for each in x), person=person, taste=["yes"] * 8),
        USER_ID="person",
        HIGHER_FIELDS=["taste"],
        K=1,
    )
    place = dict(rows(found["RESULTS"], "cluster_id", "poi_id"))
    members = rows(found["MEMBERS"], "user_id", "cluster_id")
    assert {user: place[group] for user, group in members} == {n: n for n in range(1, 6)}


def test_a_fault_in_the_roads_is_one_line_and_leaves_no_thread():
    before = set(threading.enumerate())
    far = roads([(0, 0), (500, 500)], crs="EPSG:4326")
    assert "not on Earth" in refusal("voronoi", ROADS=far, POIS=points(*[(0, 0)] * 30))
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ({"POI_ID": "nope"}, "POI_ID"),
        ({"KEY_FIELD": "nope"}, "KEY_FIELD"),
        ({"X_FIELD": "taste"}, "Y_FIELD"),
        ({"EPSILON": 2, "BUDGET_CAP": 1}, "BUDGET_CAP"),
    ],
)
def test_what_needs_no_rows_is_refused_before_any_is_read(fault, named):
    log = Log()
    assert named in refusal("privatequery", **sample(10) | fault, log=log)
    assert "Reading" not in str(log)
