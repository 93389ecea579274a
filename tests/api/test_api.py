"""The API on frames made here, with expected values from arithmetic and networkx."""

import inspect
import logging
import pickle
import re
import sys
from pathlib import Path

import geopandas as gpd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

from pipkq_plugin import api
from pipkq_plugin.core.jobs import JOBS
from pipkq_plugin.core.outputs import voronoi
from pipkq_plugin.core.sample import QUERY

# A transverse Mercator that is true to scale at its origin, so that small tests are plain metres.
METRES = "+proj=tmerc +lat_0=60 +lon_0=25 +k=1 +datum=WGS84 +units=m"


def points(*xy, index=None, **columns):
    return gpd.GeoDataFrame(columns, index=index, geometry=[*map(shapely.Point, xy)], crs=METRES)


def roads(*lines, **columns):
    return gpd.GeoDataFrame(columns, geometry=[*map(shapely.LineString, lines)], crs=METRES)


def street():
    return roads([(0, 0), (600, 0)], [(600, 0), (1200, 0)], speed=[30, 60], way=["yes", None])


@pytest.fixture(scope="module")
def sample():
    made = api.sampledata(user_count=600)
    query = {name.lower(): value for name, value in QUERY.items()}
    return query | {"roads": made.roads, "pois": made.pois, "users": made.users}


def test_ids_are_the_index_or_a_column_and_keep_their_type():
    cafes = points((100, 0), (1100, 5), code=pd.array([7, 3], dtype="int16"))
    homes = points((0, 0), (900, -20), index=["west", "east"]).to_crs(4326)
    found = api.nearest(roads=street(), pois=cafes, poi_id="code", origins=homes, k=2).output
    assert found[["origin_id", "rank", "poi_id", "cost"]].to_numpy().tolist() == [
        ["west", 1, 7, 100],
        ["west", 2, 3, 1100],
        ["east", 1, 3, 200],
        ["east", 2, 7, 800],
    ]
    assert (found.poi_id.dtype, found.crs) == (np.int16, cafes.crs)
    assert found.geometry[1] == shapely.Point(1100, 5)


@pytest.mark.parametrize("strategy", ["fastest", "Fastest", 1, np.int32(1)])
def test_a_choice_is_a_word_or_its_number(strategy):
    ends = {"pois": points((1200, 0)), "origins": points((0, 0))}
    found = api.nearest(roads=street(), strategy=strategy, speed_field="SPEED", **ends)
    assert found.output.cost.tolist() == pytest.approx([0.6 / 30 * 60 + 0.6 / 60 * 60])


def test_a_network_is_reused_and_pickles():
    built = api.network(street(), direction_field="way", fragment_distance=0)
    for network in (built, pickle.loads(pickle.dumps(built))):
        found = api.nearest(roads=network, pois=points((300, 0)), origins=points((0, 0), (900, 0)))
        assert found.output[["origin_id", "cost"]].to_numpy().tolist() == [[0, 300]]
        assert found.unmatched.source_id.tolist() == ["1"]
    with pytest.raises(api.PipkqError, match=r"^strategy: .* api\.network"):
        api.voronoi(roads=built, pois=points((0, 0)), strategy="fastest")


def test_costs_on_the_sample_equal_those_of_networkx(sample):
    network = api.network(sample["roads"], direction_field="oneway")
    graph = api.to_networkx(network)
    inside = sorted(max(nx.strongly_connected_components(graph), key=len))
    start, *ends = inside[:: len(inside) // 40]
    frames = [points(*xy).set_crs(3067, allow_override=True) for xy in ([start], ends)]
    found = api.nearest(roads=network, origins=frames[0], pois=frames[1], k=len(ends))
    expected = nx.single_source_dijkstra_path_length(graph, start, weight="cost")
    costs = found.output.sort_values("poi_id").cost
    assert costs.tolist() == pytest.approx([expected[end] for end in ends], abs=0.002)
    assert found.routes.length.tolist() == pytest.approx(found.routes.cost.tolist(), rel=1e-3)


def test_an_output_is_made_when_it_is_first_read_and_only_once(monkeypatch):
    calls, draw = [], voronoi.draw_cells
    monkeypatch.setattr(voronoi, "draw_cells", lambda *given: calls.append(1) or draw(*given))
    found = api.voronoi(roads=street(), pois=points((0, 0), (1000, 0)))
    assert calls == []
    assert found.voronoi is found.voronoi
    assert (found.voronoi.length_m.tolist(), calls) == ([500, 700], [1])
    with pytest.raises(AttributeError, match="voronoi, voronoi_areas"):
        _ = found.output


def test_every_output_of_both_queries_has_the_columns_that_its_docstring_lists(sample):
    for name in ("exactquery", "privatequery"):
        found = getattr(api, name)(**sample)
        for output in JOBS[name].outputs:
            if listed := getattr(output, "columns", ""):
                frame = getattr(found, output.id.lower())
                words = [word for word in listed.split(", ") if " " not in word]
                assert set(words) <= set(frame.columns), output.id
                assert f"Columns: {listed}" in " ".join(getattr(api, name).__doc__.split())


def test_the_private_query_spends_labels_and_is_reused_for_free(sample):
    before = len(api.budget().output)
    private = api.privatequery(**sample, epsilon=0.5)
    assert private.epsilon_total == 0.5
    assert "differential privacy" in private.clusters.attrs["abstract"]
    assert "<svg" in private.report
    public = {
        name: sample[name]
        for name in ("roads", "pois", "poi_id", "higher_fields", "lower_fields", "k")
    }
    again = api.selectplaces(**public, clusters=private.clusters).results
    assert again.poi_id.tolist() == private.results.poi_id.tolist()
    assert "no further epsilon" in again.attrs["abstract"]
    assert api.budget().output.total.tolist()[before:] == [0.5]

    moved = private.clusters.copy()
    moved.loc[0, "geometry"] = sample["users"].geometry[0]
    label = api.selectplaces(**public, clusters=moved).results.attrs["abstract"]
    assert label.startswith("Confidential")


def test_the_guards_hold_without_qgis(sample):
    users = sample["users"].copy()
    users.attrs = {}
    inputs = sample | {"users": users, "dataset_name": "survey"}
    for change, message in (
        ({"pois": users, "poi_id": None}, "pois: this layer is the same table as users"),
        ({"pois": users.dropna().to_crs(4326), "poi_id": None}, "pois: this layer holds the same"),
        ({"user_id": None}, "user_id: .* one_row_each"),
        ({"dataset_name": None}, "dataset_name: "),
        ({"epsilon": 11}, r"budget_cap: .* api\.selectplaces"),
    ):
        with pytest.raises(api.PipkqError, match=f"^{message}"):
            api.privatequery(**inputs | change)
    assert api.budget().output.empty


def test_a_plain_table_of_people_with_a_map_of_columns():
    survey = pd.DataFrame({"lon": ["25.001"], "lat": [60.0], "Q1": pd.array([True], "boolean")})
    found = api.exactquery(
        roads=street(),
        pois=points((0, 0), taste=[1]),
        higher_fields="taste",
        users=survey,
        x_field="lon",
        y_field="lat",
        column_map={"taste": "Q1"},
    )
    assert found.members.taste.tolist() == [1]
    assert found.results.cost.tolist() == pytest.approx([55.8], abs=0.01)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (
            {"pois": points((0, 0)).set_crs(None, allow_override=True)},
            api.PipkqError,
            "pois: the layer has no CRS",
        ),
        ({"poi_id": "code"}, api.PipkqError, "poi_id: pois has no column 'code'"),
        (
            {"orgins": None},
            TypeError,
            r"nearest\(\) has no keyword 'orgins'. Did you mean 'origins'",
        ),
        ({"K": 3}, TypeError, "Did you mean 'k'"),
        ({"origins": None}, api.PipkqError, "origins: the layer is missing"),
        ({"origins": "homes.gpkg"}, api.PipkqError, "origins: give a GeoDataFrame, not a str"),
        (
            {"origins": pd.DataFrame({"a": [1]})},
            api.PipkqError,
            "origins is a table without geometry",
        ),
        ({"k": 0}, api.PipkqError, "k: give a number from 1 to 1,000"),
        ({"k": 2.5}, api.PipkqError, "k: give a whole number"),
        ({"max_cost": "far"}, api.PipkqError, "max_cost: give a number"),
        (
            {"travel": "back"},
            api.PipkqError,
            r"travel: 'back' is not an option. Choose from 0 \(to\)",
        ),
    ],
)
def test_bad_input_is_one_line_in_the_apis_own_names(change, error, message):
    inputs = {"roads": street(), "pois": points((0, 0)), "origins": points((9, 0))}
    with pytest.raises(error, match=message) as caught:
        api.nearest(**inputs | change)
    assert "\n" not in str(caught.value)


def test_the_example_in_the_docs_runs():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    names = {}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["near"].output["rank"].tolist() == [1, 2, 3] * 1000
    assert names["private"].epsilon_total == 1
    assert names["graph"].number_of_nodes() > 4000


def test_warnings_go_to_the_log(caplog):
    with caplog.at_level(logging.WARNING, "pipkq"):
        api.nearest(roads=street(), pois=points((0, 0)), origins=points((0, 0), (0, 5000), (1, 0)))
    assert caplog.messages == ["origins: 1 left out (further than point_tolerance from a road)."]


def test_there_is_a_typed_function_for_each_algorithm():
    for name, job in JOBS.items():
        signature = inspect.signature(getattr(api, name))
        assert [*signature.parameters] == [p.id.lower() for p in job.parameters if not p.fixed]
        assert all(each.annotation for each in signature.parameters.values())
    assert inspect.signature(api.nearest).parameters["k"].default == 10


@pytest.mark.skipif(sys.platform != "win32", reason="other systems run it beside QGIS")
def test_it_needs_no_qgis():
    assert not {"qgis", "osgeo"} & sys.modules.keys()
