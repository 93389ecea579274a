"""Finding the segments of road that are near points. Distances are in metres."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import (
    Bools,
    Floats,
    Ints,
    Metres,
    Rows,
    Space,
    Spots,
    count_up,
    in_batches,
    sort_by,
)
from ..progress import SILENT, Progress, map_on_threads
from .earth import Plane
from .grid import Grid
from .pieces import cut_pieces, longest_piece, turned
from .spots import MICRONS, NOWHERE, SAME_SPOT
from .topology import Topology

TIE = 1e-6  # of roads this equally near, the lowest spot wins
PAIRS_AT_ONCE = 60_000
FIRST_TRY = 7  # pieces; enough to settle most points in a town
WORTH_A_GRID = 1.5  # points a piece
CELL, MARGIN = 1.2, 0.7  # of the grid, in halves of the longest piece
CROWDED_CELL = 40  # pieces; the tree is quicker there
CELLS_A_POINT = 900  # so that few segments share a cell with a point by chance
BULGE = 1e-6  # a segment as drawn strays from its chord by less than this times its length squared


class RoadIndex:
    """A KD-tree over the midpoints of short, straight pieces of segments.

    Positions along a segment are reported as running from its `start` to `start + span`. Inside,
    space is turned to east, north and up, which suits the tree. `longest` is a `longest_piece`.
    """

    def __init__(self, lines: Topology, start: Spots, span: Ints, longest: float) -> None:
        self._axes = Plane.at(lines.space[:1]).axes
        pieces = cut_pieces(lines, start, span, self._axes, longest)
        self._along, self._spot, self._span = pieces.along, pieces.spot, pieces.span
        self._reach = pieces.longest / 2 + 2 * TIE
        self._tree = cKDTree(pieces.middle, 32, balanced_tree=False, compact_nodes=False)

    def nearest(
        self, space: Space, limit: float, progress: Progress = SILENT
    ) -> tuple[Spots, Metres]:
        """Return each point's nearest spot and the metres to it; infinite past the limit."""
        spot, gap = np.full(len(space), NOWHERE, np.int64), np.full(len(space), np.inf)
        space = turned(space, self._axes)
        limit += SAME_SPOT / MICRONS  # a point that was drawn on a road is never quite on it
        pending = np.flatnonzero(np.isfinite(space[:, 0]) & (self._tree.n > 0))
        # Neighbours queried together find their roads in the processor's cache.
        block = (space[:, 0] / 500)[pending].astype(np.int64) * 181
        block += (space[:, 1] / 500)[pending].astype(np.int64)
        pending = sort_by(block & (2**31 - 1), pending)
        done = 0
        for pairs, attempt in self._attempts(space, limit, len(pending)):
            if not len(pending):
                break
            unsure = []
            batches = np.array_split(pending, -(-len(pending) * pairs // PAIRS_AT_ONCE))
            for rows, found in zip(batches, map_on_threads(attempt, batches), strict=True):
                progress.at(done / len(space))
                spot[rows], gap[rows], sure = found
                unsure.append(rows[~sure])
                done += int(sure.sum())
            pending = np.concatenate(unsure)
        too_far = gap > limit
        return np.where(too_far, NOWHERE, spot), np.where(too_far, np.inf, gap)

    def within(self, space: Space, limit: float) -> tuple[Rows, Spots, Metres]:
        """List every piece within the limit of a point: the point, the spot and the metres."""
        space = turned(space, self._axes)
        points = cKDTree(space, balanced_tree=False, compact_nodes=False)
        close = points.sparse_distance_matrix(
            self._tree, limit + self._reach, output_type="ndarray"
        )
        fraction, gap = self._measure(space.take(close["i"], axis=0), close["j"])
        near = gap <= limit
        return close["i"][near], self._spots(close["j"][near], fraction[near]), gap[near]

    def _attempts(
        self, space: Space, limit: float, points: int
    ) -> Iterator[tuple[int, Callable[[Rows], tuple[Spots, Metres, Bools]]]]:
        """Yield ever more thorough calls on rows of points, with the pieces a point of each."""
        count = FIRST_TRY
        if points > WORTH_A_GRID * self._tree.n:
            yield count, partial(self._try_cells, self._grid(), space)
        while True:
            yield count, partial(self._try_tree, count, limit, space)
            count *= 3

    def _try_cells(self, grid: Grid, points: Space, rows: Rows) -> tuple[Spots, Metres, Bools]:
        """Measure to the pieces in each point's cell, and say where none can be closer."""
        space = points.take(rows, axis=0)
        flat = space[:, :2]  # from above, no piece looks further off than it is
        cells = grid.cells_of(flat)
        sizes = grid.sizes(cells)
        rows = np.flatnonzero((sizes > 0) & (sizes <= CROWDED_CELL))
        spot, gap = np.full(len(space), NOWHERE, np.int64), np.full(len(space), np.inf)
        if len(rows):
            spot[rows], gap[rows] = self._closest(space[rows], *grid.boxes_in(cells[rows]))
        return spot, gap, gap + 2 * TIE < grid.room_round(flat)

    def _try_tree(
        self, count: int, limit: float, points: Space, rows: Rows
    ) -> tuple[Spots, Metres, Bools]:
        """Measure to the pieces with the nearest midpoints, and say where none can be closer."""
        space = points.take(rows, axis=0)
        to_middle, piece = self._tree.query(space, count, distance_upper_bound=limit + self._reach)
        # The first is at most its midpoint away, so only some of the others can beat it.
        close = to_middle <= to_middle[:, :1] + self._reach
        point, piece = np.nonzero(close)[0], np.minimum(piece[close], self._tree.n - 1)
        spot, gap = self._closest(space, point, piece)
        return spot, gap, to_middle[:, -1] > gap + self._reach

    def _closest(self, space: Space, point: Rows, piece: Rows) -> tuple[Spots, Metres]:
        """Return each point's nearest spot and the metres, from pairs in the points' order."""
        fraction, gaps = self._measure(space.take(point, axis=0), piece)
        gap = np.full(len(space), np.inf)
        np.minimum.at(gap, point, gaps)
        best = np.flatnonzero(gaps <= (gap + TIE)[point])
        spot = np.full(len(space), np.iinfo(np.int64).max, np.int64)
        np.minimum.at(spot, point[best], self._spots(piece[best], fraction[best]))
        return spot, gap

    def _measure(self, space: Space, piece: Rows) -> tuple[Floats, Metres]:
        """Return the fraction along each piece that is nearest to its point, and the metres.

        `space` has a row for each piece, and is overwritten.
        """
        space -= self._tree.data.take(piece, axis=0)
        (x, y, z), (east, north, up) = space.T, self._along.take(piece, axis=0).T
        square = np.maximum(east * east + north * north + up * up, 1e-18)
        past_middle = ((x * east + y * north + z * up) / square).clip(-0.5, 0.5)
        x, y, z = x - past_middle * east, y - past_middle * north, z - past_middle * up
        return past_middle + 0.5, np.sqrt(x * x + y * y + z * z)

    def _spots(self, piece: Rows, fraction: Floats) -> Spots:
        return np.rint(self._spot[piece] + fraction * self._span[piece]).astype(np.int64)

    def _grid(self) -> Grid:
        middle, half = self._tree.data[:, :2], np.abs(self._along[:, :2]) / 2
        return Grid(middle - half, middle + half, CELL * self._reach, MARGIN * self._reach)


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
    rows = np.flatnonzero(count_in_boxes(lines, points, reach) > own)
    steps = 2**30  # along each segment, with as many unused after it
    start, span = count_up(len(rows)) * (2 * steps), np.full(len(rows), steps, np.int64)
    longest = longest_piece(float(lines.chords(rows).sum()), len(rows))
    index = RoadIndex(lines.take(rows), start, span, longest)
    point, position, gap = index.within(points, reach)
    segment, step = np.divmod(position, 2 * steps)
    return Nearby(point, rows[segment], np.minimum(step / steps, 1), gap)


def count_in_boxes(lines: Topology, points: Space, reach: Metres | float) -> Ints:
    """Count the points in the grid cells that each segment's box, widened by `reach`, covers."""
    if not len(points):
        return np.zeros(len(lines.tail), dtype=np.int64)
    # Seen from above no two points are further apart than they are, so none that is near is missed.
    axes = Plane.at(points[:1]).axes[:, :2].T
    at = axes @ points.T
    cells = int(min(CELLS_A_POINT * len(points), 4 * len(lines.tail)) ** 0.5) + 1  # across
    corner = at.min(axis=1, keepdims=True)
    per_metre = cells / (at.max(axis=1, keepdims=True) - corner + 1)
    column, row = ((at - corner) * per_metre).astype(np.int64) + 1
    # Each entry ends up as the number of points to its south-west, so a box takes four look-ups.
    total = np.zeros((cells + 1) ** 2, dtype=np.int32)
    np.add.at(total, column * (cells + 1) + row, np.int32(1))
    table = total.reshape(cells + 1, -1)
    table.cumsum(axis=0, out=table).cumsum(axis=1, out=table)

    reaches = np.broadcast_to(reach, len(lines.tail))

    def count(rows: slice) -> Ints:
        tail, head = (axes @ end.T for end in lines.ends(rows))
        margin = reaches[rows] + BULGE * ((head - tail) ** 2).sum(axis=0)
        low = (np.minimum(tail, head) - margin - corner) * per_metre
        high = (np.maximum(tail, head) + margin - corner) * per_metre + 1
        (west, south), (east, north) = (
            side.clip(0, cells).astype(np.int64) for side in (low, high)
        )
        west, east = west * (cells + 1), east * (cells + 1)
        return total[east + north] - total[west + north] - total[east + south] + total[west + south]

    return in_batches(count, len(lines.tail))
