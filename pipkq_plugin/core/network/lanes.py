"""Which link may follow which, once turns are restricted.

A *way* is a link in one direction: ``2 * link`` from tail to head, ``2 * link + 1`` back, so that
``way ^ 1`` is its opposite. A *lane* is a way together with what must be remembered of the trip so
far. Every way has a lane of its own number that remembers nothing. A restriction over several
junctions adds a lane for each way in its middle, for the trips that have followed it up to there.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Ints, Nodes, Rows, count_up, expand, offsets

Walk = tuple[int, ...]  # ways, one after the other


@dataclass(frozen=True)
class Lanes:
    """Each lane's `way`, and whether trips may start and end on it; and the allowed turns.

    A turn leads from the lane `before` to the lane `after`.
    """

    way: Ints
    may_start: Bools
    may_end: Bools
    before: Rows
    after: Rows

    def reversed(self) -> Lanes:
        """Return the lanes of the same trips, made backwards."""
        return Lanes(self.way ^ 1, self.may_end, self.may_start, self.after, self.before)


def lay_lanes(start: Nodes, is_open: Bools, bans: Sequence[Walk], musts: Sequence[Walk]) -> Lanes:
    """Allow every turn but the `bans`. A trip on the first way of one of the `musts` follows one.

    `start` is each way's first junction. Ways past the end of `is_open` are closed for good.
    """
    before, after = _free_turns(start, is_open)
    count, first = len(start), offsets(np.bincount(before, minlength=len(start)))
    banned, required = set(bans), defaultdict(set)
    for walk in musts:
        for step in range(1, len(walk)):
            required[walk[:step]].add(walk[step])
    begun = {walk[:step] for walk in (*bans, *musts) for step in range(1, len(walk))}
    pasts = sorted(past for past in begun if max(past) < count)
    long = [past for past in pasts if len(past) > 1]
    lane_of = {past: count + number for number, past in enumerate(long)}

    turns = []
    for past in pasts:
        tails = [past[step:] for step in range(len(past))]  # the longest first
        exits = set(after[first[past[-1]] : first[past[-1] + 1]].tolist())
        if demands := [required[tail] for tail in tails if tail in required]:
            exits = set.intersection(*demands)
        for way in sorted(exits):
            if way < count and not any((*tail, way) in banned for tail in tails):
                onto = next(
                    (lane_of[(*tail, way)] for tail in tails if (*tail, way) in lane_of), way
                )
                turns.append((lane_of.get(past, past[0]), onto))

    is_free = np.ones(count, dtype=bool)
    is_free[[past[0] for past in pasts]] = False
    kept, ruled = is_free[before], np.array(turns, dtype=np.int64).reshape(-1, 2)
    way_of = np.concatenate([count_up(count), np.array([past[-1] for past in long], np.int64)])
    return Lanes(
        way=way_of,
        may_start=count_up(len(way_of)) < count,
        may_end=np.ones(len(way_of), dtype=bool),
        before=np.concatenate([before[kept], ruled[:, 0]]),
        after=np.concatenate([after[kept], ruled[:, 1]]),
    )


def _free_turns(start: Nodes, is_open: Bools) -> tuple[Ints, Ints]:
    """Pair each open way with those that leave its end. It turns back only if there is no other."""
    ways = np.flatnonzero(is_open)
    leaving = ways[np.argsort(start[ways], kind="stable")]
    exits = np.bincount(start[ways], minlength=int(start.max()) + 1)
    junction = start[ways ^ 1]
    row, step = expand(exits[junction])
    before, after = ways[row], leaving[offsets(exits)[junction[row]] + step]
    allowed = (after != before ^ 1) | (exits[junction[row]] == 1)
    return before[allowed], after[allowed]
