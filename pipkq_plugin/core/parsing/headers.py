"""What a table's header says: which column is whose, and which rows are more of the header."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import takewhile
from operator import eq
from typing import Any

from .values import QUOTE_LENGTH, fold, quote
from .words import plain

NAMES_LISTED = 12
# Google Forms and LimeSurvey put a grid's row in brackets after the question, and Qualtrics after a
# dash.
_LABELLED = re.compile(r"(.+)\[([^][]+)\]|(.+)\s-\s(.+)", re.DOTALL)
# What GDAL, QGIS and pandas call a column whose header cell is empty.
_UNNAMED = re.compile(r"(field_?\d+|unnamed: \d+|_\d+)?")
# Columns that the tools add themselves, in which no respondent can write.
SYSTEM_COLUMNS = frozenset(["responseid", "respondentid", "startdate", "locationlatitude"])
SURVEYMONKEY_LABELS = frozenset(["open-ended response", "response"])
TOTALS = frozenset(["total", "totals", "grand total", "sum"])  # a spreadsheet's last row
_QUALTRICS_IDS = re.compile(r"""\{\s*["']importid["']""")


def split_label(name: str) -> tuple[str, str]:
    """Part a header into its question and its own label. A plain name is all label."""
    match = _LABELLED.fullmatch(name.strip())
    if match is None:
        return "", name.strip()
    question, label = filter(None, match.groups())
    return question.strip(), label.strip()


def is_unnamed(name: str) -> bool:
    """Say whether a column's header cell was empty."""
    return _UNNAMED.fullmatch(fold(name)) is not None


def mentions(text: str, name: str) -> bool:
    """Say whether text holds a name as whole words, a plural's s aside."""
    words, wanted = (re.sub(r"(?<=\w{3})s\b", "", plain(each)) for each in (text, name))
    return bool(wanted) and f" {wanted} " in f" {words} "


def squashed(text: str) -> str:
    """Return text with only its letters and digits, so that ResponseId is Response ID."""
    return plain(text).replace(" ", "")


def is_qualtrics_id(text: str) -> bool:
    """Say whether a folded cell is from the third header row of a Qualtrics export."""
    return _QUALTRICS_IDS.match(text) is not None


def marks_header_row(column: str, cell: Any) -> bool:
    """Say whether a cell of an id, position or system column shows that its row is no person's."""
    text = fold(cell)
    return bool(
        is_qualtrics_id(text)
        or text in SURVEYMONKEY_LABELS | TOTALS
        or (text and squashed(text) == squashed(column))
        or (not text and squashed(column) == "respondentid")
    )


def second_header(first_row: Mapping[str, Any], telling: Iterable[str]) -> dict[str, str]:
    """Return each column's label from a first row that is more header, or nothing if it is data.

    Qualtrics writes each question there. SurveyMonkey writes each choice, and in the first header
    row gives the question only above its first choice. `telling` has the columns that show it.
    """
    if not any(name in first_row and marks_header_row(name, first_row[name]) for name in telling):
        return {}
    labels, question = {}, ""
    for name, cell in first_row.items():
        question = question if is_unnamed(name) else name
        if fold(cell) and fold(cell) not in SURVEYMONKEY_LABELS:
            text = str(cell).strip()
            labels[name] = text if split_label(text)[0] else f"{question} [{text}]"
    return labels


def short_name(name: str, names: Iterable[str]) -> str:
    """Return a column's name or, of a long one, the part that sets it apart from the others."""
    if len(name) <= QUOTE_LENGTH:
        return name
    words = name.split()
    others = [other.split() for other in names if other != name]
    shared = [(_common(words, other), _common(words[::-1], other[::-1])) for other in others]
    start, end = max(shared, key=sum, default=(0, 0))
    own = words[start : len(words) - end] or words[-3:]
    return " ".join(["..."] * (start > 0) + own + ["..."] * (end > 0))


def show_column(name: str, names: Iterable[str]) -> str:
    """Quote a column's `short_name`."""
    return quote(short_name(name, names))


def list_columns(shown: Sequence[str], names: Sequence[str]) -> str:
    """List some of a table's columns for a message."""
    listed = [show_column(name, names) for name in shown[:NAMES_LISTED]]
    return ", ".join(listed + ["..."] * (len(shown) > NAMES_LISTED)) or "none"


def header_advice(
    names: Sequence[str], first_row: Mapping[str, Any], other_sheets: Sequence[str]
) -> str:
    """Say what may be wrong with a header that lacks a column. Each sentence follows a space."""
    advice = []
    if other_sheets:
        advice.append(
            f"If the data is on another sheet ({list_columns(other_sheets, ())}), load it, or "
            f"end the path with |layername={other_sheets[0]}."
        )
    if _is_title(names, first_row):
        advice.append("The header must be the file's first row, with no title above it.")
    if any("\ufffd" in name for name in names):
        advice.append("Some letters could not be read, so save the file as UTF-8.")
    return "".join(f" {sentence}" for sentence in advice)


def _is_title(names: Sequence[str], first_row: Mapping[str, Any]) -> bool:
    """Say whether a header looks like a title: mostly empty, or above rows that did not split."""
    if SYSTEM_COLUMNS.intersection(map(squashed, names)):
        return False
    named = sum(not is_unnamed(name) for name in names)
    is_unsplit = re.search(r"([,;\t]).*\1", fold(next(iter(first_row.values()), None))) is not None
    is_note = any(name.startswith("#") or name.endswith(":") for name in names[:2])
    return is_note or named < 2 or 2 * named <= len(names) or is_unsplit


def _common(one: Sequence[str], other: Sequence[str]) -> int:
    """Count the words with which two lists both begin."""
    return len(list(takewhile(bool, map(eq, one, other))))
