"""Gain and Trip, by arithmetic on one street, and on a town whose tastes differ by district."""

import numpy as np
import pytest

from pipkq_plugin.core.districts import invent_district_tastes
from pipkq_plugin.core.fit import Yardstick, tastes_of
from pipkq_plugin.core.invented import hide_cells
from pipkq_plugin.core.network.nearest import Ranking
from pipkq_plugin.core.network.snapping import Snapper
from pipkq_plugin.core.pipeline import Query, exact_query
from pipkq_plugin.core.preferences.answers import Answers
from pipkq_plugin.core.selection.select import Order, SelectionOptions
from pipkq_plugin.core.users import Users
from tests.core.network.support import METRES, attach, drawn, grid


@pytest.mark.parametrize(
    ("given", "gain", "trip"), [(0, 0, 0.25), (3, 1, 1), (1, -1 / 3, 0.5), (5, 4 / 3, 1.5)]
)
def test_the_nearest_place_gains_nothing_and_the_best_of_five_gains_one(given, gain, trip):
    street = drawn([[(0, 0), (1000, 0)]])
    spots = attach(street, [(100 * n, 0) for n in range(1, 7)])
    criteria = {"price": np.array([5.0, 6, 4, 2, 3, 1])}
    tastes = tastes_of(("price", "distance"), np.ones((2, 2)), np.array([0, 0]))
    yardstick = Yardstick.build(street, spots, criteria, attach(street, [(0, 0)] * 2), tastes, 1)
    answer = Ranking(np.array([0]), np.array([1]), np.array([given]), np.zeros(1))
    fit = yardstick.judge(answer, np.array([0, -1]))
    assert (fit.gain, fit.trip) == pytest.approx((gain, trip))


def test_best_matches_fit_people_and_shuffled_answers_do_not():
    random, network = np.random.default_rng(1), drawn(grid(25, 200))
    items, xy = ("a", "b", "c", "d", "distance"), random.uniform(0, 4800, (1500, 2))
    homes, spots = attach(network, xy), attach(network, random.uniform(0, 4800, (150, 2)))
    criteria = {item: random.random(150) for item in items[:-1]}
    matters, key = invent_district_tastes(xy, 5, random)
    answers = Answers(items, hide_cells(matters, 0.3, random), key)
    yardstick = Yardstick.build(network, spots, criteria, homes, tastes_of(items, matters, key), 3)
    options = SelectionOptions(3, order=Order.BEST_MATCH)
    query = Query(Snapper(network), spots, criteria, selection=options)

    def judge(answers):
        users = Users(METRES.to_space(xy), answers, np.zeros(1500, dtype=bool))
        exact = exact_query(query, users, homes)
        return yardstick.judge(exact.choice.selection, exact.membership)

    fit = judge(answers)
    assert fit.gain >= 0.95
    assert fit.trip <= 1.15
    assert judge(answers.take(random.permutation(1500))).gain < 0.7
