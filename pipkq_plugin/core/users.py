"""People as read from a table, one record each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints, least_by
from .preferences.answers import NO, UNDECLARED, UNKNOWN, YES, Answers, Weights


@dataclass(frozen=True)
class Users:
    """Each user's place in space (NaN for none), answers, and whether a cell was unreadable.

    `weight` holds survey weights, finite and not negative. None counts each user once. Private
    algorithms count people, and never read it.
    """

    space: Floats
    answers: Answers
    unreadable: Bools
    weight: Weights | None = None


def merge_rows(rows: Users, person: Ints) -> tuple[Users, Ints]:
    """Make one record of each person's rows, by a rule that ignores their order.

    The position is the least of those given, the priority is the first in item order, and a cell
    on which the rows disagree is unknown. Of strengths and weights the greatest counts. `person`
    numbers the people from 0 without gaps. Also returns the row that gave each position.
    """
    answers = rows.answers
    if (np.diff(person) > 0).all():
        return rows, person  # one row each, and in order
    lead = least_by(person, *rows.space.T)

    def in_any_row(flags: Bools) -> Bools:
        found = np.zeros((len(lead), *flags.shape[1:]), dtype=bool)
        row, *column = np.nonzero(flags)
        found[(person[row], *column)] = True
        return found

    def greatest(values: Floats) -> Floats:
        found = values[lead]
        others = np.flatnonzero(lead[person] != np.arange(len(person)))
        np.fmax.at(found, person[others], values[others])
        return found

    yes, no = in_any_row(answers.cells == YES), in_any_row(answers.cells == NO)
    cells = np.where(yes == no, UNKNOWN, yes).astype(np.int8)
    declared = answers.declared[least_by(person, answers.declared == UNDECLARED, answers.declared)]
    strength = answers.strength
    if strength is not None:
        strength = np.where(cells == UNKNOWN, np.nan, greatest(strength))
    merged = Answers(answers.items, cells, declared, strength)
    weight = None if rows.weight is None else greatest(rows.weight)
    return Users(rows.space[lead], merged, in_any_row(rows.unreadable), weight), lead
