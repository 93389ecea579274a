"""The segments that one mode may use, each once and with its costs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ..arrays import (
    XY,
    Bools,
    Floats,
    Ints,
    Labels,
    Rates,
    Rows,
    components,
    in_batches,
    least_by,
    order_of,
    run_starts,
    sum_by,
)
from ..errors import PipkqError
from .earth import Frame, surface_length
from .spots import MICRONS
from .tolerance import join_close
from .topology import Topology

__all__ = ["MICRONS", "Costs", "Roads", "Segments", "open_segments"]


@dataclass(frozen=True)
class Costs:
    """What each road costs one mode.

    Attributes
    ----------
    forward, backward
        For each road, the cost per metre with and against its drawn direction; infinite where
        travel is barred. A road that is barred both ways is no part of the network.
    whole
        The costs are for the whole road, to be shared out by length.
    junction_delay
        The cost of passing a junction of three or more roads: one for all roads, or one for each.
        A trip pays half that of the road in, and half that of the road out.
    no_stopping
        Marks the roads, such as motorways and tunnels, that points beside them should avoid.
    """

    forward: Floats
    backward: Floats
    whole: bool = False
    junction_delay: Floats | float = 0.0
    no_stopping: Bools | None = None

    @property
    def is_open(self) -> Bools:
        """Mark the roads that may be travelled one way or both."""
        return np.isfinite(np.minimum(self.forward, self.backward))


@dataclass(frozen=True)
class Roads:
    """Road lines as read: the arguments of `Topology.of` and of `Costs` together."""

    xy: XY
    part: Labels
    road: Rows
    forward: Floats
    backward: Floats
    whole_cost: bool = False
    frame: Frame = Frame()
    junction_delay: Floats | float = 0.0
    no_stopping: Bools | None = None


@dataclass(frozen=True)
class Segments(Topology):
    """Segments with a `length` in whole micrometres, and costs per metre from tail and head."""

    length: Ints
    forward: Rates
    backward: Rates

    def without_duplicates(self) -> Segments:
        """Keep one segment between any two vertices, with the least cost each way.

        The result is ordered by vertices alone, with `tail` < `head`. Its `road` is the cheapest.
        """
        rising = self.tail < self.head
        low, high = np.minimum(self.tail, self.head), np.maximum(self.tail, self.head)
        forward, backward = self.forward, self.backward
        if not np.array_equal(forward, backward):
            forward, backward = (
                np.where(rising, *ways) for ways in permutations((forward, backward))
            )
        keys = low.astype(np.int64) * len(self.xy) + high
        order = order_of(keys)
        is_first = run_starts(keys.take(order))
        del keys
        kept = order.compress(is_first)
        twins = np.flatnonzero(~is_first | ~np.roll(is_first, -1))
        pair, twins = twins - np.cumsum(~is_first[twins]), order[twins]
        cheapest = least_by(pair, np.minimum(forward[twins], backward[twins]), self.road[twins])
        kept[pair[cheapest]] = twins[cheapest]
        merged = replace(self, tail=low, head=high, forward=forward, backward=backward).take(kept)
        np.minimum.at(merged.forward, pair, forward[twins])
        np.minimum.at(merged.backward, pair, backward[twins])
        return merged

    def with_delay(self, delay: Floats | float) -> Segments:
        """Add the delay at junctions, spread evenly along each street up to its next junction.

        A trip that passes pays it in full. Costs then have no steps, so searches need no turns.
        """
        if not np.any(delay):
            return self
        degree, count = self.degrees(), len(self.xy)
        at_tail, at_head = degree[self.tail], degree[self.head]
        inner = (at_tail <= 2) & (at_head <= 2)
        label = components(count, self.tail[inner], self.head[inner])
        # A segment between two junctions is a street by itself.
        street = np.where(at_head <= 2, label[self.head], count + np.arange(len(inner)))
        street = np.where(at_tail <= 2, label[self.tail], street)
        junctions = (at_tail > 2).astype(float) + (at_head > 2)
        lost = junctions * (delay[self.road] if isinstance(delay, np.ndarray) else delay) / 2
        extra = sum_by(street, lost, 0)[street] / sum_by(street, self.length / MICRONS, 0)[street]
        return replace(self, forward=self.forward + extra, backward=self.backward + extra)


def open_segments(topology: Topology, costs: Costs, tolerance: float) -> tuple[Segments, int]:
    """Price the open segments, joining vertices that are within `tolerance` metres.

    Also return the number of open roads that gave no segment.
    """
    is_open = costs.is_open
    lines = topology.take(is_open[topology.road] & (topology.tail != topology.head))
    if not len(lines.tail):
        raise PipkqError("ROADS: the layer holds no open line with a length.")
    if tolerance > 0:
        leader = join_close(lines.space, lines.tail, lines.head, tolerance)
        lines = replace(lines, tail=leader[lines.tail], head=leader[lines.head])
        lines = lines.take(lines.tail != lines.head)
        if not len(lines.tail):
            raise PipkqError("ROADS: the layer holds no line longer than TOLERANCE.")
    length = micrometres(lines)
    road_length = sum_by(lines.road, length, len(is_open)) / MICRONS
    share = road_length[lines.road] if costs.whole else 1.0
    segments = Segments(
        **vars(lines),
        length=length,
        forward=costs.forward[lines.road] / share,
        backward=costs.backward[lines.road] / share,
    )
    return segments.without_duplicates(), int((is_open & (road_length == 0)).sum())


def micrometres(lines: Topology) -> Ints:
    """Return the length of each segment, which is at least 1."""

    def measure(rows: slice) -> Ints:
        metres = surface_length(*lines.ends(rows))
        return np.maximum(np.rint(metres * MICRONS), 1).astype(np.int64)

    return in_batches(measure, len(lines.tail))
