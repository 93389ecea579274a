"""Polygons that follow the ownership of roads.

The borders are those edges of a planar Voronoi diagram that part two owners' sites, so the polygons
share their vertices and can neither gap nor overlap.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import (
    XY,
    Bools,
    Geometries,
    Labels,
    Rows,
    components,
    follow,
    least_by,
    pair_keys,
    run_starts,
    sum_by,
)
from ..progress import SILENT, Progress
from .network import Network
from .sheet import Sheet
from .sites import place_sites
from .snapping import Snapper
from .triangles import circumcentres, sides_of, triangulate
from .voronoi import NOBODY, Stretches


@dataclass(frozen=True)
class Areas:
    """Each owner of roads, in rising order, and its multipolygon."""

    owner: Labels
    polygons: Geometries


@dataclass(frozen=True)
class _Borders:
    """Edges of the diagram, each from the centre of triangle `here` to that of `there`.

    Each has an owned `site` on its left and another owner's on its right, so a border between two
    owners is listed once for each.
    """

    site: Rows
    here: Rows
    there: Rows


def draw_areas(
    network: Network,
    stretches: Stretches,
    progress: Progress = SILENT,
    fragment_distance: float = Snapper.fragment_distance,
) -> Areas:
    """Give each owner the land that is nearest to its roads, in the roads' coordinates.

    Under a cut-off, land that is nearest to a road out of reach is nobody's. A fragment counts as
    one only where it is over `fragment_distance` metres from other roads, as only there do points
    attach to it. Without a cut-off, the areas leave no gaps.
    """
    if not len(stretches.owner):
        return Areas(stretches.owner, np.empty(0, dtype=object))
    sheet = Sheet.under(network)
    roads = stretches.with_the_rest(network) if stretches.is_cut_off else stretches
    sites, owner = place_sites(network, roads, sheet, fragment_distance, progress.part(0, 0.4))
    triangles = triangulate(sites, progress.part(0.4, 0.7))
    face, borders = _trace_borders(triangles, owner)
    progress.at(0.75)
    walk, ring = _rings(face[borders.site], borders.here, borders.there)
    progress.at(0.8)
    corners = circumcentres(sites.take(triangles.take(borders.here[walk], axis=0), axis=0))
    xy, holes = sheet.lift(corners), is_hole(corners, ring)
    progress.at(0.85)
    site = borders.site[walk][run_starts(ring)]
    owners, polygons = _assemble(xy, ring, holes, face[site], owner[site])
    return Areas(owners, progress.part(0.9, 1).await_call(lambda: mend(polygons)))


def _trace_borders(triangles: Rows, owner: Labels) -> tuple[Labels, _Borders]:
    """Return each site's face, which is a connected piece of its owner's land, and the borders."""
    right, left = sides_of(triangles)
    is_border = owner[left] != owner[right]
    inner = ~is_border & (left < right)
    face = components(len(owner), left[inner], right[inner])
    sides = np.flatnonzero(is_border)
    left, right, here = left[sides], right[sides], sides // 3
    # The triangle beyond a side has the same side the other way round. There always is one, since
    # the ring of nobody's sites keeps borders off the hull.
    there = np.empty_like(here)
    there[np.argsort(pair_keys(left, right))] = here[np.argsort(pair_keys(right, left))]
    owned = owner[left] != NOBODY
    return face, _Borders(left[owned], here[owned], there[owned])


def _rings(face: Labels, here: Rows, there: Rows) -> tuple[Rows, Labels]:
    """Order edges, which run between triangles with their face on the left, ring by ring."""
    starts = pair_keys(here, face)
    by_start = np.argsort(starts)
    following = by_start[np.searchsorted(starts[by_start], pair_keys(there, face))]
    ring = components(len(face), np.arange(len(face)), following)
    walk = follow(following, least_by(ring), ring)
    return walk, ring[walk]


def is_hole(corners: XY, ring: Labels) -> Bools:
    """Mark the rings that run clockwise."""
    x, y = (corners - corners[run_starts(ring)][ring]).T
    return sum_by(ring, x * np.roll(y, -1) - y * np.roll(x, -1), int(ring[-1]) + 1) < 0


def _assemble(
    xy: XY, ring: Labels, holes: Bools, face: Labels, owner: Labels
) -> tuple[Labels, Geometries]:
    """Make each face's rings a polygon, and each owner's polygons a multipolygon."""
    order = np.lexsort((holes, face, owner))
    first = run_starts(face[order])
    polygons = shapely.polygons(
        shapely.linearrings(xy, indices=ring)[order], indices=np.cumsum(first) - 1
    )
    owners, area = np.unique(owner[order][first], return_inverse=True)
    return owners, shapely.multipolygons(polygons, indices=area)


def mend(polygons: Geometries) -> Geometries:
    """Untie the rare, tiny loops that rounding error leaves between sites close together."""
    for row in np.flatnonzero(~shapely.is_valid(polygons)).tolist():
        parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(polygons[row])))
        polygons[row] = shapely.MultiPolygon(parts[shapely.get_dimensions(parts) == 2].tolist())
    return polygons
