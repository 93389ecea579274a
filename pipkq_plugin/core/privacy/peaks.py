"""A few round peaks of people on an even floor, fitted to one noisy table. Post-processing.

The trend is equally smooth everywhere, so it follows noise across the plains in order to follow
the towns. Peaks spend their freedom only where the counts ask for it.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from ..arrays import Floats, Metres, in_batches
from .estimate import Counts, Flat
from .pools import Pools

WIDTHS = 0.045 * 1.35 ** np.arange(8)  # of a peak, in parts of the roads' spread
EVIDENCE = 2.6  # standard deviations by which the counts must ask for a peak
SHARING = 0.05  # lets like peaks share a town between them, where the best would take it all
MOST_STEPS, SETTLED = 200, 1e-6
FARTHEST = 30  # in logs: how far a peak falls, which keeps every density positive
# The peaks' weight beside the trend. It falls to none as their squared misses grow, from what
# chance and noise explain (1) to what shows that people do not live in peaks.
MISFITS, TRUST = (1.25, 1.6), (0.7, 0.0)


@dataclass(frozen=True)
class Peaks:
    """Bell curves that add up to the people a metre of road. The floor is an infinitely wide one.

    `trust` is from 0 to 1: how much of an estimate should rest on them.
    """

    top: Flat
    width: Metres
    height: Floats
    trust: float

    def density_at(self, flat: Flat) -> Floats:
        """Return the people a metre of road at each point."""
        return in_batches(
            lambda rows: self.height @ _bells(self.top, self.width, flat[rows]), len(flat)
        )


def fit_peaks(pools: Pools, expected: Counts) -> Peaks:
    """Choose among peaks of every width on every pool, by a non-negative elastic net.

    `expected` is a first guess at each pool's people, which says how much chance moves its count.
    """
    top = np.vstack([pools.middle[:1], np.tile(pools.middle, (len(WIDTHS), 1))])
    width = np.append(np.inf, np.repeat(WIDTHS * pools.spread + 1, len(expected)))
    deviation = np.sqrt(expected + pools.noise)
    shapes = _bells(top, width, pools.middle) * (pools.exposure / deviation)
    size = np.linalg.norm(shapes, axis=1)
    height = _sparse_weights(shapes / size[:, None], pools.seen / deviation) / size

    fitted, used = height @ shapes * deviation, height > 0
    misfit = np.mean((pools.seen - fitted) ** 2 / (fitted + pools.noise + 1e-9))
    trust = float(np.interp(misfit, MISFITS, TRUST)) if used.any() else 0.0
    return Peaks(top[used], width[used], height[used], trust)


def _bells(top: Flat, width: Metres, flat: Flat) -> Floats:
    """Return (peaks, points): the part of its height that each peak has at each point."""
    fall = cdist(top, flat, "sqeuclidean") / (2 * width[:, None] ** 2)
    return np.exp(-np.minimum(fall, FARTHEST))


def _sparse_weights(shapes: Floats, seen: Floats) -> Floats:
    """Find w >= 0 with the least |seen - w shapes|^2 / 2 + EVIDENCE sum(w) + SHARING |w|^2 / 2.

    At that least, each weight follows from what the fit leaves over. So the search is for the
    left-overs (the dual problem), which are fewer than the weights and have no bounds.
    """

    def weights(left_over: Floats) -> Floats:
        return np.maximum(shapes @ left_over - EVIDENCE, 0) / SHARING

    def cost_and_slope(left_over: Floats) -> tuple[float, Floats]:
        weight, off = weights(left_over), left_over - seen
        used = np.flatnonzero(weight)
        return float(off @ off + SHARING * weight @ weight) / 2, off + weight[used] @ shapes[used]

    options = {"maxiter": MOST_STEPS, "ftol": SETTLED}
    found = minimize(cost_and_slope, 0 * seen, jac=True, method="L-BFGS-B", options=options)
    return weights(found.x)
