"""Writing a sheet, and making sure that every row arrived."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import shapely
from qgis.core import (
    QgsFeature,
    QgsFeatureSink,
    QgsGeometry,
    QgsLayerMetadata,
    QgsProcessingContext,
    QgsProcessingUtils,
    QgsProviderRegistry,
)

from ..core.arrays import Array
from ..core.errors import PipkqError
from ..core.progress import Progress, one_ahead
from .sheet import Sheet

ROWS_AT_ONCE = 1_000


def fill(sink: Any, sheet: Sheet, name: str, progress: Progress) -> None:
    """Add a sheet's rows to a feature sink."""
    for number, features in enumerate(one_ahead(_batches(sheet))):
        progress.at(number * ROWS_AT_ONCE / len(sheet))
        if not sink.addFeatures(features, QgsFeatureSink.Flag.FastInsert):
            raise unwritten(name, sink.lastError())
    if not sink.flushBuffer():
        raise unwritten(name, sink.lastError())


def _batches(sheet: Sheet) -> Iterator[list[QgsFeature]]:
    """Yield the rows as features. Two sets take turns: one is written while the other is filled."""
    fields, geometry = sheet.fields(), QgsGeometry()
    blanks = [QgsFeature(fields) for _ in range(min(len(sheet), 2 * ROWS_AT_ONCE))]
    for first in range(0, len(sheet), ROWS_AT_ONCE):
        some = slice(first, first + ROWS_AT_ONCE)
        features = blanks[first % len(blanks) :][: min(ROWS_AT_ONCE, len(sheet) - first)]
        rows = map(list, zip(*(column.cells(some) for column in sheet.columns), strict=True))
        shapes = [None] * len(features) if sheet.shapes is None else _wkb(sheet.shapes[some])
        for feature, row, wkb in zip(features, rows, shapes, strict=True):
            feature.setAttributes(row)
            if wkb is None:
                feature.clearGeometry()
            else:
                geometry.fromWkb(wkb)
                feature.setGeometry(geometry)
        yield features


def _wkb(shapes: Array) -> list[bytes | None]:
    return list((shapely.to_wkb(shapes) if shapely.is_geometry(shapes).any() else shapes).tolist())


def confirm(
    destination: str,
    rows: int,
    metadata: QgsLayerMetadata | None,
    name: str,
    context: QgsProcessingContext,
) -> None:
    """Open a closed output again, count its rows, and store its metadata.

    A file is committed only when its sink is destroyed, and QGIS reports no failure at that point.
    """
    layer, scratch = context.getMapLayer(destination), QgsProcessingContext()
    if layer is None:
        layer = QgsProcessingUtils.mapLayerFromString(
            destination, scratch, True, QgsProcessingUtils.LayerHint.Vector
        )
    if rows and (layer is None or 0 <= layer.featureCount() < rows):
        raise unwritten(name, "rows are missing from it")
    if layer is not None and metadata is not None:
        layer.setMetadata(metadata)
        if layer.providerType() == "ogr":
            source = layer.source()
            del layer, scratch  # a GeoPackage that is open for reading would log errors
            _store_metadata(source, metadata, name)


def _store_metadata(source: str, metadata: QgsLayerMetadata, name: str) -> None:
    """Save metadata inside a GeoPackage, or beside a file of another format."""
    registry = QgsProviderRegistry.instance()
    parts = registry.decodeUri("ogr", source)
    parts["layerName"] = parts.get("layerName") or Path(parts["path"]).stem
    saved, reason = registry.saveLayerMetadata("ogr", registry.encodeUri("ogr", parts), metadata)
    if not saved:
        raise unwritten(name, reason)


def unwritten(name: str, reason: str) -> PipkqError:
    """Return the error for an output that could not be written."""
    reason = " ".join(reason.split())
    return PipkqError(
        f"{name}: the output could not be written ({reason}). Is the disk full, or the file in use?"
    )
