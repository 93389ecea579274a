"""Which runs count as runs on the same people, and so share one budget."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from ..parsing.values import fold

# One thing by which a table is known: its kind, then its text.
Mark = tuple[str, ...]

SHAPEFILE_NAME_LENGTH = 10


@dataclass(frozen=True)
class Dataset:
    """All that one run knows about whose data it reads. Any part may be empty.

    Attributes
    ----------
    name
        DATASET_NAME. Letter case does not count.
    source
        The table's lasting address, without filter or credentials.
    columns
        The names of the columns that the run reads. Letter case and order do not count.
    stamp
        Marks a sample. Samples all have the same columns and may reuse a path, so the stamp takes
        the place of both.
    """

    name: str = ""
    source: str = ""
    columns: tuple[str, ...] = ()
    stamp: str = ""

    @property
    def label(self) -> str:
        """What to call the dataset in a list or a message."""
        return self.name.strip() or self.stamp or self.source or ", ".join(self.columns)


class Accounts:
    """The totals of datasets, built up run by run.

    A run joins every earlier run that left a mark which it looks for, and through them all that
    those had joined. Datasets never part again, so no step (a copy, then a name, then another copy)
    lowers a total.
    """

    def __init__(self) -> None:
        self._runs_with: defaultdict[Mark, list[int]] = defaultdict(list)
        # A union-find forest over the runs. Only a root's total is current.
        self._parent: list[int] = []
        self._total: list[Decimal] = []

    def add(self, dataset: Dataset, epsilon: Decimal) -> Decimal:
        """Add the next run, and return its dataset's total with it."""
        run = len(self._parent)
        self._parent.append(run)
        self._total.append(epsilon)
        left, sought = _marks(dataset)
        for mark in sought & self._runs_with.keys():
            for root in {self._root(earlier) for earlier in self._runs_with[mark]} - {run}:
                self._parent[root] = run
                self._total[run] += self._total[root]
            self._runs_with[mark] = [run]
        for mark in left:
            self._runs_with[mark].append(run)
        return self._total[run]

    def total(self, run: int) -> Decimal:
        """Return the present total of the dataset of a run, counted from 0 in the order added."""
        return self._total[self._root(run)]

    def _root(self, run: int) -> int:
        while self._parent[run] != run:
            self._parent[run] = self._parent[self._parent[run]]
            run = self._parent[run]
        return run


def _marks(dataset: Dataset) -> tuple[set[Mark], set[Mark]]:
    """Return the marks that a run leaves, and those that it looks for."""
    name, source = fold(dataset.name), dataset.stamp or dataset.source
    own: set[Mark] = {mark for mark in (("name", name), ("source", source)) if mark[1]}
    if dataset.stamp or not dataset.columns:
        return own, own
    # Databases turn spaces and punctuation in a name into underscores.
    whole = sorted({re.sub(r"\W", "_", fold(column)) for column in dataset.columns})
    cut = _as_in_a_shapefile(whole)
    left = own | {("columns", *whole), ("cut columns", *cut)}
    if name:
        return left, own
    # This table may be a shapefile made from an earlier one, or the other way round.
    return left, own | {("columns", *whole), ("columns", *cut), ("cut columns", *whole)}


def _as_in_a_shapefile(names: Iterable[str]) -> list[str]:
    """Cut names short as GDAL does, which ends repeats with _1 to _9, then 10 and up."""
    starts = Counter(name[:SHAPEFILE_NAME_LENGTH] for name in names)
    return sorted(
        f"{start[: SHAPEFILE_NAME_LENGTH - 2]}{repeat:_>2}" if repeat else start
        for start, count in starts.items()
        for repeat in range(count)
    )
