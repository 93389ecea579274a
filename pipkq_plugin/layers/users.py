"""Reading the user-preference table. Each row is read on its own, and no cell stops the reading."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem

from ..core import limits
from ..core.arrays import Bools, Ints
from ..core.errors import PipkqError
from ..core.preferences.answers import DISTANCE, NO, UNDECLARED, UNKNOWN, YES, Answers
from ..core.progress import SILENT, Progress
from ..core.users import Users, merge_rows
from .crs import frame_of, wgs84
from .points import Points, id_values, read_points
from .source import Rows, Source
from .values import (
    BLANK_WORDS,
    NO_WORDS,
    YES_WORDS,
    BadCell,
    bare_number,
    canonical_id,
    cell_numbers,
    fold,
    map_distinct,
    quote,
)

UNREADABLE = -2
CELL_ADVICE = (
    "Cells should be yes, no or empty; for ratings, set MATTERS_FROM to the lowest that means yes."
)


@dataclass(frozen=True)
class UserOptions:
    """The users' parameters. `column_map` pairs criteria with columns of other names."""

    id_field: str = ""
    key_field: str = ""
    matters_from: float | None = None
    column_map: Mapping[str, str] = field(default_factory=dict)
    x_field: str = ""
    y_field: str = ""
    xy_crs: QgsCoordinateReferenceSystem = field(default_factory=wgs84)


@dataclass(frozen=True)
class UserTable:
    """One record for each person, and what was amiss in the rows.

    `bad_cells` refers to `rows`, which has a point for every row of the layer.
    """

    users: Users
    points: Points
    rows: Points
    bad_cells: list[BadCell]
    without_id: Points
    merged_rows: int


def item_columns(
    source: Source, criteria: Sequence[str], column_map: Mapping[str, str]
) -> dict[str, int]:
    """Return each asked item's column, in the order of the table."""
    known = {fold(name) for name in (*criteria, DISTANCE)}
    mapped = {fold(criterion): column for criterion, column in column_map.items()}
    for stranger in mapped.keys() - known:
        raise PipkqError(f"COLUMN_MAP: {quote(stranger)} is not one of the criteria.")
    way_out = "Each criterion needs a column of its name, or a row in COLUMN_MAP. "
    columns = {}
    for name in (*criteria, DISTANCE):
        if fold(name) in mapped:
            columns[name] = source.field(mapped[fold(name)], "COLUMN_MAP")
        elif name != DISTANCE or source.find(name) is not None:
            columns[name] = source.field(name, "USERS", way_out)
    return dict(sorted(columns.items(), key=lambda pair: pair[1]))


def read_users(
    source: Source,
    criteria: Sequence[str],
    options: UserOptions,
    progress: Progress = SILENT,
    *,
    private: bool = False,
) -> UserTable:
    """Read the table. A private run takes ids such as 7 and 007 as one person."""
    id_index = source.optional_field(options.id_field, "USER_ID")
    key_index = source.optional_field(options.key_field, "KEY_FIELD")
    columns = item_columns(source, criteria, options.column_map)
    items = (*columns, DISTANCE) if DISTANCE not in columns else tuple(columns)
    if source.features.featureCount() > limits.USERS:
        raise PipkqError(
            f"USERS: the table has more rows than the limit of {limits.USERS:,}. Split it by area."
        )
    points, rows = _read_positions(
        source, id_index, [key_index, *columns.values()], options, progress.part(0, 0.6)
    )

    count, bad_cells = len(rows.fids), []
    cells = np.empty((count, len(columns)), dtype=np.int8)
    for item, index in enumerate(columns.values()):
        progress.at(0.6 + 0.3 * item / len(columns))
        cells[:, item] = map_distinct(
            rows.columns[index], partial(_cell, matters_from=options.matters_from)
        )
        bad_cells += _bad_cells(source, rows, index, cells[:, item] == UNREADABLE, CELL_ADVICE)
    declared = np.full(count, UNDECLARED)
    if key_index is not None:
        names = {
            fold(source.fields.at(index).name()): items.index(name)
            for name, index in columns.items()
        }
        names |= {fold(name): item for item, name in enumerate(items)} | dict.fromkeys(
            BLANK_WORDS, UNDECLARED
        )
        declared[:] = map_distinct(
            rows.columns[key_index], lambda text: names.get(text, UNREADABLE)
        )
        advice = f"KEY_FIELD should be empty or one of {', '.join(items)}."
        bad_cells += _bad_cells(source, rows, key_index, declared == UNREADABLE, advice)

    unreadable = (cells == UNREADABLE).any(axis=1) | (declared == UNREADABLE)
    empty = (
        (cells == UNKNOWN).all(axis=1) & (declared == UNDECLARED) & np.isnan(points.xy).all(axis=1)
    )
    named = ~empty
    person = np.arange(count)
    if id_index is not None:
        person, named = _people(rows.columns[id_index].tolist(), private=private)
    kept = np.flatnonzero(named)
    answers = Answers(items, np.maximum(cells, UNKNOWN), np.maximum(declared, UNDECLARED)).take(
        kept
    )
    person = np.unique(person[kept], return_inverse=True)[1]
    users, lead = merge_rows(Users(points.space[kept], answers, unreadable[kept]), person)
    return UserTable(
        users,
        points.take(kept[lead]),
        points,
        bad_cells,
        points.take(~named & ~empty),
        len(kept) - len(lead),
    )


def _read_positions(
    source: Source,
    id_index: int | None,
    fields: list[int | None],
    options: UserOptions,
    progress: Progress,
) -> tuple[Points, Rows]:
    if source.has_geometry and not (options.x_field or options.y_field):
        return read_points(source, id_index, fields, progress)
    if not (options.x_field and options.y_field):
        raise PipkqError(
            "X_FIELD, Y_FIELD: choose both, as USERS is a table without geometry or one of them "
            "is set."
        )
    axes = source.field(options.x_field, "X_FIELD"), source.field(options.y_field, "Y_FIELD")
    frame = frame_of(options.xy_crs, source.transform_context, "XY_CRS")
    rows = source.read([id_index, *axes, *fields], None, progress)
    xy = np.column_stack([cell_numbers(rows.columns[axis]) for axis in axes])
    ids, id_field = id_values(rows, id_index), source.id_field(id_index)
    return Points(source, options.xy_crs, id_field, rows.fids, ids, xy, frame.to_space(xy)), rows


def _cell(text: str, matters_from: float | None) -> int:
    if text in BLANK_WORDS:
        return UNKNOWN
    if text in YES_WORDS or text in NO_WORDS:
        return YES if text in YES_WORDS else NO
    number = bare_number(text)
    if matters_from is None or math.isnan(number):
        return {1.0: YES, 0.0: NO}.get(number, UNREADABLE)
    return YES if number >= matters_from else NO


def _bad_cells(source: Source, rows: Rows, index: int, bad: Bools, advice: str) -> list[BadCell]:
    name, values = source.fields.at(index).name(), rows.columns[index]
    return [BadCell(row, name, values[row], advice) for row in np.flatnonzero(bad).tolist()]


def _people(ids: list[Any], *, private: bool) -> tuple[Ints, Bools]:
    """Number the people in the order that they first appear, and mark the rows that have an id."""
    if not set(map(type, ids)) <= {int, type(None)}:
        ids = [None if value is None else str(value).strip() for value in ids]
        ids = [None if not value or value == "nan" else value for value in ids]
        if private:
            ids = [value and canonical_id(value) for value in ids]
    number: dict[Any, int] = {None: -1}
    person = np.array([number.setdefault(value, len(number)) for value in ids], dtype=np.int64)
    return person, person >= 0
