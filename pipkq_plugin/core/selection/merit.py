"""Where a value stands among those of all places."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, distinct

SPREAD_FROM, SPREAD_TO = 0.05, 0.95  # quantiles, so that one absurd value does not set the spread


@dataclass(frozen=True)
class Scale:
    """One criterion's values over all the places that have one, best (lowest) first."""

    ordered: Floats

    @classmethod
    def of(cls, values: Floats) -> Scale:
        """Make the scale of values in which NaN is missing."""
        ordered = np.sort(values)
        return cls(ordered[: np.searchsorted(ordered, np.nan)])

    @cached_property
    def spread(self) -> float:
        """The range from the 5th to the 95th percentile."""
        if not len(self.ordered):
            return 0.0
        position = np.array([SPREAD_FROM, SPREAD_TO]) * (len(self.ordered) - 1)
        below, above = (self.ordered[f(position).astype(np.int64)] for f in (np.floor, np.ceil))
        return float(np.ptp(below + (above - below) * (position % 1)))

    def merit(self, values: Floats) -> Floats:
        """Return the share of places that each value is better than, ties counting half.

        A missing value sorts after all the others, and so has a merit of 0.
        """
        sample, kind = distinct(values)  # in order, and so quick to look up
        merit = 1 - (self.share_better(values[sample]) + self.share_as_good(values[sample])) / 2
        return merit.take(kind)

    def share_better(self, values: Floats) -> Floats:
        """Return the share of places that are better than each value."""
        return self._share(self.ordered.searchsorted(values, side="left"))

    def share_as_good(self, values: Floats) -> Floats:
        """Return the share of places that are better than each value, or equal to it."""
        return self._share(self.ordered.searchsorted(values, side="right"))

    def _share(self, count: np.ndarray) -> Floats:
        return count / len(self.ordered) if len(self.ordered) else np.ones(count.shape)
