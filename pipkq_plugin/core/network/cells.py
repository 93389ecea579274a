"""Voronoi cells as they are drawn: one multiline a place, coloured unlike its neighbours."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely
from scipy.spatial import cKDTree

from ..arrays import (
    CostArray,
    Geometries,
    Ints,
    Labels,
    Metres,
    mean_by,
    offsets,
    run_starts,
    scrambled,
    sum_by,
)
from ..progress import SILENT, Progress
from .earth import Plane
from .network import Network
from .spots import MICRONS
from .voronoi import Stretches

NEIGHBOURS = 8  # a cell borders on six on average; many more would take over ten colours


@dataclass(frozen=True)
class Cells:
    """For each place that owns roads: its metres, greatest cost and multiline."""

    place: Labels
    length: Metres
    max_cost: CostArray
    lines: Geometries


def draw_cells(network: Network, stretches: Stretches, progress: Progress = SILENT) -> Cells:
    """Gather the stretches of each owner."""
    places, cell = np.unique(stretches.owner, return_inverse=True)
    order = np.argsort(cell, kind="stable")
    xy, stretch = network.trace(stretches.start[order], stretches.end[order])
    progress.at(0.4)
    lines = np.empty(len(places), dtype=object)
    if len(places):
        bounds = offsets(np.bincount(stretch)), offsets(np.bincount(cell))
        lines = shapely.from_ragged_array(shapely.GeometryType.MULTILINESTRING, xy, bounds)
    progress.at(0.7)
    max_cost = np.zeros(len(places))
    np.maximum.at(max_cost, cell, stretches.cost)
    length = np.round(sum_by(cell, stretches.end - stretches.start, len(places)) / MICRONS, 3)
    return Cells(places, length, max_cost, lines)


def colour_cells(network: Network, stretches: Stretches) -> Ints:
    """Return a small colour number for every place up to the last owner, unlike its neighbours'.

    It serves for roads and areas alike. Neighbours are the cells whose roads meet, and those whose
    middles are nearest: their areas mostly touch, even where their roads do not.
    """
    places, cell = np.unique(stretches.owner, return_inverse=True)
    colour = np.zeros(places.max(initial=0) + 1, dtype=np.int64)
    if len(places) < 2:
        return colour
    ends = network.name_junctions(np.concatenate([stretches.start, stretches.end]))
    by_end = np.argsort(ends)
    ends, at_end = ends[by_end], np.tile(cell, 2)[by_end]
    length = (stretches.end - stretches.start).astype(float)
    vertex = np.searchsorted(network.chainage, stretches.start)
    middle = mean_by(cell, network.space.take(vertex, axis=0), length, len(places))
    middle = middle @ Plane.at(middle[:1]).axes
    tree = cKDTree(middle, balanced_tree=False, compact_nodes=False)
    close = tree.query(middle[tree.indices], min(NEIGHBOURS + 1, len(places)), workers=-1)[1]
    one, other = [tree.indices.repeat(close.shape[1])], [close.ravel()]
    for step in range(1, int(np.bincount(np.cumsum(run_starts(ends))).max())):
        meet = ends[step:] == ends[:-step]
        one.append(at_end[step:][meet])
        other.append(at_end[:-step][meet])
    pairs = np.stack([np.concatenate(one), np.concatenate(other)])
    colour[places] = colour_apart(len(places), *pairs[:, pairs[0] != pairs[1]])
    return colour


def colour_apart(count: int, one: Ints, other: Ints) -> Ints:
    """Give small colour numbers that differ within each pair of neighbours.

    Each round colours the cells that outrank all their uncoloured neighbours (Jones and Plassmann).
    """
    rank = scrambled(count)
    swap = rank[one] < rank[other]
    leader, follower = np.where(swap, other, one), np.where(swap, one, other)
    colour, taken = np.full(count, -1, np.int64), np.zeros(count, dtype=np.int64)
    while (ready := (colour < 0) & (np.bincount(follower, minlength=count) == 0)).any():
        lowest_free = ~taken[ready] & (taken[ready] + 1)
        colour[ready] = np.minimum(np.log2(lowest_free), 61)
        settled = ready[leader]
        np.bitwise_or.at(taken, follower[settled], (1 << colour[leader[settled]]) & (2**61 - 1))
        leader, follower = leader[~settled], follower[~settled]
    return colour
