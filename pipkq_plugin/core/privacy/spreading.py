"""From one noisy table of cells to the people on each atom of road. Post-processing."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints
from .density import Density
from .estimate import Flat, Neighbours, denoise_counts, empty_land, guess_from_neighbours
from .gate import NoisyTable
from .peaks import Peaks, fit_peaks
from .regions import Bundles, Parts, within
from .trend import fit_trend

STEEPEST = 3  # in logs: how far the trend may carry a road from its cell's middle
# A road's density rests on so many cells, with weights that fall to a half at about a third of the
# way to the next ones.
SMOOTHING_CELLS, SMOOTHING_WIDTH, SMOOTHING_FALL = 7, 0.7, 4
SMOOTHING_POWER = 0.4  # a mean below the arithmetic one keeps people out of empty land
LEAST_LUMPINESS = 0.05
NOBODY_AT_ALL = 1e-3  # people: stands for an empty table, so that shares stay defined


def spread_counts(
    bundles: Bundles, parts: Parts, table: NoisyTable, with_peaks: bool = False
) -> Density:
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
    on_atoms = people.take(parts) * within(parts, atoms.exposure * rate.take(bundles.of_atom))
    found = Density(atoms, on_atoms, parts, variance, table, lumpiness)
    if not with_peaks:
        return found
    peaks = fit_peaks(trend.pools, np.bincount(trend.pools.of_cell, trend.people))
    return _towards(peaks, found, bundles)


def _towards(peaks: Peaks, density: Density, bundles: Bundles) -> Density:
    """Read the same table by the peaks, and average the two readings by the trust in them."""
    if not peaks.trust:
        return density
    cell, noisy, noise = density.cell, density.table.values, float(density.table.variance[0])
    guess = density.atoms.exposure * peaks.density_at(bundles.flat).take(bundles.of_atom)
    by_cell = denoise_counts(noisy.astype(float), np.bincount(cell, guess), noise).people
    by_peaks = by_cell.take(cell) * within(cell, guess)
    return replace(density, people=density.people + peaks.trust * (by_peaks - density.people))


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
