"""Voronoi cells as they are drawn: one multiline a place, coloured unlike its neighbours."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Array, Floats, Ints, offsets, run_starts, scrambled, sum_by
from ..progress import SILENT, Progress
from .network import Network
from .spots import MICRONS
from .voronoi import Stretches


@dataclass(frozen=True)
class Cells:
    """For each place that owns roads: its metres, greatest cost, colour number and multiline."""

    place: Ints
    length: Floats
    max_cost: Floats
    colour: Ints
    lines: Array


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

    ends = network.name_junctions(np.concatenate([stretches.start, stretches.end]))
    by_end = np.argsort(ends)
    ends, at_end = ends[by_end], np.tile(cell, 2)[by_end]
    one, other = [], []
    for step in range(1, int(np.bincount(np.cumsum(run_starts(ends))).max(initial=1)) + 1):
        meet = (ends[step:] == ends[:-step]) & (at_end[step:] != at_end[:-step])
        one.append(at_end[step:][meet])
        other.append(at_end[:-step][meet])
    return Cells(
        place=places,
        length=np.round(sum_by(cell, stretches.end - stretches.start, len(places)) / MICRONS, 3),
        max_cost=max_cost,
        colour=colour_apart(len(places), np.concatenate(one), np.concatenate(other)),
        lines=lines,
    )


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
