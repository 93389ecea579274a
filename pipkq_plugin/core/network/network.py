"""The road network, with all its links laid end to end along one line.

A *spot* is a position on that line in whole micrometres, so one integer names any point of any
road. `NOWHERE` stands for a point that is not on the network.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Bools, Floats, Ints, components, expand, offsets, sum_by
from ..progress import SILENT, Progress
from .earth import Frame
from .links import string_segments
from .segments import MICRONS, Roads, split_roads

NOWHERE = -1
SAME_SPOT = 5_000  # micrometres
FRAGMENT_SHARE = 0.01


@dataclass(frozen=True)
class Network:
    """Links between junctions.

    Attributes
    ----------
    xy, space, chainage
        For each vertex, link after link: its coordinates, its place in space and its spot.
    first
        Each link's first vertex, followed by the number of vertices.
    tail, head
        The junctions at each link's ends.
    forward, backward
        Each link's cost per metre from tail to head and back; infinite where travel is barred.
    skipped
        How many open roads had no length.
    """

    frame: Frame
    xy: Floats
    space: Floats
    chainage: Ints
    first: Ints
    tail: Ints
    head: Ints
    forward: Floats
    backward: Floats
    skipped: int

    @cached_property
    def start(self) -> Ints:
        """The spot at which each link starts."""
        return self.chainage[self.first[:-1]]

    @cached_property
    def end(self) -> Ints:
        """The spot at which each link ends."""
        return self.chainage[self.first[1:] - 1]

    @cached_property
    def junction_count(self) -> int:
        """The number of junctions, dead ends among them."""
        return int(max(self.tail.max(), self.head.max())) + 1

    @cached_property
    def junction_spot(self) -> Ints:
        """The one spot that stands for each junction, of those where its links end."""
        spot = np.full(self.junction_count, self.end[-1])
        np.minimum.at(spot, self.tail, self.start)
        np.minimum.at(spot, self.head, self.end)
        return spot

    @cached_property
    def component(self) -> Ints:
        """For each link, its connected component when one-way rules are ignored."""
        return components(self.junction_count, self.tail, self.head)[self.tail]

    @cached_property
    def strong_component(self) -> Ints:
        """For each link, its strongly connected component; -1 for a one-way link between two."""
        along, against = np.isfinite(self.forward), np.isfinite(self.backward)
        if along.all() and against.all():
            return self.component
        tails = np.concatenate([self.tail[along], self.head[against]])
        heads = np.concatenate([self.head[along], self.tail[against]])
        label = components(self.junction_count, tails, heads, "strong")
        return np.where(label[self.tail] == label[self.head], label[self.tail], -1)

    @cached_property
    def is_fragment(self) -> Bools:
        """Mark one-way links between components, and components with under 1% of the length."""
        label, length = self.strong_component, self.end - self.start
        size = sum_by(label[label >= 0], length[label >= 0], self.junction_count)
        sound = size >= min(FRAGMENT_SHARE * length.sum(), size.max())
        return (label < 0) | ~sound[label]

    @cached_property
    def usual_rate(self) -> float:
        """The median cost of a metre."""
        rate = np.minimum(self.forward, self.backward)
        return float(np.median(rate[rate > 0])) if rate.any() else 1.0

    def link_at(self, spots: Ints) -> Ints:
        """Return the link that each spot lies on."""
        return np.searchsorted(self.start, spots, side="right") - 1

    def component_at(self, spots: Ints) -> Ints:
        """Return the connected component that each spot lies in."""
        return self.component[self.link_at(spots)]

    def xy_at(self, spots: Ints) -> Floats:
        """Return the coordinates of spots."""
        before, after, fraction = self._bracket(spots)
        return self.frame.between(
            self.xy.take(before, axis=0), self.xy.take(after, axis=0), fraction
        )

    def space_at(self, spots: Ints) -> Floats:
        """Return spots in space, taking segments as straight chords."""
        before, after, fraction = self._bracket(spots)
        start = self.space.take(before, axis=0)
        return start + (self.space.take(after, axis=0) - start) * fraction[:, None]

    def settle(self, spots: Ints) -> Ints:
        """Move spots onto a vertex within `SAME_SPOT`, and give each junction one name."""
        order = np.argsort(spots)  # sorted spots are looked up many times faster
        settled = np.empty_like(spots)
        settled[order] = self.name_junctions(pull_to(spots[order], self.chainage))
        return settled

    def name_junctions(self, spots: Ints) -> Ints:
        """Replace the ends of links with the one spot that stands for their junction."""
        link = self.link_at(spots)
        spots = np.where(spots == self.start[link], self.junction_spot[self.tail[link]], spots)
        return np.where(spots == self.end[link], self.junction_spot[self.head[link]], spots)

    def trace(self, start: Ints, end: Ints) -> tuple[Floats, Ints]:
        """Return the vertices along stretches that each lie in one link, and each one's stretch."""
        stretch, vertex, bounds = self.vertices_of(start, end)
        xy = self.xy.take(vertex, axis=0)
        xy[bounds[:-1]], xy[bounds[1:] - 1] = self.xy_at(start), self.xy_at(end)
        return xy, stretch

    def vertices_of(self, start: Ints, end: Ints) -> tuple[Ints, Ints, Ints]:
        """List the vertices that span stretches: their stretch, their index, and the offsets."""
        low = np.searchsorted(self.chainage, np.minimum(start, end), side="right") - 1
        high = np.maximum(np.searchsorted(self.chainage, np.maximum(start, end)), low + 1)
        stretch, step = expand(high - low + 1)
        vertex = np.where((start <= end)[stretch], low[stretch] + step, high[stretch] - step)
        return stretch, np.minimum(vertex, len(self.xy) - 1), offsets(high - low + 1)

    def _bracket(self, spots: Ints) -> tuple[Ints, Ints, Floats]:
        before = np.searchsorted(self.chainage, spots, side="right") - 1
        after = np.minimum(before + 1, len(self.chainage) - 1)
        span = np.maximum(self.chainage[after] - self.chainage[before], 1)
        return before, after, (spots - self.chainage[before]) / span


def pull_to(spots: Ints, anchors: Ints) -> Ints:
    """Move each spot to the nearest of the sorted anchors, if that is within `SAME_SPOT`."""
    if not len(anchors):
        return spots
    after = np.minimum(np.searchsorted(anchors, spots), len(anchors) - 1)
    above, below = anchors[after], anchors[np.maximum(after - 1, 0)]
    nearest = np.where(np.abs(above - spots) < np.abs(spots - below), above, below)
    return np.where(np.abs(nearest - spots) <= SAME_SPOT, nearest, spots)


def merge_close(spots: Ints) -> Ints:
    """Treat spots within `SAME_SPOT` of each other as one."""
    values, kind = np.unique(spots, return_inverse=True)
    apart = np.diff(values, prepend=-2 * SAME_SPOT) > SAME_SPOT
    return values[apart][np.cumsum(apart) - 1][kind]


def build_network(roads: Roads, tolerance: float = 0.0, progress: Progress = SILENT) -> Network:
    """Build the network, joining vertices that are within `tolerance` metres."""
    segments = split_roads(roads, tolerance)
    progress.at(0.5)
    order, flipped, opens = string_segments(segments)
    progress.at(0.8)
    tail, head = segments.tail[order], segments.head[order]
    tail, head = np.where(flipped, head, tail), np.where(flipped, tail, head)
    leading = np.flatnonzero(opens)
    vertex = np.insert(head, leading, tail[leading])
    # A metre's gap before each link keeps the spots of different links apart.
    chainage = np.cumsum(np.insert(segments.length[order], leading, MICRONS))
    first = np.append(leading + np.arange(len(leading)), len(vertex))
    ends = np.stack([vertex[first[:-1]], vertex[first[1:] - 1]])
    junction = np.cumsum(np.bincount(ends.ravel()) > 0, dtype=np.int64) - 1
    forward, backward = segments.forward[order[leading]], segments.backward[order[leading]]
    return Network(
        frame=roads.frame,
        xy=segments.xy.take(vertex, axis=0),
        space=segments.space.take(vertex, axis=0),
        chainage=chainage,
        first=first,
        tail=junction[ends[0]],
        head=junction[ends[1]],
        forward=np.where(flipped[leading], backward, forward),
        backward=np.where(flipped[leading], forward, backward),
        skipped=segments.skipped,
    )
