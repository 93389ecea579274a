"""QGIS's fields and cells, to and from the core's columns."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from qgis.core import QgsField
from qgis.PyQt.QtCore import QMetaType, QVariant

from ..core.arrays import Array
from ..core.table import Column, Kind

TYPES = {
    Kind.INTEGER: QMetaType.Type.Int,
    Kind.LONG: QMetaType.Type.LongLong,
    Kind.REAL: QMetaType.Type.Double,
    Kind.TEXT: QMetaType.Type.QString,
}
# Most formats cannot hold these, so they are read as JSON text.
NESTED = (QMetaType.Type.QVariantMap, QMetaType.Type.QVariantList, QMetaType.Type.QStringList)


def kind_of(field: QgsField) -> Kind:
    """Return the kind nearest to a field's type."""
    return next((kind for kind, known in TYPES.items() if field.type() == known), Kind.TEXT)


def column_of(field: QgsField, values: Array) -> Column:
    """Make a column that remembers its field."""
    return Column(field.name(), values, kind_of(field), None if field.type() in NESTED else field)


def packed(field: QgsField, cells: Sequence[Any]) -> Array:
    """Return a field's cells as an array, which the garbage collector need not walk."""
    kinds = set(map(type, cells))
    if kinds == {float} or (kinds == {int} and max(cells) < 2**63):
        return np.fromiter(cells, dtype=np.int64 if int in kinds else float, count=len(cells))
    if QVariant in kinds:
        cells = [None if type(cell) is QVariant else cell for cell in cells]
    if field.type() in NESTED:
        cells = [None if cell is None else _as_json(cell) for cell in cells]
    elif kind_of(field) is Kind.REAL and kinds <= {float, int, QVariant, type(None)}:
        return np.array(cells, dtype=float)
    elif kinds <= {str, QVariant, type(None)}:
        # Equal words share one object, which saves most of the memory and later lookups.
        words: dict[Any, Any] = {}
        cells = list(map(words.setdefault, cells, cells))
    return np.fromiter(cells, dtype=object, count=len(cells))


def field_of(column: Column) -> QgsField:
    """Return the field to write a column in: its source's type, but none of its constraints."""
    native = column.native
    if native is None:
        return QgsField(column.name, TYPES[column.kind])
    return QgsField(
        column.name, native.type(), "", native.length(), native.precision(), "", native.subType()
    )


def retyped(column: Column) -> Column:
    """Undo reading as text, for a column that is written out: if no cell loses by it."""
    if column.kind is not Kind.TEXT or column.native is None:
        return column
    kind = kind_of(column.native)
    if kind is Kind.TEXT:
        return column
    number, cells = float if kind is Kind.REAL else int, column.values.tolist()
    try:
        meaning = {cell: number(cell) if cell else None for cell in set(cells)}
    except ValueError:
        return replace(column, native=None)
    if len(set(meaning.values()) - {None}) < len(set(filter(None, meaning))):
        return replace(column, native=None)
    return replace(column, kind=kind, values=np.fromiter(map(meaning.get, cells), dtype=object))


def cells_of(column: Column) -> list[Any]:
    """Return a column's values as QGIS accepts them."""
    values = column.values
    if values.dtype.kind != "f":
        return list(values.tolist())
    null = np.isnan(values)
    if column.kind in (Kind.INTEGER, Kind.LONG):
        values = np.rint(np.nan_to_num(values)).astype(np.int64)
    return list((np.where(null, np.array(None), values) if null.any() else values).tolist())


def _as_json(cell: Any) -> str:
    def plain(value: Any) -> str | None:
        return None if isinstance(value, QVariant) else str(value)

    return cell if isinstance(cell, str) else json.dumps(cell, ensure_ascii=False, default=plain)
