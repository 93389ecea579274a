"""The junctions to offer as sites, when the analyst has no candidates."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import XY, Floats, Ints, Space, Spots, least_by, pair_keys, sorted_set, sum_by
from ..network.earth import Plane
from ..network.network import Network

BISECTIONS = 16  # these find the grid's size to a part in ten thousand


def offer_junctions(network: Network, homes: Space, people: Floats, most: int) -> Spots:
    """Return the junctions outside fragments, or `most` or fewer spread over where people live.

    Each square of a grid offers the junction that is nearest to most people, or else the largest.
    """
    sound = ~network.is_fragment
    arms = np.bincount(np.concatenate([network.tail[sound], network.head[sound]]))
    spots, arms = network.junction_spot[np.flatnonzero(arms)], arms[arms > 0]
    if len(spots) <= most:
        return spots
    plane = Plane.at(homes.mean(axis=0, keepdims=True))
    at, lived = plane.flatten(network.space_at(spots)), plane.flatten(homes)
    nearby = sum_by(cKDTree(at).query(lived, workers=-1)[1], people, len(spots))
    outside = np.maximum(lived.min(axis=0) - at, at - lived.max(axis=0)).max(axis=1)
    rows = np.flatnonzero((outside <= max(np.partition(outside, most)[most], 0)) | (nearby > 0))
    square = _squares(at[rows], most)
    return spots[np.sort(rows[least_by(square, -nearby[rows], -arms[rows])])]


def _squares(points: XY, most: int) -> Ints:
    """Name each point's square, in the finest grid that has at most so many with a point."""
    points = points - points.min(axis=0)

    def squares(size: float) -> Ints:
        column, row = (points // size).astype(np.int64).T
        return pair_keys(column, row)

    fine, coarse = 1.0, float(points.max()) + 1
    for _ in range(BISECTIONS):
        size = (fine * coarse) ** 0.5
        fine, coarse = (size, coarse) if len(sorted_set(squares(size))) > most else (fine, size)
    return squares(coarse)
