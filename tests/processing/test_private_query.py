import math
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingUtils,
    QgsProject,
    QgsVectorLayer,
)

from pipkq_plugin.core import limits
from tests.core.privacy.checks import recording
from tests.support import (
    Log,
    algorithm,
    contents,
    coordinates,
    layer,
    opened,
    output_names,
    points,
    refusal,
    roads,
    rows,
    run,
    sample,
    save,
    street,
)


def survey(xs, **columns):
    columns = {"who": list(range(70_000, 70_000 + len(xs))), "taste": ["yes"] * len(xs)} | columns
    return layer("Point", [None if x is None else (x, 5) for x in xs], **columns)


def inputs(users=None, **more):
    places = points((1000, 0), (9000, 0), taste=[1, 2])
    users = survey([10.0] * 3) if users is None else users
    return {
        "ROADS": street(),
        "POIS": places,
        "USERS": users,
        "USER_ID": "who",
        "HIGHER_FIELDS": ["taste"],
        "DATASET_NAME": "survey",
        **more,
    }


def two_villages(**columns):
    return survey([*np.linspace(900, 1100, 1300), *np.linspace(8900, 9100, 700)], **columns)


def test_noisy_groups_are_near_the_truth():
    with recording():
        found = run("privatequery", ..., **inputs(two_villages(), K=1))
    west, east = sorted(
        zip(
            coordinates(found["CLUSTERS"]),
            rows(found["CLUSTERS"], "size", "size_lo", "size_hi", "mean_m"),
            strict=True,
        )
    )
    for ((x, _), (size, low, high, mean)), (middle, people) in (
        (west, (1000, 1300)),
        (east, (9000, 700)),
    ):
        assert x == pytest.approx(middle, abs=100)  # inside its village
        assert low <= people <= high
        assert low < size < high < low + 50
        # The mean distance from x to people who are spread evenly over 200 m.
        assert mean == pytest.approx(((x - middle) ** 2 + 100**2) / 200, rel=0.4)
    assert rows(found["VORONOI"], "users") == pytest.approx([1300, 700], rel=0.05)
    assert found["CLUSTER_AREAS"].featureCount() == 2
    for (low, high), people in zip(
        rows(found["VORONOI"], "users_lo", "users_hi"), (1300, 700), strict=True
    ):
        assert low <= people <= high < low + 0.2 * people
    assert rows(found["CLUSTERS"], "chain_conf", "caution") == [(1, None)] * 2
    weights = rows(found["STAND_INS"], "weight")
    assert sum(weights) == pytest.approx(sum(rows(found["CLUSTERS"], "size")), abs=2)
    assert np.average(rows(found["STAND_INS"], "taste"), weights=weights) > 0.95


def test_two_runs_draw_different_noise_and_there_is_no_seed():
    sizes = {
        tuple(
            rows(
                run("privatequery", "CLUSTERS", **inputs(two_villages(), EPSILON=0.1))["CLUSTERS"],
                "size_hi",
            )
        )
        for _ in range(4)
    }
    assert len(sizes) > 1
    assert not [
        each for each in algorithm("privatequery").parameterDefinitions() if "SEED" in each.name()
    ]


def test_with_too_few_users_the_size_is_withheld_and_the_log_says_why():
    log = Log()
    with recording():
        found = run("privatequery", ..., **inputs(), log=log)
    assert rows(found["CLUSTERS"], "size", "mean_m", "size_lo") == [(None, None, 0)]
    assert rows(found["RESULTS"], "size") == [None, None]
    for text in (str(log), Path(found["REPORT"]).read_text(encoding="utf-8")):
        assert "too few users" in text
        assert "pipkq:exactquery" in text
    for name in set(output_names("privatequery")) - {"REPORT"}:
        assert all("Too few people" in each for each in rows(found[name], "caution")), name
        assert "too few users" in found[name].metadata().abstract()


def test_groups_grow_so_that_the_row_limit_never_wastes_the_budget(monkeypatch):
    given = inputs(survey(np.linspace(0, 10_000, 2000).tolist()), K=2)
    with recording():
        assert run("privatequery", "RESULTS", **given)["RESULTS"].featureCount() > 9
        monkeypatch.setattr(limits, "ROWS", 9)
        assert 2 <= run("privatequery", "RESULTS", **given)["RESULTS"].featureCount() <= 8


def test_an_epsilon_that_protects_nobody_gets_no_reassuring_words():
    found = run("privatequery", "CLUSTERS", "REPORT", **inputs(EPSILON=100, BUDGET_CAP=100))
    for text in (found["CLUSTERS"].metadata().abstract(), Path(found["REPORT"]).read_text("utf-8")):
        assert text.count("Confidential:") == 1
        assert "differential privacy" not in text


def test_the_log_is_quiet():
    log = Log()
    users = survey([123.456] * 1357 + [None] * 246, taste=["yes"] * 1600 + ["secret"] * 3)
    with recording():
        run("privatequery", ..., **inputs(users), log=log)
    assert "column 'taste' has cells that cannot be read" in str(log)
    assert not re.search(
        r"secret|\d\d\d|\b3 ", str(log).replace("Stage 3", "").split("Results:")[0]
    )


@pytest.mark.parametrize(
    ("users", "cause"),
    [({"xs": [5.0] * 300, "taste": [4] * 300}, "MATTERS_FROM"), ({"xs": [9e5] * 2000}, "swapped")],
)
def test_wholesale_mistakes_are_caught_from_noisy_counts(users, cause, ledger):
    with recording():
        assert cause in refusal("privatequery", **inputs(survey(**users)))
    assert len(ledger.entries()) == 1


@pytest.mark.parametrize(
    ("fault", "named"),
    [
        ({"HIGHER_FIELDS": ["tatse"]}, "HIGHER_FIELDS"),
        ({"HIGHER_FIELDS": None}, "HIGHER_FIELDS"),
        ({"LOWER_FIELDS": ["taste"]}, "LOWER_FIELDS"),
        ({"USER_ID": "id"}, "USER_ID"),
        ({"USER_ID": None}, "USER_ID"),
        ({"KEY_FIELD": "top"}, "KEY_FIELD"),
        ({"POI_ID": "code"}, "POI_ID"),
        ({"SPEED_FIELD": "speed"}, "SPEED_FIELD"),
        ({"STRATEGY": 2}, "COST_FIELD"),
        ({"ROADS": roads}, "ROADS"),
        ({"ROADS": lambda: roads([(0, 0), (9, 9)], crs="")}, "ROADS"),
        ({"POIS": lambda: points((0, 0), crs="", taste=[1])}, "POIS"),
        ({"USERS": lambda: points((0, 0), crs="", who=[1], taste=[1])}, "USERS"),
        ({"USERS": lambda: survey([1.0], key_pref=["taste"], inferred=[""])}, "USERS"),
        ({"USERS": "missing.gpkg"}, "USERS"),
        ({"EPSILON": 0}, "EPSILON"),
        ({"EPSILON": -1}, "EPSILON"),
        ({"EPSILON": math.nan}, "EPSILON"),
        ({"EPSILON": 11}, "BUDGET_CAP"),
        ({"ALLOCATION": 5}, "ALLOCATION"),
        ({"K": 0}, "K"),
        ({"DATASET_NAME": " "}, "DATASET_NAME"),
        ({"REPORT": "/no/such/folder/report.html"}, "REPORT"),
    ],
)
def test_a_fault_is_named_before_any_budget_is_spent(fault, named, ledger):
    """Called as models and batches call it, with no check of the parameters beforehand."""
    parameters = inputs(CLUSTERS="memory:") | {
        name: value() if callable(value) else value for name, value in fault.items()
    }
    with pytest.raises(Exception, match=rf"^[A-Z_, ]*{named}[A-Z_, ]*: [^\n]*$"):
        algorithm("privatequery").run(
            parameters, QgsProcessingContext(), Log(), catchExceptions=False
        )
    assert ledger.entries() == []


def test_a_run_that_would_write_nothing_is_refused(ledger):
    with pytest.raises(Exception, match="Every output is skipped"):
        run("privatequery", **inputs())
    assert ledger.entries() == []


def test_runs_add_up_to_the_cap_and_are_listed():
    assert [
        run("privatequery", "CLUSTERS", **inputs(EPSILON=0.1, BUDGET_CAP=0.3))["EPSILON_TOTAL"]
        for _ in range(3)
    ] == [0.1, 0.2, 0.3]
    assert "pipkq:selectplaces" in refusal("privatequery", **inputs(EPSILON=0.1, BUDGET_CAP=0.3))
    assert rows(run("budget", ...)["OUTPUT"], "dataset", "epsilon", "total") == [
        ("survey", 0.1, total) for total in (0.1, 0.2, 0.3)
    ]


def total(users, **more):
    return run("privatequery", "CLUSTERS", **inputs(users, DATASET_NAME=None, **more))[
        "EPSILON_TOTAL"
    ]


def test_every_way_of_opening_a_table_shares_its_budget(tmp_path):
    path, project, context = tmp_path / "data.gpkg", QgsProject(), QgsProcessingContext()
    context.setProject(project)
    named = save(survey([1.0, 2.0]), path, "Users")
    (tmp_path / "link.gpkg").symlink_to(path)
    filtered = QgsVectorLayer(f"{named}|subset=who > 70000", "filtered", "ogr")
    project.addMapLayer(filtered)
    selected = QgsProcessingFeatureSourceDefinition(filtered.id(), selectedFeaturesOnly=True)
    ways = [str(path), named, f"{path}|layerid=0", filtered, selected, str(tmp_path / "link.gpkg")]
    assert [total(way, context=context) for way in ways] == [1, 2, 3, 4, 5, 6]
    others = save(survey([1.0], distance=["no"]), path, "others")  # other columns
    assert total(others) == 1
    assert total(named) == 7


def test_a_csv_keeps_its_budget_across_providers_and_edits(tmp_path):
    path, columns = tmp_path / "my users.csv", {"X_FIELD": "x", "Y_FIELD": "y"}
    path.write_text("who,x,y,taste\n1,25,60,yes\n")
    assert total(str(path), **columns) == 1
    path.write_text("who,x,y,taste\n1,25,60,no\n")
    assert (
        total(
            QgsVectorLayer(f"{path.as_uri()}?type=csv&geomType=none", "users", "delimitedtext"),
            **columns,
        )
        == 2
    )


def test_a_temporary_file_needs_a_name_but_the_sample_does_not(tmp_path):
    temporary = save(survey([1.0]), Path(QgsProcessingUtils.generateTempFilename("users.gpkg")))
    assert refusal("privatequery", **inputs(temporary, DATASET_NAME=None)).startswith(
        "DATASET_NAME"
    )
    stamped = run(
        "sampledata", USERS=QgsProcessingUtils.generateTempFilename("users.gpkg"), USER_COUNT=5
    )["USERS"]
    copy = shutil.copy(stamped, tmp_path)
    totals = [
        run("privatequery", "CLUSTERS", **sample(5) | change)["EPSILON_TOTAL"]
        for change in ({}, {}, {"USERS": stamped}, {"USERS": copy})
    ]
    assert totals == [1, 1, 1, 2]


def test_a_damaged_ledger_stops_the_run(ledger):
    ledger.path.parent.mkdir()
    ledger.path.write_text("damaged")
    assert "damaged" in refusal("privatequery", **inputs())
    assert "damaged" in refusal("budget")


def test_splitting_the_budget_widens_the_intervals():
    def published(allocation):
        with recording():
            found = run("privatequery", "CLUSTERS", **inputs(two_villages(), ALLOCATION=allocation))
        return np.array(rows(found["CLUSTERS"], "epsilon", "size_hi", "size_lo")).T

    whole, high, low = published(0)
    for allocation in range(1, 5):
        parts, wider_high, wider_low = published(allocation)
        assert parts.sum() == pytest.approx(whole[0])
        assert (wider_high - wider_low > high - low).all()


def test_cells_read_the_same_under_any_column_type():
    def published(who, yes, no):
        users = two_villages(who=[who(n) for n in range(2000)], taste=[yes, no, None, yes] * 500)
        with recording():
            return contents(run("privatequery", "CLUSTERS", **inputs(users))["CLUSTERS"])

    assert (
        published(int, 1, 0)
        == published(float, True, False)
        == published(lambda n: f"{n:05}", "1", "0")
    )


def test_the_report_is_whole_and_keeps_names_as_text():
    name = "<script>alert('x\")</script>"
    users, places = two_villages(**{name: ["yes"] * 2000}), points((0, 0), **{name: [1]})
    found = run(
        "privatequery", ..., **inputs(users, POIS=places, HIGHER_FIELDS=[name], EPSILON=0.5)
    )
    page = Path(found["REPORT"]).read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page
    assert not re.search(r"<script|src=|href=|https?:", page)
    for part in (
        "What is protected",
        "What is not",
        "epsilon = 0.5",
        "at most 1.65",
        "<svg",
        "95% interval",
    ):
        assert part in page
    assert "epsilon = 0.5" in opened(found["VORONOI"]).metadata().abstract()
