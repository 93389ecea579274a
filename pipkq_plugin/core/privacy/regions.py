"""Balanced regions of the roads, drawn from the roads alone."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, expand, mean_by, offsets, sum_by
from ..network.earth import Plane
from ..network.network import Network
from ..progress import Progress


@dataclass(frozen=True)
class Atoms:
    """Short stretches that cover the roads, in the order of their spots.

    `length` is in micrometres, and `flat` is the middle in metres east and north.
    """

    start: Ints
    length: Ints
    flat: Floats

    @classmethod
    def cover(cls, network: Network, fewest: int) -> Atoms:
        """Cut every link into equal stretches, at least `fewest` in all."""
        length = network.end - network.start
        counts = -(-length // max(int(length.sum()) // fewest, 1_000_000))
        link, step = expand(counts)
        start, end = (
            network.start[link] + length[link] * n // counts[link] for n in (step, step + 1)
        )
        space = network.space_at((start + end) // 2)
        plane = Plane.at(space.mean(axis=0, keepdims=True))
        flat = (space - plane.origin) @ plane.axes[:, :2]
        return cls(start, end - start, flat)

    def at(self, spots: Ints) -> Ints:
        """Return the atom that holds each spot."""
        return np.searchsorted(self.start, spots, side="right") - 1

    def split(self, region: Ints, parts: Ints, progress: Progress) -> tuple[Ints, Ints]:
        """Bisect each region again and again into at most its number of parts, of equal length.

        Returns each atom's new region, and each new region's old one.
        """
        parent, weight = np.arange(len(parts)), self.length.astype(float)
        while parts.max() > 1:
            progress.at()
            atoms = np.flatnonzero(parts[region] > 1)
            label, length, count = region[atoms], weight[atoms], len(parts)
            flat, total = self.flat.take(atoms, axis=0), sum_by(label, length, count)
            x, y = (flat - mean_by(label, flat, length, count).take(label, axis=0)).T
            # The cut goes across the region's longest axis.
            xy, xx_yy = (sum_by(label, length * term, count) for term in (2 * x * y, x * x - y * y))
            angle = np.arctan2(xy, xx_yy) / 2
            along = x * np.cos(angle)[label] + y * np.sin(angle)[label]
            order = np.argsort(label + along / (3 * np.abs(along).max() + 1))
            atoms, label, length = atoms[order], label[order], length[order]
            before = np.cumsum(length) - length / 2 - (np.cumsum(total) - total)[label]
            region = region * 2
            region[atoms] += before > (total * (parts // 2) / parts)[label]
            used = np.bincount(region, minlength=2 * count) > 0
            region = offsets(used)[region]
            parts = np.column_stack([np.maximum(parts // 2, 1), parts - parts // 2]).ravel()[used]
            parent = np.repeat(parent, 2)[used]
        return region, parent
