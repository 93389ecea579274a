"""Cutting the roads into compact parts, by public data and earlier noisy tables alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Bools, Floats, Ints, expand, least_by, mean_by, norms, offsets, sum_by
from ..network.earth import Plane
from ..network.graph import Graph
from ..network.network import NOWHERE, Network
from ..network.segments import MICRONS
from ..network.voronoi import NOBODY, Voronoi
from ..progress import Progress
from .estimate import Flat

Parts = Ints  # for each atom, the number of its part; every number up to the greatest is in use

SHORTEST_ATOM = 10 * MICRONS
# People attach to a fragment only where no other road is near, so a metre of it holds fewer.
FRAGMENT_EXPOSURE = 0.05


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
    """

    network: Network
    start: Ints
    length: Ints
    flat: Flat
    stray: Bools

    @classmethod
    def cover(cls, network: Network, count: int) -> Atoms:
        """Cut every link into equal stretches: `count` or more in all, unless roads are few."""
        length = network.end - network.start
        counts = np.maximum(-(-length // max(int(length.sum()) // count, SHORTEST_ATOM)), 1)
        link, step = expand(counts)
        start, end = (
            network.start[link] + length[link] * n // counts[link] for n in (step, step + 1)
        )
        space = network.space_at((start + end) // 2)
        plane = Plane.at(space.mean(axis=0, keepdims=True))
        flat = (space - plane.origin) @ plane.axes[:, :2]
        return cls(network, start, end - start, flat, network.is_fragment[link])

    @property
    def exposure(self) -> Floats:
        """Each atom's metres of road that people could live on."""
        return np.maximum(self.length, 1) / MICRONS * np.where(self.stray, FRAGMENT_EXPOSURE, 1)

    def at(self, spots: Ints) -> Ints:
        """Return the atom that holds each spot."""
        return np.searchsorted(self.start, spots, side="right") - 1

    def part_at(self, parts: Parts, spots: Ints) -> Ints:
        """Return the part that holds each spot, or -1 for `NOWHERE`."""
        return np.where(spots == NOWHERE, -1, parts[self.at(spots)])

    def middles(self, parts: Parts, weight: Floats) -> Flat:
        """Return each part's centre of weight."""
        return mean_by(parts, self.flat, weight, int(parts.max()) + 1)

    def along_curve(self, parts: Parts) -> Ints:
        """Order the atoms by part, and within it so that neighbours stay together."""
        order = cKDTree(self.flat, leafsize=1, compact_nodes=False).indices
        return order[np.argsort(parts[order], kind="stable")].astype(np.int64)

    def split(self, count: int, weight: Floats, progress: Progress) -> Parts:
        """Bisect the roads again and again into at most `count` parts of equal, positive weight."""
        part, wanted = np.zeros(len(weight), dtype=np.int64), np.array([count], dtype=np.int64)
        while wanted.max() > 1:
            progress.at()
            x, y = (self.flat - self.middles(part, weight).take(part, axis=0)).T
            # The cut goes across the part's longest axis, which its second moments give.
            xy, xx_yy = (np.bincount(part, weight * term) for term in (2 * x * y, x * x - y * y))
            angle = np.arctan2(xy, xx_yy) / 2
            along = x * np.cos(angle)[part] + y * np.sin(angle)[part]
            # Scaled to within a third, the position sorts atoms without leaving their part.
            order = np.argsort(part + along / (3 * np.abs(along).max() + 1))
            total, label, each = sum_by(part, weight, len(wanted)), part[order], weight[order]
            before = np.cumsum(each) - each / 2 - (np.cumsum(total) - total)[label]
            first_half = np.where(wanted > 1, total * (wanted // 2) / wanted, np.inf)
            part[order] = 2 * label + (before > first_half[label])
            used = np.bincount(part, minlength=2 * len(wanted)) > 0
            halves = np.column_stack([np.maximum(wanted // 2, 1), wanted - wanted // 2])
            part, wanted = offsets(used)[part], halves.ravel()[used]
        return part

    def follow_roads(self, parts: Parts, weight: Floats) -> Parts:
        """Give each atom to the part whose middle is nearest by road.

        Borders then fall on rivers and railways, as those of an analyst's catchments do.
        """
        middle = self.start + self.length // 2
        off_centre = norms(self.flat - self.middles(parts, weight)[parts])
        seeds = middle[least_by(parts, off_centre + self.stray * (off_centre.max() + 1))]
        graph = Graph.through(self.network, seeds).in_metres
        owner, _ = Voronoi.around(graph, graph.node_at(seeds)).at(middle)
        owner = np.where(owner == NOBODY, parts, owner)
        return offsets(np.bincount(owner) > 0)[owner]
