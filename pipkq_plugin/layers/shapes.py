"""Features' geometry as arrays of coordinates."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import shapely
from qgis.core import QgsCurve, QgsFeature, QgsGeometry

from ..core.arrays import Floats, Ints

# The first bytes of the WKB of a line or multiline, flat or with Z, which shapely can read.
PLAIN_LINES = {b"\x01" + kind.to_bytes(4, "little") for kind in (2, 5, 1002, 1005)}


def points(features: list[QgsFeature]) -> Floats:
    """Return one point for each feature: itself, else its point on surface, else NaN."""
    return np.array([_point(feature.geometry()) for feature in features])


def join_points(batches: Iterable[Floats]) -> Floats:
    """Join batches of `points`."""
    return np.concatenate([np.empty((0, 2)), *batches])


def lines(features: list[QgsFeature]) -> tuple[Floats, Ints, Ints]:
    """Return the lines' vertices, the number in each part, and the number in each feature."""
    wkb = [feature.geometry().asWkb().data() for feature in features]
    plain = np.array([data if data[:5] in PLAIN_LINES else None for data in wkb], dtype=object)
    with np.errstate(invalid="ignore"):
        shapes = shapely.from_wkb(plain, on_invalid="ignore")
    for row in np.flatnonzero(shapely.is_missing(shapes)).tolist():
        shapes[row] = _straight(features[row].geometry())
    parts = shapes if (shapely.get_type_id(shapes) == 1).all() else shapely.get_parts(shapes)
    count = shapely.get_num_coordinates
    return shapely.get_coordinates(shapes), count(parts), count(shapes)


def _point(geometry: QgsGeometry) -> tuple[float, float]:
    try:
        point = geometry.asPoint()
    except (TypeError, ValueError):
        point = geometry.pointOnSurface().vertexAt(0)
    return point.x(), point.y()


def _straight(geometry: QgsGeometry) -> shapely.MultiLineString:
    """Flatten curves, and leave out M values and parts that are not lines."""
    parts = (part.curveToLine() for part in geometry.constParts() if isinstance(part, QgsCurve))
    return shapely.MultiLineString(
        [[(v.x(), v.y()) for v in part.points()] for part in parts if part.numPoints() > 1]
    )
