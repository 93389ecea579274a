"""Attaching points to the nearest spot on a road."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Bools, Floats, Ints, expand, norms
from ..progress import SILENT, Progress, map_on_threads
from .earth import Plane
from .network import NOWHERE, SAME_SPOT, Network
from .segments import MICRONS

TIE = 1e-6  # metres
LONGEST_PIECE = 100 * MICRONS
PAIRS_AT_ONCE = 100_000


class RoadIndex:
    """A KD-tree over short, straight pieces of some of a network's links."""

    def __init__(self, network: Network, links: Bools) -> None:
        chosen = np.repeat(links, np.diff(network.first))
        chosen[network.first[1:] - 1] = False
        vertex = np.flatnonzero(chosen)
        length = network.chainage[vertex + 1] - network.chainage[vertex]
        total = float(length.sum())
        longest = max(min(1.5 * total / max(len(vertex), 1), LONGEST_PIECE), total / 4e6, 1.0)
        pieces = np.ceil(length / longest).astype(np.int64)
        segment, step = expand(pieces)
        before, fraction = vertex[segment], step / pieces[segment]
        inner = np.flatnonzero(step)
        start, end = network.space.take(before, axis=0), network.space.take(before + 1, axis=0)
        cuts = network.frame.between(
            network.xy[before[inner]], network.xy[before[inner] + 1], fraction[inner]
        )
        start[inner] = end[inner - 1] = network.frame.to_space(cuts)

        self._start, self._along = start, end - start
        self._square = np.maximum(norms(self._along) ** 2, 1e-18)
        self._spot = network.chainage[before] + fraction * length[segment]
        self._span = length[segment] / pieces[segment]
        self._reach = float(np.sqrt(self._square.max(initial=0))) / 2 + 2 * TIE
        self._axes = Plane.at(network.space[:1]).axes
        middle = (start + end) / 2 @ self._axes
        self._tree = cKDTree(middle, 32, balanced_tree=False, compact_nodes=False)

    def nearest(
        self, space: Floats, limit: float, progress: Progress = SILENT, busy_cores: int = 0
    ) -> tuple[Ints, Floats]:
        """Return each point's nearest spot and the metres to it; infinite past the limit."""
        spot, gap = np.full(len(space), NOWHERE, np.int64), np.full(len(space), np.inf)
        limit += SAME_SPOT / MICRONS  # a point that was drawn on a road is never quite on it
        pending = np.flatnonzero(np.isfinite(space[:, 0]) & (self._tree.n > 0))
        # Neighbours queried together find the tree in the processor's cache.
        block = np.floor(space[pending] / 500)
        pending = pending[np.argsort(block @ (1e10, 1e5, 1.0))]
        count, done = 7, 0
        while len(pending):
            unsure = []
            batches = np.array_split(pending, -(-len(pending) * count // PAIRS_AT_ONCE))
            attempt = partial(self._try, space, count=count, limit=limit)
            for rows, found in zip(
                batches, map_on_threads(attempt, batches, busy_cores), strict=True
            ):
                progress.at(done / len(space))
                spot[rows], gap[rows], sure = found
                unsure.append(rows[~sure])
                done += int(sure.sum())
            pending, count = np.concatenate(unsure), count * 3
        too_far = gap > limit
        return np.where(too_far, NOWHERE, spot), np.where(too_far, np.inf, gap)

    def within(self, space: Floats, limit: float) -> tuple[Ints, Ints, Floats]:
        """List every piece within the limit of a point: the point, the spot and the metres."""
        close = cKDTree(space @ self._axes).sparse_distance_matrix(
            self._tree, limit + self._reach, output_type="ndarray"
        )
        spots, gaps = self._measure(space[close["i"]], close["j"][:, None])
        near = gaps[:, 0] <= limit
        return close["i"][near], np.rint(spots[near, 0]).astype(np.int64), gaps[near, 0]

    def _try(
        self, points: Floats, rows: Ints, count: int, limit: float
    ) -> tuple[Ints, Floats, Bools]:
        """Measure to the pieces with the nearest midpoints, and say where none can be closer."""
        space = points.take(rows, axis=0)
        to_middle, piece = self._tree.query(
            space @ self._axes, count, distance_upper_bound=limit + self._reach
        )
        spots, gaps = self._measure(space, np.minimum(piece, self._tree.n - 1))
        gap = gaps.min(axis=1)
        spot = np.where(gaps <= gap[:, None] + TIE, spots, np.inf).min(axis=1)
        return np.rint(spot).astype(np.int64), gap, to_middle[:, -1] > gap + self._reach

    def _measure(self, space: Floats, piece: Ints) -> tuple[Floats, Floats]:
        """Return the nearest spot on each of a row of pieces for each point, and the metres."""
        along = self._along.take(piece, axis=0)
        offset = space[:, None] - self._start.take(piece, axis=0)
        fraction = np.clip(np.einsum("ijk,ijk->ij", offset, along) / self._square[piece], 0, 1)
        offset -= fraction[..., None] * along
        return self._spot[piece] + fraction * self._span[piece], norms(offset)


@dataclass(frozen=True)
class Snapper:
    """The rules by which points attach to one network. Distances are in metres."""

    network: Network
    point_tolerance: float = 1000.0
    fragment_distance: float = 100.0
    _by_component: dict[int, RoadIndex] = field(default_factory=dict, repr=False)

    @cached_property
    def _sound(self) -> RoadIndex:
        return RoadIndex(self.network, ~self.network.is_fragment)

    @cached_property
    def _fragments(self) -> RoadIndex:
        return RoadIndex(self.network, self.network.is_fragment)

    def attach(
        self, space: Floats, progress: Progress = SILENT, busy_cores: int = 0
    ) -> tuple[Ints, Floats]:
        """Return each point's spot and the step to it. No point affects another."""
        spot, gap = self._sound.nearest(space, self.point_tolerance, progress, busy_cores)
        far = np.flatnonzero(gap > self.fragment_distance)
        if len(far):
            other, step = self._fragments.nearest(
                space[far], self.point_tolerance, progress.part(1, 1)
            )
            better = step + self.fragment_distance + TIE < gap[far]
            spot[far[better]], gap[far[better]] = other[better], step[better]
        found = spot != NOWHERE
        spot[found] = self.network.settle(spot[found])
        return spot, gap

    def attach_within(self, space: Floats, component: Ints) -> Ints:
        """Return the nearest spot in a given component, outside fragments where it has any."""
        network = self.network
        spot, _ = self._sound.nearest(space, np.inf)
        astray = (spot == NOWHERE) | (network.component_at(spot) != component)
        for label in np.unique(component[astray]).tolist():
            if label not in self._by_component:
                links = network.component == label
                sound = links & ~network.is_fragment
                self._by_component[label] = RoadIndex(network, sound if sound.any() else links)
            rows = np.flatnonzero(astray & (component == label))
            spot[rows], _ = self._by_component[label].nearest(space[rows], np.inf)
        return network.settle(spot)
