"""Estimators that lean noisy figures towards what was expected. All are post-processing."""

import numpy as np

from ..arrays import Floats

Figures = Floats | float

NEARLY_EMPTY, SURE = 0.1, 0.8
RATIOS = np.concatenate([[0.0], 1.3 ** np.arange(-10, 18)])


def blend(prior: Figures, prior_variance: Figures, seen: Figures, variance: Figures) -> Floats:
    """Average two estimates, each weighted by its precision."""
    return np.asarray(
        prior + (seen - prior) * prior_variance / (prior_variance + variance + 1e-300)
    )


def denoise_counts(noisy: Floats, expected: Floats, variance: float) -> Floats:
    """Estimate counts by empirical Bayes, so that noise alone invents few people.

    Each count is taken to be its expected value times a ratio. How common each ratio is (many
    zeros for clustered people, all near 1 for scattered ones) is learnt from the table itself.
    """
    expected = np.maximum(expected, 0.01)
    mean = expected[:, None] * RATIOS
    natural = mean + (0.15 * mean) ** 2
    width = np.sqrt(natural + variance + 1e-3)
    # A logistic curve has the heavy tails of Laplace noise and the round top of a sum.
    distance = np.abs(noisy[:, None] - mean) / (0.55 * width)
    log_fit = -distance - 2 * np.log1p(np.exp(-distance)) - np.log(width)
    fit = np.exp(log_fit - log_fit.max(axis=1, keepdims=True))
    start = np.exp(-np.abs(np.log(RATIOS + 0.05)))
    start /= start.sum()
    common = start
    for _ in range(40):
        common = (common * ((1 / (fit @ common)) @ fit) + 2 * start) / (len(noisy) + 2)
    chance = fit * common
    chance /= chance.sum(axis=1, keepdims=True)
    best = blend(mean, natural + 1e-3, noisy[:, None], variance)
    # A sliver in each of many empty cells would add up to a crowd, far from any real one.
    empty = chance @ (RATIOS < NEARLY_EMPTY) > SURE
    return np.where(
        empty & (noisy < 4 * np.sqrt(variance)), 0, np.maximum((chance * best).sum(axis=1), 0)
    )
