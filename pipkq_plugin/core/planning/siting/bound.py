"""A total that no choice of sites can beat, by Lagrangian relaxation.

Let each demand offer any *level* up to its ceiling. What it really pays is at least its level, less
what each open site would save it from there. So no total is below the sum of the levels, less the
`count` largest savings. Raising the levels of demands that none of those sites serves, and lowering
those that several serve, tightens the bound (Barahona and Anbil's volume algorithm).
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from .problem import Problem

MEMORY = 0.9  # the share of the last direction that is kept, which damps the zigzag
FIRST_STRIDE, LONGEST_STRIDE = 0.1, 2.0
LONGER, SHORTER = 1.1, 0.66
PATIENCE = 10  # steps without a better bound, after which the stride shortens


@dataclass(frozen=True)
class Bound:
    """A proved least total, with each demand's level and the `sites` that save most from there.

    `forced` is, for each candidate, infinity if it must be open, minus infinity if it must be
    closed, and otherwise 0. `merit` adds that to its saving.
    """

    value: float
    level: Floats
    forced: Floats
    merit: Floats
    sites: Ints

    @classmethod
    def at(
        cls, problem: Problem, count: int, level: Floats, forced: Floats, *, precise: bool = False
    ) -> Bound:
        """Work out the bound that some levels give."""
        saving = problem.savings(level, precise=precise)
        sites = np.argsort(-(saving + forced), kind="stable")[:count]
        value = problem.weigh(level) - float(saving[sites].sum())
        return cls(value, level, forced, saving + forced, sites)


class Ascent:
    """The search for the best bound. `popularity` is how often each candidate was lately open."""

    def __init__(self, problem: Problem, start: Bound, stride: float = FIRST_STRIDE) -> None:
        self._problem, self._count = problem, len(start.sites)
        self.best, self.stride, self._failures = start, stride, 0
        self.popularity = np.zeros(problem.candidates)
        self._direction = self._slope(start)

    @property
    def popular(self) -> Ints:
        """The sites that were lately open most often."""
        return np.argsort(-self.popularity, kind="stable")[: self._count]

    def step(self, target: float) -> Bound:
        """Try new levels, aiming at a total that is known to be possible."""
        problem, level = self._problem, self.best.level
        direction = np.where(
            level < problem.ceiling, self._direction, np.minimum(self._direction, 0)
        )
        length = self.stride * (target - self.best.value) / (problem.weigh(direction**2) or 1.0)
        level = np.clip(level + length * direction, 0, problem.ceiling)
        tried = Bound.at(problem, self._count, level, self.best.forced)
        slope = self._slope(tried)
        self._direction = MEMORY * self._direction + (1 - MEMORY) * slope
        self.popularity *= MEMORY
        self.popularity[tried.sites] += 1 - MEMORY
        if tried.value > self.best.value:
            self.best, self._failures = tried, 0
            if problem.weigh(slope * direction) >= 0:
                self.stride = min(self.stride * LONGER, LONGEST_STRIDE)
        else:
            self._failures += 1
            if self._failures % PATIENCE == 0:
                self.stride *= SHORTER
        return tried

    def _slope(self, bound: Bound) -> Floats:
        """Return, for each demand, one less the number of the bound's sites that serve it."""
        level = bound.level.astype(self._problem.cost.dtype)
        return 1.0 - (self._problem.columns(bound.sites) < level).sum(axis=0, dtype=np.int32)
