"""Weights of people and of items, against arithmetic and against repeated rows."""

import numpy as np
import pytest

from pipkq_plugin.core.grouping.groups import GroupingOptions, cluster_users, weigh_items
from pipkq_plugin.core.network.snapping import Snapper
from pipkq_plugin.core.preferences.completion import Preferences
from tests.core.network.support import METRES, attach, drawn, grid

ITEMS = ("price", "quiet", "distance")
STREET = drawn([[(0, 0), (9000, 0)]])


def group(network, xy, matters, key, weight=None, strength=None, **options):
    matters = np.array(matters, dtype=bool)
    preferences = Preferences(ITEMS, matters, np.zeros_like(matters), np.array(key), strength)
    space = METRES.to_space(np.array(xy, dtype=float))
    return cluster_users(
        Snapper(network),
        space,
        attach(network, xy),
        preferences,
        GroupingOptions(**options),
        weight=None if weight is None else np.array(weight, dtype=float),
    )


def listed(weights):
    return {item: values.tolist() for item, values in weights.items()}


def test_a_heavy_person_moves_the_centre_the_chain_and_the_weights():
    xy, matters = [(100, 0), (200, 0), (500, 0)], [(1, 0, 1), (1, 0, 0), (1, 1, 0)]
    plain, _ = group(STREET, xy, matters, [0, 0, 0], enclosing=False)
    assert plain.chains == [("price",)]
    heavy, _ = group(STREET, xy, matters, [0, 0, 0], [1, 1, 3], enclosing=False)
    assert heavy.chains == [("price", "quiet")]
    assert listed(heavy.weights) == {"price": [2], "quiet": [0.6], "distance": [0.2]}
    assert heavy.size.tolist() == [5]
    assert heavy.xy[0, 0] == pytest.approx(360, abs=0.01)
    assert heavy.mean_distance[0] == pytest.approx((260 + 160 + 3 * 140) / 5, abs=0.02)


def test_a_light_person_keeps_a_group_and_one_of_no_weight_has_none():
    xy = [(0, 0), (4000, 0), (8000, 0)]
    groups, membership = group(STREET, xy, [(1, 0, 0)] * 3, [0] * 3, [0.2, 0, 2])
    assert groups.size[membership[[0, 2]]].tolist() == [0.2, 2]
    assert membership[1] == -1


def test_ratings_count_by_their_strength_and_other_answers_as_yes_or_no():
    strength = np.array([(1, 0.5, np.nan), (0.75, 0, np.nan)])
    groups, _ = group(STREET, [(0, 0), (9, 0)], [(1, 0, 1), (1, 0, 0)], [0, 0], strength=strength)
    assert listed(groups.weights) == {"price": [2], "quiet": [0.25], "distance": [0.5]}


def test_the_key_of_a_group_counts_double():
    weights = weigh_items(ITEMS, np.array([1]), np.array([(0.333, 0.7, 1)]))
    assert listed(weights) == {"price": [0.33], "quiet": [2], "distance": [1]}


@pytest.mark.parametrize("seed", range(3))
def test_a_weight_of_three_is_three_rows(seed):
    random, network = np.random.default_rng(seed), drawn(grid(12, 300))
    xy, key = random.uniform(0, 3300, (80, 2)), random.integers(0, 3, 80)
    matters, weight = random.random((80, 3)) < 0.5, random.integers(1, 5, 80)
    rows = np.repeat(np.arange(80), weight)
    weighted, membership = group(network, xy, matters, key, weight, enclosing=False)
    repeated, of_rows = group(network, xy[rows], matters[rows], key[rows], enclosing=False)
    assert membership[rows].tolist() == of_rows.tolist()
    assert (weighted.chains, listed(weighted.weights)) == (
        repeated.chains,
        listed(repeated.weights),
    )
    assert weighted.size.tolist() == repeated.size.tolist()
    assert weighted.xy == pytest.approx(repeated.xy, abs=0.01)


def test_small_groups_are_dissolved_by_weight_on_a_network_longer_than_32_bits():
    random, network = np.random.default_rng(0), drawn(grid(12, 300))
    assert network.end[-1] > 2**32
    xy, weight = random.uniform(0, 3300, (200, 2)), random.uniform(0.1, 3, 200) * 1e9
    key = random.integers(0, 3, 200)
    groups, membership = group(network, xy, np.eye(3)[key], key, weight, smallest=2e10)
    assert groups.size.min() >= 2e10
    assert len(groups.size) > 5
    assert groups.size == pytest.approx(np.bincount(membership, weight))
