"""Stage 3 against brute force, and on streets where the sensible answer is plain."""

from itertools import permutations

import numpy as np
import pytest

from pipkq_plugin.core.selection import (
    best_match,
    candidates,
    contest,
    crowds,
    listing,
    select,
    thinning,
)
from pipkq_plugin.core.selection.select import Order, SelectionOptions, select_places
from tests.core.network.support import drawn, place
from tests.core.selection.town import NETWORK, Town, assert_same, rows_of
from tests.reference import selection as reference

STREET = drawn([[(0, 0), (20_000, 0)]])


@pytest.fixture(params=["at once", "in small batches", "as if crowded", "as a long list"])
def any_path(request, monkeypatch):
    if request.param == "in small batches":
        monkeypatch.setattr(candidates, "PAIRS_AT_ONCE", 30)
        monkeypatch.setattr(listing, "PAIRS_AT_ONCE", 30)
        monkeypatch.setattr(best_match, "CELLS_AT_ONCE", 50)
    if request.param == "as a long list":
        monkeypatch.setattr(contest, "SHORT_LIST", 0)
    if request.param in ("as if crowded", "as a long list"):
        monkeypatch.setattr(best_match, "MANY", 4)
        monkeypatch.setattr(crowds, "CROWDED", 1)
        monkeypatch.setattr(thinning, "WORTHWHILE_K", 1)
        monkeypatch.setattr(thinning, "WORTHWHILE_SURPLUS", 1)


@pytest.mark.parametrize("seed", range(20))
def test_best_matches_equal_brute_force(seed, any_path, monkeypatch):
    easy_trip = 2000 if seed % 3 else 150  # the town is too small for 2 km to matter
    monkeypatch.setattr(select, "EASY_TRIP", easy_trip)
    town = Town(seed, places=(60, 60, 5, 150)[seed % 4])
    k, pool, relaxation = (town.random.choice(each) for each in ([1, 3, 12], [1, 5], [0, 0.1, 0.6]))
    limit = 150 if seed % 5 == 0 else np.inf
    centres, (chains, weights) = town.junctions(8), town.tastes(8)
    options = SelectionOptions(int(k), int(pool), relaxation, limit, Order.BEST_MATCH)
    placed = place(NETWORK, town.places, centres)
    found = select_places(placed, town.criteria, np.zeros(8), chains, options, weights=weights)
    for group, chain in enumerate(chains):
        own = {item: values[group] for item, values in weights.items()}
        costs = town.costs(centres[group], limit)
        expected = reference.best_matches(
            costs,
            town.by_id,
            chain,
            own,
            k,
            pool,
            relaxation,
            len(town.places),
            easy_trip=easy_trip,
        )
        assert_same(rows_of(found, group), expected)


@pytest.mark.parametrize("order", [Order.NEAREST, Order.PREFERENCE])
@pytest.mark.parametrize("seed", range(4))
def test_tiers_of_the_whole_town_equal_brute_force(seed, order, any_path):
    town = Town(seed, places=40)
    centres, (chains, _) = town.junctions(3), town.tastes(3)
    placed, options = place(NETWORK, town.places, centres), SelectionOptions(6, 1, order=order)
    found = select_places(placed, town.criteria, np.full(3, 5000.0), chains, options)
    spread = reference.spreads(town.by_id)
    for group, chain in enumerate(chains):
        costs = town.costs(centres[group])
        expected = reference.answer(costs, town.by_id, spread, chain, 6, 0.1, order)
        assert list(map(tuple, rows_of(found, group)[:, :3].tolist())) == expected


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("spots", [[500], [500, 600]])
def test_every_group_gets_its_own_answer_from_crowded_places(seed, spots, monkeypatch):
    monkeypatch.setattr(best_match, "MANY", 100)
    monkeypatch.setattr(crowds, "CROWDED", 1)
    random, count, names = np.random.default_rng(seed), 200, ("a", "b", "c")
    criteria = {name: random.uniform(0, 20, count) for name in names}
    # Each order of one chain comes twice, with other weights and from either side of the places.
    chains = [*permutations(names), ("distance", *names)] * 2
    homes, metres = [0] * 7 + [1100] * 7, np.resize(spots, count)
    weights = {name: random.uniform(0.2, 2, len(chains)) for name in names}
    placed = place(STREET, [(x, 0) for x in metres], [(x, 0) for x in homes])
    options = SelectionOptions(10, pool=20, relaxation=0.5)
    found = select_places(placed, criteria, np.zeros(14), chains, options, weights=weights)
    by_id = {name: dict(enumerate(values.tolist())) for name, values in criteria.items()}
    for group, chain in enumerate(chains):
        own = {item: values[group] for item, values in weights.items()}
        costs = dict(enumerate(np.abs(metres - homes[group]).astype(float).tolist()))
        expected = reference.best_matches(costs, by_id, chain, own, 10, 20, 0.5, count)
        assert_same(rows_of(found, group), expected)


def first_on_the_street(metres, price, chain, radius=0.0):
    placed = place(STREET, [(x, 0) for x in metres], [(0, 0)])
    options = SelectionOptions(1, order=Order.BEST_MATCH)
    criteria = {"price": np.array(price, dtype=float)}
    return select_places(placed, criteria, np.array([radius]), [chain], options).place[0]


def test_a_short_detour_is_worth_a_bargain_but_a_trip_across_town_is_not():
    metres, price = [100, 200, 300, 400, 500, 11_000], [246, 90, 45, 80, 70, 44]
    assert first_on_the_street(metres, price, ("price",), radius=12_000) == 2


def test_with_few_places_a_fair_one_nearby_wins_over_the_best_across_town():
    assert first_on_the_street([100, 200, 7800, 8100], [20, 90, 10, 80], ("price",)) == 0


def test_those_who_put_distance_first_go_less_far_for_a_small_saving():
    metres, price = [50, 400, 500, 600, 700, 800, 900, 950], [11, 10, 20, 30, 40, 50, 60, 70]
    assert first_on_the_street(metres, price, ("price", "distance")) == 1
    assert first_on_the_street(metres, price, ("distance", "price")) == 0


@pytest.mark.parametrize("order", Order)
@pytest.mark.parametrize(("places", "centres"), [([], [(0, 0)]), ([(0, 0)], []), ([], [])])
def test_no_places_or_no_groups_give_no_rows(places, centres, order):
    placed, criteria = place(STREET, places, centres), {"price": np.ones(len(places))}
    radius, chains = np.zeros(len(centres)), [("price",)] * len(centres)
    found = select_places(placed, criteria, radius, chains, SelectionOptions(order=order))
    assert len(found.place) == len(found.match) == 0
