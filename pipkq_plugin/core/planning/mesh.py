"""Triangles between points along the roads, on which any place's costs can be contoured.

Nearly every short piece of road is a side of the Delaunay triangulation of the pieces' ends. The
mesh does not depend on the costs, so all places share one.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import limits
from ..arrays import (
    XY,
    CostArray,
    Floats,
    Rows,
    Spots,
    count_up,
    distinct,
    norms,
    offsets,
    pair_keys,
    sort_by,
    sorted_set,
)
from ..network.earth import Plane
from ..network.segments import MICRONS
from ..network.triangles import sides_of, triangulate
from ..progress import Progress
from .bands import Reach
from .pieces import cut_pieces

SET_BACK = 0.05  # metres; the dead ends on either side of a barrier must not coincide
JITTER = 0.002  # metres; points on a grid share circles, and so have no one triangulation
FARTHEST = 5_000  # km from the middle; a plane stretches what lies further, and then mirrors it


@dataclass(frozen=True)
class Mesh:
    """Points on the roads, then a ring of points round them all, and the sides that join them.

    Attributes
    ----------
    xy, flat
        Each point, in the roads' coordinates and in metres on a plane.
    first_side
        For each point, where the sides that leave it start, followed by their number.
    far, apex
        For each side: the point that it leads to, and the third corner of the triangle on its left.
    stop_spot, stop_point
        The ends of the pieces, in rising order, and the point at each.
    road_key, road_cost
        The pieces, each way: the sorted `pair_keys` of their points, and the cost of travel.
    """

    xy: XY
    flat: XY
    first_side: Rows
    far: Rows
    apex: Rows
    stop_spot: Spots
    stop_point: Rows
    road_key: Rows
    road_cost: CostArray

    @classmethod
    def around(cls, reach: Reach, breaks: CostArray, progress: Progress) -> Mesh:
        """Cover all that is within `reach`, with the roads next to it or enclosed by it."""
        graph, network = reach.graph, reach.graph.network
        plane = _plane_under(network.space_at(graph.start[reach.edge]))
        start, end, ring = cut_pieces(reach, plane, breaks, progress)
        edge = graph.edge_at(start)
        stop_spot = sorted_set(np.concatenate([start, end]))
        sample, stop_point = distinct(network.name_junctions(stop_spot))
        tail, head = (stop_point[np.searchsorted(stop_spot, spots)] for spots in (start, end))
        xy = network.frame.unwrap(network.xy_at(stop_spot[sample]), network.xy[:1])
        xy = np.concatenate([xy, network.frame.from_space(plane.lift(ring), xy[:1])])
        here, there = np.concatenate([tail, head]), np.concatenate([head, tail])
        length = np.tile((end - start) / MICRONS, 2)
        dead = np.bincount(here)[here] == 1
        share = np.minimum(SET_BACK / length[dead], 1 / 3)
        xy[here[dead]] = network.frame.between(xy[here[dead]], xy[there[dead]], share)
        # Contours are traced on the plane but drawn on `xy`, and would cross if the two differed.
        space = network.frame.to_space(xy)
        space += np.random.default_rng(0).uniform(-JITTER, JITTER, space.shape)
        xy, flat = network.frame.from_space(space, xy), plane.flatten(space)

        corners = triangulate(flat, progress.part(0.3, 0.9))
        near, far = sides_of(corners)
        by_point = sort_by(near.astype(np.int64), count_up(len(near)))
        key = pair_keys(here, there)
        by_key = np.argsort(key)
        cost = np.concatenate([graph.forward[edge], graph.backward[edge]]) * length
        return cls(
            xy=xy,
            flat=flat,
            first_side=offsets(np.bincount(near, minlength=len(xy))),
            far=far[by_point],
            apex=corners.ravel()[by_point],
            stop_spot=stop_spot,
            stop_point=stop_point,
            road_key=key[by_key],
            road_cost=cost[by_key],
        )


def _plane_under(space: Floats) -> Plane:
    """Return the plane at the middle of points, or refuse if one plane cannot hold them."""
    plane = Plane.at(space.mean(axis=0, keepdims=True))
    farthest = round(float(norms(space - plane.origin).max()) / 1000)
    way_out = "Run one region at a time, or ask only for LINES."
    limits.check(farthest, FARTHEST, "km from the middle of the service areas", way_out)
    return plane
