"""Adding a table's rows to a feature sink."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from qgis.core import Qgis, QgsFeature, QgsFeatureSink, QgsFields, QgsGeometry, QgsWkbTypes

from ..core.errors import PipkqError
from ..core.progress import Progress, one_ahead
from ..core.runs.parameters import Shape
from ..core.table import Column, Kind, Table
from .fields import cells_of, field_of
from .wkb import to_wkb

ROWS_AT_ONCE = 1_000
WKB_TYPES = {
    Shape.NONE: Qgis.WkbType.NoGeometry,
    Shape.POINT: Qgis.WkbType.Point,
    Shape.LINE: Qgis.WkbType.LineString,
    Shape.MULTILINE: Qgis.WkbType.MultiLineString,
    Shape.POLYGON: Qgis.WkbType.Polygon,
    Shape.MULTIPOLYGON: Qgis.WkbType.MultiPolygon,
}
# What a spreadsheet would run. A plain number with a sign is safe, and so is a lone dash.
FORMULA = re.compile(r"(?![-+][0-9.,]*\Z)\s*[-=+@]")


def fields_of(table: Table) -> QgsFields:
    """Return the fields to write a table in."""
    fields = QgsFields()
    for column in table.columns:
        fields.append(field_of(column))
    return fields


def without_formulas(table: Table) -> Table:
    """Put an apostrophe before each name and cell that a spreadsheet would take for a formula."""

    def safe(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    def safe_column(column: Column) -> Column:
        if column.kind is Kind.TEXT:
            column = replace(column, values=np.fromiter(map(safe, column.values), dtype=object))
        return column.named(safe(column.name))

    return replace(table, columns=[safe_column(column) for column in table.columns])


def fill(sink: Any, table: Table, output: str, progress: Progress) -> None:
    """Add a table's rows to a feature sink."""
    for number, features in enumerate(one_ahead(_batches(table))):
        progress.at(number * ROWS_AT_ONCE / len(table))
        if not sink.addFeatures(features, QgsFeatureSink.Flag.FastInsert):
            raise unwritten(output, sink.lastError())
    if not sink.flushBuffer():
        raise unwritten(output, sink.lastError())


def unwritten(output: str, reason: str) -> PipkqError:
    """Return the error for an output that could not be written."""
    return PipkqError(
        f"{output}: the output could not be written ({' '.join(reason.split())}). Is the disk "
        "full, or the file in use?"
    )


def _batches(table: Table) -> Iterator[list[QgsFeature]]:
    """Yield the rows as features. Two sets take turns: one is written while the other is filled."""
    fields, geometry = fields_of(table), QgsGeometry()
    blanks = [QgsFeature(fields) for _ in range(min(len(table), 2 * ROWS_AT_ONCE))]
    for first in range(0, len(table), ROWS_AT_ONCE):
        some = table.take(slice(first, first + ROWS_AT_ONCE))
        features = blanks[first % len(blanks) :][: len(some)]
        rows = map(list, zip(*map(cells_of, some.columns), strict=True))
        shapes = [None] * len(some) if some.geometry is None else to_wkb(some.geometry)
        for feature, row, wkb in zip(features, rows, shapes, strict=True):
            feature.setAttributes(row)
            if wkb is None:
                feature.clearGeometry()
            else:
                geometry.fromWkb(wkb)
                feature.setGeometry(geometry)
        yield features


def example_shape(kind: Qgis.WkbType) -> shapely.Geometry | None:
    """Return a small geometry that a layer of some type can hold."""
    square = shapely.box(0, 0, 1, 1)
    return {
        Qgis.GeometryType.Point: square.centroid,
        Qgis.GeometryType.Line: shapely.LineString(square.exterior),
        Qgis.GeometryType.Polygon: square,
    }.get(QgsWkbTypes.geometryType(kind))
