"""Batches of geometry, as the WKB that QGIS gives, turned into arrays of coordinates."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import shapely
from qgis.core import QgsGeometry, QgsLineString

from ..core.arrays import Floats, Ints

# How the WKB of a type starts. Flat points and lines hold bare coordinates after the header.
POINT, LINE, MULTILINE = (b"\x01" + kind.to_bytes(4, "little") for kind in (1, 2, 5))
POINT_RECORD = np.dtype([("header", "S5"), ("xy", "<f8", 2)])


def geometry_of(wkb: bytes) -> QgsGeometry:
    """Return the geometry that gave some WKB."""
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    return geometry


def flatten(wkb: bytes) -> bytes:
    """Return a geometry without curves, Z or M."""
    geometry = geometry_of(wkb)
    if not geometry.isNull():
        geometry.convertToStraightSegment()
        geometry.get().dropZValue()
        geometry.get().dropMValue()
    return bytes(geometry.asWkb().data())


def points(batch: list[bytes]) -> Floats:
    """Return one point for each feature: itself, else its point on surface, else NaN."""
    data = b"".join(batch)
    if len(data) == POINT_RECORD.itemsize * len(batch):
        records = np.frombuffer(data, POINT_RECORD)
        if (records["header"] == POINT).all():
            return np.array(records["xy"])
    xy = [wkb[5:] if wkb.startswith(POINT) else _point_on_surface(wkb) for wkb in batch]
    return np.frombuffer(b"".join(xy)).reshape(-1, 2)


def join_points(batches: Iterable[Floats]) -> Floats:
    """Join batches of `points`."""
    return np.concatenate([np.empty((0, 2)), *batches])


def lines(batch: list[bytes]) -> tuple[Floats, Ints, Ints]:
    """Return the lines' vertices, the number in each part, and the number in each feature."""
    xy = [wkb[9:] for wkb in batch if wkb.startswith(LINE)]
    if len(xy) == len(batch):
        counts = np.fromiter(map(len, xy), np.int64) // 16
        return np.frombuffer(b"".join(xy)).reshape(-1, 2), counts, counts
    flat = [wkb if wkb.startswith((LINE, MULTILINE)) else flatten(wkb) for wkb in batch]
    readable = [wkb if wkb.startswith((LINE, MULTILINE)) else None for wkb in flat]
    with np.errstate(invalid="ignore"):
        shapes = shapely.from_wkb(np.array(readable, dtype=object), on_invalid="ignore")
    for row in np.flatnonzero(shapely.is_missing(shapes)).tolist():
        shapes[row] = _sound_parts(geometry_of(flat[row]))
    count = shapely.get_num_coordinates
    return shapely.get_coordinates(shapes), count(shapely.get_parts(shapes)), count(shapes)


def _point_on_surface(wkb: bytes) -> bytes:
    geometry = geometry_of(wkb)
    is_single_point = geometry.constGet() is not None and geometry.constGet().nCoordinates() == 1
    point = (geometry if is_single_point else geometry.pointOnSurface()).vertexAt(0)
    return np.array([point.x(), point.y()]).tobytes()


def _sound_parts(geometry: QgsGeometry) -> shapely.MultiLineString:
    """Keep the parts that are lines of two vertices or more, as shapely refuses the others."""
    parts = (part for part in geometry.constParts() if isinstance(part, QgsLineString))
    return shapely.MultiLineString(
        [[(v.x(), v.y()) for v in part.points()] for part in parts if part.numPoints() > 1]
    )
