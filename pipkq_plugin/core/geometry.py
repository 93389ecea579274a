"""The geometry of a table's rows: flat, without curves, and missing where a row has none.

Points and plain lines are kept as bare coordinates, since making a million shapely objects takes
longer than any search that follows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import shapely

from .arrays import Array, Floats, Ints, expand, offsets

# Every vertex, the number of them in each part, and the number of them in each row.
Vertices: TypeAlias = tuple[Floats, Ints, Ints]
LINE_TYPES = (shapely.GeometryType.LINESTRING, shapely.GeometryType.MULTILINESTRING)


@dataclass(frozen=True)
class PointGeometry:
    """One point a row. `xy` has the shape (rows, 2), and NaN where a row has no point."""

    xy: Floats

    def take(self, rows: Array | slice) -> PointGeometry:
        """Return the given rows."""
        return PointGeometry(self.xy[rows])

    def points(self) -> Floats:
        """Return each row's point."""
        return self.xy

    def lines(self) -> Vertices:
        """Return no vertex for any row."""
        return self.xy[:0], np.zeros(0, dtype=np.int64), np.zeros(len(self.xy), dtype=np.int64)

    def shapes(self) -> Array:
        """Return a shapely point, or None, for each row."""
        shapes, present = np.full(len(self.xy), None), np.isfinite(self.xy).all(axis=1)
        shapes[present] = shapely.points(self.xy[present])
        return shapes


@dataclass(frozen=True)
class LineGeometry:
    """One unbroken line a row. `counts` says how many rows of `xy` each has, in turn."""

    xy: Floats
    counts: Ints

    def take(self, rows: Array | slice) -> LineGeometry:
        """Return the given rows."""
        return LineGeometry(self.xy[_members(self.counts, rows)], self.counts[rows])

    def points(self) -> Floats:
        """Return a point on each line."""
        return ShapeGeometry(self.shapes()).points()

    def lines(self) -> Vertices:
        """Return the vertices."""
        return self.xy, self.counts, self.counts

    def shapes(self) -> Array:
        """Return a shapely line for each row, or None for one of under two vertices."""
        shapes, line = np.full(len(self.counts), None), expand(self.counts)[0]
        whole = self.counts[line] > 1
        if whole.any():
            shapely.linestrings(self.xy[whole], indices=line[whole], out=shapes)
        return shapes


@dataclass(frozen=True)
class MultiLineGeometry:
    """One or more lines a row. `counts` says how many rows of `parts` each has, in turn."""

    parts: LineGeometry
    counts: Ints

    def take(self, rows: Array | slice) -> MultiLineGeometry:
        """Return the given rows."""
        return MultiLineGeometry(self.parts.take(_members(self.counts, rows)), self.counts[rows])

    def points(self) -> Floats:
        """Return a point on each row's lines."""
        return ShapeGeometry(self.shapes()).points()

    def lines(self) -> Vertices:
        """Return the vertices."""
        in_row = np.diff(offsets(self.parts.counts)[offsets(self.counts)])
        return self.parts.xy, self.parts.counts, in_row

    def shapes(self) -> Array:
        """Return a shapely multiline for each row."""
        if not len(self.counts):
            return np.empty(0, dtype=object)
        bounds = offsets(self.parts.counts), offsets(self.counts)
        kind = shapely.GeometryType.MULTILINESTRING
        return np.asarray(shapely.from_ragged_array(kind, self.parts.xy, bounds))


def _members(counts: Ints, runs: Array | slice) -> Ints | slice:
    """Return the elements of some of the runs that have these lengths."""
    first = offsets(counts)
    if isinstance(runs, slice) and runs.step is None:
        start, stop, _ = runs.indices(len(counts))
        return slice(first[start], first[stop])
    run, step = expand(counts[runs])
    return first[:-1][runs][run] + step


@dataclass(frozen=True)
class ShapeGeometry:
    """Any shapely geometry, or None, for each row."""

    objects: Array

    def take(self, rows: Array | slice) -> ShapeGeometry:
        """Return the given rows."""
        return ShapeGeometry(self.objects[rows])

    def points(self) -> Floats:
        """Return each row's point on surface, or NaN. No row affects another's."""
        inner = self.objects.copy()
        with np.errstate(all="ignore"):
            is_wide = shapely.get_num_coordinates(inner) > 1
            is_finite = np.isfinite(shapely.length(inner[is_wide]))
            inner[is_wide] = shapely.point_on_surface(np.where(is_finite, inner[is_wide], None))  # type: ignore[call-overload,unused-ignore]
        found, row = shapely.get_coordinates(inner, return_index=True)
        xy = np.full((len(inner), 2), np.nan)
        xy[row] = found
        return xy

    def lines(self) -> Vertices:
        """Return the vertices of the rows that are lines."""
        lines = self.objects.copy()
        kind = shapely.get_type_id(lines)
        lines[~np.isin(kind, LINE_TYPES)] = None
        in_row = shapely.get_num_coordinates(lines).astype(np.int64)
        in_part = in_row
        if (shapely.get_num_geometries(lines) > 1).any():
            in_part = shapely.get_num_coordinates(shapely.get_parts(lines)).astype(np.int64)
        return shapely.get_coordinates(lines), in_part, in_row

    def shapes(self) -> Array:
        """Return the shapely objects."""
        return self.objects


Geometry: TypeAlias = PointGeometry | LineGeometry | MultiLineGeometry | ShapeGeometry


def count_segments(geometry: Geometry) -> int:
    """Count the straight pieces of the rows that are lines."""
    return int(np.maximum(geometry.lines()[1] - 1, 0).sum())


def join_geometry(batches: Sequence[Geometry]) -> Geometry:
    """Put batches of rows one after another."""
    points = [each for each in batches if isinstance(each, PointGeometry)]
    if len(points) == len(batches):
        return PointGeometry(np.concatenate([np.empty((0, 2)), *(each.xy for each in points)]))
    lines = [each for each in batches if isinstance(each, LineGeometry)]
    if len(lines) == len(batches):
        return LineGeometry(
            np.concatenate([each.xy for each in lines]),
            np.concatenate([each.counts for each in lines]),
        )
    return ShapeGeometry(np.concatenate([each.shapes() for each in batches]))
