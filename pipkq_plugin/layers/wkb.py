"""Batches of WKB, as QGIS and GDAL give and take them, to and from the core's geometry."""

from __future__ import annotations

from itertools import pairwise
from typing import TypeGuard

import numpy as np
import shapely
from qgis.core import Qgis, QgsGeometry, QgsLineString

from ..core.arrays import Array, Ints, count_up, expand, offsets, runs_of
from ..core.geometry import Geometry, LineGeometry, MultiLineGeometry, PointGeometry, ShapeGeometry

# Little-endian WKB starts with a byte 1 and a 32-bit type. Lines and collections then have a
# 32-bit count. Z and M add thousands to the type or, in GDAL's older form, set its top bit.
POINT, LINE, MULTILINE, MULTIPOLYGON = 1, 2, 5, 6
TYPE_END, COUNT_END, VERTEX_BYTES = 5, 9, 16
POINT_RECORD = np.dtype([("order", "u1"), ("type", "<u4"), ("xy", "<f8", 2)])
COUNT_RECORD = np.dtype([("order", "u1"), ("type", "<u4"), ("count", "<u4")])


def from_wkb(batch: Array | list[bytes]) -> Geometry:
    """Read WKB, of one width in a void array or else as bytes, which are empty for no geometry."""
    if isinstance(batch, list):
        sizes = np.fromiter(map(len, batch), np.int64, len(batch))
        data = np.frombuffer(b"".join(batch), np.uint8)
    else:
        sizes, data = np.full(len(batch), batch.itemsize, dtype=np.int64), batch.view(np.uint8)
    present = sizes > 0
    starts = offsets(sizes)[:-1][present]
    kind = np.where(data[starts] == 1, _integers(data, starts + 1), -1)
    if (kind == POINT).all():
        xy = np.full((len(sizes), 2), np.nan)
        xy[present] = data.view(POINT_RECORD)["xy"]
        return PointGeometry(xy)
    if np.isin(kind, (LINE, MULTILINE)).all():
        # A multiline of one part is a line after one more header.
        wrapped = kind == MULTILINE
        if (_integers(data, starts[wrapped] + TYPE_END) == 1).all():
            return _lines(data, starts, sizes, COUNT_END * (1 + wrapped))
    rows = batch if isinstance(batch, list) else batch.tolist()
    kinds = np.full(len(sizes), POINT, dtype=np.int64)
    kinds[present] = kind
    return ShapeGeometry(_shapes(rows, kinds))


def to_wkb(geometry: Geometry) -> list[bytes | None]:
    """Return each row's WKB, or None."""
    if has_bare_lines(geometry):
        return [*lines_to_wkb(geometry, np.empty(len(geometry.counts), dtype=[]))]
    if not isinstance(geometry, PointGeometry):
        return list(shapely.to_wkb(geometry.shapes()).tolist())
    records = np.empty(len(geometry.xy), dtype=POINT_RECORD)
    records["order"], records["type"], records["xy"] = 1, POINT, geometry.xy
    rows: list[bytes | None] = records.view(f"V{POINT_RECORD.itemsize}").tolist()
    for row in np.flatnonzero(~np.isfinite(geometry.xy).all(axis=1)).tolist():
        rows[row] = None
    return rows


def has_bare_lines(geometry: Geometry) -> TypeGuard[LineGeometry | MultiLineGeometry]:
    """Say whether every row is one or more lines that need no shapely to become WKB."""
    is_lines = isinstance(geometry, LineGeometry | MultiLineGeometry)
    return is_lines and bool((geometry.lines()[1] > 1).all())


def lines_to_wkb(geometry: LineGeometry | MultiLineGeometry, prefixes: Array) -> list[bytes]:
    """Return each row's WKB, after the bytes of its record in `prefixes`."""
    xy, in_part, _ = geometry.lines()
    is_multi = isinstance(geometry, MultiLineGeometry)
    in_row = geometry.counts if is_multi else np.ones(len(in_part), dtype=np.int64)
    before_row = prefixes.itemsize + COUNT_END * is_multi
    # Where each row and each part starts follows from the rows, parts and vertices before it.
    first_part, first_vertex = offsets(in_row), offsets(in_part)
    part_at = COUNT_END * count_up(len(first_vertex)) + VERTEX_BYTES * first_vertex
    row_at = part_at[first_part] + before_row * count_up(len(first_part))
    part_at = part_at[:-1] + before_row * (runs_of(first_part) + 1)
    vertex_at = (part_at + COUNT_END - VERTEX_BYTES * first_vertex[:-1]).take(runs_of(first_vertex))
    vertex_at += VERTEX_BYTES * count_up(len(xy))

    data = np.empty(row_at[-1], dtype=np.uint8)
    _put(data, row_at[:-1], prefixes)
    if is_multi:
        _put(data, row_at[:-1] + prefixes.itemsize, _headers(MULTILINE, in_row))
    _put(data, part_at, _headers(LINE, in_part))
    _put(data, vertex_at, np.ascontiguousarray(xy, dtype="<f8").view(f"V{VERTEX_BYTES}")[:, 0])
    whole = data.tobytes()
    return [whole[start:end] for start, end in pairwise(row_at.tolist())]


def _headers(kind: int, counts: Ints) -> Array:
    headers = np.empty(len(counts), dtype=COUNT_RECORD)
    headers["order"], headers["type"], headers["count"] = 1, kind, counts
    return headers


def _records(data: Array, width: int) -> Array:
    """View bytes as records that start at every byte, and so overlap."""
    return np.ndarray(max(len(data) - width + 1, 0), f"V{width}", data, strides=(1,))


def _put(data: Array, starts: Ints, records: Array) -> None:
    if records.nbytes:
        _records(data, records.itemsize)[starts] = records.view(f"V{records.itemsize}")


def _integers(data: Array, starts: Ints) -> Ints:
    return _records(data, 4)[starts].view("<u4").astype(np.int64)


def _lines(data: Array, starts: Ints, sizes: Ints, header: Ints) -> LineGeometry:
    """Keep the bytes that follow each line's header, which are bare coordinates."""
    present, counts = sizes > 0, np.zeros(len(sizes), dtype=np.int64)
    counts[present] = (sizes[present] - header) // VERTEX_BYTES
    line, step = expand(counts[present])
    vertices = _records(data, VERTEX_BYTES)[(starts + header).take(line) + VERTEX_BYTES * step]
    return LineGeometry(vertices.view("<f8").reshape(-1, 2), counts)


def _shapes(rows: list[bytes], kinds: Ints) -> Array:
    """Parse with shapely, after QGIS has straightened the curves that it does not know."""
    wkb = np.fromiter((each or None for each in rows), dtype=object, count=len(rows))
    for row in np.flatnonzero((kinds < 0) | (kinds % 2**31 % 1000 > MULTIPOLYGON)).tolist():
        straight = _geometry(rows[row])
        straight.convertToStraightSegment()
        wkb[row] = bytes(straight.asWkb().data()) or None
    with np.errstate(invalid="ignore"):
        shapes = shapely.from_wkb(wkb, on_invalid="ignore")
        for row in np.flatnonzero(shapely.is_missing(shapes) & wkb.astype(bool)).tolist():
            shapes[row] = _mended(_geometry(wkb[row]))
        return (
            shapes
            if (kinds <= MULTIPOLYGON).all() and (kinds > 0).all()
            else shapely.force_2d(shapes)
        )


def _geometry(wkb: bytes) -> QgsGeometry:
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    return geometry


def _mended(geometry: QgsGeometry) -> shapely.Geometry | None:
    """Save what can be saved of a shape that shapely refuses, such as a part of one vertex."""
    if geometry.type() != Qgis.GeometryType.Line:
        return shapely.from_wkb(bytes(geometry.makeValid().asWkb().data()) or None, "ignore")
    parts = (part for part in geometry.constParts() if isinstance(part, QgsLineString))
    return shapely.MultiLineString(
        [[(v.x(), v.y()) for v in part.points()] for part in parts if part.numPoints() > 1]
    )
