"""Points whose planar Voronoi diagram follows the ownership of roads. Lengths are in metres."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..arrays import Bools, Floats, Ints, distinct, expand, norms
from ..progress import Progress
from .earth import Plane
from .network import Network
from .voronoi import NOBODY, Stretches

LONGEST_PIECE = 100.0
SHORTEST_PIECE = 0.5
SET_BACK = 0.05
JITTER = 0.002
RING_CELL = 100.0
RING_CELLS = 3
HALVINGS = 10


def place_sites(
    network: Network, stretches: Stretches, plane: Plane, progress: Progress
) -> tuple[Floats, Ints]:
    """Return sites and their owners: along the roads, and a ring of `NOBODY`'s round them all."""
    start, end, owner = _pieces(network, stretches, plane)
    progress.at(0.1)
    start, end, sites, site_owner = _part_owners(start, end, owner)
    progress.at(0.2)
    cell = max(RING_CELL, float(np.ptp(sites, axis=0).max()) / 2000)
    ring = _ring(sites, cell)
    sites, site_owner = (
        np.concatenate([sites, ring]),
        np.concatenate([site_owner, np.full(len(ring), NOBODY)]),
    )
    progress.at(0.3)
    # Far from any border one site a cell will do, and no piece there needs halving.
    edge = ~_is_inland(start, owner, cell)[0]
    for size in cell * 2 ** np.arange(4):
        inland, square = _is_inland(sites, site_owner, size)
        inland[distinct(square)[0]] = False
        sites, site_owner = sites[~inland], site_owner[~inland]
        progress.at(0.4)
    sites, site_owner = _halve_crowded(
        start[edge], end[edge], owner[edge], sites, site_owner, progress.part(0.4, 1)
    )
    # Sites on a grid share circles, which would leave the diagram's vertices to rounding error.
    return sites + np.random.default_rng(0).uniform(-JITTER, JITTER, sites.shape), site_owner


def _pieces(network: Network, stretches: Stretches, plane: Plane) -> tuple[Floats, Floats, Ints]:
    """Cut stretches into short, straight pieces on the plane: their starts, ends and owners."""
    xy, stretch = network.trace(stretches.start, stretches.end)
    flat = plane.flatten(network.frame.to_space(xy))
    before = np.flatnonzero(stretch[1:] == stretch[:-1])
    length = norms(flat[before + 1] - flat[before])
    counts = np.ceil(length / max(LONGEST_PIECE, float(length.sum()) / 2e6)).astype(np.int64)
    segment, step = expand(counts)
    before, count = before[segment], counts[segment]
    start, end = flat[before], flat[before + 1]
    inner = np.flatnonzero(step)
    cuts = network.frame.between(xy[before[inner]], xy[before[inner] + 1], (step / count)[inner])
    start[inner] = end[inner - 1] = plane.flatten(network.frame.to_space(cuts))
    return start, end, stretches.owner[stretch[before]]


def _part_owners(start: Floats, end: Floats, owner: Ints) -> tuple[Floats, Floats, Floats, Ints]:
    """Set pieces back where owners meet. Return their new ends, and those as distinct sites."""
    ends, owners = np.concatenate([start, end]), np.tile(owner, 2)
    sample, point = distinct(np.rint(ends * 100).astype(np.int64) @ (2**32, 1))
    shared = np.bincount(point, owners != owners[sample][point]) > 0
    inward = np.concatenate([end - start, start - end])
    inward *= np.minimum(SET_BACK / np.maximum(norms(inward), 1e-9), 1 / 3)[:, None]
    ends += inward * shared[point, None]
    kept = np.concatenate([sample[~shared], np.flatnonzero(shared[point])])
    return ends[: len(start)], ends[len(start) :], ends[kept], owners[kept]


def _is_inland(points: Floats, owner: Ints, cell: float) -> tuple[Bools, Ints]:
    """Mark points with no other owner within two cells of a grid, and give each point's cell."""
    column, row = ((points - points.min(axis=0)) // cell).astype(np.int64).T
    shape = column.max() + 1, row.max() + 1
    square = np.ravel_multi_index((column, row), shape)
    lowest, highest = np.full(shape, owner.max()), np.full(shape, owner.min())
    np.minimum.at(lowest.ravel(), square, owner)
    np.maximum.at(highest.ravel(), square, owner)
    alone = ndimage.minimum_filter(lowest, 5) == ndimage.maximum_filter(highest, 5)
    return alone.ravel()[square] & (owner != NOBODY), square


def _halve_crowded(
    start: Floats, end: Floats, owner: Ints, sites: Floats, site_owner: Ints, progress: Progress
) -> tuple[Floats, Ints]:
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
                gap, site = tree.query(
                    middle[some], 3, distance_upper_bound=radius[some].max(initial=0), workers=-1
                )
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


def _ring(sites: Floats, cell: float) -> Floats:
    """Return points a few hundred metres outside the sites, all the way round."""
    corner = sites.min(axis=0) - (RING_CELLS + 2) * cell
    column, row = ((sites - corner) // cell).astype(np.int64).T
    empty = np.ones((column.max() + RING_CELLS + 3, row.max() + RING_CELLS + 3), dtype=bool)
    empty[column, row] = False
    land = ndimage.binary_fill_holes(ndimage.distance_transform_edt(empty) < RING_CELLS)
    return corner + (np.argwhere(ndimage.binary_dilation(land) & ~land) + 0.5) * cell
