"""One group's choice among very many places, made from a shortlist of its best matches."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import CostArray, Floats, Ints, Rows, count_up
from ..progress import Progress
from .crowds import Crowd
from .listing import CONTENDERS, NONE, beats, list_unbeaten
from .thinning import thin

MOST_CONTENDERS = 1000  # with more, finding each one's own rivals costs more than it saves
SHORT_LIST = 30  # the greatest k for which it pays
STRICT_ITEMS = 3


@dataclass(frozen=True)
class Contest:
    """A crowd as one group sees it. Places are columns of the crowd.

    Attributes
    ----------
    cost, match
        For each place.
    values, tolerance
        For each item of the chain: every place's value, and the item's tolerance.
    """

    crowd: Crowd
    cost: CostArray
    match: Floats
    values: list[Floats]
    tolerance: Floats

    def table(self, places: Rows) -> Floats:
        """Return some places' values, (items, places)."""
        return np.array([each.take(places) for each in self.values])

    def winners(self, k: int, progress: Progress) -> tuple[Rows, Ints]:
        """Return the first k places and their tiers."""
        kept, contenders = thin(self.values, k), k
        while True:
            contenders = min(CONTENDERS * contenders, len(kept))
            best, rivals = self._best(kept, contenders), kept
            # Theorem 9: a rival is dropped at the first item that rules it out for all of them.
            for own, slack in zip(self.values, self.tolerance, strict=True):
                rivals = rivals[own[rivals] <= own[best].max() + slack]
            shortlist = np.concatenate([best, np.setdiff1d(rivals, best, assume_unique=True)])
            (columns,), (tier,) = list_unbeaten(
                self.table(shortlist)[:, None], self.tolerance[:, None], k, contenders, progress
            )
            if columns[-1] != NONE:
                return shortlist[columns], tier

    def closed_shortlist(self, k: int, widest_tolerance: Floats) -> Rows:
        """Return k or more of the best matches in order, which no other place beats, or none.

        The first k of all places are then the first k of these. It takes a thinned crowd.
        """
        if not self.crowd.criteria or k > SHORT_LIST:
            return count_up(0)
        everyone = count_up(len(self.match))
        ranked, tried = self._best(everyone, min(CONTENDERS**3 * k, len(everyone))), 0
        beaten = rival = count_up(0)
        while tried < min(len(everyone), MOST_CONTENDERS):
            count = min(CONTENDERS * max(tried, k), len(everyone))
            ranked = ranked if count <= len(ranked) else self._best(everyone, count)
            own, other = self._beaten(*self.crowd.close_to(ranked[tried:count], widest_tolerance))
            beaten, rival = np.append(beaten, own), np.append(rival, other)
            # A contender waits for ever on a place that is none, and so do all that it beats.
            is_free, tried = np.zeros(len(everyone), dtype=bool), count
            is_free[ranked[:tried]] = True
            while len(stuck := beaten.compress(is_free.take(beaten) > is_free.take(rival))):
                is_free[stuck] = False
            if len(free := ranked.compress(is_free.take(ranked))) >= k:
                return free
        return count_up(0)

    def _beaten(self, own: Rows, other: Rows) -> tuple[Rows, Rows]:
        """Keep the pairs of places in which the other beats one's own."""
        # The first items have the least tolerance, and rule out most pairs cheaply.
        for values, slack in zip(self.values[:STRICT_ITEMS], self.tolerance, strict=False):
            pairs = np.flatnonzero(values.take(other) <= values.take(own) + slack)
            own, other = own.take(pairs), other.take(pairs)
        pairs = np.flatnonzero(beats(self.table(other), self.table(own), self.tolerance))
        return own.take(pairs), other.take(pairs)

    def _best(self, among: Rows, count: int) -> Rows:
        """Return the best matches among some places in order, with ties by cost and then by id."""
        match = self.match if len(among) == len(self.match) else self.match[among]
        best = among.compress(match >= np.partition(match, -count)[-count])
        order = np.lexsort((self.crowd.place[best], self.cost[best], -self.match[best]))
        return best[order[:count]]
