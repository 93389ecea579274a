"""Reading the user-preference table. Each row is read on its own, and no cell stops the reading."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ..core.arrays import Bools, Ints
from ..core.parsing.values import (
    BLANK_WORDS,
    NO_WORDS,
    YES_WORDS,
    BadCell,
    bare_number,
    canonical_id,
    cell_numbers,
    fold,
    map_distinct,
)
from ..core.preferences.answers import DISTANCE, NO, UNDECLARED, UNKNOWN, YES, Answers
from ..core.progress import Progress
from ..core.users import Users, merge_rows
from .crs import frame_of
from .points import Points, Watcher, id_values, read_points
from .source import Rows, Source
from .user_fields import UserFields

UNREADABLE = -2
CELL_ADVICE = (
    "Cells should be yes, no or empty; for ratings, set MATTERS_FROM to the lowest that means yes."
)


@dataclass(frozen=True)
class UserTable:
    """One record for each person, and what was amiss in the rows.

    `rows` has a point for every row of the layer. `order` picks each person's from them, and
    `bad_cells` refers to them.
    """

    users: Users
    rows: Points
    order: Ints
    bad_cells: list[BadCell]
    without_id: Points
    merged_rows: int

    @cached_property
    def points(self) -> Points:
        """Each person's point."""
        return self.rows.take(self.order)


def read_users(
    fields: UserFields, progress: Progress, watch: Watcher | None = None, *, private: bool = False
) -> UserTable:
    """Read the table. A private run takes ids such as 7 and 007 as one person."""
    source, options, columns = fields.source, fields.options, fields.columns
    id_index, key_index = fields.id_index, fields.key_index
    items = (*columns, DISTANCE) if DISTANCE not in columns else tuple(columns)
    points, rows = _read_positions(fields, progress.part(0, 0.6), watch)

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
        points,
        kept[lead],
        bad_cells,
        points.take(~named & ~empty),
        len(kept) - len(lead),
    )


def _read_positions(
    fields: UserFields, progress: Progress, watch: Watcher | None
) -> tuple[Points, Rows]:
    source, options, id_index, axes = fields.source, fields.options, fields.id_index, fields.axes
    answers = [fields.key_index, *fields.columns.values()]
    if axes is None:
        return read_points(source, id_index, answers, progress, watch)
    frame = frame_of(options.xy_crs, source.transform_context, "XY_CRS")
    rows = source.read([id_index, *axes, *answers], None, progress)
    xy = np.column_stack([cell_numbers(rows.columns[axis]) for axis in axes])
    ids, id_field = id_values(rows, id_index), source.id_field(id_index)
    space = frame.to_space(xy)
    if watch is not None:
        watch(space)
    return Points(source, options.xy_crs, id_field, rows.fids, ids, xy, space), rows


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
