"""Contraction: segments strung together into links that run from junction to junction."""

import numpy as np

from .. import limits
from ..arrays import Bools, Rows, components, in_batches, run_starts, take_rows, walk_from
from .cutting import number_junctions
from .network import Network
from .segments import Segments
from .spots import LINK_GAP


def string_links(segments: Segments) -> Network:
    """Return the network of the segments."""
    order, flipped, opens = _string_segments(segments)
    tail, head, road, length = take_rows(
        [segments.tail, segments.head, segments.road, segments.length], order
    )
    leading = np.flatnonzero(opens)
    limits.check(
        len(leading), limits.LINKS, "stretches between junctions in ROADS", "Clip the roads."
    )
    # Each link lists its first vertex, and then the far end of each of its segments.
    near = np.where(flipped[leading], head[leading], tail[leading])
    vertex = np.insert(np.where(flipped, tail, head), leading, near)
    first = np.append(leading + np.arange(len(leading)), len(vertex))
    tail, head = number_junctions(near, vertex[first[1:] - 1])
    forward, backward = take_rows([segments.forward, segments.backward], order[leading])
    past, chainage = np.append(leading[1:], len(order)), np.insert(length, leading, LINK_GAP)
    del order, length
    xy, space = take_rows([segments.xy, segments.space], vertex)
    return Network(
        frame=segments.frame,
        xy=xy,
        space=space,
        chainage=chainage.cumsum(out=chainage),
        road=np.insert(road, past, road[past - 1]),
        first=first,
        tail=tail,
        head=head,
        forward=np.where(flipped[leading], backward, forward),
        backward=np.where(flipped[leading], forward, backward),
    )


def _string_segments(segments: Segments) -> tuple[Rows, Bools, Bools]:
    """Order the segments link by link.

    A link passes through a vertex that has exactly two segments with the same costs per metre.

    Returns
    -------
    order
        The segments, each link's from one end to the other.
    flipped
        In that order, whether the link runs through the segment from head to tail.
    first
        In that order, whether the segment starts a link.
    """
    count = len(segments.tail)
    partner = _partners(segments)
    joint = np.flatnonzero(partner > np.arange(2 * count, dtype=np.int32)).astype(np.int32)
    link = components(count, joint % count, partner[joint] % count).astype(np.int32)
    del joint

    # A link is entered at its first loose end. A ring has none, so it is cut at its first end.
    entry = np.full(link.max() + 1, 2 * count, dtype=np.int64)
    loose = np.flatnonzero(partner < 0)
    np.minimum.at(entry, link[loose % count], loose)
    in_ring = np.flatnonzero((entry == 2 * count)[link])
    np.minimum.at(entry, link[in_ring], in_ring)
    partner[partner[entry[link[in_ring]]]] = -1

    # Entering a segment by one end leads to the partner of its other end.
    # From a link's other loose end the walk goes on to the next link, so it comes out in order.
    is_exit = partner < 0
    is_exit[entry] = False
    exits = np.flatnonzero(is_exit)
    partner[exits] = np.append(entry[1:], -1)[link[exits % count]]
    walk = walk_from(np.roll(partner, count), entry[:1])
    flipped = walk >= count
    walk -= flipped * count
    return walk, flipped, run_starts(link[walk])


def _partners(segments: Segments) -> Rows:
    """For each end of a segment, return the end that continues its link, or -1.

    Segment s has the ends s, its tail, and s plus the number of segments, its head.
    """
    count, is_bend = len(segments.tail), segments.degrees() == 2
    vertex = np.concatenate([segments.tail, segments.head])
    # Two ends meet at a bend, so each one's partner is their sum less itself.
    both = np.zeros(len(is_bend), dtype=np.int32)
    np.add.at(both, vertex, np.arange(2 * count, dtype=np.int32))
    leaving = np.concatenate([segments.forward, segments.backward])

    def pair(rows: slice) -> Rows:
        at = vertex[rows]
        one = np.arange(rows.start, rows.start + len(at), dtype=np.int32)
        other = np.where(is_bend[at], both[at] - one, one)
        # An end less the number of segments is, counting round, its segment's other end.
        is_alike = (leaving[one] == leaving[other - count]) & (
            leaving[one - count] == leaving[other]
        )
        return np.where(is_alike & (other != one), other, np.int32(-1))

    return in_batches(pair, 2 * count)
