import numpy as np
import pytest

from pipkq_plugin.core.privacy.noisy_answers import Questions
from pipkq_plugin.core.privacy.population import populate
from tests.core.privacy.town import ITEMS, gate, grid, in_metres, records

TOWN = grid()
RANDOM = np.random.default_rng(3)
HOMES = np.concatenate([RANDOM.normal(900, 250, (3000, 2)), RANDOM.normal(3100, 150, (1000, 2))])


def squares(spots, weight=None):
    xy = in_metres(TOWN.network.xy_at(spots))
    return np.histogram2d(*xy.T, bins=np.arange(-50, 4400, 500), weights=weight)[0]


def test_stand_ins_are_where_people_live_and_nowhere_else():
    held = records(TOWN, HOMES)
    runs = [populate(gate(held, seed=seed), TOWN.network, None) for seed in range(5)]
    ours = np.array([squares(each.crowd.people.spot, each.crowd.people.weight) for each in runs])
    true = squares(held.spot)
    assert np.abs(ours - true).mean(axis=0).sum() < 0.06 * len(HOMES)
    assert ours.mean(axis=0)[true == 0].sum() < 0.01 * len(HOMES)
    assert sum(table.share for table in runs[0].tables) == 1
    assert not runs[0].too_few


def test_stand_ins_have_their_districts_preferences():
    east = HOMES[:, :1] > 2000
    chance = np.where(east, (0.2, 0.2, 0.2, 0.8, 0.5), (0.2, 0.7, 0.2, 0.2, 0.5))
    keys = np.where(RANDOM.random(len(HOMES)) < np.where(east[:, 0], 0.2, 0.7), 0, 2)
    held = records(TOWN, HOMES, RANDOM.random(chance.shape) < chance, keys)
    shares = []
    for seed in range(8):  # one run's noise is as large as the tolerance
        found = populate(gate(held, seed=seed), TOWN.network, Questions(ITEMS, 5, declared=True))
        people = found.crowd.people
        side = in_metres(TOWN.network.xy_at(people.spot))[:, 0] > 2000
        assert found.matters[np.arange(len(side)), people.key].all()
        shares.append([np.average(found.matters[s], 0, people.weight[s]) for s in (side, ~side)])
    stated = [held.users.answers.stated()[s].mean(axis=0) for s in (east[:, 0], ~east[:, 0])]
    assert np.mean(shares, axis=0) == pytest.approx(np.array(stated), abs=0.08)


def test_people_in_one_building_keep_their_mix_of_keys():
    held = records(TOWN, np.full((3000, 2), 1000), declared=np.arange(3000) % 3)
    people = populate(gate(held), TOWN.network, Questions(ITEMS, 5, declared=True)).crowd.people
    assert np.bincount(people.key, people.weight)[:3] == pytest.approx([1000] * 3, rel=0.1)


@pytest.mark.parametrize("questions", [None, Questions(ITEMS, 5)])
@pytest.mark.parametrize("seed", range(3))
def test_an_empty_table_runs_and_says_so(questions, seed):
    found = populate(gate(records(TOWN, np.zeros((0, 2))), seed=seed), TOWN.network, questions)
    assert found.too_few
    assert 0 < found.crowd.people.weight.sum() < 60
