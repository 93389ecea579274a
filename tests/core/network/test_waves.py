"""The searches that numpy runs, against networkx."""

import networkx as nx
import numpy as np
import pytest

from pipkq_plugin.core.network import floods, waves
from pipkq_plugin.core.network.graph import arc_matrix
from pipkq_plugin.core.progress import SILENT

NODES = 150


def tangle(seed):
    """Return a graph with parallel, one-way, free and very dear arcs, and nodes out of reach."""
    random = np.random.default_rng(seed)
    tails, heads = random.integers(NODES, size=(2, 220))
    tails, heads = np.r_[tails, heads[:150], tails[:9]], np.r_[heads, tails[:150], heads[:9]]
    costs = random.integers(0, 5, len(tails)) * 1.0 if seed % 2 else random.random(len(tails)) * 4
    costs[::40] = 999_999
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(NODES))
    graph.add_weighted_edges_from(zip(tails.tolist(), heads.tolist(), costs.tolist(), strict=True))
    return random, graph, arc_matrix(NODES, tails, heads, costs)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("limit", [np.inf, 5.0])
@pytest.mark.parametrize("arcs_a_step", [1, 200], ids=["to its end", "given up"])
def test_a_wave_finds_each_nodes_nearest_source(seed, limit, arcs_a_step, monkeypatch):
    monkeypatch.setattr(waves, "NARROWEST_FRONT", 0)
    monkeypatch.setattr(waves, "ARCS_A_STEP", arcs_a_step)
    monkeypatch.setattr(waves, "BATCH", 4)
    random, graph, matrix = tangle(seed)
    sources = random.choice(NODES, 6, replace=False)
    cost, source = waves.nearest_sources(matrix, sources, limit)
    expected = nx.multi_source_dijkstra_path_length(graph, sources.tolist(), limit)
    assert cost.tolist() == pytest.approx([expected.get(n, np.inf) for n in range(NODES)])
    assert (source >= 0).tolist() == [n in expected for n in range(NODES)]
    for node, least in expected.items():
        assert nx.dijkstra_path_length(graph, source[node], node) == pytest.approx(least)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("most_steps", [400, 4], ids=["to their end", "given up"])
def test_floods_list_every_target_below_the_cost_that_is_complete(seed, most_steps, monkeypatch):
    for name, value in {"FEWEST_SEARCHES": 1, "TRIAL": 20, "BATCH_NODES": 900, "ROOM": 9}.items():
        monkeypatch.setattr(floods, name, value)
    monkeypatch.setattr(floods, "MOST_STEPS", most_steps)
    random, graph, matrix = tangle(seed)
    weight, starts = random.choice([0, 0, 0, 1, 3], NODES), random.integers(NODES, size=80)
    limits, wanted = random.choice([3.0, 9.0, np.inf], 80), random.integers(1, 9, 80)

    settled = []
    for some in floods.flood(floods.Floods(matrix, weight, starts, limits, wanted), 0.01, SILENT):
        for search, (row, complete) in enumerate(zip(some.rows, some.complete, strict=True)):
            reach = nx.single_source_dijkstra_path_length(graph, starts[row], limits[row])
            expected = {n: cost for n, cost in reach.items() if weight[n] and cost < complete}
            own = some.search == search
            assert sorted(some.node[own]) == sorted(expected)
            assert some.cost[own].tolist() == pytest.approx([expected[n] for n in some.node[own]])
            if complete == np.inf or weight[some.node[own]].sum() >= wanted[row]:
                settled.append(row)
    assert (sorted(settled) == list(range(80))) == (most_steps == 400)
