"""The smooth rise and fall of people over the map, fitted to one noisy table. Post-processing."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_solve, solve_triangular
from scipy.spatial.distance import cdist

from ..arrays import Floats
from .estimate import Counts, Flat
from .pools import Pools

# The log of the people a metre is a Gaussian process with this standard deviation, whose reach is
# this part of the roads' spread. Finer detail is left to each cell's neighbours.
SPREAD, REACH = 2.8, 0.48
KNOTS = 120  # that carry the process; more add no detail at that reach
CELLS_AT_ONCE = 256  # whose covariances with the knots fit the cache
ROUGHNESS = 0.02  # the squared relative error of a count round the trend, beyond chance
NEWTON_STEPS, LONGEST_STEP = 4, 1.5  # the second is in logs, and keeps far starts from overshooting
JITTER = 1e-6  # keeps the covariance of knots that coincide positive


@dataclass(frozen=True)
class Trend:
    """A smooth estimate for each cell.

    Attributes
    ----------
    people
        Always positive.
    from_others
        The same, had the cell's own count been left out.
    slope
        (cells, 2): by how much the log of the density rises a metre east, and a metre north.
    pools
        What it was fitted to.
    """

    people: Counts
    from_others: Counts
    slope: Floats
    pools: Pools


def fit_trend(noisy: Counts, noise: float, exposure: Floats, middle: Flat) -> Trend:
    """Fit a log-Gaussian Cox process to counts whose noise has the variance `noise`.

    A cell's people are taken to be its `exposure`, such as its metres of road, times the density
    at its `middle`.
    """
    pools = Pools.of(noisy, noise, exposure, middle)
    pool, seen, road, at = pools.of_cell, pools.seen, pools.exposure, pools.middle
    count = min(KNOTS, len(at))
    knots = at[(2 * np.arange(count) + 1) * len(at) // (2 * count)]
    reach = REACH * pools.spread + 1
    root = np.linalg.cholesky(_matern(knots, knots, reach)[0] + JITTER * np.eye(count))
    # With independent standard normal factors, these (knots, pools) loads give the process.
    loads = solve_triangular(root, _matern(knots, at, reach)[0], lower=True)

    usual = max(float(seen.sum()), 1.0) / road.sum()
    level = np.log((np.maximum(seen, 0) + 1 + np.sqrt(pools.noise) / 2) / (usual * road))
    for _ in range(NEWTON_STEPS):
        miss, weight = _miss_in_logs(seen, usual * road * np.exp(level), pools.noise)
        precision = np.linalg.cholesky((loads * weight) @ loads.T + np.eye(count))
        factors = cho_solve((precision, True), loads @ (weight * (level + miss)))
        level += np.clip(factors @ loads - level, -LONGEST_STEP, LONGEST_STEP)

    pull = solve_triangular(root.T, factors)

    def level_and_slope(flat: Flat) -> Floats:
        covariance, fall = _matern(flat, knots, reach)
        slope = fall @ (pull[:, None] * knots) - (fall @ pull)[:, None] * flat
        return np.column_stack([covariance @ pull, slope])

    batches = np.split(middle, range(CELLS_AT_ONCE, len(middle), CELLS_AT_ONCE))
    fitted = np.vstack([level_and_slope(batch) for batch in batches])
    # A fit that has not settled, as where all live in one building, stays near its last step.
    off = np.clip(fitted[:, 0] - level[pool], -LONGEST_STEP, LONGEST_STEP)
    people = usual * exposure * np.exp(level[pool] + off)

    # A count draws the fit towards itself by its leverage, which can be undone without a refit.
    miss, weight = _miss_in_logs(noisy, people, noise)
    doubt = (solve_triangular(precision, loads, lower=True) ** 2).sum(axis=0)
    leverage = np.minimum(weight * doubt[pool], 0.99)
    drawn = np.clip(miss * leverage / (1 - leverage), -LONGEST_STEP, LONGEST_STEP)
    return Trend(people, people * np.exp(-drawn), fitted[:, 1:], pools)


def _matern(one: Flat, other: Flat, reach: float) -> tuple[Floats, Floats]:
    """Return the Matérn 5/2 covariance of two sets of points, and its fall a metre over the gap."""
    steep = np.sqrt(5) / reach
    gap = cdist(one, other) * steep
    decay = SPREAD**2 * np.exp(-gap)
    near = (1 + gap) * decay
    return near + gap**2 / 3 * decay, near * (steep**2 / 3)


def _miss_in_logs(seen: Counts, mean: Counts, noise: Floats | float) -> tuple[Floats, Floats]:
    """Return each count's relative miss, and its precision under chance, noise and roughness."""
    return seen / mean - 1, mean**2 / (mean + noise + ROUGHNESS * mean**2)
