"""Finding the segments of road that are near points. Distances are in metres."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Bools, Floats, Ints, Metres, Rows, Space, Spots, count_up, expand, norms
from ..progress import SILENT, Progress, map_on_threads
from .earth import Plane
from .spots import MICRONS, NOWHERE, SAME_SPOT
from .topology import Topology

TIE = 1e-6  # of roads this equally near, the lowest spot wins
LONGEST_PIECE = 100.0  # so short a piece of a line, as a map draws it, is straight in space too
MOST_EXTRA_PIECES = 4e6
PAIRS_AT_ONCE = 100_000
FIRST_TRY = 7  # pieces; enough to settle most points in a town
BULGE = 1e-6  # a segment as drawn strays from its chord by less than this times its length squared


class RoadIndex:
    """A KD-tree over the midpoints of short, straight pieces of segments.

    Positions along a segment are reported as running from its `start` to `start + span`.
    """

    def __init__(self, lines: Topology, start: Spots, span: Ints) -> None:
        near, far = lines.space.take(lines.tail, axis=0), lines.space.take(lines.head, axis=0)
        length = norms(far - near)
        total = float(length.sum())
        longest = min(1.5 * total / max(len(length), 1), LONGEST_PIECE)
        pieces = np.ceil(length / max(longest, total / MOST_EXTRA_PIECES, 1e-6))
        pieces = np.maximum(pieces, 1).astype(np.int64)
        segment, step = expand(pieces)
        fraction, inner = step / pieces[segment], np.flatnonzero(step)
        near, far = near.take(segment, axis=0), far.take(segment, axis=0)
        ends = (lines.xy.take(end[segment[inner]], axis=0) for end in (lines.tail, lines.head))
        cuts = lines.frame.between(next(ends), next(ends), fraction[inner])
        near[inner] = far[inner - 1] = lines.frame.to_space(cuts)

        self._start, self._along = near, np.subtract(far, near, out=far)
        self._square = np.maximum(np.einsum("ij,ij->i", self._along, self._along), 1e-18)
        self._spot = start[segment] + fraction * span[segment]
        self._span = (span / pieces)[segment]
        self._reach = float(np.sqrt(self._square.max(initial=0))) / 2 + 2 * TIE
        self._axes = Plane.at(lines.space[:1]).axes
        middle = (near + self._along / 2) @ self._axes
        self._tree = cKDTree(middle, 32, balanced_tree=False, compact_nodes=False)

    def nearest(
        self, space: Space, limit: float, progress: Progress = SILENT
    ) -> tuple[Spots, Metres]:
        """Return each point's nearest spot and the metres to it; infinite past the limit."""
        spot, gap = np.full(len(space), NOWHERE, np.int64), np.full(len(space), np.inf)
        limit += SAME_SPOT / MICRONS  # a point that was drawn on a road is never quite on it
        pending = np.flatnonzero(np.isfinite(space[:, 0]) & (self._tree.n > 0))
        # Neighbours queried together find the tree in the processor's cache.
        block = np.floor(space[pending] / 500)
        pending = pending[np.argsort(block @ (1e10, 1e5, 1.0))]
        count, done = FIRST_TRY, 0
        while len(pending):
            unsure = []
            batches = np.array_split(pending, -(-len(pending) * count // PAIRS_AT_ONCE))
            attempt = partial(self._try, space, count=count, limit=limit)
            for rows, found in zip(batches, map_on_threads(attempt, batches), strict=True):
                progress.at(done / len(space))
                spot[rows], gap[rows], sure = found
                unsure.append(rows[~sure])
                done += int(sure.sum())
            pending, count = np.concatenate(unsure), count * 3
        too_far = gap > limit
        return np.where(too_far, NOWHERE, spot), np.where(too_far, np.inf, gap)

    def within(self, space: Space, limit: float) -> tuple[Rows, Spots, Metres]:
        """List every piece within the limit of a point: the point, the spot and the metres."""
        points = cKDTree(space @ self._axes, balanced_tree=False, compact_nodes=False)
        close = points.sparse_distance_matrix(
            self._tree, limit + self._reach, output_type="ndarray"
        )
        spots, gaps = self._measure(space[close["i"]], close["j"][:, None])
        near = gaps[:, 0] <= limit
        return close["i"][near], np.rint(spots[near, 0]).astype(np.int64), gaps[near, 0]

    def _try(
        self, points: Space, rows: Rows, count: int, limit: float
    ) -> tuple[Spots, Metres, Bools]:
        """Measure to the pieces with the nearest midpoints, and say where none can be closer."""
        space = points.take(rows, axis=0)
        to_middle, piece = self._tree.query(
            space @ self._axes, count, distance_upper_bound=limit + self._reach
        )
        spots, gaps = self._measure(space, np.minimum(piece, self._tree.n - 1))
        gap = gaps.min(axis=1)
        spot = np.where(gaps <= gap[:, None] + TIE, spots, np.inf).min(axis=1)
        return np.rint(spot).astype(np.int64), gap, to_middle[:, -1] > gap + self._reach

    def _measure(self, space: Space, piece: Rows) -> tuple[Floats, Metres]:
        """Return the nearest spot on each of a row of pieces for each point, and the metres."""
        along = self._along.take(piece, axis=0)
        offset = space[:, None] - self._start.take(piece, axis=0)
        fraction = np.clip(np.einsum("ijk,ijk->ij", offset, along) / self._square[piece], 0, 1)
        offset -= fraction[..., None] * along
        return self._spot[piece] + fraction * self._span[piece], norms(offset)


@dataclass(frozen=True)
class Nearby:
    """Pairs of a point and a segment, with the fraction from its tail that is nearest, and the gap.

    A long segment can be listed more than once for a point.
    """

    point: Rows
    segment: Rows
    fraction: Floats
    gap: Metres


def segments_near(lines: Topology, points: Space, reach: float, own: Ints | int = 0) -> Nearby:
    """List the segments within `reach` of points, indexing only those that may be.

    `own` says how many of the points are known to be on each segment. One with no others near it
    may then be left out.
    """
    rows = np.flatnonzero(_count_in_boxes(lines, points, reach) > own)
    steps = 2**30  # along each segment, with as many unused after it
    index = RoadIndex(
        lines.take(rows), count_up(len(rows)) * (2 * steps), np.full(len(rows), steps, np.int64)
    )
    point, position, gap = index.within(points, reach)
    segment, step = np.divmod(position, 2 * steps)
    return Nearby(point, rows[segment], np.minimum(step / steps, 1), gap)


def _count_in_boxes(lines: Topology, points: Space, reach: float) -> Ints:
    """Count the points in the grid cells that each segment's box, widened by `reach`, covers."""
    if not len(points):
        return np.zeros(len(lines.tail), dtype=np.int64)
    # Seen from above no two points are further apart than they are, so none that is near is missed.
    axes = Plane.at(points[:1]).axes[:, :2].T
    at, vertices = axes @ points.T, axes @ lines.space.T
    corner, cells = (
        at.min(axis=1),
        int(np.clip(30 * len(points) ** 0.5, 1, 2 * len(lines.tail) ** 0.5 + 1)),
    )
    per_metre = cells / (np.ptp(at, axis=1) + 1)
    column, row = ((at - corner[:, None]) * per_metre[:, None]).astype(np.int64) + 1
    total = np.bincount(column * (cells + 1) + row, minlength=(cells + 1) ** 2).astype(np.int32)
    table = total.reshape(cells + 1, -1)
    table.cumsum(axis=0, out=table).cumsum(axis=1, out=table)

    ends = [(along[lines.tail], along[lines.head]) for along in vertices]
    margin = reach + BULGE * sum((head - tail) ** 2 for tail, head in ends)
    (west, east), (south, north) = (
        [
            np.clip((bound - origin) * scale + past, 0, cells).astype(np.int64)
            for bound, past in ((np.minimum(*pair) - margin, 0), (np.maximum(*pair) + margin, 1))
        ]
        for pair, origin, scale in zip(ends, corner, per_metre, strict=True)
    )
    west, east = west * (cells + 1), east * (cells + 1)
    return total[east + north] - total[west + north] - total[east + south] + total[west + south]
