"""The one gate between confidential records and everything that is published."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar

import numpy as np

from ..arrays import Floats, Ints
from .noise import STEPS, RandomBytes, discrete_laplace, exact_scale, variance

Records = TypeVar("Records")

ENTRIES_AT_ONCE = 50_000  # records times the cells that each adds to; these fit the cache


@dataclass(frozen=True)
class NoisyTable:
    """A released table: its noisy integers, and the scale of the noise in each."""

    name: str
    share: Fraction
    sensitivity: int
    values: Ints
    scale: Floats

    @property
    def variance(self) -> Floats:
        """The variance of the noise in each cell."""
        return variance(self.scale)


class Gate(Generic[Records]):
    """Holds records, one for each person, and lets out nothing but noisy integer tables.

    The functions given to `revise` and `count` must treat each record on its own, using only public
    data and tables released before. `debit` records the whole of `epsilon` before the first noise.
    """

    def __init__(
        self,
        records: Records,
        epsilon: float,
        debit: Callable[[], object],
        random_bytes: RandomBytes = os.urandom,
    ) -> None:
        self._records, self._debit, self._random_bytes = records, debit, random_bytes
        self.epsilon = Fraction(str(epsilon))
        self.released: list[NoisyTable] = []

    @property
    def left(self) -> Fraction:
        """The share of epsilon that is not yet spent."""
        return 1 - sum((table.share for table in self.released), Fraction())

    def revise(self, change: Callable[[Records], Records]) -> None:
        """Work something out for each record and keep it behind the gate."""
        self._records = change(self._records)

    def count(
        self,
        name: str,
        share: Fraction,
        cells: int,
        contribute: Callable[[Records], tuple[Ints, Ints | int]],
        sensitivity: int = 1,
        cell_shares: Sequence[Fraction] | None = None,
    ) -> NoisyTable:
        """Spend a share of epsilon on a table, and release it with noise in every cell.

        `contribute` gives, in one row for each record, the cells that it adds to (negative for
        none) and what it adds. Each row is clipped so that its sizes sum to at most `sensitivity`.
        `cell_shares` lets cells use only a part of the table's epsilon.
        """
        if not 0 < share <= self.left:
            raise ValueError(f"The table {name!r} asks for budget that the run does not have.")
        epsilon = self.epsilon * share
        if cell_shares is None:
            scales = np.full(cells, exact_scale(sensitivity, epsilon))
        elif len(cell_shares) == cells and all(0 < part <= 1 for part in cell_shares):
            scales = np.array([exact_scale(sensitivity, epsilon * part) for part in cell_shares])
        else:
            raise ValueError(f"Each cell of {name!r} needs a positive share within the whole.")

        cell, value = np.broadcast_arrays(*contribute(self._records))
        true = _clipped_sums(cell, value, cells, sensitivity)
        if not self.released:
            self._debit()
        table = NoisyTable(name, share, sensitivity, self._add_noise(true, scales), scales / STEPS)
        self.released.append(table)
        return table

    def _add_noise(self, true: Ints, scales: Ints) -> Ints:
        return true + discrete_laplace(scales, self._random_bytes)


def _clipped_sums(cell: Ints, value: Ints, cells: int, sensitivity: int) -> Ints:
    if cell.ndim == 1:
        cell, value = cell[:, None], value[:, None]
    sums, step = np.zeros(max(cells, 1), np.int64), ENTRIES_AT_ONCE // max(cell.shape[1], 1) + 1
    for first in range(0, len(cell), step):
        rows = slice(first, first + step)
        inside = (cell[rows] >= 0) & (cell[rows] < cells)
        amount = np.clip(value[rows].astype(np.int64), -sensitivity, sensitivity) * inside
        over = np.flatnonzero(np.abs(amount).sum(axis=1) > sensitivity)
        spent = np.minimum(np.cumsum(np.abs(amount[over]), axis=1), sensitivity)
        amount[over] = np.sign(amount[over]) * np.diff(spent, axis=1, prepend=0)
        # An entry that is in no cell adds its 0 to the first.
        np.add.at(sums, (cell[rows] * inside).ravel(), amount.ravel())
    return sums[:cells]
