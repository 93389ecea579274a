"""The estimated people on the roads, and their sums over zones."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.special import gammaincinv

from ..arrays import Floats, expand
from ..network.voronoi import Stretches
from .estimate import Counts, Estimates
from .gate import NoisyTable
from .regions import Atoms, Parts, within

INNER_LUMPS = 0.3  # the part of the lumpiness between cells that is also found within one
TAILS, NINE_IN_TEN = (0.04, 0.96), 1.75  # the second is the same in standard deviations
STRETCHES_AT_ONCE = 500_000
SHAPES = np.geomspace(1e-4, 1e12, 1000)  # of gamma distributions, whose tails are slow to find


@dataclass(frozen=True)
class Density:
    """The estimated people on the roads.

    Attributes
    ----------
    people, cell
        For each atom: its people, and the cell that it was counted in.
    variance
        Of each cell's people.
    table
        The cells as they were counted.
    lumpiness
        The squared relative error of a cell's people, when guessed from the cells around it.
    """

    atoms: Atoms
    people: Floats
    cell: Parts
    variance: Floats
    table: NoisyTable
    lumpiness: float

    @cached_property
    def by_cell(self) -> Counts:
        """The people in each cell."""
        return np.bincount(self.cell, self.people)

    @cached_property
    def share_of_cell(self) -> Floats:
        """Each atom's share of its cell's people; of its roads, if the cell seems empty."""
        return within(self.cell, self.people + 1e-12 * self.atoms.exposure)

    def margin(self, cells: int) -> tuple[float, float]:
        """Return the people in a square zone of so many typical cells, and their usual margin."""
        weight = self.by_cell + 1e-12
        people, noise = (
            float(np.average(each, 0, weight)) for each in (self.by_cell, self.variance)
        )
        # The border cuts 4 sqrt(cells) of them, at shares p for which p (1 - p) averages a sixth.
        at_border = 4 * np.sqrt(cells) / 6 * self._scatter(np.array(people))
        return cells * people, float(NINE_IN_TEN * np.sqrt(cells * noise + at_border))

    def _scatter(self, people: Counts) -> Floats:
        """A cut cell's people fall on either side by chance, and in lumps."""
        return people + INNER_LUMPS * self.lumpiness * people**2

    def in_zones(self, roads: Stretches, count: int) -> Estimates:
        """Estimate the whole people on each owner's roads, with intervals that hold 9 in 10."""
        if not len(roads.owner):
            return Estimates(*np.zeros((3, count)))
        shares = self.share_of_cell

        def shares_on(first: int) -> csr_array:
            """Return (owners, cells): the share of each cell on a batch of the stretches."""
            start, end, owner = (
                each[first : first + STRETCHES_AT_ONCE]
                for each in (roads.start, roads.end, roads.owner)
            )
            low, high = self.atoms.at(start), self.atoms.at(end - 1)
            stretch, step = expand(high - low + 1)
            atom = low[stretch] + step
            since, length = self.atoms.start[atom], self.atoms.length[atom]
            common = np.minimum(end[stretch], since + length) - np.maximum(start[stretch], since)
            piece = shares[atom] * common / np.maximum(length, 1)
            where = owner[stretch], self.cell[atom]
            return coo_array((piece, where), shape=(count, len(self.variance))).tocsr()

        pairs = reduce(add, map(shares_on, range(0, len(roads.owner), STRETCHES_AT_ONCE))).tocoo()
        zone, share, people = pairs.row, np.minimum(pairs.data, 1), self.by_cell[pairs.col]
        at_border = share * (1 - share) * self._scatter(people)
        variance = np.bincount(zone, share**2 * self.variance[pairs.col] + at_border, count)
        return _whole_people(np.bincount(zone, share * people, count), variance)


def _whole_people(mean: Counts, variance: Floats) -> Estimates:
    """Take intervals from gamma distributions, which are skewed as small counts are."""
    # Half a person is added and taken off again, so that a mean of none still has an upper tail.
    shifted, variance = mean + 0.5, variance + 1e-6
    shape = np.log(shifted**2 / variance)
    low, high = (
        shifted * np.interp(shape, np.log(SHAPES), gammaincinv(SHAPES, tail) / SHAPES) - 0.5
        for tail in TAILS
    )
    ends = np.clip(low, 0, mean), np.maximum(high, mean)
    return Estimates(np.rint(mean), *map(np.rint, ends))
