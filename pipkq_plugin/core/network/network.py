"""One mode's road network, with all its links laid end to end along the line of spots."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import (
    XY,
    Bools,
    Floats,
    Ints,
    Labels,
    Nodes,
    Rates,
    Rows,
    Space,
    Spots,
    components,
    expand,
    offsets,
    order_of,
    places_among,
    sum_by,
)
from .earth import Frame
from .index import RoadIndex, count_in_boxes
from .lanes import Lanes
from .pieces import longest_piece
from .spots import MICRONS, NOWHERE, merge_close, pull_to
from .topology import Topology

__all__ = ["NOWHERE", "Network", "merge_close"]

FRAGMENT_SHARE = 0.01
# Costs such as 999999 stand for "avoid". A road this many times dearer than others sets no scale.
PENALTY = 30
HALF_AND_BULGE = 0.6  # of a link's length, which is that of its chords and not of its line as drawn


@dataclass(frozen=True)
class Network:
    """Links between junctions.

    Attributes
    ----------
    xy, space, chainage, road
        For each vertex, link after link: its coordinates, its place in space, its spot, and the
        row of the road that leads on from it.
    first
        Each link's first vertex, followed by the number of vertices.
    tail, head
        The junctions at each link's ends.
    forward, backward
        Each link's cost per metre from tail to head and back; infinite where travel is barred.
    skipped
        How many open roads had no length.
    no_stopping
        Marks the rows of the roads that points beside them avoid.
    lanes
        The allowed turns; None where every turn is.
    was_fragment
        Each link's `is_fragment` before barriers cut the network, if they did.
    unmatched_turns, unmatched_barriers
        The rows that had no effect, and why.
    """

    frame: Frame
    xy: XY
    space: Space
    chainage: Spots
    road: Rows
    first: Rows
    tail: Nodes
    head: Nodes
    forward: Rates
    backward: Rates
    skipped: int = 0
    no_stopping: Bools | None = None
    lanes: Lanes | None = None
    was_fragment: Bools | None = None
    unmatched_turns: dict[int, str] = field(default_factory=dict)
    unmatched_barriers: dict[int, str] = field(default_factory=dict)

    @cached_property
    def start(self) -> Spots:
        """The spot at which each link starts."""
        return self.chainage[self.first[:-1]]

    @cached_property
    def end(self) -> Spots:
        """The spot at which each link ends."""
        return self.chainage[self.first[1:] - 1]

    @cached_property
    def junction_count(self) -> int:
        """The number of junctions, dead ends among them."""
        return int(max(self.tail.max(), self.head.max())) + 1

    @cached_property
    def junction_spot(self) -> Spots:
        """The one spot that stands for each junction, of those where its links end."""
        spot = np.full(self.junction_count, self.end[-1])
        np.minimum.at(spot, self.tail, self.start)
        np.minimum.at(spot, self.head, self.end)
        return spot

    @cached_property
    def junction_component(self) -> Labels:
        """For each junction, its connected component when one-way rules are ignored."""
        return components(self.junction_count, self.tail, self.head)

    @cached_property
    def component(self) -> Labels:
        """For each link, the component of its junctions."""
        return self.junction_component[self.tail]

    @cached_property
    def strong_component(self) -> Labels:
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
        if self.was_fragment is not None:
            # A home behind a barrier is cut off. It must not take the nearest road on the far side.
            return self.was_fragment
        label, length = self.strong_component, self.end - self.start
        size = sum_by(label[label >= 0], length[label >= 0], self.junction_count)
        sound = size >= min(FRAGMENT_SHARE * length.sum(), size.max())
        return (label < 0) | ~sound[label]

    @cached_property
    def usual_rate(self) -> float:
        """The median cost of a metre, without free roads and penalties. Searches guess by it."""
        return self._median_rate(above=0.1)

    @cached_property
    def decimals(self) -> int:
        """The decimals of a cost that count: about a millimetre of the cheaper roads."""
        return 3 - int(np.floor(np.log10(self._median_rate(above=0)) + 1e-9))

    @cached_property
    def sound_index(self) -> RoadIndex:
        """The index of the roads that points prefer: no fragments, and none without stopping."""
        return self.index_of(~self.is_fragment, stopping=True)

    @cached_property
    def through_index(self) -> RoadIndex:
        """The index of the roads without stopping, outside fragments."""
        return self.index_of(~self.is_fragment, stopping=False)

    @cached_property
    def fragment_index(self) -> RoadIndex:
        """The index of the fragments."""
        return self.index_of(self.is_fragment)

    def prepare(self) -> Network:
        """Work out now all that queries share, so that it is pickled too. Return the network."""
        unused = () if self.no_stopping is not None else ("through_index",)
        for name, member in vars(Network).items():
            if isinstance(member, cached_property) and name not in unused:
                getattr(self, name)
        return self

    def forget_indexes(self) -> None:
        """Free the indexes, which take more memory than all the rest. They come back if needed."""
        for name in ("sound_index", "through_index", "fragment_index"):
            vars(self).pop(name, None)

    def segments(self, links: Bools | None = None) -> Topology:
        """Return the segments of all links, or of those marked, in the order of their spots."""
        chosen = np.ones(len(self.xy), bool) if links is None else links.repeat(np.diff(self.first))
        chosen[self.first[1:] - 1] = False
        vertex = np.flatnonzero(chosen).astype(np.int32)
        return Topology(self.frame, self.xy, self.space, vertex, vertex + 1, self.road[vertex])

    def index_of(self, links: Bools | None = None, stopping: bool | None = None) -> RoadIndex:
        """Index all links or those marked, and of them all roads or those with(out) stopping."""
        lines = self.segments(links)
        if stopping is not None and self.no_stopping is not None:
            lines = lines.take(self.no_stopping[lines.road] != stopping)
        start = self.chainage[lines.tail]
        # Every index cuts a segment alike, so any that has a point's road gives the same spot.
        longest = longest_piece(int((self.end - self.start).sum()) / MICRONS, self.segment_count)
        return RoadIndex(lines, start, self.chainage[lines.head] - start, longest)

    def links_near(self, space: Space, reach: float) -> Bools:
        """Mark the links that may come within `reach` metres of some points."""
        first, last = self.first[:-1], self.first[1:] - 1
        chords = Topology(self.frame, self.xy, self.space, first, last, first)
        # No part of a link is further from its chord than half of its length.
        half = (self.end - self.start) / MICRONS * HALF_AND_BULGE
        return count_in_boxes(chords, space, reach + half) > 0

    @property
    def is_indexed(self) -> bool:
        """Whether `sound_index` is at hand."""
        return "sound_index" in vars(self)

    @property
    def segment_count(self) -> int:
        """The number of straight pieces between vertices."""
        return len(self.xy) - len(self.tail)

    def degrees(self) -> Ints:
        """Return the number of link ends at each junction."""
        return np.bincount(np.concatenate([self.tail, self.head]))

    def is_open_way(self) -> Bools:
        """Mark the ways that may be travelled: each link forwards, and then backwards."""
        return np.isfinite(np.column_stack([self.forward, self.backward])).ravel()

    def is_inner(self, spots: Spots) -> Bools:
        """Mark the spots that are not the end of a link."""
        link = self.link_at(spots)
        return (spots != self.start[link]) & (spots != self.end[link])

    def road_at(self, spots: Spots) -> Rows:
        """Return the row of the road that each spot lies on."""
        return self.road[self._bracket(spots)[0]]

    def link_at(self, spots: Spots) -> Rows:
        """Return the link that each spot lies on."""
        return places_among(self.start, spots, "right") - 1

    def component_at(self, spots: Spots) -> Labels:
        """Return the connected component that each spot lies in."""
        return self.component[self.link_at(spots)]

    def xy_at(self, spots: Spots) -> XY:
        """Return the coordinates of spots."""
        before, after, fraction = self._bracket(spots)
        return self.frame.between(
            self.xy.take(before, axis=0), self.xy.take(after, axis=0), fraction
        )

    def space_at(self, spots: Spots) -> Space:
        """Return spots in space, taking segments as straight chords."""
        before, after, fraction = self._bracket(spots)
        start = self.space.take(before, axis=0)
        return start + (self.space.take(after, axis=0) - start) * fraction[:, None]

    def settle(self, spots: Spots) -> Spots:
        """Move spots onto a vertex within `SAME_SPOT`, and give each junction one name."""
        order = order_of(spots)  # sorted spots are looked up many times faster
        settled = np.empty_like(spots)
        settled[order] = self.name_junctions(pull_to(spots[order], self.chainage))
        return settled

    def name_junctions(self, spots: Spots) -> Spots:
        """Replace the ends of links with the one spot that stands for their junction."""
        link = self.link_at(spots)
        spots = np.where(spots == self.start[link], self.junction_spot[self.tail[link]], spots)
        return np.where(spots == self.end[link], self.junction_spot[self.head[link]], spots)

    def trace(self, start: Spots, end: Spots) -> tuple[XY, Rows]:
        """Return the vertices along stretches that each lie in one link, and each one's stretch."""
        stretch, vertex, bounds = self.vertices_of(start, end)
        xy = self.xy.take(vertex, axis=0)
        for row, spots in ((bounds[:-1], start), (bounds[1:] - 1, end)):
            between = np.flatnonzero(self.chainage.take(vertex.take(row)) != spots)
            xy[row[between]] = self.xy_at(spots[between])
        return xy, stretch

    def vertices_of(self, start: Spots, end: Spots) -> tuple[Rows, Rows, Rows]:
        """List the vertices that span stretches: their stretch, their index, and the offsets."""
        low = places_among(self.chainage, np.minimum(start, end), "right") - 1
        high = np.maximum(places_among(self.chainage, np.maximum(start, end)), low + 1)
        stretch, step = expand(high - low + 1)
        if (rising := start <= end).all():
            vertex = low.take(stretch) + step
        else:
            vertex = np.where(rising, low, high).take(stretch)
            vertex += np.where(rising, 1, -1).take(stretch) * step
        return stretch, np.minimum(vertex, len(self.xy) - 1), offsets(high - low + 1)

    def _median_rate(self, above: float) -> float:
        """Return the median cost of a metre up to `PENALTY` times the quantile `above`."""
        rate = np.minimum(self.forward, self.backward)
        rate = rate[rate > 0]
        if not len(rate):
            return 1.0
        return float(np.median(rate[rate <= PENALTY * np.quantile(rate, above)]))

    def _bracket(self, spots: Spots) -> tuple[Rows, Rows, Floats]:
        before = places_among(self.chainage, spots, "right") - 1
        after = np.minimum(before + 1, len(self.chainage) - 1)
        span = np.maximum(self.chainage[after] - self.chainage[before], 1)
        return before, after, (spots - self.chainage[before]) / span
