"""Polygons that follow the ownership of roads.

Sites are set along every stretch, closer wherever another owner's road is near, and a ring of
ownerless sites is set round the network. The borders are those edges of the sites' planar Voronoi
diagram that part two owners, so the polygons share their vertices and can neither gap nor overlap.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage
from scipy.spatial import Delaunay, cKDTree

from ..arrays import Array, Floats, Ints, distinct, expand, norms
from ..progress import SILENT, Progress
from .cells import colour_apart
from .earth import Plane
from .network import Network
from .voronoi import NOBODY, Stretches

LONGEST_PIECE = 100.0  # metres, like the rest
SHORTEST_PIECE = 0.5
SET_BACK = 0.05
JITTER = 0.002
RING_CELL = 100.0
RING_CELLS = 3


@dataclass(frozen=True)
class Areas:
    """For each owner of roads: its multipolygon, and a colour number unlike its neighbours'."""

    owner: Ints
    colour: Ints
    polygons: Array


def draw_areas(network: Network, stretches: Stretches, progress: Progress = SILENT) -> Areas:
    """Share out the land near the owned roads, in the roads' coordinates."""
    owners = np.unique(stretches.owner)
    if not len(owners):
        return Areas(owners, owners, np.empty(0, dtype=object))
    plane = Plane.at(network.space.mean(axis=0, keepdims=True))
    start, end, owner = _pieces(network, stretches, plane)
    sites, site_owner = _sites(start, end, owner, progress.part(0.05, 0.3))
    ring = _ring(sites)
    sites = np.concatenate([sites, ring])
    site_owner = np.concatenate([site_owner, np.full(len(ring), NOBODY)])
    # Sites on a grid share circles, which would leave the diagram's vertices to rounding error.
    sites += np.random.default_rng(0).uniform(-JITTER, JITTER, sites.shape)

    mesh = progress.part(0.3, 0.7).await_call(lambda: Delaunay(sites, qhull_options="Qbb Qz Q12"))
    triangle, side = np.nonzero(mesh.neighbors > np.arange(len(mesh.simplices))[:, None])
    one, other = (site_owner[mesh.simplices[triangle, (side + turn) % 3]] for turn in (1, 2))
    border = one != other
    triangles = np.column_stack([triangle, mesh.neighbors[triangle, side]])[border]
    corners = _circumcentres(sites[mesh.simplices[triangles.ravel()]]).reshape(-1, 2, 2)
    faces = progress.part(0.7, 0.9).await_call(
        lambda: shapely.get_parts(shapely.polygonize(shapely.linestrings(corners)))
    )
    inside = shapely.get_coordinates(shapely.point_on_surface(faces))
    face_owner = site_owner[cKDTree(sites, balanced_tree=False).query(inside)[1]]
    order = np.argsort(face_owner, kind="stable")[(face_owner == NOBODY).sum() :]
    owners, area = np.unique(face_owner[order], return_inverse=True)
    progress.at(0.95)
    polygons = shapely.transform(
        shapely.multipolygons(faces[order], indices=area),
        lambda flat: network.frame.from_space(plane.lift(flat), network.xy[:1]),
    )
    shared = border & np.isin(one, owners) & np.isin(other, owners)
    neighbours = (np.searchsorted(owners, side[shared]) for side in (one, other))
    return Areas(owners, colour_apart(len(owners), *neighbours), polygons)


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


def _sites(start: Floats, end: Floats, owner: Ints, progress: Progress) -> tuple[Floats, Ints]:
    """Place sites until no piece has another owner's site in the circle across it."""
    ends, owners = np.concatenate([start, end]), np.tile(owner, 2)
    sample, point = distinct(np.rint(ends * 100) @ (2.0**27, 1.0))
    shared = np.bincount(point, owners != owners[sample][point]) > 0
    # Where owners meet, each steps back from the common point.
    inward = np.concatenate([end - start, start - end])
    inward *= np.minimum(SET_BACK / np.maximum(norms(inward), 1e-9), 1 / 3)[:, None]
    ends += inward * shared[point, None]
    kept = np.concatenate([sample[~shared], np.flatnonzero(shared[point])])
    sites, site_owner = ends[kept], owners[kept]
    start, end = np.split(ends, 2)

    tree, tree_owner = cKDTree(sites, balanced_tree=False), site_owner
    for round_ in range(12):
        middle, radius = (start + end) / 2, norms(end - start) / 2
        crowded = np.zeros(len(middle), dtype=bool)
        suspects = np.flatnonzero(radius > SHORTEST_PIECE / 2)
        for rows in np.array_split(suspects, len(suspects) // 100_000 + 1):
            progress.at(round_ / 12)
            gap, site = tree.query(middle[rows], 3, workers=-1)
            foreign = tree_owner[np.minimum(site, tree.n - 1)] != owner[rows, None]
            crowded[rows] = (foreign & (gap < radius[rows, None])).any(axis=1)
        if not crowded.any():
            break
        sites = np.concatenate([sites, middle[crowded]])
        site_owner = np.concatenate([site_owner, owner[crowded]])
        start, end = (
            np.concatenate([start, middle[crowded]]),
            np.concatenate([np.where(crowded[:, None], middle, end), end[crowded]]),
        )
        owner = np.concatenate([owner, owner[crowded]])
        tree, tree_owner = cKDTree(sites, balanced_tree=False), site_owner
    return sites, site_owner


def _ring(sites: Floats) -> Floats:
    """Return points a few hundred metres outside the sites, all the way round."""
    cell = max(RING_CELL, float(np.ptp(sites, axis=0).max()) / 2000)
    corner = sites.min(axis=0) - (RING_CELLS + 2) * cell
    column, row = ((sites - corner) // cell).astype(np.int64).T
    empty = np.ones((column.max() + RING_CELLS + 3, row.max() + RING_CELLS + 3), dtype=bool)
    empty[column, row] = False
    land = ndimage.binary_fill_holes(ndimage.distance_transform_edt(empty) < RING_CELLS)
    return corner + (np.argwhere(ndimage.binary_dilation(land) & ~land) + 0.5) * cell


def _circumcentres(triangles: Floats) -> Floats:
    b, c = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    mix = c * (b * b).sum(axis=1, keepdims=True) - b * (c * c).sum(axis=1, keepdims=True)
    twice_area = 2 * (b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0])
    return triangles[:, 0] + np.column_stack([mix[:, 1], -mix[:, 0]]) / twice_area[:, None]
