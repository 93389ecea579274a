"""Voronoi cells as they are drawn: one multiline a place, coloured unlike its neighbours."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import (
    CostArray,
    Ints,
    Labels,
    Metres,
    count_up,
    mean_by,
    offsets,
    order_of,
    run_starts,
    scrambled,
)
from ..geometry import LineGeometry, MultiLineGeometry
from .earth import Plane
from .network import Network
from .spots import MICRONS
from .voronoi import Stretches

NEIGHBOURS = 8  # a cell borders on six on average; many more would take over ten colours
VERTICES_AT_ONCE = 200_000  # so that a country's lines are never all in memory


@dataclass(frozen=True)
class Cells:
    """For some of the places that own roads: each one's metres, greatest cost and lines."""

    place: Labels
    length: Metres
    max_cost: CostArray
    lines: MultiLineGeometry


def draw_cells(network: Network, stretches: Stretches) -> Iterator[Cells]:
    """Gather the stretches of each owner, in one or more batches in the order of the owners."""
    order = order_of(stretches.owner)
    opens = np.flatnonzero(run_starts(stretches.owner.take(order)))
    step = max(VERTICES_AT_ONCE * len(network.tail) // len(network.xy), 1)
    bounds = opens[run_starts(opens // step)]
    for rows in np.split(order, bounds[1:]):
        start, end, owner = stretches.start[rows], stretches.end[rows], stretches.owner[rows]
        first = np.flatnonzero(run_starts(owner))
        xy, stretch = network.trace(start, end)
        yield Cells(
            place=owner[first],
            length=np.round(np.add.reduceat(end - start, first) / MICRONS, 3),
            max_cost=np.maximum.reduceat(stretches.cost[rows], first),
            lines=MultiLineGeometry(
                LineGeometry(xy, np.bincount(stretch)), np.diff(first, append=len(rows))
            ),
        )


def colour_cells(network: Network, stretches: Stretches) -> Ints:
    """Return a small colour number for every place up to the last owner, unlike its neighbours'.

    It serves for roads and areas alike. Neighbours are the cells whose roads meet, and those whose
    middles are nearest: their areas mostly touch, even where their roads do not.
    """
    is_owner = np.bincount(stretches.owner) > 0
    places, cell = np.flatnonzero(is_owner), offsets(is_owner).take(stretches.owner)
    colour = np.zeros(places.max(initial=0) + 1, dtype=np.int64)
    if len(places) < 2:
        return colour
    ends = network.name_junctions(np.concatenate([stretches.start, stretches.end]))
    by_end = order_of(ends)
    ends, at_end = ends[by_end], np.tile(cell, 2)[by_end]
    length = (stretches.end - stretches.start).astype(float)
    vertex = np.searchsorted(network.chainage, stretches.start)
    middle = mean_by(cell, network.space.take(vertex, axis=0), length, len(places))
    middle = middle @ Plane.at(middle[:1]).axes
    tree = cKDTree(middle, balanced_tree=False, compact_nodes=False)
    close = tree.query(middle[tree.indices], min(NEIGHBOURS + 1, len(places)), workers=-1)[1]
    one, other = [tree.indices.repeat(close.shape[1])], [close.ravel()]
    # Ends at one spot stand together, so each is compared with the next, the next but one, and on.
    rows, step = count_up(len(ends)), 1
    while len(rows := rows[rows < len(ends) - step]):
        rows = rows.compress(ends.take(rows) == ends.take(rows + step))
        apart = rows.compress(at_end.take(rows) != at_end.take(rows + step))
        one.append(at_end.take(apart))
        other.append(at_end.take(apart + step))
        step += 1
    colour[places] = colour_apart(len(places), np.concatenate(one), np.concatenate(other))
    return colour


def colour_apart(count: int, one: Ints, other: Ints) -> Ints:
    """Give small colour numbers that differ within each pair of neighbours.

    Each round colours the cells that outrank all their uncoloured neighbours (Jones and Plassmann).
    """
    rank = scrambled(count)
    is_pair = one != other
    one, other = one.compress(is_pair), other.compress(is_pair)
    swap = rank[one] < rank[other]
    leader, follower = np.where(swap, other, one), np.where(swap, one, other)
    colour, taken = np.full(count, -1, np.int64), np.zeros(count, dtype=np.int64)
    while (ready := (colour < 0) & (np.bincount(follower, minlength=count) == 0)).any():
        lowest_free = ~taken[ready] & (taken[ready] + 1)
        colour[ready] = np.minimum(np.log2(lowest_free), 61)
        settled = ready[leader]
        bit = (1 << colour.take(leader.compress(settled))) & (2**61 - 1)
        np.bitwise_or.at(taken, follower.compress(settled), bit)
        leader, follower = leader.compress(~settled), follower.compress(~settled)
    return colour
