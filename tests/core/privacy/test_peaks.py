"""The peaks, against the densities that invented people were drawn from."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.optimize import nnls

from pipkq_plugin.core.privacy import peaks
from pipkq_plugin.core.privacy.gate import NoisyTable
from pipkq_plugin.core.privacy.pools import MOST_POOLS, Pools
from pipkq_plugin.core.privacy.regions import Atoms, Bundles
from pipkq_plugin.core.privacy.spreading import spread_counts
from pipkq_plugin.core.privacy.trend import fit_trend
from pipkq_plugin.core.progress import SILENT
from tests.core.privacy.town import grid

NOISE = stats.dlaplace.var(1)


def lattice(side):
    return np.indices((side, side)).reshape(2, -1).T * 3000.0 / side


def towns(middle):
    """Return the people a cell for a wide town and a narrow one, on a plain."""
    wide, narrow = (((middle - top) ** 2).sum(axis=1) for top in ((900, 1000), (2300, 2100)))
    return 1 + 12 * np.exp(-wide / (2 * 350**2)) + 25 * np.exp(-narrow / (2 * 130**2))


def fits(true, middle, seed):
    """Count people with noise on equal roads, and return the trend's people and the peaks."""
    random, road = np.random.default_rng(seed), np.ones(len(true))
    noisy = random.poisson(true) + stats.dlaplace.rvs(1, size=len(true), random_state=random) + 0.0
    trend, pools = fit_trend(noisy, NOISE, road, middle), Pools.of(noisy, NOISE, road, middle)
    return trend.people, peaks.fit_peaks(pools, np.bincount(pools.of_cell, trend.people))


@pytest.mark.parametrize("side", [22, 36])
def test_peaks_follow_towns_more_closely_than_the_trend(side):
    """The larger lattice has more cells than pools."""
    middle, errors = lattice(side), []
    for seed in range(5):
        trend, found = fits(towns(middle), middle, seed)
        assert found.trust > 0.5
        errors.append([np.abs(n - towns(middle)).sum() for n in (found.density_at(middle), trend)])
    by_peaks, by_trend = np.mean(errors, axis=0)
    assert by_peaks < by_trend


def test_a_table_is_read_more_truly_with_peaks():
    atoms = Atoms.cover(grid(31, 100.0).network, 10_000)
    bundles = Bundles.of(atoms, atoms.exposure, 5000)
    cell, true = bundles.split(400, SILENT), towns(atoms.flat - atoms.flat.min(axis=0))
    random, errors = np.random.default_rng(0), []
    for _ in range(8):
        people = random.poisson(1500 * true / true.sum())
        noisy = np.bincount(cell, people) + stats.dlaplace.rvs(1, size=400, random_state=random)
        table = NoisyTable("cells", 1, 1, noisy, np.ones(400))
        found = [spread_counts(bundles, cell, table, each).people for each in (True, False)]
        errors.append([(np.bincount(cell, each - people) ** 2).sum() for each in found])
    with_peaks, without = np.mean(errors, axis=0)
    assert with_peaks < without


def test_peaks_are_not_trusted_where_people_live_in_scattered_blocks():
    middle = lattice(22)
    blocks = 12.0 * (np.random.default_rng(0).random(len(middle)) < 0.4)
    assert fits(blocks, middle, 0)[1].trust == 0


def test_the_weights_are_those_that_least_squares_finds():
    """Square roots of the penalties make the same problem one for scipy's solver."""
    random = np.random.default_rng(0)
    shapes = random.random((60, 25)) ** 4
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True)
    seen, root = 20 * shapes[:3].sum(axis=0) + random.normal(size=25), np.sqrt(peaks.SHARING)
    wanted = np.append(seen, np.full(60, -peaks.EVIDENCE / root))
    expected = nnls(np.vstack([shapes.T, root * np.eye(60)]), wanted)[0]
    assert peaks._sparse_weights(shapes, seen) == pytest.approx(expected, abs=0.1)


@given(
    st.lists(st.integers(-50, 10**7), min_size=1, max_size=9),
    st.sampled_from([0.0, NOISE, 1e6]),
    st.sampled_from([0.0, 1.0, 1e3]),
)
def test_trusted_peaks_are_positive_and_finite_everywhere(noisy, noise, apart):
    noisy, middle, road = (
        np.array(noisy, float),
        lattice(3)[: len(noisy)] * apart,
        np.ones(len(noisy)),
    )
    expected = fit_trend(noisy, noise, road, middle).people
    found = peaks.fit_peaks(Pools.of(noisy, noise, road, middle), expected)
    density = found.density_at(np.vstack([middle, [(1e7, 1e7)]]))
    assert 0 <= found.trust < 1
    assert np.isfinite(density).all()
    assert (density > 0).all() or not found.trust


def test_pools_keep_the_table_and_its_noise():
    middle = lattice(32)
    pools = Pools.of(np.arange(1024.0), 3.0, np.ones(1024), middle)
    assert (len(pools.seen), pools.seen.sum()) == (MOST_POOLS, 1023 * 1024 / 2)
    assert set(pools.noise) == {6.0}
    assert np.median(np.linalg.norm(middle - pools.middle[pools.of_cell], axis=1)) == 3000 / 64
