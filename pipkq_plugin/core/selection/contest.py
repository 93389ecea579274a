"""One group's choice among very many places, made from a shortlist of its best matches."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import CostArray, Floats, Ints, Rows, count_up, place_in_run
from ..grouping.groups import Chain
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
    chain: Chain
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
        rivals = self.crowd.rivals(self.chain, k)
        while tried < min(len(everyone), MOST_CONTENDERS):
            tried = min(CONTENDERS * max(tried, k), len(everyone))
            ranked = ranked if tried <= len(ranked) else self._best(everyone, tried)
            if len(new := ranked[:tried].compress(rivals[ranked[:tried], 0] == NONE)):
                rivals[new] = new[:, None]
                own, other = self._beaten(*self.crowd.close_to(new, widest_tolerance))
                is_early = (column := place_in_run(own)) < k
                rivals[own[is_early], column[is_early]] = other[is_early]
            if len(free := _free(ranked[:tried], rivals)) >= k:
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


def _free(contenders: Rows, rivals: Rows) -> Rows:
    """Keep the contenders that could be among the first k, were no other place ever listed.

    A contender's row of `rivals` holds the first k places that beat it, and itself in spare cells.
    """
    # One that k others beat is listed too late.
    contenders = contenders.compress(rivals[contenders, -1] == contenders)
    is_free = np.zeros(len(rivals), dtype=bool)
    is_free[contenders] = True
    # One that waits for a place that is not listed waits for ever, and so do all that it beats.
    while not (stays := is_free.take(rivals.take(contenders, axis=0)).all(axis=1)).all():
        is_free[contenders] = stays
        contenders = contenders.compress(stays)
    return contenders
