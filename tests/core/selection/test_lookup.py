import numpy as np
import pytest

from pipkq_plugin.core.grouping.groups import Groups
from pipkq_plugin.core.network.snapping import Snapper
from pipkq_plugin.core.selection.lookup import look_up_places
from pipkq_plugin.core.selection.select import Order, SelectionOptions
from tests.core.network.support import METRES, attach, drawn
from tests.core.selection.town import NETWORK, Town, assert_same, rows_of
from tests.reference import selection as reference

OPTIONS = SelectionOptions(3, order=Order.BEST_MATCH)


def look_up(network, spots, criteria, centres, chains, weights, origins):
    centres, nothing = np.array(centres, dtype=float), np.zeros(len(centres))
    groups = Groups(centres, nothing, chains, nothing, nothing, weights)
    space, origins = METRES.to_space(centres), attach(network, origins)
    return look_up_places(Snapper(network), spots, criteria, groups, space, origins, OPTIONS)


@pytest.mark.parametrize("seed", range(4))
def test_each_priority_is_answered_on_the_tastes_of_its_nearest_group(seed):
    town = Town(seed)
    centres, (chains, weights), origins = town.junctions(10), town.tastes(10), town.junctions(4)
    found = look_up(NETWORK, town.spots, town.criteria, centres, chains, weights, origins)
    questions = [
        (n, min((np.abs(centres[g] - at).sum(), g) for g in range(10) if chains[g][0] == key)[1])
        for n, at in enumerate(origins)
        for key in sorted({chain[0] for chain in chains})
    ]
    assert list(zip(found.origin.tolist(), found.group.tolist(), strict=True)) == questions
    for row, (origin, group) in enumerate(questions):
        own = {item: values[group] for item, values in weights.items()}
        costs = town.costs(origins[origin])
        expected = reference.best_matches(costs, town.by_id, chains[group], own, 3)
        assert_same(rows_of(found.selection, row), expected)


def test_an_island_without_groups_borrows_the_nearest_and_a_point_at_sea_is_left_out():
    network = drawn([[(0, 0), (1000, 0)], [(4000, 0), (5000, 0)]])
    spots, criteria = attach(network, [(0, 0), (5000, 0)]), {"price": np.array([1.0, 2.0])}
    centres, origins = [(0, 0), (900, 0)], [(0, 50_000), (4500, 0)]
    found = look_up(network, spots, criteria, centres, [("price",)] * 2, {}, origins)
    assert (found.origin.tolist(), found.group.tolist()) == ([1], [1])
    assert found.selection.place.tolist() == [1]
