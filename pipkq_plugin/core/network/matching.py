"""Finding the roads under the points of TURNS and BARRIERS."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Metres, Rows, Space, Spots
from .index import segments_near
from .loose_ends import TOUCH
from .network import Network
from .topology import Topology

BY_HAND = 5.0  # metres by which a point that was clicked without snapping may miss its road
NO_GEOMETRY = "has no geometry"
NO_ROAD = "is not on a road"
CLOSED_ROAD = "is on a road that is closed or not for this mode"


@dataclass(frozen=True)
class Feet:
    """The nearest spots to some points.

    Attributes
    ----------
    point, spot
        Every spot that is about as near to a point as any, by point and with the nearest first. A
        point on a junction has a spot on each arm.
    gap
        For each point, the metres to its spots; infinite if it has none.
    on_closed
        For each point, whether it has none because a closed road is nearer.
    """

    point: Rows
    spot: Spots
    gap: Metres
    on_closed: Bools


@dataclass(frozen=True)
class Matcher:
    """A network, the `closed` lines that it leaves out, and the `tolerance` that bent it."""

    network: Network
    closed: Topology
    tolerance: float

    @property
    def reach(self) -> float:
        """The metres within which a point is on a road."""
        return BY_HAND + self.tolerance

    def feet(self, space: Space) -> Feet:
        """Put points on their roads. A bollard on a footpath is not on the street beside it."""
        real = np.flatnonzero(np.isfinite(space[:, 0]))
        lines, chainage = self.network.segments(), self.network.chainage
        near, shut = (segments_near(each, space[real], self.reach) for each in (lines, self.closed))
        gap, to_closed = np.full((2, len(space)), np.inf)
        np.minimum.at(gap, real[near.point], near.gap)
        np.minimum.at(to_closed, real[shut.point], shut.gap)
        on_closed = to_closed + TOUCH + self.tolerance < gap

        start, end = chainage[lines.tail[near.segment]], chainage[lines.head[near.segment]]
        point, spot = (
            real[near.point],
            start + np.rint(near.fraction * (end - start)).astype(np.int64),
        )
        kept = np.flatnonzero((near.gap <= gap[point] + TOUCH) & ~on_closed[point])
        kept = kept[np.lexsort((spot[kept], near.gap[kept], point[kept]))]
        return Feet(point[kept], spot[kept], np.where(on_closed, np.inf, gap), on_closed)
