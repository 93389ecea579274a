"""What the cells of a table mean, whichever type QGIS gave their column."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np

from ..arrays import Array, Floats

T = TypeVar("T")

YES_WORDS = frozenset(["yes", "y", "true", "t", "x", "✓", "✔", "☑", "✅", "√", "🗸", "☒"])
NO_WORDS = frozenset(["no", "n", "false", "f"])
BLANK_WORDS = frozenset(["", "null", "-", "?", "na", "n/a", "nan", "#n/a", "\u2013", "\u2014"])
# How programs write a missing value. Letter case counts, as "Nan" and "Na" are also names.
MISSING_IDS = frozenset(["", "NULL", "null", "NaN", "nan", "NA", "N/A", "#N/A"])
CURRENCIES = "$€£¥₹₽₩₺₪₫₴"
MOST_OVERSHOOT = 10  # times the larger bound; well short of the 1,000 between the two readings

_QUANTITY = re.compile(
    rf"(?P<sign>[-+]?)(?P<before>[a-z]{{0,2}}[{CURRENCIES}]|[a-z]{{3}} )? ?(?P<sign2>-?)"
    r"(?P<digits>[0-9][0-9., ']{0,40}?|[.,][0-9]{1,40})(?P<power>e[-+]?[0-9]{1,3})? ?"
    rf"(?P<after>(?:[^\W\d_]|[{CURRENCIES}%★])[^0-9]*)?"
)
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
    """A cell that cannot be read, and what to do about it."""

    row: int
    column: str
    value: Any
    advice: str

    def __str__(self) -> str:
        return f"column {quote(self.column)} holds {quote(self.value)}. {self.advice}"


def fold(value: Any) -> str:
    """Return a cell as text without regard to type, letter case or outer spaces."""
    if value is None:
        return ""
    text = unicodedata.normalize("NFKC", as_text(value)).replace("\u2212", "-")
    return text.replace("\ufe0f", "").replace("\ufeff", "").replace("\u200b", "").strip().casefold()


def quote(value: Any) -> str:
    """Show a user's value on one short line."""
    text = " ".join(str(value).split())
    return f"'{text[:57]}...'" if len(text) > 60 else f"'{text}'"


def map_distinct(values: Array, read: Callable[[str], T]) -> list[T]:
    """Read each distinct cell once, folded."""
    cells = values.tolist()
    if not set(map(type, cells)) <= {str, type(None)}:
        cells = [
            value if value is None or isinstance(value, str) else as_text(value) for value in cells
        ]
    meaning = {cell: read(fold(cell)) for cell in dict.fromkeys(cells)}
    return list(map(meaning.__getitem__, cells))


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


def canonical_id(text: str) -> str:
    """Spell an id the same way whether its column was read as text, number or boolean."""
    if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", text):
        return "/".join(map(str, Decimal(text).as_integer_ratio())) if len(text) < 400 else text
    return {"true": "1/1", "false": "0/1"}.get(text.lower(), text)


def person_id(value: Any) -> str | None:
    """Return one cell's id, or None if it has none.

    Text stands as written but for outer spaces, so ``1.1`` and ``1.10`` are two people. The typed
    values 7 and 7.0 are one.
    """
    text = "" if value is None else as_text(value).strip()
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
    return np.array(map_distinct(values, read), dtype=float) if numbers is None else numbers


def yes_or_no(text: str) -> Quantity | None:
    """Read folded text as a quantity, with yes as 1 and no as 0."""
    if text in YES_WORDS or text in NO_WORDS:
        return Quantity(float(text in YES_WORDS), float(text in YES_WORDS), "")
    return quantity(text)


def secret_number(text: str, worst: float, best: float) -> float:
    """Read one confidential cell by itself; NaN if it is unreadable.

    Only the declared bounds settle whether the mark in ``900,000`` or ``4.125`` parts thousands. It
    does if the bounds have room for the larger reading, as the smaller would then lie in the first
    thousandth of their range.
    """
    found = yes_or_no(fold(text))
    if found is None:
        return math.nan
    small = found.value
    large = max(found.with_point, found.with_comma, key=lambda v: (not math.isnan(v), abs(v)))
    low, high = sorted((worst, best))
    # Values may overshoot their bounds. Three decimals are usual only after a point, so a comma, or
    # a smaller reading that is out of bounds too, allows for that.
    overshoot = 1 if "." in text and low <= small <= high else MOST_OVERSHOOT
    return large if abs(large) <= overshoot * max(abs(low), abs(high)) else small


def column_numbers(values: Array, column: str) -> tuple[Floats, list[BadCell]]:
    """Read a column of measures. Its cells settle between them what ``1,200`` means."""
    numbers = as_numbers(values)
    if numbers is not None:
        return numbers, []
    texts = map_distinct(values, str)
    found = {text: yes_or_no(text) for text in dict.fromkeys(texts) if text not in BLANK_WORDS}
    read = [each for each in found.values() if each is not None]
    points, commas = (
        any(math.isnan(v) for v in side)
        for side in ([q.with_comma for q in read], [q.with_point for q in read])
    )
    units = {each.unit.removesuffix("s") or each.unit for each in read}
    if units - {""} <= set(CURRENCIES):
        units.discard("")

    meaning: dict[str, float | str] = {}
    for text, each in found.items():
        if each is None:
            meaning[text] = "That is not a number, yes or no. Correct it, or leave the cell empty."
        elif len(units) > 1 and each.unit != read[0].unit:
            meaning[text] = "Other cells have another unit. Give them all in one."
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
    cells = [meaning.get(text, math.nan) for text in texts]
    bad = [
        BadCell(row, column, values[row], cell)
        for row, cell in enumerate(cells)
        if isinstance(cell, str)
    ]
    return np.array(
        [math.nan if isinstance(cell, str) else cell for cell in cells], dtype=float
    ), bad
