"""The floating catchment score against its formula, on costs from networkx."""

import numpy as np
import pytest

from pipkq_plugin.core.network.graph import Graph
from pipkq_plugin.core.network.network import NOWHERE
from pipkq_plugin.core.planning.access import DECAYS, Assignment, float_catchments
from tests.core.network.support import drawn
from tests.core.planning.towns import reference_costs, spots_on, town

CURVES = {
    "none": lambda cost: np.ones(cost.shape),
    "linear": lambda cost: (600 - cost) / 600,
    "gaussian": lambda cost: np.exp(-(cost**2) / (2 * 200**2)),
    "exponential": lambda cost: np.exp(-cost / 200),
}


@pytest.mark.parametrize(("seed", "decay"), list(enumerate(DECAYS)))
def test_scores_and_nearest_places(seed, decay):
    network, random = town(seed), np.random.default_rng(seed)
    origins, places = spots_on(network, 90, 1).repeat(2), spots_on(network, 12, 2)
    people, supply = random.integers(0, 5, 180).astype(float), random.uniform(0, 9, 12)
    cost = reference_costs(network, origins, places)
    graph = Graph.through(network, origins, places)
    origins, places = graph.node_at(origins), graph.node_at(places)
    origins[7], places[3], cost[7], cost[:, 3] = NOWHERE, NOWHERE, np.inf, np.inf

    found = float_catchments(graph, origins, people, places, supply, 600, DECAYS[decay])
    counts = np.where(cost <= 600, CURVES[decay](cost), 0)
    demand = people @ counts
    assert found.demand == pytest.approx(demand)
    assert found.reach == pytest.approx((cost <= 600) @ supply)
    assert found.score == pytest.approx(counts @ (supply / np.where(demand > 0, demand, np.inf)))
    # Every place that anybody reaches is shared out in full.
    assert found.score @ people == pytest.approx(supply[demand > 0].sum())

    sent = Assignment.to_nearest(graph, origins, places)
    assert sent.cost == pytest.approx(cost.min(axis=1), abs=1e-3)
    assert np.array_equal(sent.place, np.where(np.isinf(sent.cost), -1, cost.argmin(axis=1)))
    load, mean = sent.loads(people, 12)
    own = sent.place == load.argmax()
    assert load.max() == people[own].sum()
    assert mean[load.argmax()] == pytest.approx(np.average(sent.cost[own], weights=people[own]))
    assert np.isnan(mean[3])


def test_a_cost_that_is_reported_as_the_limit_is_within_it():
    network = drawn([[(0, 0), (1000, 0)]])
    spots = network.start[0] + np.array([0, 500_000_400, 500_010_000])
    graph = Graph.through(network, spots)
    nodes = graph.node_at(spots)
    found = float_catchments(graph, nodes[1:], np.ones(2), nodes[:1], np.ones(1), 500)
    assert found.reach.tolist() == [1, 0]
