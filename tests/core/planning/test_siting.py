"""Siting against trying every choice, and against the textbook integer programs."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array, eye, hstack, kron

from pipkq_plugin.core.planning.siting import branching, exact, problem, search
from pipkq_plugin.core.planning.siting.goals import least_total_cost, most_covered


def nearest(cost, existing, sites):
    return np.minimum(existing, cost[:, list(sites)].min(axis=1))


def left_out_and_total(cost, weight, existing, sites):
    paid = nearest(cost, existing, sites)
    return weight[np.isinf(paid)].sum(), weight[np.isfinite(paid)] @ paid[np.isfinite(paid)]


def awkward(seed):
    """Return a small problem with ties, zeros, no ways, idle demands and maybe open places."""
    random = np.random.default_rng(seed)
    demands, candidates = random.integers(1, 40), random.integers(1, 12)
    cost = random.integers(0, random.choice([3, 100]), (demands, candidates)).astype(float)
    cost[random.random(cost.shape) < random.choice([0, 0.3, 0.8])] = np.inf
    existing = np.where(random.random(demands) < random.choice([0, 0.5, 1]), 30.0, np.inf)
    weight = random.integers(0, 9, demands) / 4
    return cost, weight, existing, int(random.integers(1, candidates + 1))


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(problem, "BLOCK", 16)
    monkeypatch.setattr(exact, "SECONDS", 60)  # a busy machine must not cut a proof short


@given(st.integers(0, 10**6))
def test_least_total_cost_is_the_best_of_all_choices(seed):
    cost, weight, existing, count = awkward(seed)
    every = combinations(range(cost.shape[1]), count)
    best = min(left_out_and_total(cost, weight, existing, sites) for sites in every)
    choice = least_total_cost(cost, weight, existing, count)
    assert len(set(choice.sites)) == count
    assert not set(choice.sites) & set(choice.further)
    assert left_out_and_total(cost, weight, existing, choice.sites) == best
    assert (choice.value, choice.gap) == (best[1], 0)


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 20, 30]))
def test_most_covered_is_the_best_of_all_choices(seed, limit):
    cost, weight, existing, count = awkward(seed)
    every = combinations(range(cost.shape[1]), count)
    best = max(weight[nearest(cost, existing, sites) <= limit].sum() for sites in every)
    choice = most_covered(cost, weight, existing, count, limit)
    assert len(set(choice.sites)) == count
    assert weight[nearest(cost, existing, choice.sites) <= limit].sum() == best
    assert (choice.value, choice.gap) == (best, 0)


def textbook_median(cost, weight, count):
    """Solve ReVelle and Swain's program: a variable for each site, then for each assignment."""
    demands, sites = cost.shape
    served = hstack([coo_array((demands, sites)), kron(eye(demands), np.ones((1, sites)))])
    only_open = hstack([-kron(np.ones((demands, 1)), eye(sites)), eye(cost.size)])
    is_site = np.arange(sites + cost.size) < sites
    rules = [(served, 1, 1), (only_open, -np.inf, 0), (is_site[None] * 1.0, count, count)]
    return milp(
        np.r_[np.zeros(sites), (weight[:, None] * cost).ravel()],
        constraints=[LinearConstraint(*rule) for rule in rules],
        integrality=is_site,
        bounds=Bounds(0, 1),
        options={"mip_rel_gap": 0},
    ).fun


@pytest.mark.parametrize("seed", range(4))
def test_the_bound_holds_with_highs_with_branching_and_with_neither(seed, monkeypatch):
    random = np.random.default_rng(seed)
    # Costs with no geometry in them leave the relaxation well short of the optimum.
    cost, weight, nowhere = random.random((36, 24)), random.random(36), np.full(36, np.inf)
    best = textbook_median(cost, weight, 4)
    choice = least_total_cost(cost, weight, nowhere, 4)
    assert (choice.value, choice.bound) == pytest.approx((best, best))
    monkeypatch.setattr(exact, "MOST_PAIRS", -1)
    monkeypatch.setattr(branching, "TINY_PAIRS", -1)
    choice = least_total_cost(cost, weight, nowhere, 4)
    assert (choice.value, choice.bound) == pytest.approx((best, best))
    monkeypatch.setattr(branching, "EFFORT", 1e-9)
    choice = least_total_cost(cost.astype(np.float32), weight, nowhere, 4)
    assert 0.85 * best < choice.bound <= best * (1 + 1e-6) <= choice.value * (1 + 2e-6)


def test_the_exact_finish_mends_a_poor_search(monkeypatch):
    monkeypatch.setattr(search, "swap_sites", lambda _problem, sites, _progress: sites)
    monkeypatch.setattr(search, "STEPS_A_ROUND", 1)
    # The middle of the line is the best single site, and is not among the best two.
    cost = np.abs(np.array([0.0, 0, 0, 5, 10, 10, 10])[:, None] - [0, 5, 10])
    choice = least_total_cost(cost, np.ones(7), np.full(7, np.inf), 2)
    assert (sorted(choice.sites), choice.value, choice.gap) == ([0, 2], 5, 0)


@pytest.mark.parametrize("seed", range(6))
def test_branching_alone_finds_and_proves_the_best_from_a_bad_start(seed, monkeypatch):
    for module in (search, branching):
        monkeypatch.setattr(module, "swap_sites", lambda _problem, sites, _progress: sites)
    monkeypatch.setattr(search, "add_sites", lambda *_: np.arange(3))
    monkeypatch.setattr(search, "YOUNG_ROUNDS", 1000)
    monkeypatch.setattr(exact, "MOST_PAIRS", -1)
    monkeypatch.setattr(branching, "TINY_PAIRS", -1)
    cost = np.random.default_rng(seed).random((25, 12))
    best = min(cost[:, sites].min(axis=1).sum() for sites in combinations(range(12), 3))
    choice = least_total_cost(cost, np.ones(25), np.full(25, np.inf), 3)
    assert (choice.value, choice.bound) == pytest.approx((best, best))


def test_sites_come_in_the_order_of_their_gain():
    at = np.array([0.0, 100, 200, 300, 400])
    cost = np.abs(at[:, None] - at)
    choice = most_covered(cost, np.array([2.0, 9, 1, 5, 3]), np.full(5, np.inf), 2, 10)
    assert (choice.sites.tolist(), choice.further.tolist()) == ([1, 3], [4, 0, 2])


def test_of_choices_that_cover_everybody_the_one_with_short_trips_wins():
    at = np.arange(9.0)
    choice = most_covered(np.abs(at[:, None] - at), np.ones(9), np.full(9, np.inf), 3, 50)
    assert sorted(choice.sites) == [1, 4, 7]
