"""Where people live: two noisy tables, and the one estimate along the roads that fits both."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial, reduce
from operator import add

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.spatial import cKDTree
from scipy.special import gammaincinv

from ..arrays import Floats, Ints, expand
from ..network.network import Network
from ..network.voronoi import Stretches
from ..progress import Progress
from .estimate import (
    Counts,
    Estimates,
    Flat,
    Neighbours,
    blend,
    denoise_counts,
    empty_land,
    guess_from_neighbours,
)
from .gate import Gate, NoisyTable
from .headcount import Headcount
from .records import Records
from .regions import Atoms, Bundles, Parts
from .trend import fit_trend

# Atoms must be far shorter than the cells where people are densest.
ATOMS_A_SCALE, FEWEST_ATOMS, MOST_ATOMS = 10, 20_000, 80_000
FEWEST_PARTS, MOST_PARTS = 4, 20_000
# A zone's error is the noise of its cells, plus the doubt over those that its border cuts. The sum
# is least when a cell's people grow as about the cube root of all the people, and of their density.
CELL_SCALES, AT_SCALES, GROWTH = 6.5, 9000, 0.35  # so many a cell, at so many in all
DENSITY_POWER = 0.75
BACKGROUND = 0.05  # of the mean density: gives a few cells even to roads that seem empty
# Enough to cut a part compactly, and to show how its people lie.
BUNDLES_A_PART, FEWEST_BUNDLES = 16, 12_000
# The cores that cells are regrown from. The first is one point, since straight cuts cross rivers.
ROUGH_BORDERS, FINE_BORDERS = (0.0,), (0.0, 0.6, 0.6)
STEEPEST = 3  # in logs: how far the trend may carry a road from its cell's middle
# A road's density rests on so many cells, with weights that fall to a half at about a third of the
# way to the next ones.
SMOOTHING_CELLS, SMOOTHING_WIDTH, SMOOTHING_FALL = 7, 0.7, 4
SMOOTHING_POWER = 0.4  # a mean below the arithmetic one keeps people out of empty land
LEAST_LUMPINESS = 0.05
INNER_LUMPS = 0.3  # the part of the lumpiness between cells that is also found within one
NOBODY_AT_ALL = 1e-3  # people: stands for an empty table, so that shares stay defined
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
        return _within(self.cell, self.people + 1e-12 * self.atoms.exposure)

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


def map_density(
    gate: Gate[Records],
    shares: tuple[Fraction, Fraction],
    network: Network,
    heads: Headcount,
    borders: Sequence[float],
    progress: Progress,
) -> Density:
    """Count people in regions of equal road length, then in cells that are small where they live.

    `shares` are those of the two tables. `borders` is `ROUGH_BORDERS` or `FINE_BORDERS`, which
    takes three times as long.
    """
    region_scale, cell_scale = (float(1 / (gate.epsilon * share)) for share in shares)
    wanted = np.clip(ATOMS_A_SCALE * heads.placed / cell_scale, FEWEST_ATOMS, MOST_ATOMS)
    aside = progress.muted
    atoms = aside.await_call(partial(Atoms.cover, network, int(wanted)))
    exposure = atoms.exposure

    def count(name: str, share: Fraction, parts: Parts) -> NoisyTable:
        cells = int(parts.max()) + 1
        return gate.count(name, share, cells, lambda each: (atoms.part_at(parts, each.spot), 1))

    bundles, region = _cut(atoms, exposure, heads.placed / region_scale, progress.part(0, 0.2))
    regions = count("People in each region", shares[0], region)
    total, total_variance = _total((heads.placed, heads.variance), regions)
    rough = aside.await_call(partial(_estimate, bundles, region, regions)).people
    rough = _summing_to(rough, total, exposure)

    weight = exposure * (rough / exposure + BACKGROUND * total / exposure.sum()) ** DENSITY_POWER
    bundles, cell = _cut(atoms, weight, total / cell_scale, progress.part(0.3, 0.5))
    cell = progress.part(0.5, 0.8).await_call(partial(bundles.follow_roads, cell, borders, aside))
    cells = count("People in each cell", shares[1], cell)
    fine = progress.part(0.85, 1).await_call(partial(_estimate, bundles, cell, cells))

    # What a region's count still disagrees by goes mostly to the cells that are least certain.
    doubt = fine.variance[cell] * fine.share_of_cell
    miss = regions.values - np.bincount(region, fine.people)
    step = miss / (np.bincount(region, doubt) + regions.variance + 1e-9)
    people = np.maximum(fine.people + (fine.people > 0) * doubt * step[region], 0)
    people = _summing_to(people, _total((total, total_variance), cells)[0], rough)
    return replace(fine, people=people)


def _cut(atoms: Atoms, weight: Floats, scales: float, progress: Progress) -> tuple[Bundles, Parts]:
    """Cut the roads into parts of equal weight, for people who come to so many noise scales."""
    scales = max(scales, 1.0)
    wanted = scales / (CELL_SCALES * (scales / AT_SCALES) ** GROWTH)
    count = int(np.clip(wanted, FEWEST_PARTS, MOST_PARTS))
    tie = partial(Bundles.of, atoms, weight, max(BUNDLES_A_PART * count, FEWEST_BUNDLES))
    bundles = progress.muted.await_call(tie)
    return bundles, bundles.split(count, progress)


def _total(before: tuple[float, float], table: NoisyTable) -> tuple[float, float]:
    """Improve the number of all people, and its variance, with the sum of a table."""
    (total, variance), noise = before, float(table.variance.sum())
    total = float(blend(total, variance, float(table.values.sum()), noise))
    return max(total, NOBODY_AT_ALL), variance * noise / (variance + noise + 1e-300)


def _summing_to(people: Floats, total: float, otherwise: Floats) -> Floats:
    shape = people if people.any() else otherwise
    return shape * total / shape.sum()


def _within(parts: Parts, weight: Floats) -> Floats:
    """Return each atom's share of the weight of its part."""
    return weight / np.bincount(parts, weight)[parts]


def _estimate(bundles: Bundles, parts: Parts, table: NoisyTable) -> Density:
    """Denoise one table, and spread each count over its roads, leaning towards busy neighbours."""
    atoms, noisy, noise = bundles.atoms, table.values.astype(float), float(table.variance[0])
    road, middle = np.bincount(parts, atoms.exposure), atoms.middles(parts, atoms.exposure)
    trend = fit_trend(noisy, noise, road, middle)
    even = road * max(float(noisy.sum()), NOBODY_AT_ALL) / road.sum()
    expected = guess_from_neighbours(noisy, noise, trend.from_others, Neighbours.of(middle), even)
    people, variance, mean = denoise_counts(noisy, expected, noise)
    people[empty_land(noisy, expected, noise)] = 0
    unexplained = ((noisy - expected) ** 2 - noise - expected).sum()
    lumpiness = float(np.clip(unexplained / ((expected**2).sum() + 1e-9), LEAST_LUMPINESS, 1))

    # Chance in one cell says nothing of the next, so the lumps are those of the cells' means.
    flat, own = bundles.flat, parts.take(bundles.sample)
    lumps = _between(flat, own, middle, mean / trend.people)
    rise = np.einsum("ij,ij->i", flat - middle[own], trend.slope[own])
    rate = lumps * (trend.people / road)[own] * np.exp(np.clip(rise, -STEEPEST, STEEPEST))
    on_atoms = people.take(parts) * _within(parts, atoms.exposure * rate.take(bundles.of_atom))
    return Density(atoms, on_atoms, parts, variance, table, lumpiness)


def _between(flat: Flat, own: Ints, middle: Flat, values: Floats) -> Floats:
    """Interpolate the parts' values at points, from each one's `own` part and those beside it."""
    nearest = min(SMOOTHING_CELLS, len(middle))
    gap, near = cKDTree(middle).query(middle, list(range(1, nearest + 1)))
    width, near = SMOOTHING_WIDTH * gap[own, nearest // 2] + 1, near.T.take(own, axis=1)
    x, y = (
        (ours - theirs.take(near)) / width for ours, theirs in zip(flat.T, middle.T, strict=True)
    )
    weight, softened = (1 + x * x + y * y) ** -SMOOTHING_FALL, (values + 1e-12) ** SMOOTHING_POWER
    return np.average(softened.take(near), 0, weight) ** (1 / SMOOTHING_POWER)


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
