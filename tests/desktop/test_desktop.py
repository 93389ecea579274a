"""The real QGIS desktop, where algorithms run on a worker thread."""

import pytest

from tests.desktop.launch import launch


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    return launch(tmp_path_factory.mktemp("desktop"))


def test_dialogs_models_and_batches_run_on_the_worker_thread(seen):
    assert [name for name, on_main in seen["on main thread"] if on_main] == ["sampledata"]
    assert {"privatequery", "clusterusers", "voronoi"} <= {
        name for name, _ in seen["on main thread"]
    }


def test_two_clicks_give_a_styled_map(seen):
    places, groups, cells = seen["groups"]["Private query 1"]
    assert [layer["name"] for layer in (places, groups, cells)] == [
        "Best places",
        "Groups",
        "Voronoi roads",
    ]
    assert places["rows"] == 3 * groups["rows"] > 0
    assert (places["label"], groups["by"], groups["varies"], cells["varies"]) == (
        "rank",
        "key_pref",
        True,
        True,
    )
    assert groups["aliases"]["size_lo"] == "People, at least (95%)"
    assert "epsilon = 1 " in cells["abstract"]


def test_exact_layers_say_that_they_are_confidential(seen):
    names = [layer["name"] for layer in seen["groups"]["Exact query (confidential) 1"]]
    assert names == [
        f"{name} (confidential)"
        for name in ("Best places", "Groups", "Members", "Routes", "Voronoi roads", "Group areas")
    ]
    assert "'MATTERS_FROM' : None" in seen["logs"]["exactquery"]


def test_a_model_loads_styled_layers(seen):
    layers = seen["groups"]["Three stages (confidential)"]
    assert [(layer["label"], layer["by"]) for layer in layers] == [
        ("rank", None),
        (None, "key_pref"),
    ]


def test_each_row_of_a_batch_keeps_its_own_layers_and_styles(seen):
    for number, epsilon in ((3, 0.5), (4, 1), (5, 2)):
        places, groups = seen["groups"][f"Private query {number}"]
        assert (places["label"], groups["by"]) == ("rank", "key_pref")
        assert f"epsilon = {epsilon} " in groups["abstract"]


def test_a_priority_has_one_colour_in_every_run(seen):
    colours = {
        pair
        for layers in seen["groups"].values()
        for layer in layers
        if layer["by"] == "key_pref" and layer["abstract"]
        for pair in layer["colours"].items()
    }
    assert len(colours) == len(dict(colours)) == len(set(dict(colours).values()))


def test_a_refusal_is_one_line_without_a_traceback(seen):
    assert "BUDGET_CAP: " in seen["logs"]["refused"]
    assert not any("Traceback" in log for log in seen["logs"].values())


def test_the_plugin_unloads(seen):
    assert seen["unloaded"]
