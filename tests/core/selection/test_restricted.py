"""Stage 3 in towns with banned turns and barriers, against networkx."""

import math

import numpy as np
import pytest

from pipkq_plugin.core.preferences.completion import Preferences
from pipkq_plugin.core.selection.meeting import Goal, find_meeting_places
from pipkq_plugin.core.selection.select import Order, SelectionOptions, select_places
from tests.core.network.support import attach, place
from tests.core.network.test_restricted_towns import CLOSE, SNAPPING, all_costs, restricted

SEEDS = range(3)


@pytest.mark.parametrize("order", Order)
@pytest.mark.parametrize("seed", SEEDS)
def test_every_order_gives_the_cost_of_the_lawful_trip(seed, order):
    made, network, places, people, reference = restricted(seed)
    placed, count = place(network, places, people, *SNAPPING), len(people)
    options = SelectionOptions(len(places), order=order)
    found = select_places(placed, {}, np.full(count, 400.0), [("distance",)] * count, options)
    costs = np.full((count, len(places)), math.inf)
    costs[found.origin, found.place] = found.cost
    expected = np.array(all_costs(reference, places, people, False))
    assert costs == pytest.approx(expected, abs=CLOSE[made.strategy])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_party_takes_lawful_trips(seed):
    made, network, places, people, reference = restricted(seed)
    trips = np.array(all_costs(reference, places, people, False))
    party = np.argsort(-np.isfinite(trips).sum(axis=1), kind="stable")[:3]
    yes = np.ones((3, 1), dtype=bool)
    found = find_meeting_places(
        network,
        attach(network, places, *SNAPPING),
        {},
        attach(network, people, *SNAPPING)[party],
        Preferences(("distance",), yes, ~yes, np.zeros(3, dtype=np.int64)),
        np.ones(3),
        Goal.LONGEST,
        SelectionOptions(len(places)),
    )
    longest, close = np.sort(trips[party].max(axis=0)), CLOSE[made.strategy]
    assert found.selection.cost == pytest.approx(longest[np.isfinite(longest)], abs=close)
    assert found.trips == pytest.approx(trips[party].T[found.selection.place], abs=close)
