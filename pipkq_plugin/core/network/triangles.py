"""The Delaunay triangulation, tile by tile. Qhull is several times quicker on small sets.

A tile's triangle is *settled* when its circle stays inside the tile, as no other site can then be
in it. One more triangulation, of the sites round the settled triangles, fills the seams.
"""

from __future__ import annotations

from functools import partial

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import Delaunay

from ..arrays import Bools, Floats, Ints, count_up, norms, pair_keys, sorted_set
from ..progress import Progress, map_on_threads
from .graph import arc_matrix

SITES_A_TILE = 15_000


def triangulate(sites: Floats, progress: Progress) -> Ints:
    """Return each triangle's three sites, anticlockwise."""
    across = round((len(sites) / SITES_A_TILE) ** 0.5)
    if across <= 1:
        return _mesh(sites, count_up(len(sites)))[0]
    tiles = [
        tile
        for strip in np.array_split(np.argsort(sites[:, 0]), across)
        for tile in np.array_split(strip[np.argsort(sites[strip, 1])], across)
    ]
    meshes: list[tuple[Ints, Ints, Bools]] = []
    count = 0
    for corners, beside, settled in map_on_threads(partial(_tile, sites), tiles):
        progress.at(0.7 * len(meshes) / len(tiles))
        meshes.append((corners, np.where(beside < 0, -1, beside + count), settled))
        count += len(corners)
    corners, beside, settled = (np.concatenate(part) for part in zip(*meshes, strict=True))
    right, left = sides_of(corners)
    while True:
        rim = np.flatnonzero(settled[:, None] & ((beside < 0) | ~settled[beside]))
        seam_sites = sorted_set(np.concatenate([corners[~settled].ravel(), right[rim]]))
        seams, next_to = progress.part(0.7, 1).await_call(partial(_mesh, sites, seam_sites))
        rim_sides, seam_sides = pair_keys(right[rim], left[rim]), _keys(seams)
        # Where four sites all but share a circle, rounding can part the two triangulations.
        lost = ~np.isin(rim_sides, seam_sides)
        if not lost.any():
            is_rim = np.isin(seam_sides, rim_sides)
            return np.concatenate([corners[settled], seams[~_behind(is_rim, next_to.ravel())]])
        settled[rim[lost] // 3] = False


def sides_of(corners: Ints) -> tuple[Ints, Ints]:
    """Return the sites on the right and on the left when leaving triangles across each side."""
    return np.roll(corners, -1, axis=1).ravel(), np.roll(corners, -2, axis=1).ravel()


def circumcentres(triangles: Floats) -> Floats:
    """Return the centre of the circle through each three points."""
    b, c = triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]
    mix = c * norms(b)[:, None] ** 2 - b * norms(c)[:, None] ** 2
    twice_area = 2 * (b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0])
    return triangles[:, 0] + np.column_stack([mix[:, 1], -mix[:, 0]]) / twice_area[:, None]


def _mesh(sites: Floats, rows: Ints) -> tuple[Ints, Ints]:
    """Triangulate some sites. Return the corners, and the triangle across each side or -1."""
    points = sites.take(rows, axis=0)
    mesh = Delaunay(points - points.mean(axis=0), qhull_options="Qbb Qz Q12")
    return rows[mesh.simplices], mesh.neighbors


def _tile(sites: Floats, rows: Ints) -> tuple[Ints, Ints, Bools]:
    corners, beside = _mesh(sites, rows)
    points, triangles = sites.take(rows, axis=0), sites.take(corners, axis=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        centre = circumcentres(triangles)
        room = np.minimum(centre - points.min(axis=0), points.max(axis=0) - centre)
        return corners, beside, norms(centre - triangles[:, 0]) < np.minimum(*room.T)


def _keys(corners: Ints) -> Ints:
    return pair_keys(*sides_of(corners))


def _behind(is_rim: Bools, next_to: Ints) -> Bools:
    """Mark the triangles that lie where settled ones do, given which of their sides are rim."""
    sides = np.flatnonzero(~is_rim & (next_to >= 0))
    # No rim side is crossed outwards, so the walk from the rim stays behind it.
    count, starts = len(next_to) // 3, sorted_set(np.flatnonzero(is_rim) // 3)
    steps = arc_matrix(count, sides // 3, next_to[sides], np.zeros(len(sides)))
    return np.isfinite(dijkstra(steps, indices=starts, min_only=True))
