"""Neighbouring cells of a noisy table taken together, so that a fit's time has a bound."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints, mean_by, sum_by
from .estimate import Counts, Flat

MOST_POOLS = 512  # a power of two, so that each is a box of the tree


@dataclass(frozen=True)
class Pools:
    """Boxes of neighbouring cells, in an order that keeps neighbours together.

    Attributes
    ----------
    of_cell
        Each cell's pool.
    seen, noise
        For each pool: its noisy count, and the variance of the noise in it.
    exposure, middle
        Its metres of road, and their centre.
    spread
        The root mean square metres from all the roads to their centre.
    """

    of_cell: Ints
    seen: Counts
    noise: Floats
    exposure: Floats
    middle: Flat
    spread: float

    @classmethod
    def of(cls, noisy: Counts, noise: float, exposure: Floats, middle: Flat) -> Pools:
        """Pool cells by runs of the order of a tree that halves. Few cells get a pool each."""
        count = min(MOST_POOLS, len(middle))
        place = np.argsort(cKDTree(middle, leafsize=1).indices).astype(np.int64)
        pool = place * count // len(middle)
        seen, road = (sum_by(pool, each, count) for each in (noisy, exposure))
        centre = mean_by(pool, middle, exposure, count)
        spread = float(np.sqrt(np.trace(np.cov(middle.T, aweights=exposure, ddof=0))))
        return cls(pool, seen, noise * np.bincount(pool), road, centre, spread)
