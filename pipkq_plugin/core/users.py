"""People as read from a table, one record each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints, least_by
from .preferences.answers import NO, UNDECLARED, UNKNOWN, YES, Answers


@dataclass(frozen=True)
class Users:
    """Each user's place in space (NaN for none), answers, and whether a cell was unreadable."""

    space: Floats
    answers: Answers
    unreadable: Bools


def merge_rows(rows: Users, person: Ints) -> tuple[Users, Ints]:
    """Make one record of each person's rows, by a rule that ignores their order.

    The position is the least of those given, the priority is the first in item order, and a cell
    on which the rows disagree is unknown. Also returns the row that gave each position.
    """
    answers = rows.answers
    lead = least_by(person, *rows.space.T)

    def in_any_row(flags: Bools) -> Bools:
        found = np.zeros((len(lead), *flags.shape[1:]), dtype=bool)
        row, *column = np.nonzero(flags)
        found[(person[row], *column)] = True
        return found

    yes, no = in_any_row(answers.cells == YES), in_any_row(answers.cells == NO)
    cells = np.where(yes == no, UNKNOWN, yes).astype(np.int8)
    declared = answers.declared[least_by(person, answers.declared == UNDECLARED, answers.declared)]
    merged = Answers(answers.items, cells, declared)
    return Users(rows.space[lead], merged, in_any_row(rows.unreadable)), lead
