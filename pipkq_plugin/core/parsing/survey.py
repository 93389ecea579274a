"""Reading a survey's answers. Each row is read by itself, and no cell is an error."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ..arrays import Array, Bools, Floats, Ints
from ..preferences.answers import DISTANCE, NO, UNDECLARED, UNKNOWN, YES, Answers, Cells, Strengths
from ..progress import SILENT, Progress
from .headers import show_column
from .pairing import Pairing
from .scale import UNREADABLE, Scale
from .survey_cells import CellReader
from .values import BadCell, bare_number, distinct_cells, fold
from .words import EMPTY


@dataclass(frozen=True)
class SurveyOptions:
    """The parameters that say what answers mean. The two fields are spelt as in the table."""

    key_field: str = ""
    choices_field: str = ""
    answer_map: Sequence[tuple[str, str]] = ()
    blank_is_no: bool = False
    ranks: bool = False
    matters_from: float | None = None
    scale_low: float | None = None
    scale_high: float | None = None


@dataclass(frozen=True)
class Survey:
    """Each row's answers, and what was amiss.

    Attributes
    ----------
    unreadable, blank
        The rows with a cell that could not be read, and those with nothing in any cell.
    bad_cells
        The cells that could not be read, column by column. They count as unknown.
    other_choices
        What was ticked in CHOICES_FIELD that is no asked item.
    """

    answers: Answers
    unreadable: Bools
    blank: Bools
    bad_cells: list[BadCell]
    other_choices: list[str] = field(default_factory=list)


def cell_reader(pairing: Pairing, options: SurveyOptions) -> CellReader:
    """Make the reader of single cells, which refuses parameters that make no sense."""
    ends = options.matters_from, options.scale_low, options.scale_high
    scale = Scale() if options.ranks else Scale.of(*ends)
    return CellReader(pairing, options.answer_map, scale, NO if options.blank_is_no else UNKNOWN)


def read_survey(
    columns: Mapping[str, Array],
    count: int,
    pairing: Pairing,
    options: SurveyOptions,
    progress: Progress = SILENT,
) -> Survey:
    """Read `count` rows. `columns` holds at least the paired ones and KEY_FIELD, of any type."""
    reader, asked = cell_reader(pairing, options), len(pairing.columns)
    cells = np.empty((count, asked), dtype=np.int8)
    # With RANKS this holds the ranks, until all of a row's are known.
    strength = np.full((count, asked), np.nan)
    blank, bad_cells, others = np.ones(count, dtype=bool), list[BadCell](), list[str]()

    def texts_of(name: str) -> tuple[list[str], Ints]:
        texts, kind = distinct_cells(columns[name])
        blank[:] &= np.array([text in EMPTY for text in texts], dtype=bool)[kind]
        return texts, kind

    def note(name: str, bad: Bools, advice: Callable[[Any], str]) -> None:
        rows = np.flatnonzero(bad).tolist()
        values, shown = columns[name][rows].tolist(), show_column(name, columns)
        advised = {value: advice(value) for value in set(values)}
        bad_cells.extend(
            BadCell(row, name, value, advised[value], shown)
            for row, value in zip(rows, values, strict=True)
        )

    ticked = [
        n for n, name in enumerate(pairing.columns.values()) if name == options.choices_field != ""
    ]
    for item, name in enumerate(pairing.columns.values()):
        progress.at(item / asked)
        if item not in ticked:
            texts, kind = texts_of(name)
            read = reader.rank if options.ranks else partial(reader.answer, item=item)
            meanings = np.array([read(text) for text in texts], dtype=float).reshape(-1, 2)
            cells[:, item], strength[:, item] = meanings[kind].T
            note(name, cells[:, item] == UNREADABLE, partial(_cell_advice, options=options))
    unmatched = np.zeros(count, dtype=bool)
    if ticked:
        texts, kind = texts_of(options.choices_field)
        states, places, names_nothing, others = _read_choices(texts, ticked, reader, options)
        cells[:, ticked], unmatched = states[kind], names_nothing[kind]
        if options.ranks:
            strength[:, ticked] = places[kind]
        if DISTANCE not in pairing.columns and any(
            asked in each.items for each in map(reader.choices, texts) if each
        ):
            others.append(DISTANCE)
    if options.ranks:
        cells, strength = _from_ranks(cells, strength, options)

    declared = np.full(count, UNDECLARED, dtype=np.int64)
    if options.key_field:
        texts, kind = texts_of(options.key_field)
        declared = np.array([reader.priority(text) for text in texts], dtype=np.int64)[kind]
        advice = (
            f"KEY_FIELD should be empty or one of {', '.join(pairing.items)}. Give another label's "
            "item in ANSWER_MAP, or unknown."
        )
        note(options.key_field, declared == UNREADABLE, lambda _: advice)

    unreadable = (cells == UNREADABLE).any(axis=1) | (declared == UNREADABLE) | unmatched
    answers = Answers(
        pairing.items,
        np.maximum(cells, UNKNOWN),
        np.maximum(declared, UNDECLARED),
        None if np.isnan(strength).all() else strength,
    )
    return Survey(answers, unreadable, blank, bad_cells, others)


def _read_choices(
    texts: Sequence[str], items: Sequence[int], reader: CellReader, options: SurveyOptions
) -> tuple[Cells, Floats, Bools, list[str]]:
    """Read distinct cells of choices.

    Returns the state of each of `items` and its place in the cell's list, from 1; whether a cell
    holds only choices that name no item; and all such choices.
    """
    states = np.full((len(texts), len(items)), NO if options.blank_is_no else UNKNOWN, np.int8)
    places, names_nothing = np.full(states.shape, np.nan), np.zeros(len(texts), dtype=bool)
    others: dict[str, None] = {}
    for row, choices in enumerate(map(reader.choices, texts)):
        if choices is None:
            states[row] = UNKNOWN
            continue
        for place, item in enumerate(each for each in choices.items if each in items):
            states[row, items.index(item)], places[row, items.index(item)] = YES, place + 1
        names_nothing[row] = bool(choices.others) and not choices.items
        others |= dict.fromkeys(choices.others)
    return states, places, names_nothing, list(others)


def _from_ranks(cells: Cells, ranks: Floats, options: SurveyOptions) -> tuple[Cells, Strengths]:
    """Turn ranks into answers. The ranks down to MATTERS_FROM matter, or else the upper half."""
    # The survey may have ranked more things than are criteria, which a row's own ranks can show.
    known = max(cells.shape[1], options.scale_low or 0, options.scale_high or 0, 2)
    last = np.fmax.reduce(ranks, axis=1, initial=known, keepdims=True)
    strength = (last - ranks) / (last - 1)
    matters = strength >= 0.5 if options.matters_from is None else ranks <= options.matters_from
    return np.where(np.isnan(ranks), cells, matters).astype(np.int8), strength


def _cell_advice(value: Any, options: SurveyOptions) -> str:
    """Say what would make a cell readable. No advice may lead to a silently wrong reading."""
    text = fold(value)
    number = bare_number(text)
    if options.ranks:
        return "With RANKS, cells should be 1, 2, 3 and so on. Give another's rank in ANSWER_MAP."
    is_mapped = text in (fold(answer) for answer, _ in options.answer_map)
    if not (np.isfinite(number) or text[:1].isdigit() or is_mapped):
        return "Say in ANSWER_MAP what it means: yes, no, unknown or a rating."
    if options.matters_from is None and np.isfinite(number):
        codes = "If 1 is yes and 2 is no, say so in ANSWER_MAP. " if number == 2 else ""
        return (
            f"{codes}For ratings, set MATTERS_FROM to the lowest that means yes, such as 4 of 5. "
            "For ranks, set RANKS. Give any other code's meaning in ANSWER_MAP."
        )
    return (
        "That may be a rating, or a code for no answer. Give the scale's ends in SCALE_LOW and "
        "SCALE_HIGH, and any number off it will count as unknown."
    )
