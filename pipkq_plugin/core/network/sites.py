"""Points whose planar Voronoi diagram follows the ownership of roads. Lengths are the sheet's."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..arrays import BATCH, XY, Bools, Labels, Rows, Spots, distinct, expand, norms, pair_keys
from ..progress import Progress
from .network import Network
from .sheet import Sheet
from .voronoi import NOBODY, Stretches

LONGEST_PIECE = 100.0  # of road between two sites
MOST_EXTRA_PIECES = 2e6
SHORTEST_PIECE = 0.5  # where roads of two owners cross, halving stops at this
HALVINGS = 10
SET_BACK = 0.05  # from a point that several owners share, so that each has a site there
JITTER = 0.002
CELL = 100.0  # of the grids that find the land and its inland parts
RING_CELLS = 3  # from the outermost roads to the ring round them


def place_sites(
    network: Network, roads: Stretches, sheet: Sheet, fragment_distance: float, progress: Progress
) -> tuple[XY, Labels]:
    """Return sites and their owners: along the roads, and a ring of `NOBODY`'s round the owned."""
    start, end, owner, spot = _pieces(network, roads, sheet)
    progress.at(0.1)
    owned = owner != NOBODY
    land = _Land(np.concatenate([start[owned], end[owned]]))
    kept = owned | land.holds(start) | land.holds(end)
    spare = np.flatnonzero(kept & ~owned & network.is_fragment[network.link_at(spot)])
    if len(spare):
        _, gap = network.sound_index.nearest(network.space_at(spot[spare]), fragment_distance)
        kept[spare] = np.isinf(gap)
    start, end, owner = start[kept], end[kept], owner[kept]
    start, end, sites, site_owner = _part_owners(start, end, owner)
    progress.at(0.3)
    # Far from any border one site a cell will do, and no piece there needs halving.
    ring = land.ring()
    sites = np.concatenate([sites, ring])
    site_owner = np.concatenate([site_owner, np.full(len(ring), NOBODY)])
    edge = ~_is_inland(start, owner, CELL)[0]
    for size in CELL * 2 ** np.arange(4):
        inland, square = _is_inland(sites, site_owner, size)
        inland[distinct(square)[0]] = inland[len(sites) - len(ring) :] = False
        sites, site_owner = sites[~inland], site_owner[~inland]
        progress.at(0.4)
    sites, site_owner = _halve_crowded(
        start[edge], end[edge], owner[edge], sites, site_owner, progress.part(0.4, 1)
    )
    # Sites on a grid share circles, which would leave the diagram's vertices to rounding error.
    return sites + np.random.default_rng(0).uniform(-JITTER, JITTER, sites.shape), site_owner


class _Land:
    """The cells of a grid that are within `RING_CELLS` of some points, or enclosed by such."""

    def __init__(self, points: XY) -> None:
        self._corner = points.min(axis=0) - (RING_CELLS + 2) * CELL
        column, row = self._cells(points)
        empty = np.ones((column.max() + RING_CELLS + 3, row.max() + RING_CELLS + 3), dtype=bool)
        empty[column, row] = False
        self._is_land = ndimage.binary_fill_holes(
            ndimage.distance_transform_edt(empty) < RING_CELLS
        )

    def holds(self, points: XY) -> Bools:
        """Mark the points that are on land. The grid's outermost cells never are."""
        shape = self._is_land.shape
        return self._is_land.ravel()[
            np.ravel_multi_index(tuple(self._cells(points)), shape, "clip")
        ]

    def ring(self) -> XY:
        """Return the middles of the cells that border on the land."""
        shore = ndimage.binary_dilation(self._is_land) & ~self._is_land
        return self._corner + (np.argwhere(shore) + 0.5) * CELL

    def _cells(self, points: XY) -> Rows:
        return ((points - self._corner) // CELL).astype(np.int64).T


def _pieces(network: Network, roads: Stretches, sheet: Sheet) -> tuple[XY, XY, Labels, Spots]:
    """Cut roads into short, straight pieces: their starts, ends, owners and a spot in each."""
    stretch, vertex, _ = network.vertices_of(roads.start, roads.end)
    spot = np.clip(network.chainage[vertex], roads.start[stretch], roads.end[stretch])
    xy, _ = network.trace(roads.start, roads.end)
    flat = sheet.flatten(xy)
    before = np.flatnonzero(stretch[1:] == stretch[:-1])
    # On a map of the world, a segment over 180 degrees must not be drawn the long way round.
    after = network.frame.unwrap(xy[before + 1], xy[before])
    wraps = np.flatnonzero(after[:, 0] != xy[before + 1, 0])
    start, end = flat[before], flat[before + 1]
    if len(wraps):
        end[wraps] = sheet.flatten(after[wraps])
    length = norms(end - start)
    longest = max(LONGEST_PIECE, float(length.sum()) / MOST_EXTRA_PIECES)
    counts = np.ceil(length / longest).astype(np.int64)
    segment, step = expand(counts)
    before, count, start, end = before[segment], counts[segment], start[segment], end[segment]
    inner = np.flatnonzero(step)
    cuts = network.frame.between(xy[before[inner]], xy[before[inner] + 1], (step / count)[inner])
    start[inner] = end[inner - 1] = sheet.flatten(cuts)
    middle = spot[before] + (spot[before + 1] - spot[before]) * ((step + 0.5) / count)
    return start, end, roads.owner[stretch[before]], middle.astype(np.int64)


def _part_owners(start: XY, end: XY, owner: Labels) -> tuple[XY, XY, XY, Labels]:
    """Set pieces back where owners meet. Return their new ends, and those as distinct sites."""
    ends, owners = np.concatenate([start, end]), np.tile(owner, 2)
    sample, point = distinct(
        pair_keys(*np.rint((ends - ends.min(axis=0)) * 100).astype(np.int64).T)
    )
    shared = np.bincount(point, owners != owners[sample][point]) > 0
    inward = np.concatenate([end - start, start - end])
    inward *= np.minimum(SET_BACK / np.maximum(norms(inward), 1e-9), 1 / 3)[:, None]
    ends += inward * shared[point, None]
    kept = np.concatenate([sample[~shared], np.flatnonzero(shared[point])])
    return ends[: len(start)], ends[len(start) :], ends[kept], owners[kept]


def _is_inland(points: XY, owner: Labels, cell: float) -> tuple[Bools, Labels]:
    """Mark points with no other owner within two cells of a grid, and give each point's cell."""
    column, row = ((points - points.min(axis=0)) // cell).astype(np.int64).T
    shape = column.max() + 1, row.max() + 1
    square = np.ravel_multi_index((column, row), shape)
    lowest, highest = np.full(shape, owner.max()), np.full(shape, owner.min())
    np.minimum.at(lowest.ravel(), square, owner)
    np.maximum.at(highest.ravel(), square, owner)
    alone = ndimage.minimum_filter(lowest, 5) == ndimage.maximum_filter(highest, 5)
    return alone.ravel()[square], square


def _halve_crowded(
    start: XY, end: XY, owner: Labels, sites: XY, site_owner: Labels, progress: Progress
) -> tuple[XY, Labels]:
    """Halve pieces, at a new site, until none has a foreign site in the circle across it."""
    trees: list[tuple[int, cKDTree]] = []
    first_new, fresh = 0, np.ones(len(start), dtype=bool)
    for round_ in range(HALVINGS):
        progress.at(round_ / HALVINGS)
        middle, radius = (start + end) / 2, norms(end - start) / 2
        trees.append(
            (first_new, cKDTree(sites[first_new:], balanced_tree=False, compact_nodes=False))
        )
        crowded, long = np.zeros(len(middle), dtype=bool), radius > SHORTEST_PIECE / 2
        for first, tree in trees:
            # Pieces that were just halved face every site; the others, only the sites just added.
            rows = np.flatnonzero(long if first == first_new else long & fresh & ~crowded)
            for some in np.array_split(rows, len(rows) // 200_000 + 1):
                progress.at()
                bound, workers = radius[some].max(initial=0), -1 if len(some) > BATCH else 1
                gap, site = tree.query(middle[some], 3, distance_upper_bound=bound, workers=workers)
                foreign = site_owner[first + np.minimum(site, tree.n - 1)] != owner[some, None]
                crowded[some] |= (foreign & (gap < radius[some, None])).any(axis=1)
        if not crowded.any():
            break
        first_new = len(sites)
        sites, site_owner = (
            np.concatenate([sites, middle[crowded]]),
            np.concatenate([site_owner, owner[crowded]]),
        )
        start = np.concatenate([start, middle[crowded]])
        end = np.concatenate([np.where(crowded[:, None], middle, end), end[crowded]])
        owner, fresh = (
            np.concatenate([owner, owner[crowded]]),
            np.concatenate([crowded, crowded[crowded]]),
        )
    return sites, site_owner
