"""Where people live: two noisy tables, and the one estimate along the roads that fits both."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from ..arrays import Floats
from ..network.network import Network
from ..progress import Progress
from .borders import fit_to_catchments
from .density import Density
from .estimate import blend
from .gate import Gate, NoisyTable
from .headcount import Headcount
from .records import Records
from .regions import Atoms, Bundles, Parts
from .spreading import NOBODY_AT_ALL, spread_counts

# Atoms must be far shorter than the cells where people are densest.
ATOMS_A_SCALE, FEWEST_ATOMS, MOST_ATOMS = 10, 20_000, 80_000
FEWEST_PARTS, MOST_PARTS = 4, 20_000
# A zone's error is the noise of its cells, plus the doubt over those that its border cuts. The sum
# is least when a cell's people grow as about the cube root of all the people, and of their density.
CELL_SCALES, AT_SCALES, GROWTH = 6.5, 9000, 0.35  # so many a cell, at so many in all
FEW_AND_MANY_SCALES = 2000, 8000  # people, in noise scales, at which `density_powers` apply
BACKGROUND = 0.05  # of the mean density: gives a few cells even to roads that seem empty
# Enough to cut a part compactly, and to show how its people lie.
BUNDLES_A_PART, FEWEST_BUNDLES = 16, 12_000


@dataclass(frozen=True)
class Detail:
    """How the cells are cut and read.

    Attributes
    ----------
    cores
        What cells are regrown from, in turn. The first is one point, as straight cuts cross rivers.
    density_powers
        Cells a metre grow as a power of the density: for few people, and for many.
    most_for_borders, most_for_peaks
        The most cells that are fitted to invented catchments, and that peaks are fitted to. With
        more, neither gains anything.
    """

    cores: tuple[float, ...]
    density_powers: tuple[float, float]
    most_for_borders: int
    most_for_peaks: int


FOR_GROUPS = Detail((0.0,), (0.75, 0.75), most_for_borders=0, most_for_peaks=0)
# Zones cut cells in thinly peopled places too, where few people would leave the cells too large.
FOR_ANY_ZONES = Detail((0.0, 0.6, 0.6), (0.5, 0.75), most_for_borders=800, most_for_peaks=2000)


def map_density(
    gate: Gate[Records],
    shares: tuple[Fraction, Fraction],
    network: Network,
    heads: Headcount,
    detail: Detail,
    progress: Progress,
) -> Density:
    """Count people in regions of equal road length, then in cells that are small where they live.

    `shares` are those of the two tables.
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
    rough = aside.await_call(partial(spread_counts, bundles, region, regions)).people
    rough = _summing_to(rough, total, exposure)

    power = np.interp(total / cell_scale, FEW_AND_MANY_SCALES, detail.density_powers)
    weight = exposure * (rough / exposure + BACKGROUND * total / exposure.sum()) ** power
    bundles, cell = _cut(atoms, weight, total / cell_scale, progress.part(0.3, 0.5))
    regrow = partial(bundles.follow_roads, cell, detail.cores, aside)
    cell = progress.part(0.5, 0.7).await_call(regrow)
    if cell.max() < detail.most_for_borders:
        cell = progress.part(0.7, 0.85).await_call(partial(fit_to_catchments, bundles, cell, aside))
    cells = count("People in each cell", shares[1], cell)
    spread = partial(
        spread_counts, bundles, cell, cells, len(cells.values) <= detail.most_for_peaks
    )
    fine = progress.part(0.85, 1).await_call(spread)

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
