import numpy as np
import pytest

from pipkq_plugin.core.parsing.roads.options import CostWords, Strategy
from pipkq_plugin.core.parsing.roads.profiles import Mode
from pipkq_plugin.core.selection.reasons import give_reasons
from pipkq_plugin.core.selection.select import Order, SelectionOptions, select_places
from tests.core.network.support import drawn, place

STREET = drawn([[(0, 0), (3000, 0)]])


def reasons(criteria, chain, lower=("price",)):
    """Return the reason for each of twenty places, which lie 100 m apart."""
    placed = place(STREET, [(100 * n, 0) for n in range(20)], [(0, 0)])
    options = SelectionOptions(20, order=Order.BEST_MATCH)
    found = select_places(placed, criteria, np.zeros(1), [chain], options)
    return give_reasons(found, CostWords(), lower)[np.argsort(found.place)].tolist()


def test_the_priority_is_always_judged_and_other_items_only_praised():
    criteria = {"quiet": -np.arange(20.0), "price": np.arange(20.0), "size": np.arange(20.0)}
    said = reasons(criteria, ("price", "quiet"))
    assert [said[n] for n in (0, 1, 4, 5, 11, 18, 19)] == [
        "Cheapest; 0 m by road",
        "Cheapest 10%; 100 m by road",
        "Cheapest 25%; 400 m by road",
        "Cheaper than most; 500 m by road",
        "Middling for price, better than most for quiet; 1,100 m by road",
        "Poor for price, best 10% for quiet; 1,800 m by road",
        "Poor for price, unbeaten for quiet; 1,900 m by road",
    ]


def test_a_value_that_all_share_earns_no_praise_and_a_missing_one_is_named():
    said = reasons({"price": np.array([np.nan] + [5.0] * 19)}, ("price",))
    assert said[:2] == ["No figure for price; 0 m by road", "Middling for price; 100 m by road"]


def test_the_dearest_is_not_called_cheap_where_a_high_price_is_wanted():
    said = reasons({"price": -np.arange(20.0)}, ("price",), lower=())
    assert said[18] == "Best 10% for price; 1,800 m by road"


def test_those_who_put_distance_first_hear_of_the_nearest_and_no_complaint():
    said = reasons({"price": -np.arange(20.0)}, ("distance", "price"))
    assert [said[n] for n in (0, 3, 19)] == [
        "The nearest; 0 m by road",
        "300 m by road",
        "Cheapest; 1,900 m by road",
    ]


@pytest.mark.parametrize(
    ("words", "rate", "expected"),
    [
        (CostWords(Mode.WALK, Strategy.MINUTES), 0.012, "6 min on foot"),
        (CostWords(Mode.CAR, Strategy.MINUTES), 0.0004, "1 min by car"),
        (CostWords(), 1, "470 m by road"),
    ],
)
def test_trips_are_rounded_for_a_reader(words, rate, expected):
    placed = place(drawn([[(0, 0), (900, 0)]], rate, rate), [(467, 0)], [(0, 0)])
    found = select_places(placed, {}, np.zeros(1), [("distance",)], SelectionOptions())
    assert give_reasons(found, words).tolist() == [f"The nearest; {expected}"]
