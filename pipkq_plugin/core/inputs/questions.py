"""A survey's questions: which column asks about each item, and what its answers mean."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from functools import partial

from .. import limits
from ..errors import PipkqError
from ..parsing import words
from ..parsing.headers import SYSTEM_COLUMNS, is_unnamed, second_header, split_label, squashed
from ..parsing.pairing import Pairing, columns_named, explain_unpaired, pair_columns
from ..parsing.survey import SurveyOptions
from ..parsing.values import as_text, fold, quote
from ..preferences.answers import DISTANCE
from ..runs.parameters import Choice, Field, Fields, Flag, Matrix, OptionalNumber, Parameters, Text
from ..runs.request import Request
from ..table import Header
from .places import check_item_name, criterion_fields
from .points import of_stand_ins

NOT_ASKED = "none"  # as distance's column in COLUMN_MAP

PREFERENCE_FIELDS = Fields(
    "PREFERENCE_FIELDS",
    "Preference columns",
    "One for each criterion. With any, a column named distance is taken too.",
    of="USERS",
)
CHOICES = Text(
    "CHOICES",
    "Choices to count",
    "With a column of ticked choices: the ones that are criteria, with commas between them.",
    advanced=True,
)
# What a job without places takes in place of their criteria.
ITEMS: Parameters = (PREFERENCE_FIELDS, CHOICES)

COLUMN_MAP = Matrix(
    "COLUMN_MAP",
    "Each criterion's column",
    "Pairs a criterion, or distance, with the users' column that asks about it. One that is left "
    "out takes the only column whose header holds its name.",
    headers=("Criterion", "Column"),
)
MATTERS_FROM = OptionalNumber(
    "MATTERS_FROM",
    "Ratings matter from",
    "For answers that are numbers: an item matters from this rating up, or down to this rank. "
    "Words such as Important count from 1 to 5, and matter from 4 unless this is set.",
    least=-math.inf,
)
KEY_FIELD = Field(
    "KEY_FIELD",
    "Top priority field",
    "Names each person's top priority. Without it, their highest rating is taken, and of equal "
    "ones the commonest.",
    of="USERS",
    guess=of_stand_ins("key_pref"),
)
ANSWER_MAP = Matrix(
    "ANSWER_MAP",
    "Meanings of other answers",
    "A meaning is yes, no, unknown, a rating, or a criterion's name. It wins over the built-in "
    "words.",
    headers=("Answer", "Meaning"),
    advanced=True,
)
CHOICES_FIELD = Field(
    "CHOICES_FIELD",
    "Column of ticked choices",
    "One column that lists what each person ticked, such as Taste;Price. The criteria then need no "
    "columns of their own.",
    of="USERS",
    advanced=True,
)
BLANK_MEANS = Choice(
    "BLANK_MEANS",
    "An empty or unticked answer is",
    "An unknown answer is filled in from other people's.",
    options={"unknown": "Unknown", "no": "No"},
    advanced=True,
)
RANKS = Flag(
    "RANKS",
    "The answers are ranks, 1 first",
    "The upper half of the ranks matter. A column of choices is then in the order of rank.",
    advanced=True,
)
SCALE_LOW = OptionalNumber(
    "SCALE_LOW",
    "Rating for least important",
    "1 unless it is set. It is the greater number on a scale that runs downwards.",
    least=-math.inf,
    advanced=True,
)
SCALE_HIGH = OptionalNumber(
    "SCALE_HIGH",
    "Rating for most important",
    "With this set, every number off the scale is unknown, and ratings above its middle matter.",
    least=-math.inf,
    advanced=True,
)
PARAMETERS: Parameters = (
    COLUMN_MAP,
    MATTERS_FROM,
    KEY_FIELD,
    ANSWER_MAP,
    CHOICES_FIELD,
    BLANK_MEANS,
    RANKS,
    SCALE_LOW,
    SCALE_HIGH,
)


def survey_options(request: Request) -> SurveyOptions:
    """Read the parameters."""
    return SurveyOptions(
        key_field=request[KEY_FIELD],
        choices_field=request[CHOICES_FIELD],
        answer_map=_pairs(request, ANSWER_MAP),
        blank_is_no=bool(request[BLANK_MEANS]),
        ranks=request[RANKS],
        matters_from=request[MATTERS_FROM],
        scale_low=request[SCALE_LOW],
        scale_high=request[SCALE_HIGH],
    )


def pairing_of(request: Request) -> Pairing:
    """Give each item its column, or refuse the table."""
    pairing, header = try_pairing(request), request.headers["USERS"]
    if pairing.unpaired:
        reason = explain_unpaired(pairing, header.names, dict(_pairs(request, COLUMN_MAP)))
        raise PipkqError(reason + header.advice)
    return pairing


def try_pairing(request: Request) -> Pairing:
    """Give each item its column, as far as that can be done.

    A second header row is consulted only if the first is not enough. So no row that passes for one
    can change how a table is read that could be read without it.
    """
    header = request.headers["USERS"]
    pairing = _pair(request, header, {})
    if pairing.unpaired or any(map(is_unnamed, request[PREFERENCE_FIELDS])):
        return _pair(request, header, headings_of(header))
    return pairing


def headings_of(header: Header) -> dict[str, str]:
    """Return the columns' labels in a survey tool's second header row, if there is one."""
    telling = [name for name in header.names if squashed(name) in SYSTEM_COLUMNS]
    if not (telling or any(map(is_unnamed, header.names))):
        return {}
    return second_header(header.first_row(), telling or header.names)


def _pair(request: Request, header: Header, headings: Mapping[str, str]) -> Pairing:
    column_map, choices = dict(_pairs(request, COLUMN_MAP)), request[CHOICES_FIELD]
    if request.takes(PREFERENCE_FIELDS):
        # With no item chosen, not even a column named distance is one.
        column_map = (_chosen_items(request, header, headings) | column_map) or {DISTANCE: ""}
        criteria = [name for name in column_map if fold(name) != DISTANCE]
        limits.check(len(criteria), limits.ITEMS - 1, "PREFERENCE_FIELDS", "Choose fewer.")
    else:
        criteria = list(criterion_fields(request))
    if choices and DISTANCE in (fold(meaning) for _, meaning in _pairs(request, ANSWER_MAP)):
        column_map = {DISTANCE: choices} | column_map
    if header.find(NOT_ASKED) is None:
        is_off = partial(_is_not_asked, column_map)
        column_map |= dict.fromkeys(filter(is_off, column_map), "")
    fields = [each for each in request.job.parameters if isinstance(each, Field)]
    taken = [request[each] for each in fields if each.of == "USERS"]
    return pair_columns(
        header.names, criteria, column_map, taken=taken, choices=choices, headings=headings
    )


def _chosen_items(request: Request, header: Header, headings: Mapping[str, str]) -> dict[str, str]:
    """Name the chosen columns that COLUMN_MAP does not, and the choices. Each has its column."""
    text = {name: headings.get(name, name) for name in header.names}
    paired = _pairs(request, COLUMN_MAP)
    for criterion, _ in paired:
        if fold(criterion) != DISTANCE:
            check_item_name(criterion, COLUMN_MAP.id)
    named = {name for _, column in paired for name in columns_named(column, text)}
    columns = [name for name in request[PREFERENCE_FIELDS] if name not in named]
    labels = {name: item_name(text[name]) for name in columns}
    uses = Counter(map(fold, [*labels.values(), *(criterion for criterion, _ in paired)]))
    for name in columns:
        if uses[fold(labels[name])] > 1:
            raise COLUMN_MAP.error(
                f"two columns would both be called {quote(labels[name])}. Give each a name here."
            )
    items = {label: name for name, label in labels.items()}
    if choices := request[CHOICES_FIELD]:
        listed = filter(None, map(str.strip, request[CHOICES].split(",")))
        items |= dict.fromkeys((DISTANCE if fold(n) == DISTANCE else n for n in listed), choices)
        if choices not in (*items.values(), *named):
            raise CHOICES.error("list the choices in CHOICES_FIELD that are criteria.")
    return items


def item_name(heading: str) -> str:
    """Name an item after its column. In a grid that is the row's label."""
    question, label = split_label(heading)
    if fold(label) == DISTANCE or (question and words.plain(label) in words.NEARNESS):
        return DISTANCE
    return " ".join(label.replace(",", " ").split())


def _is_not_asked(column_map: Mapping[str, str], item: str) -> bool:
    return fold(item) == DISTANCE and fold(column_map[item]) == NOT_ASKED


def _pairs(request: Request, matrix: Matrix) -> list[tuple[str, str]]:
    return [(as_text(left).strip(), as_text(right)) for left, right in request[matrix]]
