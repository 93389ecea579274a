"""The weighted stand-ins that take the place of real people, and their key preferences."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..arrays import Bools, Floats, Ints, expand, sum_by
from ..grouping.people import People
from ..network.network import Network
from ..progress import Progress
from .density import Density
from .estimate import Counts, Estimates, Neighbours, blend, denoise_counts, guess_from_neighbours
from .gate import Gate, NoisyTable
from .records import Records
from .regions import Parts, bisect

DISTRICT_SCALES = 14.0  # people a district, in noise scales
MOST_DISTRICTS = 4000
HELD = 1.5  # standard deviations by which a key's total must pass none, or nobody gets the key
SIZE_MISS = 0.15  # how far a group's size is expected to be from its stand-ins'
PRIOR_GROUPS = 3  # the weight of that expectation, beside what the groups show
FITTING_ROUNDS = 8


@dataclass(frozen=True)
class Crowd:
    """Stand-ins on the roads, and the density that they were drawn from. None is a real person."""

    people: People
    density: Density


def place_stand_ins(density: Density, count: int) -> Crowd:
    """Stand about `count` people along the roads, all with key 0, and neighbours in a row.

    Each cell's stand-ins have equal weights, and lie at equal steps of its estimated people.
    """
    atoms, by_cell, network = density.atoms, density.by_cell, density.atoms.network
    # The root gives thinly peopled cells more than their share, as they are also the largest.
    wanted = np.sqrt(by_cell) * count / np.sqrt(by_cell).sum()
    each = np.where(wanted > 0.1, np.maximum(np.rint(wanted), 1), 0).astype(np.int64)
    cell, step = expand(each)
    order = atoms.part_by_part(density.cell)
    # A cell's shares add up to 1, so along the order cell c runs from c to c + 1.
    share = density.share_of_cell[order]
    passed, target = np.cumsum(share), cell + (step + 0.5) / each[cell]
    row = np.searchsorted(passed, target)
    atom, short = order[row], (passed[row] - target) / share[row]
    inside = (atoms.length[atom] * np.clip(1 - short, 0, 1)).astype(np.int64)
    spots, weight = network.settle(atoms.start[atom] + inside), by_cell[cell] / each[cell]
    weight *= by_cell.sum() / weight.sum()
    keys = np.zeros(len(spots), dtype=np.int64)
    return Crowd(People(network.space_at(spots), spots, keys, weight), density)


def in_heavy_components(network: Network, people: People, smallest: float) -> People:
    """Drop the road components whose stand-ins weigh under `smallest`, but never the heaviest."""
    component = network.component_at(people.spot)
    weight = np.bincount(component, people.weight)
    return people.take(weight[component] >= min(smallest, weight.max()))


def cut_districts(gate: Gate[Records], share: Fraction, crowd: Crowd, progress: Progress) -> Parts:
    """Cut the roads into districts with people enough to tell their keys apart, at this share."""
    density = crowd.density
    people = density.by_cell + 1e-9 * density.by_cell.mean()
    wanted = people.sum() * float(gate.epsilon * share) / DISTRICT_SCALES
    # Nothing is known of where in a cell its people are, so no cell is cut.
    middle = density.atoms.middles(density.cell, density.share_of_cell)
    return bisect(middle, people, int(np.clip(wanted, 1, MOST_DISTRICTS)), progress)[density.cell]


def give_keys(
    gate: Gate[Records], share: Fraction, crowd: Crowd, district: Parts, key_count: int
) -> Crowd:
    """Count people by district and key preference, and deal keys to the stand-ins to match."""
    atoms, count = crowd.density.atoms, int(district.max()) + 1

    def in_district(records: Records) -> tuple[Ints, int]:
        own = atoms.part_at(district, records.spot)
        return np.where(own < 0, -1, own * key_count + records.key), 1

    name = "People in each district, by priority"
    table = gate.count(name, share, count * key_count, in_district)
    noisy, noise = table.values.reshape(count, key_count).astype(float), float(table.variance[0])
    weight = crowd.density.people + 1e-12
    people, near = np.bincount(district, weight), Neighbours.of(atoms.middles(district, weight))
    held = noisy.sum(axis=0) > HELD * np.sqrt(noise * count)
    held[noisy.sum(axis=0).argmax()] = True
    expected = [guess_from_neighbours(each, noise, people, near) for each in noisy.T[held]]
    estimate = denoise_counts(noisy.T[held].ravel(), np.ravel(expected), noise).people
    upto = np.cumsum(estimate.reshape(-1, count).T + 1e-9, axis=1)

    turn = _turns(len(crowd.people.spot), 1)[:, 0]
    bounds = (upto / upto[:, -1:])[atoms.part_at(district, crowd.people.spot), :-1]
    keys = np.flatnonzero(held)[(turn[:, None] > bounds).sum(axis=1)].astype(np.int64)
    return replace(crowd, people=replace(crowd.people, key=keys))


def tick_items(keys: Ints, shares: Floats) -> Bools:
    """Say which items matter to each stand-in: its key, and others in the given shares.

    `shares` and the result are (stand-ins, items).
    """
    count, items = shares.shape
    return (_turns(count, items + 1)[:, 1:] < shares) | (keys[:, None] == np.arange(items))


def _turns(count: int, columns: int) -> Floats:
    """Return (count, columns) numbers from 0 to 1, which any run of rows spreads evenly.

    They are the multiples of unrelated irrational numbers. Dealt to neighbours in turn, they give
    each neighbourhood its share far more closely than random numbers would.
    """
    primes = [n for n in range(2, 8 * columns + 8) if all(n % d for d in range(2, n))]
    return (np.arange(count)[:, None] + 0.5) * np.sqrt(primes[:columns]) % 1


def agree_with_sizes(crowd: Crowd, group: Ints, table: NoisyTable) -> tuple[Crowd, Estimates]:
    """Make the cells, the stand-ins and the groups' noisy sizes tell one story.

    `group` is each stand-in's, or negative. Each size leans on its stand-ins' weight, and each cell
    on the sizes of its groups. The intervals stay those of the table, which assume nothing.
    """
    people, density, count = crowd.people, crowd.density, len(table.values)
    cell, cells = density.atoms.part_at(density.cell, people.spot), len(density.variance)
    group = np.where(group < 0, count, group)  # the last stands for those without one
    expected = sum_by(group, people.weight, count + 1)[:count]
    miss, counted = table.values - expected, Estimates.of_people(table)
    doubt = _doubt_of_sizes(expected, miss, table.variance)
    size = np.clip(blend(expected, doubt, table.values, table.variance), counted.low, counted.high)

    in_cell = np.maximum(sum_by(cell, people.weight, cells), 1e-12)
    pull = np.append(miss / (doubt + table.variance), 0)[group] * people.weight / in_cell[cell]
    ratio = np.clip(1 + density.variance * sum_by(cell, pull, cells) / in_cell, 0.5, 2)
    # Iterative proportional fitting, which ends on the sizes.
    weight = people.weight
    for _ in range(FITTING_ROUNDS):
        weight = weight * (in_cell * ratio / (sum_by(cell, weight, cells) + 1e-12))[cell] + 1e-12
        in_group = sum_by(group, weight, count + 1)[:count] + 1e-12
        weight = weight * np.append(size / in_group, 1)[group]
    on_atoms = sum_by(cell, weight, cells)[density.cell] * density.share_of_cell
    agreed = Crowd(replace(people, weight=weight), replace(density, people=on_atoms))
    return agreed, replace(counted, estimate=size)


def _doubt_of_sizes(expected: Counts, miss: Floats, noise: Floats) -> Floats:
    """Return the variance of each true size round its stand-ins' weight, as the misses show it."""
    people = np.maximum(expected, 1)
    # Misses that the noise drowns, as under a split budget, say little and count for little.
    trust = (people**2 * SIZE_MISS**2 / (people**2 * SIZE_MISS**2 + noise)) ** 2
    seen = trust @ ((miss**2 - noise - people) / people**2)
    relative = (seen + PRIOR_GROUPS * SIZE_MISS**2) / (trust.sum() + PRIOR_GROUPS)
    return people + max(float(relative), 0.0) * people**2
