"""Joining dead ends to the lines that they all but touch. Bare crossings never join."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Array, Bools, Floats, Rows, components, count_up, distinct, least_by, norms
from .index import Nearby, segments_near
from .segments import Segments, micrometres
from .spots import MICRONS

TOUCH = 0.01  # metres; a gap this small is rounding error, and was never drawn on purpose
# A line that a dead end gets to without going this many reaches away is its own road.
OWN_ROAD = 2.0


def join_loose_ends(segments: Segments, tolerance: float, *, whole_cost: bool) -> Segments:
    """Move each dead end onto the nearest other line within `tolerance` metres, or `TOUCH`.

    Dead ends that are that close to each other all join. With `whole_cost`, a segment that grows
    or shrinks keeps its cost.
    """
    reach = max(tolerance, TOUCH) + 1 / MICRONS
    is_loose = segments.degrees() == 1
    at_tail, at_head = is_loose[segments.tail], is_loose[segments.head]
    ends = np.concatenate([segments.tail[at_tail], segments.head[at_head]])
    behind = np.concatenate([segments.head[at_tail], segments.tail[at_head]])
    near = segments_near(segments, segments.space[ends], reach, at_tail.astype(np.int8) + at_head)
    end, segment, fraction = _targets(segments, is_loose, ends, behind, near, reach)
    if not len(end):
        return segments

    segments, target = _split(segments, segment, fraction)
    cluster = components(len(segments.xy), end, target)
    # Each cluster gathers at a vertex that stays where it is, if it has one.
    members = np.concatenate([end, target])
    leads = members[least_by(cluster[members], np.isin(members, end), members)]
    leader = count_up(len(cluster))
    leader[members] = leads[np.searchsorted(cluster[leads], cluster[members])]
    joined = replace(segments, tail=leader[segments.tail], head=leader[segments.head])
    moved = np.flatnonzero((joined.tail != segments.tail) | (joined.head != segments.head))
    joined.length[moved], before = micrometres(joined.take(moved)), segments.length[moved]
    if whole_cost:
        joined.forward[moved] *= before / joined.length[moved]
        joined.backward[moved] *= before / joined.length[moved]
    # Only segments at a join can have shrunk to a point, or onto one another.
    is_join = np.bincount(leads, minlength=len(leader)) > 0
    at_join = is_join[joined.tail] | is_join[joined.head]
    mended = joined.take(at_join & (joined.tail != joined.head)).without_duplicates()
    rows = np.flatnonzero(at_join)[: len(mended.tail)]
    for name, column in joined.columns().items():
        column[rows] = getattr(mended, name)
    at_join[rows] = False
    return joined.take(~at_join)


def _targets(
    segments: Segments, is_loose: Bools, ends: Rows, behind: Rows, near: Nearby, reach: float
) -> tuple[Rows, Rows, Floats]:
    """List the joins: the dead end's vertex, and the segment and fraction that it goes to."""
    end, vertex = ends[near.point], np.stack([segments.tail, segments.head])[:, near.segment]
    away = norms(segments.space[vertex] - segments.space[end])
    # Round each dead end, segments that share a vertex close by are one road.
    side, pair = np.nonzero(away <= OWN_ROAD * reach)
    _, corner = distinct(near.point[pair], vertex[side, pair])
    road = components(len(end) + len(corner), pair, len(end) + corner)[: len(end)]
    is_own = (vertex[side, pair] == end[pair]) | (vertex[side, pair] == behind[near.point[pair]])
    other = ~np.isin(road, road[pair[is_own]])

    side, facing = np.nonzero(is_loose[vertex] & (away <= reach) & other)
    passing = np.flatnonzero(other & ~np.isin(road, road[facing]))
    nearest = passing[least_by(end[passing], near.gap[passing], near.segment[passing])]
    pairs = np.concatenate([facing, nearest])
    return end[pairs], near.segment[pairs], np.concatenate([side, near.fraction[nearest]])


def _split(segments: Segments, segment: Rows, fraction: Floats) -> tuple[Segments, Rows]:
    """Put a vertex at fractions of segments, unless one is within `TOUCH`. Return those too."""
    length = segments.length[segment]
    offset = np.rint(fraction * length).astype(np.int64)
    vertex = np.where(2 * offset < length, segments.tail[segment], segments.head[segment])
    inner = np.flatnonzero(np.minimum(offset, length - offset) > TOUCH * MICRONS)
    sample, kind = distinct(segment[inner], offset[inner])
    vertex[inner] = len(segments.xy) + kind
    cut, offset = segment[inner[sample]], offset[inner[sample]]
    new = len(segments.xy) + count_up(len(cut))
    tail, head = segments.tail[cut], segments.head[cut]
    xy = segments.frame.between(segments.xy[tail], segments.xy[head], offset / segments.length[cut])

    def repeated(column: Array) -> Array:
        return np.insert(column, cut, column[cut])

    start = np.insert(np.zeros_like(segments.length), cut + 1, offset)
    split = replace(
        segments,
        xy=np.concatenate([segments.xy, xy]),
        space=np.concatenate([segments.space, segments.frame.to_space(xy)]),
        tail=np.insert(segments.tail, cut + 1, new),
        head=np.insert(segments.head, cut, new),
        length=np.insert(segments.length, cut, offset) - start,
        road=repeated(segments.road),
        forward=repeated(segments.forward),
        backward=repeated(segments.backward),
    )
    return split, vertex
