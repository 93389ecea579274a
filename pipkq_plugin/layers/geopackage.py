"""Filling a new GeoPackage by columns, as QGIS's sink spends most of its time making features.

QGIS makes the file and its empty table. Only the rows, their spatial index and the table's extent
and count are written here, as version 1.4 of the OGC standard and GDAL describe them.
"""

from __future__ import annotations

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, closing
from typing import Any

import numpy as np
import shapely
from osgeo import gdal
from qgis.PyQt.QtCore import QMetaType

from ..core.arrays import Array, Floats, Ints, count_up, offsets
from ..core.geometry import Geometry, LineGeometry, PointGeometry
from ..core.progress import Progress
from ..core.table import Column, Table
from .fields import TYPES, cells_of, field_of
from .rtree import load_rtree, outward_boxes
from .sqlite_rows import insert, on_table
from .wkb import POINT, POINT_RECORD, has_bare_lines, lines_to_wkb, to_wkb

ROWS_AT_ONCE, VERTICES_AT_ONCE = 50_000, 200_000
ROWS_SHARE = 0.7  # of the progress bar; the rest is the index's
# A geometry is WKB after this header, whose flags say little-endian and, but for a point, that an
# envelope follows: x least and most, then y.
HEADER = [("magic", "S3"), ("flags", "u1"), ("srs", "<i4")]
LITTLE_ENDIAN, WITH_ENVELOPE = 0b01, 0b10


def is_plain(table: Table) -> bool:
    """Say whether every column holds what SQLite takes as it is: numbers, text or yes and no."""
    plain = (*TYPES.values(), QMetaType.Type.Bool)
    return all(field_of(column).type() in plain for column in table.columns)


def without_flushing() -> AbstractContextManager[None]:
    """Let GDAL write a new GeoPackage as any new file is written, without waiting for the disk.

    The waits take longer than a small run, and only protect old data from a power cut.
    """
    return gdal.config_options({"OGR_SQLITE_PRAGMA": "synchronous=OFF"})


def fill_geopackage(path: str, batches: Iterable[Table], progress: Progress) -> int:
    """Add batches to the one, empty table of a file that nothing else has open. Count the rows."""
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("BEGIN")
        [(name, srs)] = database.execute("SELECT table_name, srs_id FROM gpkg_contents")
        # These keep the index and the count row by row, through functions that only GDAL has.
        triggers = database.execute(
            "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND tbl_name = ?", [name]
        ).fetchall()
        for trigger, _ in triggers:
            database.execute(on_table("DROP TRIGGER {}", trigger))
        rows, extent = 0, np.full((1, 4), np.nan)
        boxes = [np.empty((0, 4), dtype=np.float32)]
        for some in _in_slices(batches, progress.part(0, ROWS_SHARE)):
            columns: list[Any] = [count_up(len(some)) + rows + 1]
            if some.geometry is not None:
                blobs, bounds = _blobs(some.geometry, srs)
                columns.append(blobs)
                boxes.append(outward_boxes(bounds))
                extent = _extent(np.concatenate([extent, bounds]))
            insert(database, name, [*columns, *map(_cells, some.columns)], progress.part(0, 0))
            rows += len(some)
        _record_size(database, rows, extent)
        _index(database, name, boxes, progress.part(ROWS_SHARE, 1))
        for _, sql in triggers:
            database.execute(sql)
        database.execute("COMMIT")
    return rows


def _in_slices(batches: Iterable[Table], progress: Progress) -> Iterator[Table]:
    for batch in batches:
        step = ROWS_AT_ONCE
        if isinstance(batch.geometry, LineGeometry) and len(batch.geometry.xy):
            step = min(step, VERTICES_AT_ONCE * len(batch) // len(batch.geometry.xy) + 1)
        for first in range(0, len(batch), step):
            progress.at(first / len(batch))
            yield batch.take(slice(first, first + step))


def _cells(column: Column) -> Array | list[Any]:
    is_real = field_of(column).type() == QMetaType.Type.Double
    return column.values if is_real else cells_of(column)


def _extent(bounds: Floats) -> Floats:
    west, south, east, north = bounds.T
    return np.array([[*map(np.fmin.reduce, (west, south)), *map(np.fmax.reduce, (east, north))]])


def _blobs(geometry: Geometry, srs: int) -> tuple[list[Any], Floats]:
    """Return each row's stored geometry or None, and its bounds or NaN."""
    bounds = _bounds(geometry)
    if isinstance(geometry, PointGeometry):
        records = np.empty(len(bounds), dtype=[*HEADER, ("wkb", POINT_RECORD)])
        records["flags"], wkb = LITTLE_ENDIAN, records["wkb"]
        wkb["order"], wkb["type"], wkb["xy"] = 1, POINT, geometry.xy
    else:
        records = np.empty(len(bounds), dtype=[*HEADER, ("envelope", "<f8", 4)])
        records["flags"] = LITTLE_ENDIAN | WITH_ENVELOPE
        records["envelope"] = bounds[:, [0, 2, 1, 3]]
    records["magic"], records["srs"] = b"GP", srs
    blobs: list[Any]
    if has_bare_lines(geometry):
        blobs = [*lines_to_wkb(geometry, records)]
    else:
        blobs = records.view(f"V{records.itemsize}").tolist()
        if not isinstance(geometry, PointGeometry):
            blobs = [head + (wkb or b"") for head, wkb in zip(blobs, to_wkb(geometry), strict=True)]
    missing = ~np.logical_and.reduce([*np.isfinite(bounds.T)])
    bounds[missing] = np.nan
    for row in np.flatnonzero(missing).tolist():
        blobs[row] = None
    return blobs, bounds


def _bounds(geometry: Geometry) -> Floats:
    """Return each row's least x and y, and its greatest."""
    if isinstance(geometry, PointGeometry):
        return np.tile(geometry.xy, 2)
    if not has_bare_lines(geometry):
        return np.asarray(shapely.bounds(geometry.shapes()))
    xy, _, in_row = geometry.lines()
    first = offsets(in_row)[:-1]
    return np.column_stack([f.reduceat(x, first) for f in (np.minimum, np.maximum) for x in xy.T])


def _record_size(database: sqlite3.Connection, rows: int, extent: Floats) -> None:
    """Store the count and the extent, as the triggers and GDAL would have."""
    database.execute("UPDATE gpkg_ogr_contents SET feature_count = ?", [rows])
    database.execute(
        "UPDATE gpkg_contents SET min_x = ?, min_y = ?, max_x = ?, max_y = ?", extent[0].tolist()
    )


def _index(
    database: sqlite3.Connection, name: str, batches: list[Array], progress: Progress
) -> None:
    """Fill the spatial index from batches of boxes, in which a row without geometry has NaN."""

    def present() -> tuple[Ints, Array]:
        boxes = np.concatenate(batches)
        rows = np.flatnonzero(~np.isnan(boxes[:, 0]))
        return rows + 1, boxes.take(rows, axis=0)

    ids, boxes = progress.muted.await_call(present)
    if len(ids):
        [(column,)] = database.execute("SELECT column_name FROM gpkg_geometry_columns")
        load_rtree(database, f"rtree_{name}_{column}", ids, boxes, progress)
