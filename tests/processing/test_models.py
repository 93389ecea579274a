from qgis.core import QgsApplication

from pipkq_plugin.core.jobs import JOBS
from tests.support import algorithm, contents, rows, run, sample, save


def model(name):
    """Return a shipped model's name, and the names of its two outputs."""
    return name, *sorted(
        (each.name() for each in algorithm(name).destinationParameterDefinitions()),
        key=lambda n: "best" in n.lower(),
    )


def test_the_three_stages_equal_the_exact_query():
    inputs = {
        name: value
        for name, value in sample().items()
        if name not in ("POI_ID", "KEY_FIELD", "GROUP_RADIUS")
    }
    name, groups, places = model("Three stages (confidential)")
    found = run(name, ..., **inputs, PREFERENCE_FIELDS=["taste", "environment", "service", "price"])
    whole = run("exactquery", "CLUSTERS", "RESULTS", **inputs)
    assert contents(found[groups]) == contents(whole["CLUSTERS"])
    assert contents(found[places]) == contents(whole["RESULTS"])


def test_protecting_places_then_querying(ledger):
    name, _, places = model("Protect places then query")
    found = run(
        name,
        ...,
        **sample(),
        BOUNDS=["taste", 1, 5],
        KEEP_FIELDS=["environment", "service", "price"],
    )
    tastes = rows(found[places], "taste")
    assert len(tastes) >= 3
    assert set(tastes) <= {2, 4}
    assert [entry.algorithm for entry in ledger.entries()] == [
        "pipkq:protectplaces",
        "pipkq:privatequery",
    ]


def test_native_steps_then_the_private_query(ledger, tmp_path):
    name, groups, _ = model("Reproject and filter then query")
    inputs = sample()
    inputs["USERS"] = save(inputs["USERS"], tmp_path / "users.gpkg")
    found = run(
        name,
        ...,
        **inputs,
        TARGET_CRS="EPSG:3879",
        EXPRESSION="user_id % 2 = 0",
        DATASET_NAME="survey",
    )
    assert found[groups].crs().authid() == "EPSG:3879"
    assert [entry.dataset for entry in ledger.entries()] == ["survey"]


def test_every_algorithm_has_help_tags_and_tooltips():
    assert (
        len(QgsApplication.processingRegistry().providerById("pipkq").algorithms()) == len(JOBS) + 4
    )
    for kind in JOBS.values():
        each = algorithm(kind.id)
        assert len(each.shortHelpString()) > 100
        assert len(each.tags()) > 3
        assert not each.icon().isNull()
        assert all(definition.help() for definition in each.parameterDefinitions())
