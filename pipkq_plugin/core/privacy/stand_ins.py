"""Stage 2's noisy tables, and the weighted stand-ins that take the place of real people."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints, least_by, mean_by, norms, sum_by
from ..grouping.people import People
from ..network.network import NOWHERE, Network
from ..progress import Progress
from .estimate import blend, denoise_counts
from .gate import Gate
from .headcount import Headcount
from .records import Records
from .regions import Atoms

REGION_SCALES = 4.0  # people a region, in noise scales
CELL_SCALES = 3.0  # people a cell and key, likewise
KEYS_IN_USE = 3.0
MOST_CELLS = 20_000
STAND_INS = 6_000


@dataclass(frozen=True)
class Crowd:
    """Stand-ins, and the estimated people on each atom of road."""

    people: People
    atoms: Atoms
    density: Floats

    def between(self, start: Ints, end: Ints) -> Floats:
        """Estimate the people on stretches of road."""
        knots = np.column_stack([self.atoms.start, self.atoms.start + self.atoms.length]).ravel()
        total = np.cumsum(np.column_stack([np.zeros(len(self.density)), self.density]))
        return np.interp(end, knots, total) - np.interp(start, knots, total)


def place_stand_ins(
    gate: Gate[Records],
    shares: tuple[Fraction, Fraction],
    network: Network,
    heads: Headcount,
    key_count: int,
    progress: Progress,
) -> Crowd:
    """Count people by region, then by smaller cell and key, and spread them over the roads."""
    region_scale, cell_scale = (float(1 / (gate.epsilon * share)) for share in shares)
    atoms = Atoms.cover(network, 2 * MOST_CELLS)
    wanted = np.clip(heads.placed / (REGION_SCALES * region_scale), 4, MOST_CELLS // 4)
    whole = np.zeros(len(atoms.start), dtype=np.int64)
    region, regions = atoms.split(whole, np.array([int(wanted)]), progress.part(0, 0.4))

    def in_region(records: Records) -> tuple[Ints, int]:
        return np.where(records.spot == NOWHERE, -1, region[atoms.at(records.spot)]), 1

    table = gate.count("2: people in each region", shares[0], len(regions), in_region)
    total = float(
        blend(heads.placed, heads.variance, float(table.values.sum()), float(table.variance.sum()))
    )
    by_region = _estimate(table.values, table.variance[0], total, _shares(atoms, region, regions))

    per_cell = max(CELL_SCALES * cell_scale * KEYS_IN_USE, total / MOST_CELLS, 0.25)
    parts = np.maximum(np.rint(by_region / per_cell), 1).astype(np.int64)
    cell, home = atoms.split(region, parts, progress.part(0.4, 0.7))

    def in_cell(records: Records) -> tuple[Ints, int]:
        number = cell[atoms.at(records.spot)] * key_count + records.key
        return np.where(records.spot == NOWHERE, -1, number), 1

    table = gate.count(
        "2: people in each cell, by priority", shares[1], len(home) * key_count, in_cell
    )
    noisy, noise = table.values.reshape(-1, key_count).astype(float), float(table.variance[0])
    weight = _cell_weights(noisy, noise, by_region[home] * _shares(atoms, cell, home))
    density = weight.sum(axis=1)[cell] * _shares(atoms, np.arange(len(cell)), cell)
    return Crowd(_spread(network, atoms, cell, weight, progress.part(0.7, 1)), atoms, density)


def _shares(atoms: Atoms, region: Ints, parent: Ints) -> Floats:
    """Return each region's share of its parent's road length."""
    length = sum_by(region, atoms.length, len(parent))
    return length / np.bincount(parent, length)[parent]


def _estimate(noisy: Floats | Ints, noise: float, total: float, shares: Floats) -> Floats:
    """Denoise counts that are expected to take the given shares, and rescale them to the total."""
    total = max(total, 1e-3)
    counts = denoise_counts(noisy.ravel().astype(float), total * shares.ravel(), noise) + 1e-12
    return (counts * total / counts.sum()).reshape(noisy.shape)


def _cell_weights(noisy: Floats, noise: float, expected: Floats) -> Floats:
    """Estimate the people in each cell (row) with each key (column)."""
    by_key, key_noise = noisy.sum(axis=0), noise * len(noisy)
    held = by_key > 1.5 * np.sqrt(key_noise)
    held[by_key.argmax()] = True
    noisy, by_key = noisy[:, held], np.maximum(by_key[held], 1e-3)
    total = float(expected.sum())
    by_cell = _estimate(noisy.sum(axis=1), noise * held.sum(), total, expected / total)
    weight = np.zeros((len(noisy), len(held)))
    weight[:, held] = _estimate(
        noisy, noise, total, np.outer(by_cell / total, by_key / by_key.sum())
    )
    return weight


def _spread(
    network: Network, atoms: Atoms, cell: Ints, weight: Floats, progress: Progress
) -> People:
    """Stand people at the middles of a few equal parts of each cell."""
    # Slivers would cost as much time as real stand-ins, so their weight goes to the others.
    kept = np.where(weight > 0.02 * weight[weight > 0].mean(), weight, 0)
    weight = kept * weight.sum() / kept.sum()
    parts = int(np.clip(STAND_INS / np.count_nonzero(weight), 2, 16))
    part, home = atoms.split(cell, np.full(len(weight), parts), progress)
    middle = mean_by(part, atoms.flat, atoms.length.astype(float), len(home))
    stray = network.is_fragment[network.link_at(atoms.start)]
    chosen = least_by(part, norms(atoms.flat - middle[part]) + 1e8 * stray)
    spots = network.settle(atoms.start[chosen] + atoms.length[chosen] // 2)
    weight = weight[home] * _shares(atoms, part, home)[:, None]
    row, key = np.nonzero(weight)
    return People(network.space_at(spots)[row], spots[row], key, weight[row, key])
