"""Reading an unedited file by columns, through GDAL's Arrow stream."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from osgeo import gdal
from qgis.core import Qgis, QgsField, QgsFields, QgsVectorLayer
from qgis.PyQt.QtCore import QMetaType

from ..core.arrays import Array
from ..core.geometry import Geometry
from ..core.table import Kind, Table
from .fields import TYPES, column_of, kind_of
from .locations import gdal_path, uri_parts
from .wkb import from_wkb

ROWS_AT_ONCE = 65_536
# QGIS reads dates and the like in its own way, so those go through the feature loop.
PLAIN_TYPES = (*TYPES.values(), QMetaType.Type.Bool)


@dataclass(frozen=True)
class ArrowSource:
    """All that GDAL needs to open what a QGIS layer shows. `table` is a name or a number."""

    path: str
    options: tuple[str, ...]
    table: str | int
    subset: str
    fields: QgsFields
    is_utf8: bool

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> ArrowSource | None:
        """Describe a layer, unless it has edits or is more than a filtered table in a file."""
        if (
            layer.providerType() != "ogr"
            or layer.isModified()
            or layer.dataProvider().transaction()
        ):
            return None
        parts, subset = uri_parts(layer), layer.subsetString()
        is_query = subset.lstrip().upper().startswith(("SELECT", "WITH", "--"))
        if is_query or parts.get("geometryType") or not gdal_path(parts):
            return None
        return cls(
            gdal_path(parts),
            tuple(parts.get("openOptions") or ()),
            parts.get("layerName") or parts.get("layerId") or 0,
            subset,
            layer.fields(),
            layer.dataProvider().encoding().upper() in ("UTF-8", ""),
        )

    def can_read(self, names: Sequence[str]) -> bool:
        """Say whether these columns come straight from the file, in types that need no QGIS."""
        return all(
            self.fields.fieldOrigin(self.fields.indexOf(name)) == Qgis.FieldOrigin.Provider
            and self.fields[name].type() in PLAIN_TYPES
            and (self.is_utf8 or (name.isascii() and self.fields[name].isNumeric()))
            for name in names
        )

    def batches(self, names: Sequence[str], with_geometry: bool) -> Iterator[Table]:
        """Yield the rows. GDAL raises or reports an error if it cannot read them all."""
        file = gdal.OpenEx(self.path, gdal.OF_VECTOR, open_options=list(self.options))
        layer = file.GetLayer(self.table)
        if file.GetDriver().GetDescription() == "OSM":
            # Otherwise GDAL also builds, and keeps, the features of the file's other layers.
            file.ExecuteSQL(f"SET interest_layers = {layer.GetName()}")
        if self.subset:
            layer.SetAttributeFilter(self.subset)
        else:
            skipped = [field.GetName() for field in layer.schema if field.GetName() not in names]
            layer.SetIgnoredFields(skipped + ([] if with_geometry else ["OGR_GEOMETRY"]))
        fid, shape = layer.GetFIDColumn() or "OGC_FID", layer.GetGeometryColumn() or "wkb_geometry"
        with layer.GetArrowStreamAsNumPy([f"MAX_FEATURES_IN_BATCH={ROWS_AT_ONCE}"]) as stream:
            for batch in stream:
                fields = [self.fields[name] for name in names]
                yield Table(
                    [column_of(field, _values(field, batch[field.name()])) for field in fields],
                    _geometry(batch[shape]) if with_geometry else None,
                    row_ids=np.array(batch[fid], dtype=np.int64),
                )


def _values(field: QgsField, cells: Any) -> Array:
    """Copy a column out of GDAL's buffer, in the form that the feature loop gives."""
    null, data, kind = np.ma.getmaskarray(cells), np.ma.getdata(cells), kind_of(field)
    if kind is Kind.REAL:
        return np.where(null, np.nan, data.astype(float))
    if kind is not Kind.TEXT and not null.any():
        return data.astype(np.int64)
    values = data.astype(object) if data.dtype.kind != "S" else _decoded(data)
    values[null] = None
    return values


def _decoded(data: Array) -> Array:
    """Decode fixed-width UTF-8, each distinct word once."""
    if data.itemsize <= 8:  # short words, such as answers, sort fastest as numbers
        words, kind = np.unique(data.astype("S8").view(np.uint64), return_inverse=True)
        text = [word.decode(errors="replace") for word in words.view("S8").tolist()]
        return np.array(text, dtype=object)[kind]
    cells = data.tolist()
    meaning = {cell: cell.decode(errors="replace") for cell in set(cells)}
    return np.fromiter(map(meaning.__getitem__, cells), dtype=object, count=len(cells))


def _geometry(cells: Any) -> Geometry:
    null, data = np.ma.getmaskarray(cells), np.ma.getdata(cells)
    if data.dtype.kind == "V" and not null.any():
        return from_wkb(data)
    rows = data.tolist()
    for row in np.flatnonzero(null).tolist():
        rows[row] = b""
    return from_wkb(rows)
