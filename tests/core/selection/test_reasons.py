import numpy as np
import pytest

from pipkq_plugin.core.selection.reasons import TripWords, give_reasons
from pipkq_plugin.core.selection.select import Order, SelectionOptions, select_places
from tests.core.network.support import drawn, place

STREET = drawn([[(0, 0), (3000, 0)]])


def reasons(criteria, chain, lower=("price",)):
    """Return the reason for each of twenty places, which lie 100 m apart."""
    placed = place(STREET, [(100 * n, 0) for n in range(20)], [(0, 0)])
    options = SelectionOptions(20, order=Order.BEST_MATCH)
    found = select_places(placed, None, criteria, np.zeros(1), [chain], options)
    return give_reasons(found, TripWords(), lower)[np.argsort(found.place)].tolist()


def test_the_priority_is_always_judged_and_other_items_only_praised():
    criteria = {"quiet": -np.arange(20.0), "price": np.arange(20.0), "size": np.arange(20.0)}
    said = reasons(criteria, ("price", "quiet"))
    assert [said[n] for n in (0, 1, 4, 5, 11, 18, 19)] == [
        "Cheapest; under 10 m away",
        "Cheapest 10%; 100 m away",
        "Cheapest 25%; 400 m away",
        "Cheaper than most; 500 m away",
        "Middling for price, better than most for quiet; 1.1 km away",
        "Poor for price, best 10% for quiet; 1.8 km away",
        "Poor for price, unbeaten for quiet; 1.9 km away",
    ]


def test_a_value_that_all_share_earns_no_praise_and_a_missing_one_is_named():
    said = reasons({"price": np.array([np.nan] + [5.0] * 19)}, ("price",))
    assert said[:2] == ["No figure for price; under 10 m away", "Middling for price; 100 m away"]


def test_the_dearest_is_not_called_cheap_where_a_high_price_is_wanted():
    said = reasons({"price": -np.arange(20.0)}, ("price",), lower=())
    assert said[18] == "Best 10% for price; 1.8 km away"


def test_a_group_that_minds_only_the_distance_is_told_only_that():
    assert reasons({"price": np.arange(20.0)}, ("distance",))[3] == "300 m away"


@pytest.mark.parametrize(
    ("words", "cost", "expected"),
    [
        (TripWords("min", "on foot"), 5.6, "6 min on foot"),
        (TripWords("min", "by car"), 0.2, "under 1 min by car"),
        (TripWords(), 996, "1.0 km away"),
        (TripWords("", ""), 1234.567, "cost 1,234.57"),
    ],
)
def test_trips_in_words(words, cost, expected):
    assert words.describe(np.array([cost], dtype=float))[0] == [expected]
