"""Which junctions are offered as sites."""

import numpy as np
from scipy.spatial import cKDTree

from pipkq_plugin.core.planning.junctions import offer_junctions
from tests.core.network.support import drawn
from tests.core.planning.towns import town


def test_all_are_offered_while_they_are_few_but_none_on_a_fragment():
    network = drawn([[(0, 0), (9000, 0)], [(0, 500), (20, 500)]])
    spots = offer_junctions(network, network.space[:1], np.ones(1), 10)
    assert sorted(network.xy_at(spots).round(6).tolist()) == [[0, 0], [9000, 0]]


def test_of_too_many_those_offered_are_spread_where_the_people_live():
    network = town(0, side=40)
    homes = network.space[(network.xy < 2000).all(axis=1)]
    spots = offer_junctions(network, homes, np.ones(len(homes)), 50)
    assert 35 <= len(set(spots)) == len(spots) <= 50
    assert network.xy_at(spots).max() < 2200
    assert cKDTree(network.space_at(spots)).query(homes)[0].max() < 450
