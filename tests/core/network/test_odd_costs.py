"""Cost fields as people fill them: penalties, free roads, and the two mixed."""

import tracemalloc

import networkx as nx
import numpy as np
import pytest
import shapely

from pipkq_plugin.core import limits
from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.network.nearest import nearest_places
from pipkq_plugin.core.network.routes import draw_routes
from pipkq_plugin.core.network.voronoi import Voronoi
from tests.core.network.support import attach, drawn, grid, place, trip, turns

MIXES = [
    {999_999: 0.55},
    {999_999: 0.97},
    {1e9: 0.02},
    {1e15: 0.3},
    {0: 0.9},
    {0: 1},
    {0: 0.4, 999_999: 0.4},
    {1e-6: 0.6},
]


def mixed_costs(count, mix, random):
    """Return costs in hundredths from 0.1 to 0.9, but for the given shares of other values."""
    odd = random.choice([*mix, np.nan], count, p=[*mix.values(), 1 - sum(mix.values())])
    return np.where(np.isnan(odd), random.integers(10, 90, count) / 100, odd)


@pytest.mark.parametrize("mix", MIXES, ids=str)
def test_ranks_costs_and_owners_are_those_of_exact_sums(mix, any_search):
    random, lines = np.random.default_rng(len(str(mix))), grid(12)
    forward = mixed_costs(len(lines), mix, random)
    backward = np.where(random.random(len(lines)) < 0.1, np.inf, forward)
    places, origins = (random.integers(12, size=(count, 2)) * 100 for count in (30, 40))
    network = drawn(lines, forward, backward, whole=True)
    placed = place(network, places, origins, 10, 0)
    ranking = nearest_places(placed, 3)

    graph = nx.DiGraph()
    for (a, b), there, back in zip(lines.tolist(), forward, backward, strict=True):
        for ends, cost in (((a, b), there), ((b, a), back)):
            if cost < np.inf:
                graph.add_edge(*map(tuple, ends), weight=round(cost * 1e6))
    expected = []
    for origin, xy in enumerate(origins.tolist()):
        sums = nx.single_source_dijkstra_path_length(graph, tuple(xy))
        exact = [(sums[at], n) for n, at in enumerate(map(tuple, places.tolist())) if at in sums]
        best = sorted((float(f"{cost / 1e6:.12g}"), n) for cost, n in exact)[:3]
        expected += [(origin, n, cost) for cost, n in best]
    assert list(zip(ranking.origin, ranking.place, ranking.cost, strict=True)) == expected

    first = ranking.rank == 1
    voronoi = Voronoi.around(placed.graph, placed.place_node)
    _, cost = voronoi.at(attach(network, origins, 10, 0)[ranking.origin[first]])
    assert cost.tolist() == ranking.cost[first].tolist()
    ends = placed.origin_node[ranking.origin], placed.place_node[ranking.place]
    routes = draw_routes(placed.graph, *ends, ranking.cost).shapes()
    assert (
        shapely.get_coordinates(shapely.get_point(routes, -1)).tolist()
        == places[ranking.place].tolist()
    )


def test_a_penalty_does_not_round_the_cheap_part_of_a_trip_away():
    lines = [[(0, 0), (100, 0)], [(100, 0), (200, 0)], [(200, 0), (300, 0)]]
    rates = [999_999, 0.25, 999_999]
    assert trip(drawn(lines, rates, rates, whole=True), (0, 0), (300, 0)) == 1_999_998.25


def test_routes_are_refused_by_their_vertices_and_not_by_their_cost(monkeypatch):
    zigzag = [(x % 2 * 50, x) for x in range(400)]
    lines, rates = [[(0, -100), (0, 0)], zigzag, *(grid(4) + 1000)], [1e9, *[1] * 25]
    placed = place(drawn(lines, rates, rates, whole=True), [zigzag[-1]], [(0, -100)], 10, 0)
    ends = placed.origin_node, placed.place_node, np.array([1e9 + 1])
    assert shapely.get_num_points(draw_routes(placed.graph, *ends).shapes()).tolist() == [401]
    monkeypatch.setattr(limits, "ROUTE_VERTICES", 400)
    with pytest.raises(PipkqError, match="401 vertices in ROUTES"):
        draw_routes(placed.graph, *ends)


@pytest.mark.parametrize("ban", [[], [[(50, 100), (100, 100), (100, 150)]]])
def test_thousands_of_places_that_tie_at_no_cost_take_little_memory(ban):
    random, lines = np.random.default_rng(0), grid(50)
    cost = mixed_costs(len(lines), {0: 0.9}, random)
    network = drawn(lines, cost, cost, whole=True, turns=turns(*ban))
    places, origins = (random.integers(50, size=(count, 2)) * 100 for count in (4000, 4000))
    placed = place(network, places, origins)
    tracemalloc.start()
    ranking = nearest_places(placed, 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # the 4 million tied pairs would take 24 bytes each, and more to sort
    assert np.median(ranking.place.reshape(-1, 2), axis=0).tolist() == [0, 1]
    assert (ranking.cost == 0).mean() > 0.99


@pytest.mark.parametrize("max_cost", [np.inf, 700])
@pytest.mark.parametrize("k", [1, 6])
def test_places_bunched_in_a_corner(k, max_cost, any_search):
    random = np.random.default_rng(k)
    places, origins = random.integers(1, 8, (60, 2)), random.integers(1, 24, (400, 2))
    ranking = nearest_places(place(drawn(grid(25)), places * 100, origins * 100), k, max_cost + 1)
    metres = 100 * np.abs(origins[:, None] - places).sum(axis=2)
    best = np.argsort(metres, kind="stable")[:, :k]
    assert ranking.place.tolist() == best[np.sort(metres)[:, :k] <= max_cost].tolist()


def test_of_twenty_places_equally_far_the_lowest_ids_win(any_search):
    corners = np.argwhere(np.ones((13, 13)))
    diamond = np.random.default_rng(0).permutation(corners[np.abs(corners - 6).sum(axis=1) == 5])
    ranking = nearest_places(place(drawn(grid(13)), diamond * 100, [(600, 600)]), 2)
    assert (ranking.place.tolist(), ranking.cost.tolist()) == ([0, 1], [500, 500])
