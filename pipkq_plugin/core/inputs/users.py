"""The table of people. Each row is read on its own, and no cell stops the reading."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from .. import limits
from ..arrays import Array, Bools, Floats, Ints, distinct, order_of
from ..parsing.headers import is_qualtrics_id, marks_header_row, show_column
from ..parsing.pairing import Pairing
from ..parsing.survey import Survey, cell_reader, read_survey
from ..parsing.values import BadCell, column_numbers, distinct_cells, fold, person_id, quote
from ..preferences.answers import DISTANCE, NO, YES
from ..progress import Progress
from ..runs.parameters import Field, Holds, Layer, Parameters, Shape
from ..runs.request import Request
from ..table import Table
from ..users import Users, merge_rows
from . import areas, questions
from .coordinates import Coordinates
from .points import LeftOut, Points, of_stand_ins, read_points
from .questions import ANSWER_MAP, CHOICES_FIELD, ITEMS, MATTERS_FROM, PREFERENCE_FIELDS

__all__ = ["ITEMS", "PREFERENCE_FIELDS"]

CHOICES_LISTED = 8
XY = Coordinates.of("USERS", "", "Users'", advanced=False)


def _asked_columns(request: Request) -> list[str]:
    """Check all that the header shows, and name the columns that hold answers."""
    pairing = questions.pairing_of(request)
    cell_reader(pairing, questions.survey_options(request))
    if not areas.by_area(request):
        XY.check(request, " For postcodes or districts, choose AREAS instead.")
    return list(dict.fromkeys(pairing.columns.values()))


USERS = Layer(
    "USERS",
    "Users",
    "A survey as it was exported: one row a person, with a position and answers about the "
    "criteria. A question about distance says who cares about a short trip.",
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
WEIGHT_FIELD = Field(
    "WEIGHT_FIELD",
    "Survey weight field",
    "How many people each row stands for. Without it, each stands for one.",
    of="USERS",
    guess=of_stand_ins("weight"),
    advanced=True,
)
POSITION: Parameters = (*XY.parameters, *areas.PARAMETERS)
# How the cells are read. A job lists USERS and USER_ID itself, as other parameters go between.
READING: Parameters = (*POSITION, *questions.PARAMETERS)
# For exact runs. Private ones count people, and take no weights.
PARAMETERS: Parameters = (USERS, USER_ID, *READING, WEIGHT_FIELD)


@dataclass(frozen=True)
class UserRows:
    """Each row of the table as it was read. `is_header` marks those that are more of the header."""

    pairing: Pairing
    points: Points
    survey: Survey
    is_header: Bools


@dataclass(frozen=True)
class UserTable:
    """One record for each person, and what was amiss in the rows.

    `rows` has a point for every row of the layer. `order` picks each person's from them, and
    `bad_cells` refers to them. `other_choices` were ticked, but are no item.
    """

    users: Users
    rows: Points
    order: Ints
    bad_cells: list[BadCell]
    without_id: Points
    merged_rows: int
    other_choices: list[str]

    @cached_property
    def points(self) -> Points:
        """Each person's point."""
        return self.rows.take(self.order)


def read_rows(request: Request, progress: Progress) -> UserRows:
    """Read every row by itself."""
    table, pairing = request[USERS], questions.pairing_of(request)
    locate = areas.locate_by_area if areas.by_area(request) else XY.locate
    points = read_points(locate(request, table), request[USER_ID])
    is_header = _header_rows(request, table, np.flatnonzero(np.isnan(points.xy).all(axis=1)))
    columns = {column.name: _emptied(column.values, is_header) for column in table.columns}
    options = questions.survey_options(request)
    survey = read_survey(columns, len(table), pairing, options, progress.part(0.3, 1))
    return UserRows(pairing, points, survey, is_header)


def read_users(request: Request, progress: Progress) -> UserTable:
    """Read the table, whatever its rows hold."""
    rows = read_rows(request, progress.part(0, 0.8))
    points, survey, names = rows.points, rows.survey, request.header(USERS).names
    for item, column in rows.pairing.columns.items():
        if fold(column) != fold(item):
            progress.info(f"USERS: {item} is read from {show_column(column, names)}.")

    empty = survey.blank & np.isnan(points.xy).all(axis=1)
    person, named = points.rows, ~empty
    if request[USER_ID]:
        person, named = _people(_emptied(points.ids.values, rows.is_header))
    kept = np.flatnonzero(named)
    weight, bad_weights = _weights(request, kept)
    person = np.unique(person[kept], return_inverse=True)[1]
    answers, unreadable = survey.answers.take(kept), survey.unreadable[kept]
    users, lead = merge_rows(Users(points.space[kept], answers, unreadable, weight), person)
    return UserTable(
        users,
        points,
        order=kept[lead],
        bad_cells=survey.bad_cells + bad_weights,
        without_id=points.take(~named & ~empty),
        merged_rows=len(kept) - len(lead),
        other_choices=survey.other_choices,
    )


def load_users(request: Request, left_out: LeftOut, progress: Progress) -> UserTable:
    """Read the users of an exact run, which stops at a cell that cannot be read."""
    table = read_users(request, progress.part(0, 1, "Reading the answers"))
    if table.bad_cells:
        raise USERS.error(str(table.bad_cells[0]))
    if len(table.points) and np.isnan(table.points.space).all():
        _refuse_positions(request, table)
    if table.users.weight is not None and len(table.points) and not table.users.weight.any():
        raise WEIGHT_FIELD.error("every weight is 0.")
    if table.other_choices:
        _report_choices(request, table, progress)
    cells = table.users.answers.cells
    if request[MATTERS_FROM] is not None and (cells == YES).any() != (cells == NO).any():
        side = "every answer" if (cells == YES).any() else "no answer"
        progress.warn(f"MATTERS_FROM: {side} counts as a yes. For codes, use ANSWER_MAP instead.")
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
    for column in sorted({cell.shown for cell in table.bad_cells}):
        progress.warn(
            f"USERS: column {column} has cells that cannot be read, which count as unknown. "
            "See pipkq:checkinputs."
        )
    if table.other_choices:
        progress.warn("CHOICES_FIELD: some choices are no criterion. pipkq:exactquery lists them.")
    if len(table.without_id):
        progress.warn("USERS: rows without a USER_ID are left out. See pipkq:checkinputs.")
    return table


def _header_rows(request: Request, table: Table, unplaced: Ints) -> Bools:
    """Mark the rows that are more of the header, by their own cells. None has a position."""
    is_header = np.zeros(len(table), dtype=bool)
    if not len(unplaced):
        return is_header
    telling = [request[each] for each in (USER_ID, XY.x, XY.y, areas.AREA_FIELD)]
    labels = table.header.first_row() if questions.headings_of(table.header) else {}
    holds_labels = np.full(len(unplaced), bool(labels))
    for column in table.columns:
        texts, kind = distinct_cells(column.values[unplaced])
        marks: Callable[[str], bool] = is_qualtrics_id
        if column.name in telling:
            marks = partial(marks_header_row, column.name)
        is_header[unplaced] |= np.array(list(map(marks, texts)), dtype=bool)[kind]
        holds_labels &= (np.array(texts, dtype=object) == fold(labels.get(column.name)))[kind]
    is_header[unplaced] |= holds_labels
    return is_header


def _emptied(values: Array, rows: Bools) -> Array:
    return np.where(rows, np.full(1, None), values) if rows.any() else values


def _people(ids: Array) -> tuple[Ints, Bools]:
    """Number the people in the order that they first appear, and mark the rows that have an id."""
    if ids.dtype.kind == "i":
        first, kind = distinct(ids)
        return order_of(order_of(first)).take(kind), np.ones(len(ids), dtype=bool)
    names = map(person_id, ids.tolist())
    number: dict[object, int] = {None: -1}
    person = np.array([number.setdefault(name, len(number)) for name in names], dtype=np.int64)
    return person, person >= 0


def _weights(request: Request, rows: Ints) -> tuple[Floats | None, list[BadCell]]:
    """Read some rows' survey weights. One that is missing or negative is a bad cell, and 0."""
    if not (name := request[WEIGHT_FIELD]):
        return None, []
    values = request[USERS][name].values[rows]
    weight, bad = column_numbers(values, name)
    advice = {cell.row: cell.advice for cell in bad if "VALUE_MAP" not in cell.advice}
    usual = "WEIGHT_FIELD should hold a number from 0 up in every row."
    unusable = np.flatnonzero(~(weight >= 0)).tolist()
    weight[unusable] = 0
    return weight, [
        BadCell(int(rows[n]), name, "" if values[n] is None else values[n], advice.get(n, usual))
        for n in unusable
    ]


def _refuse_positions(request: Request, table: UserTable) -> None:
    if areas.by_area(request):
        theirs = request[USERS][request[areas.AREA_FIELD]].values[table.order[0]]
        ours = request[areas.AREAS][request[areas.AREA_ID]].values[0]
        raise areas.AREA_FIELD.error(
            f"no user's code is in AREAS. The first is {quote(theirs)}, and AREA_ID holds such as "
            f"{quote(ours)}."
        )
    if request[XY.x]:
        raise XY.no_positions()


def _report_choices(request: Request, table: UserTable, progress: Progress) -> None:
    """Tell of choices that are no item, and stop if one may be a criterion that nobody ticked."""
    answers, others = table.users.answers, table.other_choices
    if DISTANCE in others:
        progress.warn(
            "CHOICES_FIELD: distance counts for everybody, ticked or not. To count only its ticks, "
            "pair it with that column in COLUMN_MAP."
        )
    if not (others := [each for each in others if each != DISTANCE]):
        return
    listed = ", ".join(map(quote, others[:CHOICES_LISTED])) + ", ..." * (
        len(others) > CHOICES_LISTED
    )
    mapped = {fold(meaning) for _, meaning in request[ANSWER_MAP]}
    is_chosen = (answers.cells == YES).any(axis=0)
    if answers.strength is not None:  # a low rank is a no, but was chosen
        is_chosen |= np.isfinite(answers.strength).any(axis=0)
    for item, chosen in zip(answers.items, is_chosen, strict=False):
        if not chosen and fold(item) not in mapped:
            raise CHOICES_FIELD.error(
                f"nobody's choices name {quote(item)}, while they hold {listed}. Say in ANSWER_MAP "
                "which choice means it."
            )
    progress.warn(f"CHOICES_FIELD: these choices are no criterion, and are ignored: {listed}.")
