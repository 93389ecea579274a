"""Cutting the roads into compact parts, by public data and earlier noisy tables alone."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import (
    Bools,
    Floats,
    Ints,
    Rows,
    expand,
    in_batches,
    least_by,
    mean_by,
    norms,
    offsets,
    order_of,
    renumbered,
    run_starts,
    sum_by,
)
from ..network.earth import Plane
from ..network.graph import Graph
from ..network.network import NOWHERE, Network
from ..network.segments import MICRONS
from ..network.voronoi import NOBODY, Voronoi
from ..progress import Progress
from .curve import along_curve
from .estimate import Flat

Parts = Ints  # for each atom, the number of its part; every number up to the greatest is in use

SHORTEST_ATOM = 10 * MICRONS
# People attach to a fragment only where no other road is near, so a metre of it holds fewer.
FRAGMENT_EXPOSURE = 0.05
PLANE_SAMPLE = 1000  # atoms, whose mean is where the plane touches the Earth
CUT_STEPS = 2**30  # in which positions across a cut are told apart


@dataclass(frozen=True)
class Atoms:
    """Short stretches that cover the roads, in the order of their spots.

    Attributes
    ----------
    start, length
        The first spot, and the length in micrometres.
    flat
        The middle.
    stray
        Whether the atom lies on a fragment of the network.
    exposure
        Its metres of road that people could live on.
    curve
        The atoms in an order that keeps neighbours together.
    """

    network: Network
    start: Ints
    length: Ints
    flat: Flat
    stray: Bools
    exposure: Floats
    curve: Rows

    @classmethod
    def cover(cls, network: Network, count: int) -> Atoms:
        """Cut every link into equal stretches: `count` or more in all, unless roads are few."""
        length = network.end - network.start
        counts = np.maximum(-(-length // max(int(length.sum()) // count, SHORTEST_ATOM)), 1)
        link, step = expand(counts)
        first, whole, pieces = (each.take(link) for each in (network.start, length, counts))
        start, end = (first + whole * n // pieces for n in (step, step + 1))
        middle, stray = (start + end) // 2, network.is_fragment.take(link)
        sample = network.space_at(middle[:: len(middle) // PLANE_SAMPLE + 1])
        plane = Plane.at(sample.mean(axis=0, keepdims=True))
        flat = in_batches(
            lambda rows: (network.space_at(middle[rows]) - plane.origin) @ plane.axes[:, :2],
            len(middle),
        )
        exposure = np.maximum(end - start, 1) * np.where(stray, FRAGMENT_EXPOSURE, 1) / MICRONS
        return cls(network, start, end - start, flat, stray, exposure, along_curve(flat))

    @property
    def middle(self) -> Ints:
        """The spot half way along each atom."""
        return self.start + self.length // 2

    def at(self, spots: Ints) -> Ints:
        """Return the atom that holds each spot."""
        return np.searchsorted(self.start, spots, side="right") - 1

    def part_at(self, parts: Parts, spots: Ints) -> Ints:
        """Return the part that holds each spot, or -1 for `NOWHERE`."""
        return np.where(spots == NOWHERE, -1, parts[self.at(spots)])

    def middles(self, parts: Parts, weight: Floats) -> Flat:
        """Return each part's centre of weight."""
        return mean_by(parts, self.flat, weight, int(parts.max()) + 1)

    def part_by_part(self, parts: Parts) -> Rows:
        """Order the atoms by part, and within it so that neighbours stay together."""
        return self.curve.take(order_of(parts.take(self.curve)))


@dataclass(frozen=True)
class Bundles:
    """Patches of atoms, small beside the parts to be cut, on which that work is done instead.

    Attributes
    ----------
    of_atom
        Each atom's bundle.
    sample, weight
        For each bundle: the atom that stands for it, and the weight of all its atoms.
    """

    atoms: Atoms
    of_atom: Parts
    sample: Rows
    weight: Floats

    @classmethod
    def of(cls, atoms: Atoms, weight: Floats, count: int) -> Bundles:
        """Tie atoms, whose `weight` is positive, into at most `count` bundles of equal weight."""
        each = weight.take(atoms.curve)
        passed = np.cumsum(each)
        # An atom goes where its middle falls, so one that outweighs a bundle may stay alone.
        first = run_starts(((passed - each / 2) * (count / passed[-1])).astype(np.int64))
        of_atom, starts = np.empty(len(each), dtype=np.int64), np.flatnonzero(first)
        of_atom[atoms.curve] = np.cumsum(first) - 1
        total = np.add.reduceat(each, starts)
        halfway = np.searchsorted(passed, passed[starts] - each[starts] + total / 2)
        return cls(atoms, of_atom, atoms.curve.take(halfway, mode="clip"), total)

    @property
    def flat(self) -> Flat:
        """Where each bundle lies."""
        return self.atoms.flat.take(self.sample, axis=0)

    def split(self, count: int, progress: Progress) -> Parts:
        """Cut the atoms into at most `count` compact parts of equal weight."""
        return bisect(self.flat, self.weight, count, progress).take(self.of_atom)

    def follow_roads(self, parts: Parts, cores: Sequence[float], progress: Progress) -> Parts:
        """Give each atom to the part whose core is nearest by road, once for each of `cores`.

        Borders then fall on rivers and railways, as those of an analyst's catchments do. A core is
        the part's middle bundle, and all within so many times its root mean square radius.
        """
        atoms, flat, count = self.atoms, self.flat, int(parts.max()) + 1
        middle = atoms.middle
        spot, stray, part = middle[self.sample], atoms.stray[self.sample], parts[self.sample]
        for done, core in enumerate(cores, 1):
            progress.at((done - 1) / len(cores))
            centre: Flat = mean_by(part, flat, self.weight, count)
            off_centre = norms(flat - centre[part])
            radius = np.sqrt(mean_by(part, off_centre[:, None] ** 2, self.weight, count))[part, 0]
            in_core = (off_centre < core * radius) & ~stray
            in_core[least_by(part, off_centre + stray * (off_centre.max() + 1))] = True
            graph = Graph.through(atoms.network, spot[in_core]).in_metres
            voronoi = Voronoi.around(graph, graph.node_at(spot[in_core]))
            # Until the last round, the bundles stand for their atoms.
            asked, before = (middle, parts) if done == len(cores) else (spot, part)
            seed, _ = voronoi.at(asked)
            part = np.where(seed == NOBODY, before, part[in_core].take(seed))
        return renumbered(part)


def within(parts: Parts, weight: Floats) -> Floats:
    """Return each atom's share of the weight of its part."""
    return weight / np.bincount(parts, weight)[parts]


def bisect(flat: Flat, weight: Floats, count: int, progress: Progress) -> Ints:
    """Halve points again and again into at most `count` parts of equal, positive weight."""
    part, wanted = np.zeros(len(weight), dtype=np.int64), np.array([count], dtype=np.int64)
    while wanted.max() > 1:
        progress.at()
        near_share = np.where(wanted > 1, wanted // 2 / wanted, np.inf)
        part = 2 * part + far_halves(flat, weight, part, near_share)
        used = np.bincount(part, minlength=2 * len(wanted)) > 0
        halves = np.column_stack([np.maximum(wanted // 2, 1), wanted - wanted // 2])
        part, wanted = offsets(used).take(part), halves.ravel()[used]
    return part


def far_halves(flat: Flat, weight: Floats, part: Ints, near_share: Floats) -> Bools:
    """Cut each part across its length, and mark the points past its `near_share` of its weight."""
    total = sum_by(part, weight, len(near_share))
    x, y = (axis - (np.bincount(part, weight * axis) / total).take(part) for axis in flat.T)
    # The part's longest axis follows from its second moments.
    xy, xx_yy = (np.bincount(part, weight * term) for term in (2 * x * y, x * x - y * y))
    angle = np.arctan2(xy, xx_yy) / 2
    along = x * np.cos(angle).take(part) + y * np.sin(angle).take(part)
    # Scaled to within a third, the position sorts points without leaving their part.
    order = order_of(((part + along / (3 * np.abs(along).max() + 1)) * CUT_STEPS).astype(np.int64))
    each, before = weight.take(order), np.empty(len(part))
    before[order] = np.cumsum(each) - each / 2
    return before > (np.cumsum(total) - total + total * near_share).take(part)
