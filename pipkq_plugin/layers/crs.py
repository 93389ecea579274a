"""Coordinate transforms on whole arrays."""

from __future__ import annotations

import struct
from functools import partial

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
    QgsUnitTypes,
)

from ..core.arrays import Floats
from ..core.network.earth import Frame
from ..core.table import Crs

LINE_HEADER = struct.Struct("<BII")
POINTS_AT_ONCE = 200_000


def wgs84() -> QgsCoordinateReferenceSystem:
    """Return longitude and latitude on WGS 84."""
    return QgsCoordinateReferenceSystem("EPSG:4326")


def crs_of(crs: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext) -> Crs | None:
    """Describe a CRS to the core. QGIS transforms it, so the project's datum choices hold."""
    if not crs.isValid():
        return None
    on_earth = QgsCoordinateTransform(crs, wgs84(), context).isValid()
    return Crs(crs, _frame(crs, context) if on_earth else None)


def _frame(crs: QgsCoordinateReferenceSystem, context: QgsCoordinateTransformContext) -> Frame:
    from_lonlat = partial(transform, source=wgs84(), target=crs, context=context)
    period = 0.0
    if crs.isGeographic():
        period = 360 * QgsUnitTypes.fromUnitToUnitFactor(Qgis.DistanceUnit.Degrees, crs.mapUnits())
    elif crs.projectionAcronym() in ("merc", "webmerc", "eqc"):
        period = 360 * float(np.ptp(from_lonlat(np.array([[0.25, 0.0], [1.25, 0.0]]))[:, 0]))
    return Frame(
        partial(transform, source=crs, target=wgs84(), context=context), from_lonlat, period
    )


def transform(
    xy: Floats,
    source: QgsCoordinateReferenceSystem,
    target: QgsCoordinateReferenceSystem,
    context: QgsCoordinateTransformContext,
) -> Floats:
    """Transform rows of x and y. A point that fails becomes NaN and changes no other point."""
    if source == target:
        return xy
    operation = QgsCoordinateTransform(source, target, context)
    operation.disableFallbackOperationHandler(True)
    moved = np.full(xy.shape, np.nan)
    rows = np.flatnonzero(np.isfinite(xy).all(axis=1))
    batches = np.array_split(rows, len(rows) // POINTS_AT_ONCE + 1) if len(rows) else []
    while batches:
        rows = batches.pop()
        line = QgsGeometry()
        line.fromWkb(LINE_HEADER.pack(1, 2, len(rows)) + xy[rows].astype("<f8").tobytes())
        try:
            line.transform(operation)
        except QgsCsException:
            whole = False
        else:
            moved[rows] = np.frombuffer(line.asWkb().data(), offset=LINE_HEADER.size).reshape(-1, 2)
            whole = not operation.fallbackOperationOccurred() or len(rows) == 1
        # One bad point makes QGIS refuse the batch, or move all of it by a rougher operation.
        if not whole and len(rows) > 1:
            moved[rows] = np.nan
            batches += np.array_split(rows, 2)
    return np.where(np.isfinite(moved).all(axis=1, keepdims=True), moved, np.nan)
