"""The discrete Laplace distribution, sampled exactly in integer arithmetic.

The sampler is algorithms 1 and 2 of Canonne, Kamath and Steinke, "The Discrete Gaussian for
Differential Privacy" (2020), run on many cells at once. Scales are counted in 1 / `STEPS`.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..errors import PipkqError

RandomBytes = Callable[[int], bytes]

STEPS = 2**16
LARGEST_SCALE = 2**54


def exact_scale(sensitivity: int, epsilon: Fraction) -> int:
    """Return sensitivity / epsilon in `STEPS`, rounded up so that it never gives less privacy."""
    scale = math.ceil(sensitivity * STEPS / epsilon)
    if scale > LARGEST_SCALE:
        raise PipkqError("EPSILON is too small to share out this way. Raise it.")
    return scale


def discrete_laplace(scales: Ints, random_bytes: RandomBytes) -> Ints:
    """Draw an integer x for each scale, with odds in proportion to exp(-|x| STEPS / scale)."""
    noise = np.zeros(len(scales), dtype=np.int64)
    pending = np.arange(len(scales))
    while len(pending):
        scale = scales[pending]
        remainder = _below(scale, random_bytes)
        accepted = _exp_coin(remainder, scale, random_bytes)
        whole, going = np.zeros(len(scale), dtype=np.int64), np.flatnonzero(accepted)
        while len(going):
            ones = np.ones(len(going), dtype=np.int64)
            going = going[_exp_coin(ones, ones, random_bytes)]
            whole[going] += 1
        size = (remainder + scale * whole) // STEPS
        negative = _below(np.full(len(scale), 2), random_bytes) == 1
        accepted &= ~(negative & (size == 0))
        noise[pending[accepted]] = np.where(negative, -size, size)[accepted]
        pending = pending[~accepted]
    return noise


def variance(scale: Floats) -> Floats:
    """Return the variance of the noise, for scales in plain units."""
    ratio = np.exp(-1 / scale)
    return 2 * ratio / np.expm1(-1 / scale) ** 2


def error_bound(scale: Floats, chance: float = 0.05) -> Floats:
    """Return the least whole number that the noise's size exceeds with at most the given chance."""
    return np.maximum(np.ceil(-scale * np.log(chance * (1 + np.exp(-1 / scale)) / 2)) - 1, 0)


def _below(bounds: Ints, random_bytes: RandomBytes) -> Ints:
    """Draw uniform integers below the bounds, rejecting the words that would bias them."""
    drawn = np.empty(len(bounds), dtype=np.int64)
    pending = np.arange(len(bounds))
    while len(pending):
        word = np.frombuffer(random_bytes(8 * len(pending)), dtype="<i8") & (2**63 - 1)
        lap, drawn[pending] = np.divmod(word, bounds[pending])
        pending = pending[lap >= (2**63 - 1) // bounds[pending]]
    return drawn


def _exp_coin(top: Ints, bottom: Ints, random_bytes: RandomBytes) -> Bools:
    """Toss coins that show True with probability exp(-top / bottom), for top <= bottom."""
    tosses, going = np.ones(len(top), dtype=np.int64), np.arange(len(top))
    while len(going):
        going = going[_below(bottom[going] * tosses[going], random_bytes) < top[going]]
        tosses[going] += 1
    return tosses % 2 == 1
