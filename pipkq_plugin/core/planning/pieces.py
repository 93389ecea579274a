"""The roads in and round a reach, cut into straight pieces that a triangulation will keep."""

from __future__ import annotations

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..arrays import (
    XY,
    Bools,
    CostArray,
    Floats,
    Spots,
    count_up,
    distinct,
    expand,
    norms,
    sorted_set,
)
from ..network.earth import Plane
from ..network.graph import Graph
from ..network.network import Network
from ..network.segments import MICRONS
from ..progress import Progress
from .bands import Reach

LONGEST_PIECE, SHORTEST_PIECE = 100.0, 5.0  # metres
PIECES_A_BAND = 4  # a piece that is within reach at both ends counts as within it throughout
MOST_PIECES = 2_000_000  # on more road than this allows, pieces are longer
CELL, MOST_CELLS = 100.0, 2_000  # metres, and cells across, of the grid that outlines the land
# Roads that cross could be halved for ever. These end it: rounds, metres and a share of the length.
HALVINGS, FINEST_PIECE, HIDDEN_SHARE = 14, 0.25, 0.002
ONLOOKERS = 10  # points near a piece that are asked whether they hide it
LAND_CELLS = 1  # how far the land goes past the roads within reach
BEFORE_JUMP = 1.5  # metres
SAME_POINT = 0.05  # metres within which a point is taken for a piece's own end


def cut_pieces(
    reach: Reach, plane: Plane, breaks: CostArray, progress: Progress
) -> tuple[Spots, Spots, XY]:
    """Return the starts and ends of straight pieces of the roads on the land, and its ring.

    The *land* is what lies near the reach or is enclosed by it. The ring is on the plane.
    """
    graph, network = reach.graph, reach.graph.network
    start, end = _segments(graph)
    progress.at(0.05)
    entered = np.flatnonzero(reach.row_at(start) >= 0)
    extent = np.ptp(plane.flatten(network.space_at(np.r_[start[entered], end[entered]])), axis=0)
    cell = max(CELL, float(extent.max()) / MOST_CELLS)

    start, end = _cut(start, end, cell)
    row, middle = reach.row_at(start), plane.flatten(network.space_at((start + end) // 2))
    progress.at(0.1)
    entered = np.flatnonzero(row >= 0)
    cost = np.minimum(*(reach.cost_at(row[entered], spots[entered]) for spots in (start, end)))
    on_land, ring = _land(middle, middle[entered[cost <= graph.beyond(breaks[-1:])]], cell)
    start, end = start[on_land], end[on_land]
    narrowest = np.diff(breaks, prepend=0).min() / graph.rate
    longest = float(np.clip(narrowest / PIECES_A_BAND, SHORTEST_PIECE, LONGEST_PIECE))
    longest = max(longest, float((end - start).sum()) / MICRONS / MOST_PIECES)
    start, end = _cut(start, end, longest)
    return *_halve_hidden(network, plane, start, end, progress.part(0.1, 0.3)), ring


def _segments(graph: Graph) -> tuple[Spots, Spots]:
    """Return the starts and ends of the straight stretches of every edge."""
    # The cost jumps where a one-way road runs into a junction. A point just before holds the jump.
    long, short_of = graph.length > 2 * BEFORE_JUMP, round(BEFORE_JUMP * MICRONS)
    ahead = graph.end[long & np.isinf(graph.backward)] - short_of
    behind = graph.start[long & np.isinf(graph.forward)] + short_of
    spots = sorted_set(np.concatenate([graph.network.chainage, graph.start, ahead, behind]))
    on_road = spots[:-1] < graph.end[graph.edge_at(spots[:-1])]
    return spots[:-1][on_road], spots[1:][on_road]


def _halve_hidden(
    network: Network, plane: Plane, start: Spots, end: Spots, progress: Progress
) -> tuple[Spots, Spots]:
    """Halve the pieces that the triangulation would miss, as it does where roads run close.

    A piece is a side unless points to its left and right see it at angles that add up to more than
    half a turn. One of them is then in the circle across the piece, which is quick to rule out.
    """
    one, other = (plane.flatten(network.space_at(spots)) for spots in (start, end))
    points = np.concatenate([one, other])[distinct(network.name_junctions(np.r_[start, end]))[0]]
    fresh, suspect = points, np.zeros(len(start), dtype=bool)
    for round_ in range(HALVINGS):
        progress.at(round_ / HALVINGS)
        middle, radius = (one + other) / 2, norms(other - one) / 2
        tree = _tree(points)
        # A piece that is not hidden can become so only through a point that is new.
        rows = np.flatnonzero(~suspect & (radius > FINEST_PIECE))
        gap = (_tree(fresh) if round_ else tree).query(
            middle[rows], distance_upper_bound=radius.max(), workers=-1
        )[0]
        suspect[rows] = gap < radius[rows] - SAME_POINT
        rows = np.flatnonzero(suspect & (radius > FINEST_PIECE))
        gaps, seen = tree.query(middle[rows], min(ONLOOKERS, len(points)), workers=-1)
        unseen = 2 * np.arctan2(radius[rows], gaps[:, -1])  # the widest angle from further off
        rows = rows[_is_hidden(one[rows], other[rows], points[seen], unseen)]
        if radius[rows].sum() <= HIDDEN_SHARE * radius.sum():
            break
        half, fresh = (start[rows] + end[rows]) // 2, middle[rows]
        start, end = np.append(start, half), np.append(end, end[rows])
        one, other = np.concatenate([one, fresh]), np.concatenate([other, other[rows]])
        end[rows], other[rows], points = half, fresh, np.concatenate([points, fresh])
        suspect = count_up(len(start)) >= len(suspect)
        suspect[rows] = True
    return np.sort(start), np.sort(end)


def _tree(points: XY) -> cKDTree:
    return cKDTree(points, balanced_tree=False, compact_nodes=False)  # quicker to build


def _is_hidden(one: XY, other: XY, seen: Floats, unseen: Floats) -> Bools:
    """Judge pieces by points shaped (pieces, onlookers, 2), and the rest's angle."""
    # With points as complex numbers, this product's angle is that between the ends, signed by side.
    to_one, to_other = ((ends[:, None] - seen).view(complex)[..., 0] for ends in (one, other))
    angle = np.angle(to_other * to_one.conj())
    angle[np.minimum(abs(to_one), abs(to_other)) < SAME_POINT] = 0
    return np.maximum(angle.max(axis=1), unseen) + np.maximum(-angle.min(axis=1), unseen) > np.pi


def _cut(start: Spots, end: Spots, longest: float) -> tuple[Spots, Spots]:
    """Cut stretches into equal parts of at most `longest` metres."""
    counts = np.ceil((end - start) / (longest * MICRONS)).astype(np.int64)
    row, step = expand(counts)
    start, length, count = start[row], (end - start)[row], counts[row]
    before, after = (length * part // count for part in (step, step + 1))
    return (start + before).astype(np.int64), (start + after).astype(np.int64)


def _land(points: XY, reached: XY, cell: float) -> tuple[Bools, XY]:
    """Mark the points near or among the reached ones, and return a ring just outside them."""
    rim = LAND_CELLS + 3
    corner = reached.min(axis=0) - rim * cell
    squares = ((reached - corner) // cell).astype(np.int64)
    land = np.zeros(squares.max(axis=0) + rim + 1, dtype=bool)
    land[tuple(squares.T)] = True
    land = ndimage.maximum_filter(land, 2 * LAND_CELLS + 1)
    sea = ndimage.label(~land)[0]
    squares = np.clip((points - corner) // cell, 0, np.array(land.shape) - 1).astype(np.int64)
    # Fields and lakes with no road in them count as land if it surrounds them.
    land |= ~np.isin(sea, np.append(sea[tuple(squares.T)], sea[0, 0]))
    ring = np.argwhere(ndimage.binary_dilation(land) & ~land)
    return land[tuple(squares.T)], corner + (ring + 0.5) * cell
