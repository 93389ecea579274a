import numpy as np
import pytest

from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.preferences.completion import Preferences
from pipkq_plugin.core.selection.meeting import Goal, find_meeting_places
from pipkq_plugin.core.selection.select import SelectionOptions
from tests.core.network.support import attach, drawn
from tests.core.selection.town import ITEMS, NETWORK, Town, assert_same, rows_of
from tests.reference import selection as reference


def meet(network, spots, criteria, homes, matters, key, weight, goal, **options):
    preferences = Preferences(ITEMS, matters, np.zeros_like(matters), key)
    homes, options = attach(network, homes), SelectionOptions(**options)
    return find_meeting_places(network, spots, criteria, homes, preferences, weight, goal, options)


def meet_on_a_street(lines, places, homes, goal, **options):
    network, count = drawn(lines), len(homes)
    spots, homes = attach(network, [(x, 0) for x in places]), [(x, 0) for x in homes]
    matters, key = np.eye(4, dtype=bool)[[3] * count], np.full(count, 3)
    return meet(network, spots, {}, homes, matters, key, np.ones(count), goal, **options)


@pytest.mark.parametrize("goal", Goal)
@pytest.mark.parametrize("seed", range(6))
def test_meeting_places_equal_brute_force(seed, goal):
    town = Town(seed)
    homes, key, weight = town.junctions(4), np.array([0, 1, 1, 3]), np.array([1.0, 1, 2, 1])
    matters = (town.random.random((4, 4)) < 0.4) | np.eye(4, dtype=bool)[key]
    found = meet(NETWORK, town.spots, town.criteria, homes, matters, key, weight, goal, k=3)

    trips = np.array([list(town.costs(home).values()) for home in homes])
    costs = dict(enumerate((weight @ trips, trips.max(axis=0))[goal].tolist()))
    share = dict(zip(ITEMS, weight @ matters / 5, strict=True))
    chain = sorted((i for i in ITEMS if share[i] >= 0.4), key=lambda i: (i != "stars", -share[i]))
    weights = {item: share[item] + weight[key == n].sum() / 5 for n, item in enumerate(ITEMS)}
    expected = reference.best_matches(costs, town.by_id, chain, weights, 3)
    assert_same(rows_of(found.selection, 0), expected)
    assert found.trips.tolist() == trips.T[found.selection.place].tolist()


@pytest.mark.parametrize(("goal", "first", "cost"), [(Goal.TOTAL, 0, 1000), (Goal.LONGEST, 1, 500)])
def test_the_total_is_least_at_the_median_and_the_longest_trip_halfway(goal, first, cost):
    found = meet_on_a_street([[(0, 0), (1000, 0)]], [100, 500], [0, 100, 1000], goal).selection
    assert (found.place[0], found.cost[0]) == (first, cost)


def test_the_limit_binds_each_trip_and_not_their_total():
    lines = [[(0, 0), (1000, 0)]]
    found = meet_on_a_street(lines, [100, 500], [0, 100, 1000], Goal.TOTAL, max_cost=600)
    assert found.selection.place.tolist() == [1]


@pytest.mark.parametrize(
    ("homes", "message"),
    [([0, 5000], "POIS: no place"), ([90_000], "USERS: nobody"), ([0] * 501, "USERS: 501 people")],
)
def test_a_party_that_cannot_meet_is_told_why(homes, message):
    with pytest.raises(PipkqError, match=message):
        meet_on_a_street([[(0, 0), (1000, 0)], [(4000, 0), (5000, 0)]], [0], homes, Goal.TOTAL)
