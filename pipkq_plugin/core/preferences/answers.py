"""What people said about each item."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, distinct

DISTANCE = "distance"
YES, NO, UNKNOWN = 1, 0, -1
UNDECLARED = -1

Cells = Ints  # (people, items asked): YES, NO or UNKNOWN
Items = Ints  # positions in `Answers.items`
ItemSets = Ints  # sets of items, in which item i is bit i
Weights = Floats  # how many people each row stands for
# (people, items): 0 for the bottom of a scale or the last rank, 1 for the top or the first. NaN
# where the answer has no degree, as a plain yes or no and a blank have none.
Strengths = Floats


@dataclass(frozen=True)
class Answers:
    """One row a person.

    Attributes
    ----------
    items
        The criteria and `DISTANCE`, in item order.
    cells
        `YES`, `NO` or `UNKNOWN` for each item that was asked. If distance was not asked, it is the
        last item and has no column.
    declared
        The item that each person named as their priority, or `UNDECLARED`.
    strength
        The degree of each of the `cells`. None means the same as all NaN. A word that is
        stronger than the top of the scale is a little over 1 here.
    """

    items: tuple[str, ...]
    cells: Cells
    declared: Items
    strength: Strengths | None = None

    @property
    def asked(self) -> int:
        """The number of items that have a column."""
        return int(self.cells.shape[1])

    def stated(self) -> Cells:
        """Return the cells, with each declared priority counted as a yes."""
        return np.where(self.declared[:, None] == np.arange(self.asked), YES, self.cells)

    def take(self, rows: Array) -> Answers:
        """Return the given rows."""
        strength = None if self.strength is None else self.strength[rows]
        return Answers(self.items, self.cells[rows], self.declared[rows], strength)


def pack(flags: Bools) -> ItemSets:
    """Turn each row of flags into a set of items, in which item i is bit i."""
    return flags @ (1 << np.arange(flags.shape[1], dtype=np.int64))


def unpack(sets: ItemSets, count: int) -> Bools:
    """Undo `pack`, into flags of shape (sets, count)."""
    return (sets[:, None] >> np.arange(count)) & 1 == 1


def members(itemset: int) -> list[int]:
    """List the items of one set."""
    return [item for item in range(itemset.bit_length()) if itemset >> item & 1]


def patterns(cells: Cells) -> tuple[Cells, Ints]:
    """Return the distinct rows of cells, and which of them each row is."""
    # The yeses and the noes side by side make one integer of a row, which sorts far faster.
    sample, kind = distinct(pack(cells == YES) << cells.shape[1] | pack(cells == NO))
    return cells[sample], kind
