"""Polygons that follow the ownership of roads.

The borders are those edges of a planar Voronoi diagram that part two owners' sites, so the polygons
share their vertices and can neither gap nor overlap.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import (
    Array,
    Bools,
    Floats,
    Ints,
    components,
    follow,
    least_by,
    pair_keys,
    run_starts,
    sum_by,
)
from ..progress import SILENT, Progress
from .cells import colour_apart
from .earth import Plane
from .network import Network
from .sites import place_sites
from .triangles import circumcentres, sides_of, triangulate
from .voronoi import NOBODY, Stretches


@dataclass(frozen=True)
class Areas:
    """For each owner of roads: its multipolygon, and a colour number unlike its neighbours'."""

    owner: Ints
    colour: Ints
    polygons: Array


def draw_areas(network: Network, stretches: Stretches, progress: Progress = SILENT) -> Areas:
    """Share out the land near the owned roads, in the roads' coordinates."""
    if not len(stretches.owner):
        return Areas(stretches.owner, stretches.owner, np.empty(0, dtype=object))
    plane = Plane.at(network.space.mean(axis=0, keepdims=True))
    sites, owner = place_sites(network, stretches, plane, progress.part(0, 0.4))
    triangles = triangulate(sites, progress.part(0.4, 0.7))

    right, left = sides_of(triangles)
    border = owner[left] != owner[right]
    face = components(len(sites), left[~border & (left < right)], right[~border & (left < right)])
    progress.at(0.75)
    sides = np.flatnonzero(border)
    left, right, here = left[sides], right[sides], sides // 3
    # The triangle beyond a side has the same side the other way round.
    there = np.empty_like(here)
    there[np.argsort(pair_keys(left, right))] = here[np.argsort(pair_keys(right, left))]
    left, right, here, there = (each[owner[left] != NOBODY] for each in (left, right, here, there))
    walk, ring = _rings(face[left], here, there)
    progress.at(0.8)
    corners = circumcentres(sites.take(triangles.take(here[walk], axis=0), axis=0))
    xy = network.frame.from_space(plane.lift(corners), network.xy[:1])
    progress.at(0.85)
    site = left[walk][run_starts(ring)]
    owners, polygons = _assemble(xy, ring, is_hole(corners, ring), face[site], owner[site])
    polygons = progress.part(0.9, 1).await_call(lambda: mend(polygons))
    neighbours = (
        np.searchsorted(owners, owner[side[owner[right] != NOBODY]]) for side in (left, right)
    )
    return Areas(owners, colour_apart(len(owners), *neighbours), polygons)


def _rings(face: Ints, here: Ints, there: Ints) -> tuple[Ints, Ints]:
    """Order edges, which run between triangles with their face on the left, ring by ring."""
    starts = pair_keys(here, face)
    by_start = np.argsort(starts)
    following = by_start[np.searchsorted(starts[by_start], pair_keys(there, face))]
    ring = components(len(face), np.arange(len(face)), following)
    walk = follow(following, least_by(ring), ring)
    return walk, ring[walk]


def is_hole(corners: Floats, ring: Ints) -> Array:
    """Mark the rings that run clockwise."""
    x, y = (corners - corners[run_starts(ring)][ring]).T
    return sum_by(ring, x * np.roll(y, -1) - y * np.roll(x, -1), int(ring[-1]) + 1) < 0


def _assemble(xy: Floats, ring: Ints, holes: Bools, face: Ints, owner: Ints) -> tuple[Ints, Array]:
    """Make each face's rings a polygon, and each owner's polygons a multipolygon."""
    order = np.lexsort((holes, face, owner))
    first = run_starts(face[order])
    polygons = shapely.polygons(
        shapely.linearrings(xy, indices=ring)[order], indices=np.cumsum(first) - 1
    )
    owners, area = np.unique(owner[order][first], return_inverse=True)
    return owners, shapely.multipolygons(polygons, indices=area)


def mend(polygons: Array) -> Array:
    """Untie the rare, tiny loops that rounding error leaves between sites close together."""
    for row in np.flatnonzero(~shapely.is_valid(polygons)).tolist():
        parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(polygons[row])))
        polygons[row] = shapely.MultiPolygon(parts[shapely.get_dimensions(parts) == 2].tolist())
    return polygons
