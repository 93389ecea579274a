"""The table of people. Each row is read on its own, and no cell stops the reading."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .. import limits
from ..arrays import Array, Bools, Ints
from ..errors import PipkqError
from ..parsing.values import (
    BLANK_WORDS,
    NO_WORDS,
    YES_WORDS,
    BadCell,
    as_text,
    bare_number,
    cell_numbers,
    fold,
    map_distinct,
    person_id,
    quote,
)
from ..preferences.answers import DISTANCE, NO, UNDECLARED, UNKNOWN, YES, Answers
from ..progress import Progress
from ..runs.parameters import (
    CrsChoice,
    Field,
    Fields,
    Holds,
    Layer,
    Matrix,
    OptionalNumber,
    Parameters,
    Shape,
)
from ..runs.request import Request
from ..table import Column
from ..users import Users, merge_rows
from .places import check_item_name, criterion_fields
from .points import LeftOut, Points, points_at, read_points

UNREADABLE = -2
CELL_ADVICE = (
    "Cells should be yes, no or empty; for ratings, set MATTERS_FROM to the lowest that means yes."
)
_FOR_TABLES = "For a table without geometry."


def _asked_columns(request: Request) -> list[str]:
    """Check all that the header shows, and name the columns that hold answers."""
    _axes(request)
    return list(item_columns(request).values())


USERS = Layer(
    "USERS",
    "Users",
    "One row a person, with a position and a yes, no or empty cell for each criterion. A column "
    "named distance says who cares about a short trip.",
    shapes=(Shape.NONE,),
    holds=Holds.PEOPLE,
    most_rows=lambda: limits.USERS,
    as_text=True,
    more_columns=_asked_columns,
)
USER_ID = Field(
    "USER_ID",
    "User id",
    "Rows with one id are one person, and a row without an id is left out. A private run needs "
    "it, unless each person has only one row.",
    of="USERS",
)
PREFERENCE_FIELDS = Fields(
    "PREFERENCE_FIELDS",
    "Preference columns",
    "One for each criterion. A column named distance is always taken.",
    of="USERS",
    optional=False,
)
KEY_FIELD = Field(
    "KEY_FIELD",
    "Top priority field",
    "Holds the name of each person's top priority. Without it, their commonest stated item is "
    "taken.",
    of="USERS",
    advanced=True,
)
MATTERS_FROM = OptionalNumber(
    "MATTERS_FROM",
    "Ratings matter from",
    "For cells that hold ratings: an item matters from this number up.",
    least=-math.inf,
    advanced=True,
)
COLUMN_MAP = Matrix(
    "COLUMN_MAP",
    "Columns with other names",
    "Pairs a criterion with the users' column that asks about it.",
    headers=("Criterion", "Column"),
    advanced=True,
)
X_FIELD = Field("X_FIELD", "X (longitude) field", _FOR_TABLES, of="USERS", advanced=True)
Y_FIELD = Field("Y_FIELD", "Y (latitude) field", _FOR_TABLES, of="USERS", advanced=True)
XY_CRS = CrsChoice("XY_CRS", "CRS of X and Y", _FOR_TABLES, default="EPSG:4326", advanced=True)
# How the cells are read. A job lists USERS and USER_ID itself, as other parameters go between.
READING: Parameters = (KEY_FIELD, MATTERS_FROM, COLUMN_MAP, X_FIELD, Y_FIELD, XY_CRS)
PARAMETERS: Parameters = (USERS, USER_ID, *READING)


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


def item_columns(request: Request) -> dict[str, str]:
    """Return each asked item's column, in the order of the table."""
    header, criteria = request.header(USERS), _criteria(request)
    mapped = {fold(criterion): as_text(column) for criterion, column in request[COLUMN_MAP]}
    for stranger in mapped.keys() - {fold(name) for name in (*criteria, DISTANCE)}:
        raise COLUMN_MAP.error(f"{quote(stranger)} is not one of the criteria.")
    way_out = "Each criterion needs a column of its name, or a row in COLUMN_MAP. "
    columns = {}
    for name in (*criteria, DISTANCE):
        if fold(name) in mapped:
            columns[name] = header.require(mapped[fold(name)], COLUMN_MAP.id)
        elif name != DISTANCE or header.find(name) is not None:
            columns[name] = header.require(name, USERS.id, way_out)
    return dict(sorted(columns.items(), key=lambda pair: header.names.index(pair[1])))


def read_users(request: Request, progress: Progress) -> UserTable:
    """Read the table, whatever its rows hold."""
    table, columns = request[USERS], item_columns(request)
    items = (*columns, DISTANCE) if DISTANCE not in columns else tuple(columns)
    points = _positions(request)

    count, bad_cells = len(table), []
    cells = np.empty((count, len(columns)), dtype=np.int8)
    meaning = partial(_cell, matters_from=request[MATTERS_FROM])
    for item, name in enumerate(columns.values()):
        progress.at(0.2 + 0.6 * item / len(columns))
        cells[:, item] = map_distinct(table[name].values, meaning)
        bad_cells += _bad_cells(table[name], cells[:, item] == UNREADABLE, CELL_ADVICE)
    declared = np.full(count, UNDECLARED, dtype=np.int64)
    if request[KEY_FIELD]:
        names = {fold(column): items.index(name) for name, column in columns.items()}
        names |= {fold(name): item for item, name in enumerate(items)}
        names |= dict.fromkeys(BLANK_WORDS, UNDECLARED)
        keys = table[request[KEY_FIELD]]
        declared[:] = map_distinct(keys.values, lambda text: names.get(text, UNREADABLE))
        advice = f"KEY_FIELD should be empty or one of {', '.join(items)}."
        bad_cells += _bad_cells(keys, declared == UNREADABLE, advice)

    unreadable = (cells == UNREADABLE).any(axis=1) | (declared == UNREADABLE)
    empty = (
        (cells == UNKNOWN).all(axis=1) & (declared == UNDECLARED) & np.isnan(points.xy).all(axis=1)
    )
    person, named = points.rows, ~empty
    if request[USER_ID]:
        person, named = _people(points.ids.values)
    kept = np.flatnonzero(named)
    answers = Answers(items, np.maximum(cells, UNKNOWN), np.maximum(declared, UNDECLARED))
    person = np.unique(person[kept], return_inverse=True)[1]
    rows = Users(points.space[kept], answers.take(kept), unreadable[kept])
    users, lead = merge_rows(rows, person)
    without_id = points.take(~named & ~empty)
    return UserTable(users, points, kept[lead], bad_cells, without_id, len(kept) - len(lead))


def load_users(request: Request, left_out: LeftOut, progress: Progress) -> UserTable:
    """Read the users of an exact run, which stops at a cell that cannot be read."""
    table = read_users(request, progress.part(0, 1, "Reading the answers"))
    if table.bad_cells:
        raise USERS.error(str(table.bad_cells[0]))
    if request[X_FIELD] and len(table.points) and np.isnan(table.points.space).all():
        raise PipkqError(
            "X_FIELD, Y_FIELD: no row has a position. Check that they hold numbers, are not "
            "swapped, and are in XY_CRS."
        )
    if table.merged_rows:
        progress.warn(
            f"USER_ID: {table.merged_rows:,} rows repeat an id, and are merged into that "
            "person's record."
        )
    left_out.add(table.without_id, "no id")
    return table


def load_users_quietly(request: Request, progress: Progress) -> UserTable:
    """Read the users of a private run. No row is an error, and the log holds no count."""
    table = read_users(request, progress.part(0, 1, "Reading the answers"))
    for column in sorted({cell.column for cell in table.bad_cells}):
        progress.warn(
            f"USERS: column '{column}' has cells that cannot be read, which count as unknown. "
            "See pipkq:checkinputs."
        )
    if len(table.without_id):
        progress.warn("USERS: rows without a USER_ID are left out. See pipkq:checkinputs.")
    return table


def _criteria(request: Request) -> Sequence[str]:
    """Name the items: the places' criteria or, in a job without places, the chosen columns'."""
    if not request.takes(PREFERENCE_FIELDS):
        return list(criterion_fields(request))
    paired = {fold(column): as_text(criterion) for criterion, column in request[COLUMN_MAP]}
    names = dict.fromkeys(paired.get(fold(column), column) for column in request[PREFERENCE_FIELDS])
    criteria = [
        check_item_name(name, PREFERENCE_FIELDS.id) for name in names if fold(name) != DISTANCE
    ]
    limits.check(len(criteria), limits.ITEMS - 1, "criteria in PREFERENCE_FIELDS", "Choose fewer.")
    return criteria


def _axes(request: Request) -> tuple[str, str] | None:
    """Return the columns of X and Y, unless the geometry gives the positions."""
    x, y = request[X_FIELD], request[Y_FIELD]
    if request.header(USERS).has_geometry and not (x or y):
        return None
    if not (x and y):
        raise PipkqError(
            "X_FIELD, Y_FIELD: choose both, as USERS is a table without geometry or one of them "
            "is set."
        )
    return x, y


def _positions(request: Request) -> Points:
    table, axes = request[USERS], _axes(request)
    if axes is None:
        return read_points(table, request[USER_ID])
    xy = np.column_stack([cell_numbers(table[axis].values) for axis in axes])
    return points_at(table, request[USER_ID], xy, request[XY_CRS], XY_CRS.id)


def _cell(text: str, matters_from: float | None) -> int:
    if text in BLANK_WORDS:
        return UNKNOWN
    if text in YES_WORDS or text in NO_WORDS:
        return YES if text in YES_WORDS else NO
    number = bare_number(text)
    if matters_from is None or math.isnan(number):
        return {1.0: YES, 0.0: NO}.get(number, UNREADABLE)
    return YES if number >= matters_from else NO


def _bad_cells(column: Column, bad: Bools, advice: str) -> list[BadCell]:
    rows = np.flatnonzero(bad).tolist()
    return [BadCell(row, column.name, column.values[row], advice) for row in rows]


def _people(ids: Array) -> tuple[Ints, Bools]:
    """Number the people in the order that they first appear, and mark the rows that have an id."""
    names = ids.tolist() if ids.dtype.kind == "i" else map(person_id, ids.tolist())
    number: dict[object, int] = {None: -1}
    person = np.array([number.setdefault(name, len(number)) for name in names], dtype=np.int64)
    return person, person >= 0
