"""Estimators that lean noisy figures towards what was expected. All are post-processing."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from scipy.spatial import cKDTree
from scipy.special import gammaln

from ..arrays import Bools, Floats, Ints
from .gate import NoisyTable
from .noise import error_bound

Figures = Floats | Ints | float
Counts = Floats  # people in each cell of a table
Flat = Floats  # (rows, 2): metres east and north

# A count may be any of these times what was expected: none, or from 0.07 to 86 in steps of 30%.
RATIOS = np.concatenate([[0.0], 1.3 ** np.arange(-10, 18)])
BETWEEN_RATIOS = 0.15  # relative spread round each ratio, which fills the steps
FITTING_ROUNDS = 40
# A count that is under FEW by so many standard deviations of noise is read person by person.
FEW, NOISE_REACH = 80, 7
MEANS = 1.05 ** np.arange(-190, 140)  # for which that is tabled: from 0.0001 to 900 people
PRIOR_CELLS = 2  # the weight of the starting guess at how common each ratio is
LOGISTIC_WIDTH = 0.55  # the scale at which a logistic curve has a standard deviation of 1
# A cell is emptied if it is this SURE to hold under NEARLY_EMPTY of what was expected, and its
# count is within so many standard deviations of none.
NEARLY_EMPTY, SURE, WITHIN_NOISE = 0.1, 0.8, 4
# A cell is faint if it should hold under this part of a typical person's cell. Faint cells keep
# their people only if together they pass none by so many standard deviations.
FAINT, FAINT_EVIDENCE = 0.05, 2
NEIGHBOURHOODS = (2, 6, 16)  # nearest cells that a guess may rest on
USUAL_MISS = 0.3  # of a guess; it only weighs the cells against each other


@dataclass(frozen=True)
class Estimates:
    """Estimated figures, and the ends of an interval for each."""

    estimate: Floats
    low: Floats
    high: Floats

    @classmethod
    def of_people(cls, table: NoisyTable) -> Estimates:
        """Read counts with 95% intervals. `low` is 0 where a count cannot be told from none."""
        margin = error_bound(table.scale)
        return cls(*(np.maximum(table.values + step, 0.0) for step in (0, -margin, margin)))


class Denoised(NamedTuple):
    """Each cell's estimated people, their variance, and their `mean` but for chance."""

    people: Counts
    variance: Floats
    mean: Counts


def blend(prior: Figures, prior_variance: Figures, seen: Figures, variance: Figures) -> Floats:
    """Average two estimates, each weighted by its precision."""
    return np.asarray(
        prior + (seen - prior) * prior_variance / (prior_variance + variance + 1e-300)
    )


@dataclass(frozen=True)
class Neighbours:
    """The other cells nearest to each, (cells, nearest), and their weights in each neighbourhood.

    A table of few cells has no neighbourhoods.
    """

    near: Ints
    weights: list[Floats]

    @classmethod
    def of(cls, middle: Flat) -> Neighbours:
        """Weigh the neighbours by a bell curve that is as wide as each of `NEIGHBOURHOODS`."""
        if len(middle) <= NEIGHBOURHOODS[1]:
            return cls(np.empty((len(middle), 0), dtype=np.int64), [])
        others = range(2, min(2 * NEIGHBOURHOODS[-1], len(middle)) + 1)
        gap, near = cKDTree(middle).query(middle, list(others))
        widths = (gap[:, [min(size, len(others) - 1)]] + 1e-6 for size in NEIGHBOURHOODS)
        return cls(near, [np.exp(-1.5 * np.minimum(gap / width, 5) ** 2) for width in widths])


def guess_from_neighbours(
    noisy: Counts, noise: float, exposure: Floats, neighbours: Neighbours, *guesses: Counts
) -> Counts:
    """Predict each cell's count from the other cells, so that its own noise plays no part.

    A count is taken to be in proportion to the cell's `exposure`, such as its length of road, at
    the rate of the cells around it. Small and large neighbourhoods, the whole map and any other
    `guesses` are mixed in the proportions that predict this table best.
    """
    candidates = [exposure * max(float(noisy.sum()), 1e-3) / exposure.sum(), *guesses]
    if not neighbours.weights:
        return np.mean(candidates, axis=0)
    around = [each.take(neighbours.near) for each in (noisy, exposure)]
    for weight in neighbours.weights:
        people, road = ((weight * each).sum(axis=1) for each in around)
        candidates.append(exposure * np.maximum(people, 0) / road)
    columns = np.column_stack(candidates)
    usual = columns.mean(axis=1)
    trust = 1 / np.sqrt(noise + usual + (USUAL_MISS * usual) ** 2)
    # One more row leans the mix towards equal parts, which matters only where counts are all noise.
    lean = np.eye(len(candidates))
    design = np.vstack([columns * trust[:, None], lean])
    return columns @ nnls(design, np.append(noisy * trust, lean.mean(axis=1)), maxiter=1000)[0]


def denoise_counts(noisy: Counts, expected: Counts, noise: float) -> Denoised:
    """Estimate counts by empirical Bayes, so that noise alone invents few people.

    Each count is taken to be its expected value times one of `RATIOS`. How common each ratio is
    (many zeros for clustered people, all near 1 for scattered ones) is learnt from the table.
    `noise` is the variance of the noise in a cell.
    """
    # All of these are (cells, ratios).
    mean = np.maximum(expected, 0.01)[:, None] * RATIOS
    natural = mean + (BETWEEN_RATIOS * mean) ** 2 + 1e-3
    likelihood = _likelihood(noisy[:, None] - mean, natural + noise)
    best = blend(mean, natural, noisy[:, None], noise)
    unsure = natural * noise / (natural + noise)
    if (few := np.abs(noisy) + NOISE_REACH * np.sqrt(noise) < FEW).any():
        likelihood[few], best[few], unsure[few] = read_few(noisy[few], mean[few], noise)
    chance = _chance_of_ratios(likelihood)

    estimate = (chance * best).sum(axis=1)
    doubt = (best - estimate[:, None]) ** 2 + unsure
    # A sliver in each of many empty cells would add up to a crowd, far from any real one.
    empty = (chance @ (RATIOS < NEARLY_EMPTY) > SURE) & (noisy < WITHIN_NOISE * np.sqrt(noise))
    people = np.where(empty, 0, np.maximum(estimate, 0))
    return Denoised(people, (chance * doubt).sum(axis=1), (chance * mean).sum(axis=1))


def empty_land(noisy: Counts, expected: Counts, noise: float) -> Bools:
    """Mark the faint cells between crowded places, unless their counts add up to somebody.

    A smooth guess never quite falls to none, and a person in each of many far cells would pull the
    centres of groups away from their villages.
    """
    deviation, typical = np.sqrt(noise), expected @ expected / (expected.sum() + 1e-9)
    faint = (expected < min(FAINT * typical, deviation)) & (noisy < WITHIN_NOISE * deviation)
    return faint & (noisy[faint].sum() < FAINT_EVIDENCE * deviation * np.sqrt(faint.sum()))


def read_few(noisy: Counts, mean: Floats, noise: float) -> tuple[Floats, Floats, Floats]:
    """Apply Bayes' rule to whole people under discrete Laplace noise of the variance `noise`.

    Such noise is often exactly 0, which a bell curve cannot use. People are negative binomial round
    each of a cell's `mean`s, (cells, ratios). Returns in that shape the chance of the count, and
    the mean and variance of the people given it.
    """
    people, shape, means = np.arange(FEW), BETWEEN_RATIOS**-2, MEANS[:, None]
    ways = gammaln(people + shape) - gammaln(shape) - gammaln(people + 1)
    prior = np.exp(ways - people * np.log1p(shape / means) - shape * np.log1p(means / shape))
    # The variance of the noise is 1 / (2 sinh^2(fall / 2)).
    fall = 2 * np.arcsinh(1 / np.sqrt(2 * noise + 1e-12))
    counts, column = np.unique(noisy, return_inverse=True)
    shown = np.tanh(fall / 2) * np.exp(-fall * np.abs(people[:, None] - counts))
    chance, first, second = (prior * people**power @ shown for power in range(3))
    chance += 1e-300
    best, steps = first / chance, np.log(mean / MEANS[0] + 1e-9) / np.log(MEANS[1] / MEANS[0])
    at = np.clip(np.rint(steps), 0, len(MEANS) - 1).astype(np.int64), column[:, None]
    return chance[at], best[at], np.maximum(second / chance - best**2, 0)[at]


def _likelihood(miss: Floats, variance: Floats) -> Floats:
    """Return how well each ratio explains a count, relative to the best in its row."""
    # A logistic curve has the heavy tails of Laplace noise and the round top of a sum.
    width = LOGISTIC_WIDTH * np.sqrt(variance)
    distance = np.abs(miss) / width
    log_density = -distance - 2 * np.log1p(np.exp(-distance)) - np.log(width)
    return np.exp(log_density - log_density.max(axis=1, keepdims=True))


def _chance_of_ratios(likelihood: Floats) -> Floats:
    """Fit how common each ratio is by expectation-maximisation, and apply Bayes' rule."""
    start = np.exp(-np.abs(np.log(RATIOS + 0.05)))
    common = start = start / start.sum()
    for _ in range(FITTING_ROUNDS):
        cells_with_ratio = common * ((1 / (likelihood @ common)) @ likelihood)
        common = (cells_with_ratio + PRIOR_CELLS * start) / (len(likelihood) + PRIOR_CELLS)
    chance = likelihood * common
    return chance / chance.sum(axis=1, keepdims=True)
