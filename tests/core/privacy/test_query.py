"""The private query's estimates against people whose tastes and homes are known."""

import numpy as np
import pytest

from pipkq_plugin.core import accuracy
from pipkq_plugin.core.grouping.groups import Grouping, GroupingOptions, order_chains
from pipkq_plugin.core.grouping.people import People
from pipkq_plugin.core.pipeline import Query
from pipkq_plugin.core.preferences.answers import UNKNOWN
from pipkq_plugin.core.privacy.query import query_privately
from pipkq_plugin.core.privacy.tastes import Tastes
from pipkq_plugin.core.privacy.wide_groups import halve_wide_groups
from tests.core.privacy.town import ITEMS, gate, grid, in_metres, in_space, records

TOWN = grid()
PLACES = np.random.default_rng(0).uniform(0, 4000, (60, 2))
QUERY = Query(TOWN, TOWN.attach(in_space(PLACES))[0], {}, selection=None)


def ask(held, seed=0, **options):
    return query_privately(gate(held, seed=seed), QUERY, ITEMS, len(ITEMS), **options)


@pytest.fixture(scope="module")
def divided():
    """All put taste first. Price matters to 85% in the east and quiet to 85% in the west."""
    random = np.random.default_rng(1)
    homes = random.uniform(0, 4000, (4000, 2))
    second = np.where(homes[:, :1] > 2000, 1, 2)
    matters = random.random((4000, 5)) < np.where(second == np.arange(5), 0.85, 0.15)
    cells = np.where(random.random(matters.shape) < 0.3, UNKNOWN, matters)
    held = records(TOWN, homes, cells, declared=0)
    private, choice = ask(held, declared=True)
    return held, private, choice, *accuracy.true_members(private, held.users, held.spot)


def test_chains_and_weights_follow_the_district(divided):
    _, private, *_ = divided
    groups, x = private.groups, in_metres(private.groups.xy)[:, 0]
    for side, liked, other in ((x > 2400, "price", "quiet"), (x < 1600, "quiet", "price")):
        assert np.mean([groups.chains[n] == ("taste", liked) for n in np.flatnonzero(side)]) > 0.9
        assert groups.weights[liked][side].mean() == pytest.approx(0.85, abs=0.1)
        assert groups.weights[other][side].mean() == pytest.approx(0.15, abs=0.1)


def test_a_chain_is_less_sure_on_the_border(divided):
    _, private, *_ = divided
    off_border = np.abs(in_metres(private.groups.xy)[:, 0] - 2000)
    assert private.confidence[off_border < 300].mean() < private.confidence[off_border > 900].mean()


def test_confidence_is_the_chance_that_no_share_crosses_the_chains_threshold():
    shares = np.array([[1, 0.9, 0.1], [1, 0.9, 0.4], [1, 0.9, 0.3]])
    spread = np.array([[0, 0, 0.01], [0, 0, 0.1], [0, 0, 0.1]])
    found = Tastes(shares, spread).confidence(np.zeros(3, dtype=np.int64))
    assert found == pytest.approx([1, 0.5, 0.841], abs=0.06)


@pytest.mark.parametrize(
    ("shares", "spread", "chain"),
    [
        ((0.55, 0.45), 0.0, ("taste", "price")),  # these could be different people
        ((0.85, 0.45), 0.0, ("taste", "price", "quiet")),  # 30% must want both
        ((0.85, 0.45), 0.2, ("taste", "price")),
        ((0.2, 0.41), 0.2, ("taste", "quiet")),
        ((0.2, 0.39), 0.0, ("taste",)),
    ],
)
def test_a_further_item_must_be_sure_and_wanted_with_the_one_before(shares, spread, chain):
    tastes, keys = Tastes(np.array([[1, *shares]]), np.full((1, 3), spread)), np.array([0])
    assert order_chains(ITEMS[:3], keys, tastes.beyond_doubt(keys)) == [chain]


@pytest.mark.parametrize(
    ("weight", "radius", "centres"),
    [(10, 500, [1000, 3000]), (5, 500, [2000]), (10, 2000, [2000])],
)
def test_only_a_wide_and_heavy_group_is_halved(weight, radius, centres):
    """Forty stand-ins line 4 km of one street, on average 1 km from its middle."""
    space = in_space([(50 + 100 * n, 2000) for n in range(40)])
    keys, middle = np.zeros(40, dtype=np.int64), TOWN.attach(in_space([2000, 2000]))[0]
    people = People(space, TOWN.attach(space)[0], keys, np.full(40, float(weight)))
    options = GroupingOptions(radius, smallest=80, enclosing=False)
    found = halve_wide_groups(TOWN, people, Grouping(keys, middle, keys[:1]), options)
    x = in_metres(TOWN.network.xy_at(found.centre))[:, 0]
    assert sorted(x) == pytest.approx(centres, abs=1)


def test_a_radius_holds_about_nine_members_in_ten(divided):
    _, private, _, group, metres = divided
    assert (metres <= private.groups.radius[group]).mean() == pytest.approx(0.9, abs=0.05)
    assert (private.groups.radius <= 2.51 * private.groups.mean_distance).all()


def test_sizes_stand_ins_and_roads_tell_one_story(divided):
    _, private, _, group, metres = divided
    people = private.crowd.people
    joined, _ = private.catchments.join(people.spot, people.key)
    assert np.bincount(joined, people.weight) == pytest.approx(private.groups.size, abs=0.51)
    assert private.crowd.density.people.sum() == pytest.approx(people.weight.sum())
    errors = accuracy.published_errors(private, group, metres)
    assert np.median(errors.size) < 0.06
    assert errors.covered.mean() > 0.85


def test_the_interval_of_each_places_people_holds_the_truth_and_is_narrow(divided):
    held, private, choice, *_ = divided
    found = private.crowd.density.in_zones(choice.voronoi.stretches(), len(PLACES))
    true = np.bincount(choice.voronoi.at(held.spot)[0], minlength=len(PLACES))
    assert ((found.low <= true) & (true <= found.high)).mean() >= 0.85
    assert (found.high - found.low).mean() / 2 < 3 * np.abs(found.estimate - true).mean() < 25


def test_each_village_keeps_its_own_priority():
    random = np.random.default_rng(2)
    homes = np.concatenate([random.normal(x, 150, (700, 2)) for x in (600, 3400)])
    private, _ = ask(records(TOWN, homes, declared=np.repeat([1, 3], 700)), declared=True)
    x = in_metres(private.groups.xy)[:, 0]
    assert private.keys.tolist() == np.where(x < 2000, 1, 3).tolist()
    assert not private.too_few


@pytest.mark.parametrize("people", [0, 1, 30])
def test_a_table_of_hardly_anybody_runs_and_says_so(people):
    private, _ = ask(records(TOWN, np.zeros((people, 2))))
    assert private.too_few
    assert len(private.keys) == 1
    assert sum(table.share for table in private.tables) == 1
