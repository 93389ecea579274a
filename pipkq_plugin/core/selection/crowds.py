"""The many places on some nodes, looked up once for all the groups that choose among them."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Nodes, Rows
from ..grouping.groups import Chain
from ..network.places import PlacedGraph
from .candidates import CROWDED
from .listing import NONE
from .match import Matcher
from .thinning import thin_spots

Criteria = tuple[int, ...]  # rising rows of a crowd's values


@dataclass(frozen=True)
class Crowd:
    """Places on sorted `nodes`.

    Attributes
    ----------
    at
        The row of `nodes` that holds each place.
    merit, values
        (criteria, places). A missing value is infinite.
    criteria
        Those for which the crowd was thinned, if it was.
    """

    nodes: Nodes
    at: Rows
    place: Rows
    merit: Floats
    values: Floats
    criteria: Criteria = ()
    _close: dict[int, Rows] = field(default_factory=dict)
    _rivals: dict[Chain, Rows] = field(default_factory=dict)

    @classmethod
    def on(cls, placed: PlacedGraph, nodes: Nodes, matcher: Matcher) -> Crowd:
        """Gather all the places on some nodes."""
        at, place = placed.places_at(nodes)
        values = np.array([each[place] for each in matcher.criteria.values()])
        values = np.where(np.isnan(values), np.inf, values)
        return cls(nodes, at, place, matcher.merits(place), values)

    def worth_trying(self, criteria: Criteria, k: int) -> Crowd:
        """Return the places that could be among the first k for a chain with these criteria."""
        if len(self.place) < CROWDED * len(self.nodes) or not criteria:
            return self
        strength = self.merit[[*criteria]].min(axis=0)
        kept = thin_spots(self.values[[*criteria]], strength, self.at, k)
        merit, values = self.merit.take(kept, axis=1), self.values.take(kept, axis=1)
        return Crowd(self.nodes, self.at[kept], self.place[kept], merit, values, criteria)

    def rivals(self, chain: Chain, k: int) -> Rows:
        """Return a table for who beats whom, (places, k), with `NONE` where that is not yet known.

        On one spot it depends on the chain alone, so groups share it.
        """
        if len(self.nodes) > 1 or chain not in self._rivals:
            self._rivals.clear()  # groups come chain by chain
            self._rivals[chain] = np.full((len(self.place), k), NONE, dtype=np.int32)
        return self._rivals[chain]

    def close_to(self, columns: Rows, tolerance: Floats) -> tuple[Rows, Rows]:
        """Pair each of some places with all that could beat it, in some order of the `criteria`.

        `tolerance` is for every row of `values`. It must be the same in every call, as the pairs
        are kept: groups with the same criteria have much the same best matches.
        """
        if new := [each for each in columns.tolist() if each not in self._close]:
            is_close = np.ones((len(new), len(self.place)), dtype=bool)
            for row in self.criteria:
                is_close &= self.values[row] <= self.values[row, new, None] + tolerance[row]
            self._close.update(zip(new, map(np.flatnonzero, is_close), strict=True))
        rivals = [self._close[each] for each in columns.tolist()]
        return columns.repeat([*map(len, rivals)]), np.concatenate(rivals)
