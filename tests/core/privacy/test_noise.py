from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from pipkq_plugin.core.privacy import noise
from tests.core.privacy.checks import fits_discrete_laplace


@pytest.mark.parametrize("scale", [0.2, 1, 2.5, 10 / 3, 400])
def test_the_sampler_follows_the_exact_mass_function(scale):
    steps = round(scale * noise.STEPS)
    drawn = noise.discrete_laplace(np.full(100_000, steps), np.random.default_rng(1).bytes)
    assert drawn.dtype == np.int64
    assert fits_discrete_laplace(drawn, steps / noise.STEPS)
    assert not fits_discrete_laplace(drawn, 1.1 * scale)


def test_each_cell_takes_its_own_scale():
    scales = np.tile([noise.STEPS, 9 * noise.STEPS], 30_000)
    drawn = noise.discrete_laplace(scales, np.random.default_rng(2).bytes)
    assert fits_discrete_laplace(drawn[::2], 1)
    assert fits_discrete_laplace(drawn[1::2], 9)


def test_a_scale_is_never_rounded_down():
    assert noise.exact_scale(1, Fraction(3, 10)) == 218_454  # 65,536 * 10 / 3 is 218,453.3
    assert noise.exact_scale(1, Fraction(10**9)) == 1


@pytest.mark.parametrize("scale", [0.01, 0.5, 6.5, 300])
def test_variance_and_bound_are_those_of_the_distribution(scale):
    law, bound = stats.dlaplace(1 / scale), noise.error_bound(np.array(scale))
    assert noise.variance(np.array(scale)) == pytest.approx(law.var())
    assert 2 * law.sf(bound) <= 0.05
    assert bound == 0 or 2 * law.sf(bound - 1) > 0.05
