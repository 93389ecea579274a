"""From road lines to distinct straight segments between joined vertices."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .. import limits
from ..arrays import Floats, Ints, distinct, run_starts, sum_by
from ..errors import PipkqError
from .earth import Frame, lonlat_to_space, on_earth, surface_length
from .tolerance import join_close

MICRONS = 1_000_000


@dataclass(frozen=True)
class Roads:
    """Road lines as read.

    Attributes
    ----------
    xy
        Every vertex, in the coordinates of `frame`.
    part
        For each vertex, the unbroken line that it lies on.
    road
        For each vertex, its road: a row of `forward` and `backward`.
    forward, backward
        Cost per metre with and against the drawn direction; infinite where travel is barred.
    whole_cost
        The costs are for the whole road, to be shared out by length.
    """

    xy: Floats
    part: Ints
    road: Ints
    forward: Floats
    backward: Floats
    whole_cost: bool = False
    frame: Frame = Frame()


@dataclass(frozen=True)
class Segments:
    """Distinct segments, ordered by coordinates alone, with `tail` < `head`.

    `length` is in whole micrometres, `forward` and `backward` are costs per metre, and
    `skipped` counts the open roads that gave no segment.
    """

    xy: Floats
    space: Floats
    tail: Ints
    head: Ints
    length: Ints
    forward: Floats
    backward: Floats
    skipped: int


def split_roads(roads: Roads, tolerance: float) -> Segments:
    """Cut roads at every vertex, join shared vertices, and keep the cheapest of duplicates."""
    lonlat = roads.frame.to_lonlat(roads.xy)
    if not on_earth(lonlat).all():
        raise PipkqError("ROADS: some coordinates are not on Earth. Check the layer's CRS.")
    is_open = np.isfinite(np.minimum(roads.forward, roads.backward))
    start = np.flatnonzero((roads.part[1:] == roads.part[:-1]) & is_open[roads.road[1:]])
    limits.check(len(start), limits.SEGMENTS, "segments in ROADS", "Clip or simplify the roads.")
    if not len(start):
        raise PipkqError("ROADS: the layer holds no open line with a length.")
    sample, vertex = distinct(_grid_key(lonlat))
    space = lonlat_to_space(lonlat.take(sample, axis=0))
    tail, head, road = vertex[start], vertex[start + 1], roads.road[start]
    if tolerance > 0:
        leader = join_close(space, tail, head, tolerance)
        tail, head = leader[tail], leader[head]
    proper = tail != head
    if not proper.any():
        raise PipkqError("ROADS: the layer holds no line longer than TOLERANCE.")
    tail, head, road = tail[proper], head[proper], road[proper]
    metres = surface_length(space.take(tail, axis=0), space.take(head, axis=0))
    length = np.maximum(np.rint(metres * MICRONS), 1).astype(np.int64)
    road_length = sum_by(road, length, len(is_open)) / MICRONS
    share = road_length[road] if roads.whole_cost else 1.0
    along, against = roads.forward[road] / share, roads.backward[road] / share

    rising = tail < head
    low, high = np.minimum(tail, head), np.maximum(tail, head)
    order = np.argsort(low * len(space) + high)
    first = np.flatnonzero(run_starts(low[order], high[order]))
    kept = order[first]
    return Segments(
        xy=roads.xy.take(sample, axis=0),
        space=space,
        tail=low[kept],
        head=high[kept],
        length=length[kept],
        forward=np.minimum.reduceat(np.where(rising, along, against)[order], first),
        backward=np.minimum.reduceat(np.where(rising, against, along)[order], first),
        skipped=int((is_open & (road_length == 0)).sum()),
    )


def _grid_key(lonlat: Floats) -> Ints:
    """Number positions on the finest decimal grid that fits 63 bits: 0.1 mm or less for a city."""
    for digits in range(10, 6, -1):
        lon, lat = np.rint(lonlat.T * 10**digits).astype(np.int64)
        if lon.max() >= 180 * 10**digits or lon.min() < -180 * 10**digits:
            lon = (lon + 180 * 10**digits) % (360 * 10**digits) - 180 * 10**digits
        height = int(np.ptp(lat)) + 1
        if (int(np.ptp(lon)) + 1) * height < 2**63:
            break
    return (lon - lon.min()) * height + (lat - lat.min())
