"""The parts of the density estimate, against arithmetic and scipy's distributions."""

import numpy as np
import pytest
from scipy import stats

from pipkq_plugin.core.privacy.curve import along_curve
from pipkq_plugin.core.privacy.estimate import BETWEEN_RATIOS, empty_land, read_few
from pipkq_plugin.core.privacy.regions import Atoms, Bundles, bisect
from pipkq_plugin.core.privacy.trend import KNOTS, fit_trend
from pipkq_plugin.core.progress import SILENT
from tests.core.privacy.town import grid


def lattice(side):
    return np.indices((side, side)).reshape(2, -1).T.astype(float)


def test_the_curve_steps_from_each_square_to_one_beside_it():
    middles = lattice(128) + 0.5
    order = along_curve(np.vstack([middles, [(0, 0), (128, 128)]]))
    steps = np.diff(middles[order[order < len(middles)]], axis=0)
    assert np.abs(steps).sum(axis=1).tolist() == [1] * (len(middles) - 1)


def test_bisection_cuts_across_the_length_by_weight():
    street = np.column_stack([np.arange(9.0), np.arange(9.0)])
    part = bisect(street, np.array([3, 3, 2, 2, 2, 2, 2, 1, 1.0]), 3, SILENT)
    assert sorted(np.flatnonzero(part == n).tolist() for n in range(3)) == [
        [0, 1],
        [2, 3, 4],
        [5, 6, 7, 8],
    ]


def test_bundles_are_small_where_the_weight_is():
    atoms = Atoms.cover(grid().network, 16_000)
    east = atoms.flat[:, 0] > np.median(atoms.flat[:, 0])
    bundles = Bundles.of(atoms, np.where(east, 9.0, 1.0), 200)
    assert east[bundles.sample].sum() == pytest.approx(180, abs=3)
    assert bundles.of_atom[bundles.sample].tolist() == list(range(200))


@pytest.mark.parametrize("side", [15, 40])
def test_the_trend_finds_a_slope_through_chance_and_noise(side):
    """The larger lattice has more cells than pools."""
    random, middle = np.random.default_rng(0), lattice(side) * 3000 / side
    road = random.uniform(0.5, 1.5, len(middle))
    true = 2 * road * np.exp(middle[:, 0] / 1000)
    noisy = random.poisson(true) + stats.dlaplace.rvs(1, size=len(true), random_state=random)
    trend = fit_trend(noisy.astype(float), stats.dlaplace.var(1), road, middle)
    # Least squares with one factor a knot would leave this much of the error.
    left = np.sqrt(KNOTS / len(true))
    assert np.abs(trend.people - true).sum() < left * np.abs(noisy - true).sum()
    assert trend.slope.mean(axis=0) == pytest.approx([0.001, 0], abs=0.0002)


def test_the_trend_from_others_is_what_a_fit_without_the_cell_gives():
    middle, road, noisy = lattice(8) * 100, np.ones(64), np.full(64, 20.0)
    noisy[27] = 32
    trend = fit_trend(noisy, 2.0, road, middle)
    assert trend.people[27] > 22
    assert trend.from_others[27] == pytest.approx(20, abs=1)


@pytest.mark.parametrize("noisy", [[0, 0, 0, 0], [-9, -3, -1, -7], [0, 10**7, 0, 0]])
@pytest.mark.parametrize("noise", [0.0, 1e6])
def test_the_trend_stays_positive_and_finite(noisy, noise):
    trend = fit_trend(np.array(noisy, float), noise, np.ones(4), lattice(2) * (1000, 0))
    assert np.isfinite([*trend.people, *trend.from_others, *trend.slope.ravel()]).all()
    assert min(*trend.people, *trend.from_others) > 0


@pytest.mark.parametrize(("each", "emptied"), [(0.5, 100), (2.0, 0)])
def test_faint_cells_are_emptied_unless_they_add_up(each, emptied):
    """A hundred cells with noise of 5 add up to 0 give or take 50. One village holds 500."""
    expected, noisy = (np.append(np.full(100, n), 500) for n in (1.0, each))
    assert np.flatnonzero(empty_land(noisy, expected, 25.0)).tolist() == list(range(emptied))


@pytest.mark.parametrize(("noisy", "mean"), [(-2, 1.0), (0, 1.05**30), (9, 1.05**20)])
def test_a_small_count_is_read_by_bayes_rule(noisy, mean):
    people, shape = np.arange(300), BETWEEN_RATIOS**-2
    joint = stats.nbinom.pmf(people, shape, shape / (shape + mean))
    joint *= stats.dlaplace.pmf(noisy - people, 0.9)
    best = np.average(people, weights=joint)
    expected = joint.sum(), best, np.average((people - best) ** 2, weights=joint)
    found = read_few(np.array([float(noisy)]), np.array([[mean]]), stats.dlaplace.var(0.9))
    assert np.ravel(found) == pytest.approx(expected)
