"""Bounded searches on local subgraphs, against networkx on the whole graph."""

import networkx as nx
import numpy as np
import pytest

from pipkq_plugin.core.network import search
from pipkq_plugin.core.network.graph import arc_matrix
from pipkq_plugin.core.progress import SILENT


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("few", [2, 1000])
def test_each_source_gets_its_costs_up_to_its_own_limit(seed, few, monkeypatch):
    monkeypatch.setattr(search, "SMALL_WORK", 50)
    monkeypatch.setattr(search, "FEW_SEARCHES", few)
    random, count = np.random.default_rng(seed), 120
    # A tree, which is full of dead ends, with a few one-way arcs across it.
    child = np.arange(1, count)
    parent, across = random.integers(child), random.integers(count, size=(2, 15))
    tails, heads = np.r_[child, parent, across[0]], np.r_[parent, child, across[1]]
    costs = random.uniform(0, 1, len(tails))
    graph = nx.MultiDiGraph()
    graph.add_weighted_edges_from(zip(tails.tolist(), heads.tolist(), costs.tolist(), strict=True))
    sources, is_target = (
        random.integers(count, size=40),
        random.random(count) < (0.1, 0.7)[seed % 2],
    )
    limits = random.uniform(0.1, 3, len(sources))
    limits[0] = (3, 1e15)[seed % 3 == 0]

    found, matrix = {}, arc_matrix(count, tails, heads, costs)
    for block in search.search(matrix, sources, random.random((40, 3)), limits, is_target, SILENT):
        for row, column in np.argwhere(np.isfinite(block.cost)):
            found[block.rows[row], block.nodes[column]] = block.cost[row, column]
    expected = {
        (row, node): cost
        for row, (source, limit) in enumerate(zip(sources.tolist(), limits, strict=True))
        for node, cost in nx.single_source_dijkstra_path_length(graph, source, limit).items()
        if is_target[node]
    }
    assert found == pytest.approx(expected, abs=1e-9)
