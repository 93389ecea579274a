"""GeoDataFrames to tables and back."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import shapely

from ..core.arrays import Floats
from ..core.geometry import ShapeGeometry
from ..core.network.earth import Frame
from ..core.runs.parameters import Layer, Parameter
from ..core.table import Column, Crs, Header, Kind, Table

# Keys of ``DataFrame.attrs``: the description with its privacy label, and the sample's stamp.
ABSTRACT, STAMP = "abstract", "stamp"
# Projections in which x repeats with each turn round the Earth.
CYLINDRICAL = ("Mercator (", "Popular Visualisation", "Equidistant Cylindrical")


def header_of(layer: Layer, frame: Any) -> Header:
    """Describe a frame that was given for a parameter."""
    if not isinstance(frame, pd.DataFrame):
        raise layer.error(f"give a GeoDataFrame, not a {type(frame).__name__}.")
    geometry = frame.active_geometry_name if isinstance(frame, gpd.GeoDataFrame) else None
    names = tuple(str(name) for name in frame.columns if name != geometry)
    if len(set(names)) < len(names):
        raise layer.error("several columns have one name. Rename them.")
    return Header(
        parameter=layer.id,
        names=names,
        has_geometry=geometry is not None,
        crs=None if geometry is None or frame.crs is None else _crs(frame.crs),
        row_count=len(frame),
        first_row=lambda: _first_row(frame, names),
        handle=str(id(frame)),
        stamp=frame.attrs.get(STAMP, ""),
        abstract=frame.attrs.get(ABSTRACT, ""),
    )


def table_of(frame: Any, header: Header, names: Sequence[str]) -> Table:
    """Copy some columns and the geometry. The row ids are the index or, for a MultiIndex, 0 up."""
    labels = {str(label): label for label in frame.columns}
    geometry = None
    if header.has_geometry:
        shapes = np.array(frame.geometry.array)
        geometry = ShapeGeometry(
            shapely.force_2d(shapes) if shapely.has_z(shapes).any() else shapes
        )
    index = pd.RangeIndex(len(frame)) if isinstance(frame.index, pd.MultiIndex) else frame.index
    row_ids = np.array(index, dtype=np.int64 if index.dtype.kind in "iu" else object)
    columns = [_column(name, frame[labels[name]]) for name in names]
    return Table(columns, geometry, header.crs, row_ids, header)


def frame_from(table: Table, abstract: str, stamp: str, *, copy: bool) -> Any:
    """Return a GeoDataFrame or DataFrame. Without `copy`, it takes over the table's arrays."""
    columns = table.with_unique_names(["geometry"]).columns
    frame = pd.DataFrame({column.name: _series(column) for column in columns}, copy=copy)
    if table.geometry is not None:
        crs = None if table.crs is None else table.crs.native
        frame = gpd.GeoDataFrame(
            frame, geometry=gpd.array.from_shapely(table.geometry.shapes(), crs)
        )
    frame.attrs = {name: text for name, text in ((ABSTRACT, abstract), (STAMP, stamp)) if text}
    return frame


def crs_from(parameter: Parameter[Any], value: Any) -> Crs:
    """Read anything that pyproj takes for a CRS."""
    try:
        return _crs(pyproj.CRS.from_user_input(value))
    except pyproj.exceptions.CRSError:
        raise parameter.error("this is not a CRS.") from None


def _first_row(frame: Any, names: Sequence[str]) -> dict[str, Any]:
    first = table_of(frame.iloc[:1], Header(), names)
    return {each.name: cell for each in first.columns for cell in each.values.tolist()}


def _column(name: str, series: Any) -> Column:
    kind, null = series.dtype.kind, series.isna().to_numpy()
    if kind == "f":
        return Column(name, series.to_numpy(float, True, np.nan), Kind.REAL, series.dtype)
    if kind == "i" and not null.any():
        return Column(name, series.to_numpy(np.int64, True), Kind.LONG, series.dtype)
    values = np.array(series.astype(object))
    values[null] = None
    return Column(name, values, Kind.LONG if kind in "iu" else Kind.TEXT, series.dtype)


def _series(column: Column) -> Any:
    values = column.values
    if column.native is not None:
        has_gained_nulls = column.native.kind in "iub" and values.dtype == object
        return (
            pd.array(values)
            if has_gained_nulls
            else pd.Series(values, dtype=column.native, copy=False)
        )
    if column.kind in (Kind.INTEGER, Kind.LONG) and values.dtype.kind == "f":
        whole = pd.Series(np.rint(values))
        return whole.astype("Int64" if whole.hasnans else np.int64)
    return pd.Series(values, copy=False)


@lru_cache(maxsize=32)
def _crs(crs: pyproj.CRS) -> Crs:
    try:
        there, back = (
            partial(_transform, pyproj.Transformer.from_crs(*pair, always_xy=True))
            for pair in ((crs, "EPSG:4326"), ("EPSG:4326", crs))
        )
    except pyproj.exceptions.ProjError:
        return Crs(crs, None)
    if crs.equals("EPSG:4326", ignore_axis_order=True):
        return Crs(crs, Frame())
    period, method = 0.0, crs.coordinate_operation
    if crs.is_geographic:
        period = round(math.tau / crs.axis_info[0].unit_conversion_factor, 6)
    elif method is not None and method.method_name.startswith(CYLINDRICAL):
        period = 360 * float(np.ptp(back(np.array([[0.25, 0.0], [1.25, 0.0]]))[:, 0]))
    return Crs(crs, Frame(there, back, period))


def _transform(transformer: pyproj.Transformer, xy: Floats) -> Floats:
    """Transform rows of x and y. PROJ takes each by itself, and one that fails becomes NaN."""
    if len(xy) == 1:  # pyproj would take an array of one for a scalar, which numpy deprecates
        return _transform(transformer, np.repeat(xy, 2, axis=0))[:1]
    moved = np.column_stack(transformer.transform(xy[:, 0], xy[:, 1]))
    return np.where(np.isfinite(moved).all(axis=1, keepdims=True), moved, np.nan)
