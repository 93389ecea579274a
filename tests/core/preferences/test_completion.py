import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipkq_plugin.core.invented import hide_cells, invent_preferences
from pipkq_plugin.core.preferences.answers import Answers
from pipkq_plugin.core.preferences.completion import (
    Completer,
    CompletionOptions,
    complete_preferences,
)

ITEMS = ("taste", "environment", "service", "price", "distance")
tables = arrays(
    np.int8, st.tuples(st.integers(0, 30), st.integers(4, 5)), elements=st.integers(-1, 1)
)


def answers(*people, declared=None):
    cells = np.array([["01".find(cell) for cell in person] for person in people])
    return Answers(ITEMS, cells, np.array(declared or [-1] * len(people)))


def complete(table, support=0.05, confidence=0.5):
    return complete_preferences(table, CompletionOptions(support, confidence))


def test_example_1_of_the_paper():
    completed = complete(answers("1-1-1", "11111", "111--", "1----", "11111"), 0.4, 0.5)
    assert completed.matters[3].tolist() == [1, 1, 1, 0, 0]
    assert completed.inferred[3].tolist() == [0, 1, 1, 1, 1]


def test_a_rule_below_the_confidence_fills_nothing():
    people = answers("11---", "1----", "1----")
    assert complete(people, 0.3, 1 / 3).matters[1].tolist() == [1, 1, 0, 0, 0]
    assert complete(people, 0.3, 0.34).matters[1].tolist() == [1, 0, 0, 0, 0]


def test_an_itemset_with_a_rejected_item_is_passed_over():
    people = answers(*["111--"] * 30, "10---")
    assert complete(people).matters[-1].tolist() == [1, 0, 1, 0, 0]


def test_blanks_do_not_deflate_confidence_where_there_are_noes():
    # Of those who like taste and answered, all like service, though most left it blank.
    people = answers(*["1-1--"] * 10, *["1----"] * 30, *["0-0--"] * 20, "0----")
    completed = complete(people)
    assert (completed.matters[10, 2], completed.matters[-1, 2]) == (True, False)
    rules = Completer(people, np.ones(61), CompletionOptions()).explain()
    rule = next(rule for rule in rules if (rule.if_yes, rule.then) == (0b1, 0b100))
    assert (rule.confidence, rule.support, rule.cells) == (1, pytest.approx(10 / 30), 30)


def test_key_preferences():
    completed = complete(
        answers("-11-", "--1-", "10-1", "----", "0---", "1--1", declared=[-1, -1, -1, -1, 0, -1])
    )
    # The declared taste counts, which makes its support 3, against 2 for service and price.
    assert [ITEMS[key] for key in completed.key] == [
        "service",
        "service",
        "taste",
        "distance",
        "taste",
        "taste",
    ]
    assert completed.matters[4, 0]
    assert completed.matters[:, 4].all()


@given(tables, st.randoms(use_true_random=False))
def test_stated_cells_stay_and_row_order_is_ignored(cells, dice):
    table = Answers(ITEMS, cells, np.full(len(cells), -1))
    completed, stated = complete(table), cells >= 0
    assert (completed.matters[:, : table.asked][stated] == cells[stated]).all()
    order = np.array(dice.sample(range(len(cells)), len(cells)), dtype=int)
    shuffled = complete(table.take(order))
    assert (shuffled.matters == completed.matters[order]).all()
    assert (shuffled.key == completed.key[order]).all()


@given(tables)
def test_a_weight_of_two_is_two_people(cells):
    table = Answers(ITEMS, cells, np.full(len(cells), -1))
    weight = 1 + np.arange(len(cells)) % 2
    twice = table.take(np.repeat(np.arange(len(cells)), weight))
    weighted = Completer(table, weight.astype(float), CompletionOptions())
    assert (weighted.complete(twice).matters == complete(twice).matters).all()


@pytest.mark.parametrize("items", [5, 16])
def test_fewer_errors_than_the_column_majority(items):
    random = np.random.default_rng(items)
    truth, _ = invent_preferences(3000, items, random)
    cells = hide_cells(truth, 0.3, random)
    names = (*map(str, range(items - 1)), "distance")
    filled = complete(Answers(names, cells, np.full(3000, -1))).matters
    assert (filled != truth)[cells < 0].mean() < (truth != (truth.mean(axis=0) > 0.5))[
        cells < 0
    ].mean()


def rated(items, ratings):
    """Ratings from 1 to 5 that matter from 4 up; 0 is a blank."""
    ratings = np.array(ratings, dtype=float)
    cells = np.where(ratings == 0, -1, ratings >= 4).astype(np.int8)
    strength = np.where(ratings == 0, np.nan, (ratings - 1) / 4)
    return Answers(items, cells, np.full(len(cells), -1), strength)


@pytest.mark.parametrize(
    ("ratings", "key"),
    [
        ([4, 5, 4], "b"),
        ([5, 5, 1], "a"),  # a tie goes to the better supported
        ([2, 3, 1], "b"),
        ([1, 2, 2], "b"),
        ([0, 0, 1], "a"),
        ([1, 1, 2], "distance"),
        ([0, 0, 0], "distance"),
        ([2, 2], "distance"),
        ([1, 2], "b"),
        ([0, 3], "b"),
    ],
)
def test_the_key_is_the_highest_rating(ratings, key):
    items = ("a", "b", "distance")
    table = rated(items, [ratings, *[[5, 1, 5][: len(ratings)]] * 9])
    assert items[complete(table).key[0]] == key


@given(st.lists(st.lists(st.integers(-1, 1), min_size=3, max_size=3), min_size=1, max_size=20))
def test_no_strengths_are_the_same_as_blank_ones(rows):
    cells, items = np.array(rows, dtype=np.int8), ("a", "distance", "b")
    keys = [
        complete(Answers(items, cells, np.full(len(cells), -1), strength)).key.tolist()
        for strength in (None, np.full(cells.shape, np.nan))
    ]
    assert keys[0] == keys[1]


def test_survey_weights_decide_a_blank():
    table = rated(("a", "b", "distance"), [[5, 5], [5, 1], [5, 1], [5, 0]])
    filled = [
        complete_preferences(table, CompletionOptions(), weight=weight).matters[3, 1]
        for weight in (None, np.array([2.5, 1, 1, 1]))
    ]
    assert filled == [False, True]
