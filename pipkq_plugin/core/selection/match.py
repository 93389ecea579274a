"""How well a place matches a group: its merit on the group's items, discounted for the trip."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import BATCH, CostArray, Floats, Rows, count_up
from ..grouping.groups import Chain, Weights, weights_from_chains
from ..preferences.answers import DISTANCE
from ..progress import Task, map_on_threads
from .merit import Scale

# At a cost of x reaches, merit is divided by 1 + aversion * x**2. The square lets a short detour
# go almost free and still rules out the far side of town. benchmarks/fit.py set these.
LEAST_AVERSION = 0.08
# More, times the square of the share of the weight that is on distance: those who put it first
# stay close to home, and those for whom it is one wish among several hardly lose by it.
DISTANCE_AVERSION = 0.6
WORTH_ALL = 5  # the merits of all places are kept once a call wants one in so many
DECIMALS = 9  # matches that agree this far are tied, whatever order their sums were taken in


@dataclass(frozen=True)
class Matcher:
    """The groups' weights and the places' values.

    Attributes
    ----------
    criteria, scales
        For each criterion, every place's value (lower is better, NaN missing) and their scale.
    shares
        For each criterion and `DISTANCE`, the share of each group's weight that is on it.
    """

    criteria: Mapping[str, Floats]
    scales: Mapping[str, Scale]
    shares: Weights

    @classmethod
    def of(
        cls,
        criteria: Mapping[str, Floats],
        scales: Mapping[str, Scale],
        chains: Sequence[Chain],
        weights: Weights,
    ) -> Matcher:
        """Use the weights, or the chains where there are none. Unknown items weigh nothing."""
        weights = weights or weights_from_chains(chains)
        items = (*criteria, DISTANCE)
        table = np.array([weights.get(item, np.zeros(len(chains))) for item in items])
        table[-1, ~table.any(axis=0)] = 1.0
        return cls(criteria, scales, dict(zip(items, table / table.sum(axis=0), strict=True)))

    def merits(self, place: Rows) -> Floats:
        """Return the places' merits, (criteria, places)."""
        each = map_on_threads if len(place) > BATCH else map
        merits = each(
            lambda item: self.scales[item].merit(self.criteria[item][place]), self.criteria
        )
        return np.reshape([*merits], (len(self.criteria), len(place)))

    @property
    def _place_count(self) -> int:
        return len(next(iter(self.criteria.values()), ()))

    @cached_property
    def _all_merits(self) -> Task[Floats]:
        """Several threads may want them at once."""
        return Task(lambda: self.merits(count_up(self._place_count)))

    def match(self, group: Rows, place: Rows, cost: CostArray, reach: CostArray) -> Floats:
        """Return the match, from 0 to 1, of places at these costs. The arguments broadcast."""
        if place.size * WORTH_ALL > self._place_count:
            table, row = self._all_merits.result(), place
        else:
            used, row = np.unique(place, return_inverse=True)
            table = self.merits(used)
        # Every place has full merit on distance. A group that minds it is thus less moved by the
        # criteria, as well as more averse to the trip.
        merit = self.shares[DISTANCE][group] + np.zeros(place.shape)
        for item, merits in zip(self.criteria, table, strict=True):
            merit += self.shares[item][group] * merits.take(row.reshape(place.shape))
        return (merit / self._discount(group, cost / reach)).round(DECIMALS)

    def match_one(
        self, group: int, merits: Floats, cost: CostArray, at: Rows, reach: float
    ) -> Floats:
        """Return `match` for one group and many places with known `merits`, at ``cost[at]``."""
        merit = np.array([self.shares[item][group] for item in self.criteria]) @ merits
        merit += self.shares[DISTANCE][group]
        return (merit / self._discount(group, cost / reach)[at]).round(DECIMALS)

    def _discount(self, group: Rows | int, reaches: Floats) -> Floats:
        aversion = LEAST_AVERSION + DISTANCE_AVERSION * self.shares[DISTANCE][group] ** 2
        return 1 + aversion * reaches**2
