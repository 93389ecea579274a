"""Which lines meet which, before any costs are known. One topology serves every mode."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from .. import limits
from ..arrays import XY, Bools, Floats, Ints, Labels, Rows, Space, distinct
from ..errors import PipkqError
from .earth import Frame, lonlat_to_space, on_earth

Self = TypeVar("Self", bound="Topology")


@dataclass(frozen=True)
class Topology:
    """Straight segments between distinct vertices.

    Attributes
    ----------
    xy, space
        Each vertex, in the coordinates of `frame` and in space.
    tail, head, road
        For each segment: its vertices, and the row of its road in the layer.
    """

    frame: Frame
    xy: XY
    space: Space
    tail: Rows
    head: Rows
    road: Rows

    @staticmethod
    def of(xy: XY, part: Labels, road: Rows, frame: Frame) -> Topology:
        """Cut lines at every vertex, and join them where they share one.

        `part` and `road` give each vertex's unbroken line, and the row that this belongs to.
        Vertices are numbered by position alone, so the order of the rows changes no answer.
        """
        start = np.flatnonzero(part[1:] == part[:-1])
        limits.check(
            len(start), limits.SEGMENTS, "segments in ROADS", "Clip or simplify the roads."
        )
        if not len(start):
            raise PipkqError("ROADS: the layer holds no open line with a length.")
        lonlat = frame.to_lonlat(xy)
        if not on_earth(lonlat).all():
            raise PipkqError("ROADS: some coordinates are not on Earth. Check the layer's CRS.")
        sample, vertex = distinct(_grid_key(lonlat))
        space = lonlat_to_space(lonlat.take(sample, axis=0))
        return Topology(
            frame, xy.take(sample, axis=0), space, vertex[start], vertex[start + 1], road[start]
        )

    def take(self: Self, segments: Rows | Bools) -> Self:
        """Keep these segments, and all the vertices."""
        if segments.dtype == bool and segments.all():
            return self
        columns = vars(self).keys() - {"frame", "xy", "space"}
        return replace(self, **{name: getattr(self, name)[segments] for name in columns})

    def degrees(self) -> Ints:
        """Return the number of segments at each vertex."""
        count = len(self.xy)
        return np.bincount(self.tail, minlength=count) + np.bincount(self.head, minlength=count)


def _grid_key(lonlat: Floats) -> Ints:
    """Number positions on the finest decimal grid that fits 63 bits: 0.1 mm or less for a city."""
    for digits in range(10, 6, -1):
        lon, lat = np.rint(lonlat.T * 10**digits).astype(np.int64)
        if lon.max() >= 180 * 10**digits or lon.min() < -180 * 10**digits:
            lon = (lon + 180 * 10**digits) % (360 * 10**digits) - 180 * 10**digits
        height = int(np.ptp(lat)) + 1
        if (int(np.ptp(lon)) + 1) * height < 2**63:
            break
    return (lon - lon.min()) * height + (lat - lat.min())
