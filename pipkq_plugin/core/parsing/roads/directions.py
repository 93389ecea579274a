"""A direction column that the user names, in the common conventions or in their own words."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum

import numpy as np

from ...arrays import Array, Ints
from ...errors import PipkqError
from ..values import fold, quote
from .tags import distinct_cells


class Direction(IntEnum):
    """Which way a line may be travelled. The first three are the choices of DEFAULT_DIRECTION."""

    FORWARD = 0
    BACKWARD = 1
    BOTH = 2
    CLOSED = 3


UNSAID = -1
# VALUE_FORWARD, VALUE_BACKWARD and VALUE_BOTH.
DEFAULT_VALUES = ("yes,true,1,F,FT", "-1,reverse,T,TF", "no,false,0,B")
# A yes-or-no column comes as true and false, whatever the file held and the user listed.
SAME_AS = {"true": ("1", "yes", "t", "y"), "false": ("0", "no", "f", "n")}


def read_directions(
    values: Array,
    lists: tuple[str, ...],
    log: Callable[[str], object],
    *,
    n_is_closed: bool = False,
) -> Ints:
    """Return each road's `Direction`, or `UNSAID` for a blank and for a word that no list has."""
    words, kind = distinct_cells(values)
    said = set(words) - {""}
    usual, own = _listed(lists)
    meaning = usual | own
    for word, spellings in SAME_AS.items():
        if same := [own[each] for each in spellings if each in own]:
            meaning[word] = own.get(word, same[0])
    if said and said <= {"t", "f"} and not own:
        raise PipkqError(
            "DIRECTION_FIELD: a column of only T and F could mean true and false, or to and from. "
            "Set VALUE_FORWARD to T and VALUE_BOTH to F for the first, or VALUE_FORWARD to F and "
            "VALUE_BACKWARD to T for the second."
        )
    meaning.setdefault("y", Direction.FORWARD)
    if "n" in said and "n" not in meaning:
        meaning["n"] = Direction.CLOSED if n_is_closed else _meaning_of_n(said)

    way = np.array([meaning.get(word, UNSAID) for word in words], dtype=np.int64)[kind]
    if strange := said - meaning.keys():
        count = np.array([word in strange for word in words])[kind].sum()
        log(
            f"DIRECTION_FIELD: {count:,} roads take the default direction, as no list has their "
            f"value (such as {quote(min(strange))})."
        )
    return way


def _listed(lists: tuple[str, ...]) -> tuple[dict[str, int], dict[str, int]]:
    """Return the words of the lists that were left as they were, and of those that were changed."""
    usual: dict[str, int] = {}
    own: dict[str, int] = {}
    for way, text in enumerate(lists):
        listed = usual if text == DEFAULT_VALUES[way] else own
        for word in filter(None, map(fold, text.split(","))):
            if listed.setdefault(word, way) != way:
                raise PipkqError(
                    f"VALUE_FORWARD, VALUE_BACKWARD, VALUE_BOTH: {quote(word)} is in two lists."
                )
    return usual, own


def _meaning_of_n(said: set[str]) -> Direction:
    """N is "not one-way" beside Y, but "no travel" beside the from-to codes of Esri and TomTom."""
    from_to, yes = said & {"ft", "tf"}, said & {"y", "yes"}
    if said & {"s", "e", "w"}:
        raise PipkqError(
            "DIRECTION_FIELD: the column holds compass points, which do not say whether travel "
            "follows the line as drawn. Choose a column that does."
        )
    if (from_to and yes) or (said & {"f", "t"} and not from_to):
        raise PipkqError(
            f"DIRECTION_FIELD: beside {', '.join(sorted(said - {'n'})[:4]).upper()}, N could mean "
            "not one-way, or closed. Add N to VALUE_BOTH for the first, or filter those roads out "
            "for the second."
        )
    return Direction.CLOSED if from_to else Direction.BOTH
