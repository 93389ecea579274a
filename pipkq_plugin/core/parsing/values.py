"""What the cells of a table mean, whichever type QGIS gave their column."""

from __future__ import annotations

import itertools
import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array, Floats, Ints
from . import words

T = TypeVar("T")

BLANK_WORDS = words.EMPTY | words.NOT_GIVEN
QUOTE_LENGTH = 60
# How programs write a missing value. Letter case counts, as "Nan" and "Na" are also names.
MISSING_IDS = frozenset(["", "NULL", "null", "NaN", "nan", "NA", "N/A", "#N/A"])
CURRENCIES = "$€£¥₹₽₩₺₪₫₴"
MOST_OVERSHOOT = 10  # times the larger bound; well short of the 1,000 between the two readings

_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>[a-z]{{0,2}}[{CURRENCIES}]|[a-z]{{3}} )? ?(?P<sign2>-?)"
    r"(?P<digits>[0-9][0-9., ']{0,40}?|[.,][0-9]{1,40})(?P<power>e[-+]?[0-9]{1,3})? ?"
    rf"(?P<after>(?:[^\W\d_]|[{CURRENCIES}%★])[^0-9]*)?"
)
_OUT_OF = re.compile(
    r"(?P<score>[0-9]{1,3}(?:[.,][0-9]{1,2})?) ?(?:/|(?:out )?of) ?(?P<top>[0-9]{1,3})(?: stars)?"
)
# Price bands such as $$ or $$ - $$$, and ratings such as ★★★☆☆.
_SIGNS = re.compile(
    rf"(?P<least>[{CURRENCIES}]{{1,5}})(?: ?[-\u2013] ?(?P<most>[{CURRENCIES}]{{1,5}}))?"
)
_STARS = re.compile(r"(?=.)(?P<full>[★⭐*]{0,10})☆{0,10}")
_DECIMAL = {
    mark: re.compile(rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?:[{other} '][0-9]{{3}})+)(?:[{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Quantity:
    """Text that holds a number: its value with a decimal point, and with a decimal comma."""

    with_point: float
    with_comma: float
    unit: str

    @property
    def value(self) -> float:
        """The value when the cell must be read alone: a single mark is a decimal mark."""
        return min(self.with_point, self.with_comma, key=lambda v: (math.isnan(v), abs(v)))


@dataclass(frozen=True)
class BadCell:
    """A cell that cannot be read, and what to do about it. `shown` quotes a long column name."""

    row: int
    column: str
    value: Any
    advice: str
    shown: str = ""

    def __str__(self) -> str:
        return f"column {self.shown or quote(self.column)} holds {quote(self.value)}. {self.advice}"


def fold(value: Any) -> str:
    """Return a cell as text without regard to type, letter case or outer spaces."""
    if value is None:
        return ""
    text = unicodedata.normalize("NFKC", as_text(value)).replace("\u2212", "-")
    return text.replace("\ufe0f", "").replace("\ufeff", "").replace("\u200b", "").strip().casefold()


def quote(value: Any) -> str:
    """Show a user's value on one short line. A long one keeps its end, where headers differ."""
    text = " ".join(str(value).split())
    return (
        f"'{text[:24]}...{text[27 - QUOTE_LENGTH :]}'" if len(text) > QUOTE_LENGTH else f"'{text}'"
    )


def distinct_cells(values: Array) -> tuple[list[str], Ints]:
    """Return a column's distinct cells, folded, and which of them each row holds."""
    if values.dtype.kind in "iuf":
        numbers, kind = np.unique(values, return_inverse=True)
        return [fold(number) for number in numbers.tolist()], kind
    cells = values.tolist()
    if not set(map(type, cells)) <= {str, type(None)}:  # as True and 1 would be one key
        cells = [None if value is None else as_text(value) for value in cells]
    place = defaultdict[str | None, int](itertools.count().__next__)  # a new cell gets the next
    kind = np.fromiter(map(place.__getitem__, cells), np.int64, len(cells))
    return list(map(fold, place)), kind


def map_distinct(values: Array, read: Callable[[str], T]) -> list[T]:
    """Read each distinct cell once, folded."""
    texts, kind = distinct_cells(values)
    return list(map(list(map(read, texts)).__getitem__, kind.tolist()))


def as_text(value: Any) -> str:
    """Return a value as text, the same for 7 and 7.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def quantity(text: str) -> Quantity | None:
    """Read folded text such as ``4,5``, ``$1,200.00`` or ``30 mph``."""
    match = _QUANTITY.fullmatch(text)
    if match is None:
        return None
    readings = [math.nan, math.nan]
    for number, (mark, pattern) in enumerate(_DECIMAL.items()):
        if pattern.fullmatch(match["digits"]):
            digits = re.sub(f"[^0-9{mark}]", "", match["digits"]).replace(mark, ".")
            readings[number] = float(
                (match["sign"] or match["sign2"]) + digits + (match["power"] or "")
            )
    if not any(map(math.isfinite, readings)):
        return None
    unit = (match["before"] or "") + (match["after"] or "")
    return Quantity(readings[0], readings[1], unit.strip(" ."))


def bare_number(text: str) -> float:
    """Read folded text that is a number without a unit; NaN if it is not."""
    found = quantity(text)
    return math.nan if found is None or found.unit else found.value


def person_id(value: Any) -> str | None:
    """Return one cell's id, or None if it has none.

    Text stands as written but for outer spaces, so ``1.1`` and ``1.10`` are two people. The typed
    values 7 and 7.0 are one.
    """
    text = (value if type(value) is str else "" if value is None else as_text(value)).strip()
    return None if text in MISSING_IDS else text


def as_numbers(values: Array) -> Floats | None:
    """Return a column that QGIS already holds as numbers, with NaN for null and infinity."""
    if values.dtype == object and not set(map(type, values)) <= {int, float, bool, type(None)}:
        return None
    numbers = values.astype(float)
    numbers[np.isinf(numbers)] = np.nan
    return numbers


def cell_numbers(values: Array, read: Callable[[str], float] = bare_number) -> Floats:
    """Read each cell of a column on its own; NaN where it holds no number."""
    numbers = as_numbers(values)
    if numbers is not None:
        return numbers
    if read is not bare_number:
        return np.array(map_distinct(values, read), dtype=float)
    # Coordinates are all different, and too many for the patterns. Each is still read alone.
    numbers = np.fromiter(map(_quick_number, values.tolist()), float, len(values))
    rest = ~np.isfinite(numbers)
    numbers[rest] = map_distinct(values[rest], bare_number)
    return numbers


def _quick_number(cell: Any) -> float:
    try:
        return float(cell.replace(",", ".") if type(cell) is str else cell)
    except (TypeError, ValueError, OverflowError):
        return math.nan


def yes_or_no(text: str) -> Quantity | None:
    """Read folded text as a quantity, with yes as 1 and no as 0."""
    word = words.plain(text) if text.isalpha() else ""
    if text in words.TICKS or word in words.YES or word in words.NO:
        return _exactly(word not in words.NO, "")
    return quantity(text)


def measure(text: str) -> Quantity | None:
    """Read a place's folded value: a quantity, yes or no, ``4/5``, ``$$``, ``★★★`` or ``low``."""
    if match := _OUT_OF.fullmatch(text):
        score = float(match["score"].replace(",", "."))
        return _exactly(score, f"of {match['top']}") if score <= int(match["top"]) else None
    if (found := yes_or_no(text)) is not None:
        return found
    if match := _SIGNS.fullmatch(text):
        return _exactly((len(match["least"]) + len(match["most"] or match["least"])) / 2, "band")
    if match := _STARS.fullmatch(text):
        return _exactly(len(match["full"]), "star")
    for unit, grades in (("level", words.LEVELS), ("quality", words.QUALITIES)):
        if words.plain(text) in grades:
            return _exactly(grades[words.plain(text)], unit)
    return None


def _unit(found: Quantity) -> str:
    return found.unit.removesuffix("s") or found.unit


def _exactly(value: float, unit: str) -> Quantity:
    return Quantity(float(value), float(value), unit)


def secret_number(text: str, worst: float, best: float) -> float:
    """Read one confidential cell by itself; NaN if it is unreadable.

    Only the declared bounds settle whether the mark in ``900,000`` or ``4.125`` parts thousands. It
    does if the bounds have room for the larger reading, as the smaller would then lie in the first
    thousandth of their range.
    """
    found = measure(fold(text))
    if found is None:
        return math.nan
    small = found.value
    large = max(found.with_point, found.with_comma, key=lambda v: (not math.isnan(v), abs(v)))
    low, high = sorted((worst, best))
    # Values may overshoot their bounds. Three decimals are usual only after a point, so a comma, or
    # a smaller reading that is out of bounds too, allows for that.
    overshoot = 1 if "." in text and low <= small <= high else MOST_OVERSHOOT
    return large if abs(large) <= overshoot * max(abs(low), abs(high)) else small


def column_numbers(
    values: Array, column: str, value_map: Mapping[str, float] | None = None
) -> tuple[Floats, list[BadCell]]:
    """Read a public column of measures. Its cells settle between them what ``1,200`` means.

    `value_map` gives the numbers of folded cells, or NaN for none, and wins over other readings.
    """
    numbers = as_numbers(values)
    if numbers is not None:
        given = numbers.copy()
        for text, number in (value_map or {}).items():
            numbers[given == bare_number(text)] = number
        return numbers, []
    texts, kind = distinct_cells(values)
    meaning: dict[str, float | str] = {**dict.fromkeys(BLANK_WORDS, math.nan), **(value_map or {})}
    found = {text: measure(text) for text in texts if text not in meaning}
    read = [each for each in found.values() if each is not None]
    points, commas = (
        any(math.isnan(v) for v in side)
        for side in ([q.with_comma for q in read], [q.with_point for q in read])
    )
    units = Counter[str]()
    for text, rows in zip(texts, np.bincount(kind).tolist(), strict=True):
        if (each := found.get(text)) is not None:
            units[_unit(each)] += rows
    # Prices are often written with their sign and without.
    if units.keys() - {""} <= set(CURRENCIES) and len(units) > 1:
        del units[""]
    usual_unit = max(units, key=units.__getitem__, default="")

    for text, each in found.items():
        if each is None:
            meaning[text] = (
                "That is not a number, yes or no. Give its number in VALUE_MAP, or clear the cell."
            )
        elif len(units) > 1 and _unit(each) != usual_unit:
            meaning[text] = "Other cells have another unit or scale. Give them all in one."
        elif not abs(each.with_point - each.with_comma) > 0:
            meaning[text] = each.value
        elif points != commas:
            meaning[text] = each.with_point if points else each.with_comma
        elif "." in text and not commas:
            meaning[text] = each.with_point
        else:
            meaning[text] = (
                f"That could be {each.with_point:g} or {each.with_comma:g}. "
                "Save the column with decimal points and no thousands separators."
            )
    advice = {n: said for n, text in enumerate(texts) if isinstance(said := meaning[text], str)}
    bad = [
        BadCell(row, column, values[row], advice[kind[row]])
        for row in np.flatnonzero(np.isin(kind, list(advice))).tolist()
    ]
    readable = [math.nan if n in advice else meaning[text] for n, text in enumerate(texts)]
    return np.array(readable, dtype=float)[kind], bad
