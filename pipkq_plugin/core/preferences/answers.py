"""What people said about each item."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Bools, Ints, distinct

DISTANCE = "distance"
YES, NO, UNKNOWN = 1, 0, -1
UNDECLARED = -1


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
    """

    items: tuple[str, ...]
    cells: Array
    declared: Ints

    @property
    def asked(self) -> int:
        """The number of items that have a column."""
        return int(self.cells.shape[1])

    def stated(self) -> Ints:
        """Return the cells, with each declared priority counted as a yes."""
        return np.where(self.declared[:, None] == np.arange(self.asked), YES, self.cells)

    def take(self, rows: Array) -> Answers:
        """Return the given rows."""
        return replace(self, cells=self.cells[rows], declared=self.declared[rows])


def pack(flags: Bools) -> Ints:
    """Turn each row of flags into a set of items, in which item i is bit i."""
    return flags @ (1 << np.arange(flags.shape[1], dtype=np.int64))


def unpack(sets: Ints, count: int) -> Bools:
    """Undo `pack`."""
    return (sets[:, None] >> np.arange(count)) & 1 == 1


def members(itemset: int) -> list[int]:
    """List the items of one set."""
    return [item for item in range(itemset.bit_length()) if itemset >> item & 1]


def patterns(cells: Ints) -> tuple[Ints, Ints]:
    """Return the distinct rows of cells, and which of them each row is."""
    sample, kind = distinct(pack(cells == YES) << cells.shape[1] | pack(cells == NO))
    return cells[sample], kind
