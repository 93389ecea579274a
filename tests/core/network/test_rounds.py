"""Every node's sites in order of cost, against networkx."""

import networkx as nx
import numpy as np
import pytest

from pipkq_plugin.core.network.graph import arc_matrix
from pipkq_plugin.core.network.rounds import NO_SITE, next_nearest, trimmed


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("limit", [np.inf, 4.5])
def test_each_round_gives_the_next_cheapest_site(seed, limit):
    random, count, rounds = np.random.default_rng(seed), 90, 7
    tails, heads = random.integers(count, size=(2, 130))
    tails, heads = np.r_[tails, heads[:80]], np.r_[heads, tails[:80]]
    costs = (
        random.integers(0, 4, len(tails)) * 1.0 if seed % 2 else random.uniform(0, 3, len(tails))
    )
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(count))
    graph.add_weighted_edges_from(zip(tails.tolist(), heads.tolist(), costs.tolist(), strict=True))
    sites, starts = random.choice(count, 12, replace=False), random.choice(count, 40)

    matrix, rows, site_rows = trimmed(arc_matrix(count, tails, heads, costs), starts, sites)
    site, cost = map(np.array, zip(*next_nearest(matrix, site_rows, rounds, limit), strict=True))
    for start, row in zip(starts.tolist(), rows, strict=True):
        reach = nx.single_source_dijkstra_path_length(graph, start, limit)
        expected = sorted(reach.get(node, np.inf) for node in sites.tolist())[:rounds]
        assert cost[:, row] == pytest.approx(expected)
        found = sites[site[site[:, row] != NO_SITE, row]].tolist()
        assert len(set(found)) == len(found)
        assert [reach[node] for node in found] == pytest.approx([c for c in expected if c < np.inf])
