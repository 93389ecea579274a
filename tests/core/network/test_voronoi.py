"""Taking sites out of a diagram, against networkx on the sites that are left."""

import networkx as nx
import numpy as np
import pytest

from pipkq_plugin.core.network.graph import Graph
from pipkq_plugin.core.network.network import NOWHERE
from pipkq_plugin.core.network.voronoi import NOBODY, Voronoi
from tests.core.network.support import drawn


@pytest.mark.parametrize("seed", range(20))
def test_the_roads_of_a_removed_site_go_to_the_cheapest_that_is_left(seed):
    """Every block costs 1, so ties abound. Some streets are missing and some are one-way."""
    random = np.random.default_rng(seed)
    blocks = [
        [(100 * x, 100 * y), (100 * (x + east), 100 * (y + 1 - east))]
        for x, y, east in np.argwhere(random.random((9, 9, 2)) < 0.75).tolist()
    ]
    network = drawn(
        blocks, backward=np.where(random.random(len(blocks)) < 0.2, np.inf, 1), whole=True
    )
    graph = Graph.through(network, network.start[:0])
    sites = random.integers(network.junction_count, size=25)
    left = np.where(random.random(25) < 0.3, NOWHERE, sites)
    found = Voronoi.around(graph, sites).among(left)

    inward = nx.MultiDiGraph()
    inward.add_nodes_from(range(network.junction_count))
    for tail, head, cost in zip(*(each.tolist() for each in graph.arcs()), strict=True):
        if cost < np.inf:
            inward.add_edge(head, tail, weight=round(cost))
    best = {}
    for site in np.flatnonzero(left != NOWHERE).tolist():
        for node, cost in nx.single_source_dijkstra_path_length(inward, left[site]).items():
            best[node] = min(best.get(node, (np.inf, 0)), (cost, site))
    cost, owner = zip(*(best.get(node, (np.inf, NOBODY)) for node in inward), strict=True)
    assert found.owner.tolist() == list(owner)
    assert found.cost.tolist() == pytest.approx(cost)
