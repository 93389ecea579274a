"""A layer that is about to be written: plain columns, and geometry from shapely or as WKB."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsField, QgsFields
from qgis.PyQt.QtCore import QMetaType

from ..core.arrays import Array, Floats
from .shapes import POINT, POINT_RECORD

# Names that GeoPackage keeps for itself.
RESERVED = ("fid", "geom")


@dataclass(frozen=True)
class Column:
    """A field and its values, in which NaN is null."""

    field: QgsField
    values: Array

    def take(self, rows: Array) -> Column:
        """Return the given rows."""
        return Column(self.field, self.values[rows])

    def cells(self, rows: slice) -> list[Any]:
        """Return some values as QGIS accepts them."""
        values = self.values[rows]
        if values.dtype.kind != "f":
            return list(values.tolist())
        null = np.isnan(values)
        if self.field.type() == QMetaType.Type.Int:
            values = np.rint(np.nan_to_num(values)).astype(np.int64)
        return list((np.where(null, np.array(None), values) if null.any() else values).tolist())


def integers(name: str, values: Array) -> Column:
    """Make a column of whole numbers."""
    return Column(QgsField(name, QMetaType.Type.Int), values)


def reals(name: str, values: Array) -> Column:
    """Make a column of real numbers."""
    return Column(QgsField(name, QMetaType.Type.Double), values.astype(float))


def texts(name: str, values: Iterable[str | None]) -> Column:
    """Make a column of text."""
    return Column(QgsField(name, QMetaType.Type.QString), np.fromiter(values, dtype=object))


def like(original: QgsField, name: str, values: Array) -> Column:
    """Make a column with the type of an input's field, but none of its constraints."""
    copy = QgsField(
        name, original.type(), "", original.length(), original.precision(), "", original.subType()
    )
    return Column(copy, values)


def point_shapes(xy: Floats) -> Array:
    """Make the WKB of points, with None where there are no coordinates."""
    records = np.zeros(len(xy), dtype=POINT_RECORD)
    records["header"], records["xy"] = POINT, xy
    shapes = np.fromiter(records.view("V21").tolist(), dtype=object, count=len(xy))
    shapes[~np.isfinite(xy).all(axis=1)] = None
    return shapes


@dataclass(frozen=True)
class Sheet:
    """Columns, and geometry unless it is a table. `style` names its look in the styles module."""

    style: str
    columns: Sequence[Column]
    shapes: Array | None = None
    geometry_type: Qgis.WkbType = Qgis.WkbType.NoGeometry
    crs: QgsCoordinateReferenceSystem = field(default_factory=QgsCoordinateReferenceSystem)

    def __len__(self) -> int:
        return len(self.columns[0].values)

    def fields(self) -> QgsFields:
        """Return the fields. One whose name is taken by an earlier one gets a suffix."""
        fields, taken = QgsFields(), set(RESERVED)
        for column in self.columns:
            copy, number = QgsField(column.field), 1
            while copy.name().casefold() in taken:
                number += 1
                copy.setName(f"{column.field.name()}_{number}")
            taken.add(copy.name().casefold())
            fields.append(copy)
        return fields
