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
    layers = seen["groups"]["Private query 1"]
    groups, places, links, cells = layers
    assert [each["name"] for each in layers] == ["Groups", "Best places", "Links", "Voronoi roads"]
    assert places["rows"] == links["rows"] == 3 * groups["rows"] > 0
    assert "poi_id" in places["label"]
    assert (groups["by"], groups["varies"], cells["varies"]) == ("key_pref", True, True)
    assert links["colours"] == groups["colours"]
    assert groups["aliases"]["size_lo"] == "People, at least (95%)"
    assert "epsilon = 1 " in cells["abstract"]


def test_no_user_is_visible_on_the_map_of_a_private_run(seen):
    assert "Groups" in seen["visible after a private run"]
    assert "Invented users" not in seen["visible after a private run"]


def test_the_page_joins_the_project_as_a_layout_without_the_members(seen):
    shown = [f"{name} (confidential)" for name in ("Groups", "Best places", "Links")]
    assert seen["layouts"] == {"Exact query (confidential) 1": [*shown, "Helsinki roads"]}


def test_exact_layers_say_that_they_are_confidential(seen):
    names = [layer["name"] for layer in seen["groups"]["Exact query (confidential) 1"]]
    assert names == [
        f"{name} (confidential)"
        for name in (
            "Groups",
            "Best places",
            "Links",
            "Members",
            "Routes",
            "Voronoi roads",
            "Group areas",
        )
    ]
    assert "'MATTERS_FROM' : None" in seen["logs"]["exactquery"]


def test_a_model_loads_styled_layers(seen):
    layers = seen["groups"]["Three stages (confidential)"]
    assert [(bool(layer["label"]), layer["by"]) for layer in layers] == [
        (False, "key_pref"),
        (True, None),
    ]


def test_each_row_of_a_batch_keeps_its_own_layers_and_styles(seen):
    for number, epsilon in ((3, 0.5), (4, 1), (5, 2)):
        groups, places = seen["groups"][f"Private query {number}"]
        assert (bool(places["label"]), groups["by"]) == (True, "key_pref")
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
