"""Turns and barriers in seeded towns, against an edge-based graph in networkx."""

import math
from functools import cache

import numpy as np
import pytest
import shapely

from pipkq_plugin.core.network import search
from pipkq_plugin.core.network.costs import pair_costs
from pipkq_plugin.core.network.nearest import nearest_places
from pipkq_plugin.core.network.routes import draw_routes
from pipkq_plugin.core.network.spots import NOWHERE
from pipkq_plugin.core.network.voronoi import NOBODY, Voronoi
from pipkq_plugin.core.progress import SILENT
from tests.core.network.support import attach, of_town, place, turns
from tests.reference.network import EARTH
from tests.reference.restrictions import RestrictedNetwork, invent_restrictions
from tests.reference.towns import town

SEEDS = range(12)
SNAPPING = 300, 0
# The two cut a barrier's centimetre or two out of a road in different ways.
CLOSE = (0.05, 1e-4, 2e-3)


@cache
def restricted(seed):
    made = town(seed, places=10, people=40)
    rules, barriers = invent_restrictions(made.roads, seed, barriers=5 * (seed % 4 > 0))
    lines = [rule.line((0.5, 1, 0.05)[n % 3]) for n, rule in enumerate(rules)]
    network = of_town(
        made,
        turns=turns(*lines, only=[rule.only for rule in rules]),
        barriers=np.array(barriers, dtype=object),
    )
    assert (network.unmatched_turns, network.unmatched_barriers) == ({}, {})
    # A point right beside a barrier could take either side of it.
    places, people = (
        [p for p in points if not shapely.dwithin(barriers, shapely.Point(p), 1e-6).any()]
        for points in (made.places.values(), made.people)
    )
    reference = RestrictedNetwork(made.roads, [*places, *people], rules, barriers)
    return made, network, places, people, reference


def all_costs(reference, places, people, backwards):
    found = []
    for person in people:
        node = reference.node[person]
        costs = {} if node is None else reference.costs_from(node, backwards)
        found.append([costs.get(reference.node[point], math.inf) for point in places])
    return np.array(found)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("backwards", [False, True])
def test_nearest_places_and_routes(seed, backwards, any_search, monkeypatch):
    if seed % 2:
        monkeypatch.setattr(search, "SMALL_WORK", 50)
        monkeypatch.setattr(search, "FEW_SEARCHES", 2)
    made, network, places, people, reference = restricted(seed)
    expected, close = all_costs(reference, places, people, backwards), CLOSE[made.strategy]
    placed = place(network, places, people, *SNAPPING)
    ranking = nearest_places(placed, 4, from_place=backwards)
    least = np.sort(expected)[:, :4]
    assert ranking.cost == pytest.approx(least[np.isfinite(least)], abs=close)
    assert ranking.cost == pytest.approx(expected[ranking.origin, ranking.place], abs=close)

    ends = placed.origin_node[ranking.origin], placed.place_node[ranking.place]
    start, end = ends[::-1] if backwards else ends
    assert pair_costs(placed.graph, start, end, np.inf, SILENT) == pytest.approx(ranking.cost)
    lines = draw_routes(placed.graph, start, end, ranking.cost).shapes()
    for side, nodes in ((0, start), (-1, end)):
        drawn = shapely.get_coordinates(shapely.get_point(lines, side))
        assert drawn == pytest.approx(network.xy_at(placed.graph.node_spot[nodes]), abs=1e-9)
    if made.strategy == 0:
        metres = [EARTH.geometry_length(line) for line in lines]
        assert metres == pytest.approx(ranking.cost, abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("backwards", [False, True])
def test_voronoi_owners_of_spots_that_are_not_spliced_in(seed, backwards):
    made, network, places, people, reference = restricted(seed)
    placed, spots = place(network, places, (), *SNAPPING), attach(network, people, *SNAPPING)
    expected = all_costs(reference, places, people, backwards)[spots != NOWHERE]
    spots, close = spots[spots != NOWHERE], CLOSE[made.strategy]
    voronoi = Voronoi.around(
        placed.graph.reversed if backwards else placed.graph, placed.place_node
    )
    owner, cost = voronoi.at(spots)
    assert cost == pytest.approx(expected.min(axis=1), abs=close)
    owned = np.isfinite(cost)
    assert (owner[~owned] == NOBODY).all()
    assert expected[owned, owner[owned]] == pytest.approx(cost[owned], abs=close)

    limit = np.median(cost[owned]) + 10 * close
    stretches, inner = voronoi.stretches(limit), network.is_inner(spots)
    holds = (stretches.start <= spots[:, None]) & (spots[:, None] <= stretches.end)
    inner &= ~np.isin(spots, placed.graph.node_spot)
    assert (holds.any(axis=1) == (cost <= limit))[inner].all()
    assert (stretches.owner[holds.argmax(axis=1)] == owner)[inner & (cost <= limit)].all()


def test_the_restrictions_change_many_trips():
    made, _, places, people, reference = restricted(0)
    free = RestrictedNetwork(made.roads, [*places, *people])
    costs = [all_costs(each, places, people, False) for each in (reference, free)]
    assert (costs[0] > costs[1] + 1).mean() > 0.1
