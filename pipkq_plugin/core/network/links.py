"""Contraction: segments strung together into links that run from junction to junction."""

import numpy as np

from ..arrays import Bools, Ints, components, follow, run_starts
from .network import Network, number_junctions
from .segments import Segments
from .spots import LINK_GAP


def string_links(segments: Segments) -> Network:
    """Return the network of the segments."""
    order, flipped, opens = _string_segments(segments)
    tail, head = segments.tail[order], segments.head[order]
    tail, head = np.where(flipped, head, tail), np.where(flipped, tail, head)
    leading = np.flatnonzero(opens)
    vertex = np.insert(head, leading, tail[leading])
    first = np.append(leading + np.arange(len(leading)), len(vertex))
    tail, head = number_junctions(vertex[first[:-1]], vertex[first[1:] - 1])
    forward, backward = segments.forward[order[leading]], segments.backward[order[leading]]
    road, past = segments.road[order].astype(np.int32), np.append(leading[1:], len(order))
    return Network(
        frame=segments.frame,
        xy=segments.xy.take(vertex, axis=0),
        space=segments.space.take(vertex, axis=0),
        chainage=np.cumsum(np.insert(segments.length[order], leading, LINK_GAP)),
        road=np.insert(road, past, road[past - 1]),
        first=first,
        tail=tail,
        head=head,
        forward=np.where(flipped[leading], backward, forward),
        backward=np.where(flipped[leading], forward, backward),
    )


def _string_segments(segments: Segments) -> tuple[Ints, Bools, Bools]:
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
    # Segment s has the ends s (its tail) and s + count (its head).
    vertex = np.concatenate([segments.tail, segments.head])
    leaving = np.concatenate([segments.forward, segments.backward])
    arriving = np.roll(leaving, count)
    ends = np.flatnonzero(np.bincount(vertex)[vertex] == 2)
    one, other = ends[np.argsort(vertex[ends], kind="stable")].reshape(-1, 2).T
    through = (leaving[one] == arriving[other]) & (arriving[one] == leaving[other])
    one, other = one[through], other[through]
    link = components(count, one % count, other % count)

    partner = np.full(2 * count, -1)
    partner[one], partner[other] = other, one
    # A link is entered at its first loose end. A ring has none, so it is cut at its first end.
    entry = np.full(link.max() + 1, 4 * count)
    np.minimum.at(entry, np.tile(link, 2), np.arange(2 * count) + 2 * count * (partner >= 0))
    entry %= 2 * count
    ring = entry[partner[entry] >= 0]
    partner[partner[ring]] = -1

    # Walk all links at once: entering a segment by one end leads to the partner of its other end.
    walk = follow(np.roll(partner, count), entry, np.tile(link, 2))
    return walk % count, walk >= count, run_starts(link[walk % count])
