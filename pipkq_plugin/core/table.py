"""The table: the one form in which data enters and leaves the core."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

import numpy as np

from .arrays import Array, Bools, Floats
from .errors import PipkqError
from .geometry import Geometry, PointGeometry, ShapeGeometry, join_geometry
from .network.earth import Frame
from .parsing.headers import header_advice, list_columns
from .parsing.values import fold, quote

RESERVED_NAMES = ("fid", "geom")  # GeoPackage keeps these for itself


class Kind(Enum):
    """The type that a column is written with."""

    INTEGER = auto()
    LONG = auto()
    REAL = auto()
    TEXT = auto()


@dataclass(frozen=True)
class Column:
    """A named array: of int64, of float64 with NaN for null, or of objects with None for null.

    `native` is an input column's type as its interface knows it, such as a ``QgsField``. The core
    only carries it along, so that ids and copied fields are written with the type they came in.
    """

    name: str
    values: Array
    kind: Kind
    native: Any = None

    def take(self, rows: Array | slice) -> Column:
        """Return the given rows."""
        return replace(self, values=self.values[rows])

    def named(self, name: str) -> Column:
        """Return the column under another name."""
        return replace(self, name=name)

    def is_blank(self) -> Bools:
        """Mark the nulls and the empty texts."""
        if self.values.dtype == object:
            return np.array([cell is None or cell == "" for cell in self.values.tolist()], bool)
        return np.isnan(self.values)


def integers(name: str, values: Array) -> Column:
    """Make a column of whole numbers. Floats are rounded, and NaN is null."""
    return Column(name, values, Kind.INTEGER)


def reals(name: str, values: Array) -> Column:
    """Make a column of real numbers, in which NaN is null."""
    return Column(name, values.astype(float, copy=False), Kind.REAL)


def texts(name: str, values: Iterable[str | None]) -> Column:
    """Make a column of text."""
    return Column(name, np.fromiter(values, dtype=object), Kind.TEXT)


@dataclass(frozen=True)
class Crs:
    """A coordinate system: the interface's own object, and its `frame` if it lies on Earth."""

    native: Any
    frame: Frame | None = field(compare=False)


def frame_of(crs: Crs | None, parameter: str) -> Frame:
    """Return how a CRS lies on Earth, or blame the parameter that it came from."""
    if crs is None:
        raise PipkqError(
            f"{parameter}: the layer has no CRS. Assign the one that its coordinates are in."
        )
    if crs.frame is None:
        raise PipkqError(f"{parameter}: the layer's CRS has no known position on Earth.")
    return crs.frame


@dataclass(frozen=True)
class Header:
    """What is known of an input before any row is read.

    Attributes
    ----------
    parameter
        The id of the parameter that it was given for.
    names
        All its columns, whether or not they are then read.
    row_numbers
        The columns that the source keeps as its key, such as ``fid``.
    row_count
        An estimate; negative if there is none.
    source
        A lasting name for where the rows are kept; empty for temporary data.
    handle
        Tells this object from any other in the same program.
    stamp
        Set on the sample's layers, each of which is a dataset of its own.
    abstract
        Its description, which holds its privacy label if it has one.
    coupling
        How one row could change how the others are read, and what to do; empty if none can.
    first_row
        Reads the first row's cells by column name, as some survey tools put a second header there.
    path, other_tables
        Its file if it has one, and the other sheets or tables in that file.
    osm_nodes, osm_areas
        For the lines of an OpenStreetMap file, they read its gates and signs, and its squares.
    """

    parameter: str = ""
    names: tuple[str, ...] = ()
    has_geometry: bool = False
    crs: Crs | None = None
    row_numbers: tuple[str, ...] = ()
    row_count: int = -1
    source: str = ""
    handle: str = ""
    stamp: str = ""
    abstract: str = ""
    coupling: str = ""
    first_row: Callable[[], Mapping[str, Any]] = dict
    path: str = ""
    other_tables: tuple[str, ...] = ()
    osm_nodes: Callable[[], Table] | None = None
    osm_areas: Callable[[], Table] | None = None

    def find(self, wanted: str) -> str | None:
        """Return the name of a column as it is spelt here, letter case and outer spaces aside."""
        if wanted in self.names:
            return wanted
        alike = [name for name in self.names if fold(name) == fold(wanted)]
        if len(alike) > 1:
            raise PipkqError(
                f"{self.parameter}: several columns are named {quote(wanted)}. Rename one."
            )
        return alike[0] if alike else None

    def require(self, wanted: str, parameter: str, way_out: str = "") -> str:
        """Find a column that must be there, on behalf of a parameter."""
        if (name := self.find(wanted)) is not None:
            return name
        raise PipkqError(
            f"{parameter}: {self.parameter} has no column {quote(wanted)}, only "
            f"{list_columns(self.names, self.names)}. {way_out}".rstrip()
            + self.advice
        )

    @property
    def advice(self) -> str:
        """What to add to a message about a missing column."""
        return header_advice(self.names, self.first_row(), self.other_tables)


@dataclass(frozen=True)
class Table:
    """Columns and, unless it is a plain table, geometry with its CRS.

    An input also has its `header`, and `row_ids` holds its feature ids or index.
    """

    columns: Sequence[Column]
    geometry: Geometry | None = None
    crs: Crs | None = None
    row_ids: Array | None = None
    header: Header = field(default_factory=Header)

    def __len__(self) -> int:
        return len(self.columns[0].values if self.row_ids is None else self.row_ids)

    def __getitem__(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise KeyError(name)

    def ids(self, name: str = "") -> Column:
        """Return an id column or, without a name, the row ids."""
        if name:
            return self[name]
        rows = np.arange(len(self), dtype=np.int64) if self.row_ids is None else self.row_ids
        return Column("id", rows, Kind.TEXT if rows.dtype == object else Kind.LONG)

    def take(self, rows: Array | slice) -> Table:
        """Return the given rows."""
        return replace(
            self,
            columns=[column.take(rows) for column in self.columns],
            geometry=None if self.geometry is None else self.geometry.take(rows),
            row_ids=None if self.row_ids is None else self.row_ids[rows],
        )

    def with_unique_names(self, reserved: Iterable[str] = ()) -> Table:
        """Give a suffix to each column whose name is reserved, or taken by an earlier one."""
        taken, columns = {name.casefold() for name in (*RESERVED_NAMES, *reserved)}, []
        for column in self.columns:
            name, number = column.name, 1
            while name.casefold() in taken:
                number += 1
                name = f"{column.name}_{number}"
            taken.add(name.casefold())
            columns.append(column.named(name))
        return replace(self, columns=columns)


def point_table(columns: Sequence[Column], xy: Floats, crs: Crs | None) -> Table:
    """Make a table of points from rows of x and y."""
    return Table(columns, PointGeometry(xy), crs)


def shape_table(columns: Sequence[Column], shapes: Array, crs: Crs | None) -> Table:
    """Make a table from shapely geometries."""
    return Table(columns, ShapeGeometry(shapes), crs)


def join_values(batches: Sequence[Array]) -> Array:
    """Join one column's batches, and change no value's type."""
    if len({batch.dtype for batch in batches}) == 1:
        return np.concatenate(batches)
    return np.concatenate([np.empty(0, dtype=object), *batches])


def join_tables(batches: Sequence[Table]) -> Table:
    """Put one or more batches with the same columns one after another."""
    first = batches[0]
    if len(batches) == 1:
        return first
    shapes = [each.geometry for each in batches if each.geometry is not None]
    ids = [each.row_ids for each in batches if each.row_ids is not None]
    return replace(
        first,
        columns=[
            replace(column, values=join_values([each.columns[n].values for each in batches]))
            for n, column in enumerate(first.columns)
        ],
        geometry=join_geometry(shapes) if shapes else None,
        row_ids=np.concatenate(ids) if ids else None,
    )
