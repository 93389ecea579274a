"""Service areas as polygons: contours of one reach's costs, drawn on the shared `Mesh`.

A break's contour crosses every side that leads from a point within the break to one beyond it. On
a road it crosses where the cost runs out, and elsewhere less than half way. A later break always
crosses a side further on, so contours never meet, and the bands between them are valid polygons.
"""

from __future__ import annotations

import threading

import numpy as np
import shapely

from ..arrays import (
    XY,
    CostArray,
    Floats,
    Geometries,
    Labels,
    Rows,
    components,
    count_up,
    expand,
    follow,
    least_by,
    norms,
    pair_keys,
    run_starts,
    sorted_set,
)
from ..network.areas import is_hole, mend
from .bands import Reach
from .mesh import Mesh

OFF_ROAD = 0.5  # the share of the way to a point beyond the break that open land can take up
CLEARANCE = 0.005  # the share of a side that is spent on keeping the contours off it and apart


class Contours(threading.local):
    """Draws one reach after another on a mesh, touching only the points that each one reaches.

    Each thread that uses it gets tables of its own.
    """

    def __init__(self, mesh: Mesh, breaks: CostArray) -> None:
        self._mesh, self._breaks = mesh, breaks
        self._cost = np.full(len(mesh.xy), np.inf)
        self._band = np.full(len(mesh.xy), len(breaks), dtype=np.int64)

    def polygons(self, reach: Reach) -> tuple[Labels, Geometries]:
        """Return the bands, and a multipolygon for each in the roads' coordinates."""
        points = self._load(reach)
        contour, near, far, following = self._crossings(points)
        ring = components(len(near), count_up(len(near)), following)
        walk = follow(following, least_by(ring), ring)
        contour, near, far, ring = contour[walk], near[walk], far[walk], ring[walk]
        share = self._shares(reach, contour, near, far)
        self._cost[points], self._band[points] = np.inf, len(self._breaks)
        mesh, network = self._mesh, reach.graph.network
        xy = network.frame.between(mesh.xy[near], mesh.xy[far], share)
        xy = network.frame.unwrap(xy, network.xy_at(reach.graph.start[reach.edge[:1]]))
        flat = mesh.flat[near] + (mesh.flat[far] - mesh.flat[near]) * share[:, None]
        return _assemble(xy, flat, ring, contour[run_starts(ring)], len(self._breaks))

    def _load(self, reach: Reach) -> Rows:
        """Note the cost and band of the points on the reach's edges, and return those points."""
        mesh, graph = self._mesh, reach.graph
        first = np.searchsorted(mesh.stop_spot, graph.start[reach.edge])
        row, step = expand(np.searchsorted(mesh.stop_spot, graph.end[reach.edge], "right") - first)
        stop = first[row] + step
        np.minimum.at(self._cost, mesh.stop_point[stop], reach.cost_at(row, mesh.stop_spot[stop]))
        points = sorted_set(mesh.stop_point[stop])
        self._band[points] = np.searchsorted(self._breaks, graph.rounded(self._cost[points]))
        return points

    def _crossings(self, points: Rows) -> tuple[Labels, Rows, Rows, Rows]:
        """List where contours cross sides: the contour, the side's ends, and the next crossing."""
        mesh, band = self._mesh, self._band
        first = mesh.first_side[points]
        row, step = expand(mesh.first_side[points + 1] - first)
        near, side = points[row], first[row] + step
        crossing, step = expand(np.maximum(band[mesh.far[side]] - band[near], 0))
        near, side = near[crossing], side[crossing]
        contour, far, apex = band[near] + step, mesh.far[side], mesh.apex[side]
        # The contour leaves the triangle on the left by its one other side that has an end within
        # and an end beyond. So it keeps what is within on its left.
        within, layer = band[apex] <= contour, contour * len(band)
        key = pair_keys(layer + near, far)
        onward = pair_keys(layer + np.where(within, apex, near), np.where(within, far, apex))
        following = np.empty_like(contour)
        following[np.argsort(onward)] = np.argsort(key)
        return contour, near, far, following

    def _shares(self, reach: Reach, contour: Labels, near: Rows, far: Rows) -> Floats:
        """Return how far along its side each crossing is, from 0 to 1."""
        mesh, graph, cost = self._mesh, reach.graph, self._cost
        spare = np.maximum(self._breaks[contour] - cost[near], 0)
        metres, width = spare / graph.rate, norms(mesh.flat[far] - mesh.flat[near])
        share = OFF_ROAD * metres / (metres + OFF_ROAD * width)
        key = pair_keys(near, far)
        piece = np.minimum(np.searchsorted(mesh.road_key, key), len(mesh.road_key) - 1)
        road = np.flatnonzero(mesh.road_key[piece] == key)
        price = mesh.road_cost[piece[road]] + graph.resolution / 2
        # A far end that costs more than the piece explains is behind a banned turn.
        is_open = cost[far[road]] <= cost[near[road]] + price
        share[road] = np.where(is_open, np.minimum(spare[road] / price, 1), 0)
        return share * (1 - CLEARANCE) + CLEARANCE * (contour + 1) / (len(self._breaks) + 1)


def _assemble(
    xy: XY, flat: XY, ring: Labels, contour: Labels, bands: int
) -> tuple[Labels, Geometries]:
    """Make each band's polygons from the rings of its own contour and of the one before it."""
    rings, hollow = shapely.linearrings(xy, indices=ring), is_hole(flat, ring)
    # A ring bounds the next band too, where a shell is a hole and a hole is a shell.
    twice = np.flatnonzero(contour < bands - 1)
    row = np.concatenate([count_up(len(rings)), twice])
    band, hollow = np.append(contour, contour[twice] + 1), np.append(hollow, ~hollow[twice])
    shells, holes = np.flatnonzero(~hollow), np.flatnonzero(hollow)
    # Rings never cross, so a hole is in the smallest shell of its band that holds a point of it.
    filled = shapely.polygons(shapely.linearrings(flat, indices=ring)[row[shells]])
    tree = shapely.STRtree(shapely.points(flat[run_starts(ring)][row[holes]]))
    shell, hole = tree.query(filled, "contains")
    own = np.flatnonzero(band[shells[shell]] == band[holes[hole]])
    own = own[least_by(hole[own], shapely.area(filled)[shell[own]])]
    members, polygon = np.append(shells, holes[hole[own]]), np.append(shells, shells[shell[own]])
    order = np.lexsort((hollow[members], polygon, band[members]))
    members, opens = members[order], run_starts(polygon[order])
    polygons = shapely.polygons(rings[row[members]], indices=np.cumsum(opens) - 1)
    present, area = np.unique(band[members[opens]], return_inverse=True)
    return present, mend(shapely.multipolygons(polygons, indices=area))
