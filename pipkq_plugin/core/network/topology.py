"""Which lines meet which, before any costs are known. One topology serves every mode."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np

from .. import limits
from ..arrays import (
    XY,
    Bools,
    Floats,
    Ints,
    Labels,
    Metres,
    Rows,
    Space,
    distinct,
    in_batches,
    norms,
    take_rows,
)
from ..errors import PipkqError
from .earth import Frame, lonlat_to_space, on_earth

Self = TypeVar("Self", bound="Topology")

STRIP_DEGREES = 0.01  # of longitude: a few blocks


@dataclass(frozen=True)
class Topology:
    """Straight segments between distinct vertices.

    Attributes
    ----------
    xy, space
        Each vertex, in the coordinates of `frame` and in space.
    tail, head, road
        For each segment: its vertices, and the row of its road in the layer. They have 32 bits.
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
        corners = np.array([[side.min(), side.max()] for side in lonlat.T]).T
        if not on_earth(corners).all():
            raise PipkqError("ROADS: some coordinates are not on Earth. Check the layer's CRS.")
        sample, vertex = distinct(_grid_key(lonlat, corners))
        space = in_batches(
            lambda rows: lonlat_to_space(lonlat.take(sample[rows], axis=0)), len(sample)
        )
        vertex = vertex.astype(np.int32)
        tail, head, road = take_rows([vertex, vertex[1:], road.astype(np.int32, copy=False)], start)
        return Topology(frame, xy.take(sample, axis=0), space, tail, head, road)

    def take(self: Self, segments: Rows | Bools) -> Self:
        """Keep these segments, and all the vertices."""
        if segments.dtype == bool and segments.all():
            return self
        columns = self.columns()
        taken: list[Any] = take_rows([*columns.values()], segments)
        return replace(self, **dict(zip(columns, taken, strict=True)))

    def columns(self) -> dict[str, Any]:
        """Return the arrays that have a row for each segment, by name."""
        shared = ("frame", "xy", "space")
        return {name: column for name, column in vars(self).items() if name not in shared}

    def ends(self, segments: Rows | slice) -> tuple[Space, Space]:
        """Return where the tails and the heads of some segments are."""
        return self.space.take(self.tail[segments], 0), self.space.take(self.head[segments], 0)

    def chords(self, segments: Rows | slice) -> Metres:
        """Return the straight distance between the ends of some segments."""
        return norms(np.subtract(*self.ends(segments)))

    def degrees(self) -> Ints:
        """Return the number of segments at each vertex."""
        count = len(self.xy)
        return np.bincount(self.tail, minlength=count) + np.bincount(self.head, minlength=count)


def _grid_key(lonlat: XY, corners: Floats) -> Ints:
    """Number positions on the finest decimal grid that fits 63 bits: 0.1 mm or less for a city.

    The numbers run up one narrow strip after another. Neighbours on the map are then mostly
    neighbours in memory, which saves searches a third of their time.
    """
    wraps = np.abs(corners[:, 0]).max() > 180 - 1e-6  # 180 degrees east and west are one line

    def columns(rows: slice, digits: int) -> Ints:
        column, half_turn = _on_grid(lonlat[rows, 0], digits), 180 * 10**digits
        return (column + half_turn) % (2 * half_turn) - half_turn if wraps else column

    for digits in range(10, 6, -1):
        (west, south), (east, north) = _on_grid(corners, digits).tolist()
        if wraps:
            column = columns(slice(None), digits)
            west, east = int(column.min()), int(column.max())
        width = round(STRIP_DEGREES * 10**digits)
        if (east - west + width) * (north - south + 1) < 2**63:
            break

    def keys(rows: slice) -> Ints:
        row, column = _on_grid(lonlat[rows, 1], digits) - south, columns(rows, digits) - west
        strip = column // width
        return (strip * (north - south + 1) + row) * width + (column - strip * width)

    return in_batches(keys, len(lonlat))


def _on_grid(degrees: Floats, digits: int) -> Ints:
    return np.rint(degrees * 10**digits).astype(np.int64)
