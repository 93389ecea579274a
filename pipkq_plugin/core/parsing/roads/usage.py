"""How a mode uses each road: its directions, speeds and costs."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Bools, Floats, Ints
from . import osm_rules
from .directions import Direction
from .options import CostWords, RoadOptions, Strategy
from .profiles import PROFILES, Mode

Log = Callable[[str], object]
MINUTES_PER_METRE = 0.06  # at 1 km/h


@dataclass(frozen=True)
class Usage:
    """How one mode uses each road. Pairs are with and against the drawn direction.

    Attributes
    ----------
    is_open, kmh
        (roads, 2): whether a direction may be used, and the speed.
    delay
        (roads,): the seconds lost at each junction.
    pushed
        (roads,): a bicycle is pushed. A trip measured in metres would take such a short cut
        however slow it is, so only trips measured otherwise may.
    timetable
        (roads,): the minutes for the whole road, as on a ferry; else NaN.
    no_stopping
        (roads,): nobody's door is on it, as on a motorway, in a tunnel or on a ferry.
    road_class, reason
        (roads,) of text: the OpenStreetMap class, and why a road is closed both ways; else empty.
    own_cost
        (roads, 2): the user's costs for the whole road, if they are what is measured.
    """

    words: CostWords
    is_open: Bools
    kmh: Floats
    delay: Floats
    pushed: Bools
    timetable: Floats
    no_stopping: Bools
    road_class: Array
    reason: Array
    own_cost: Floats | None = None

    def timed(self, metres: Floats, waits: Floats | float = 0.0) -> Usage:
        """Fold timetables and the seconds of `waits` into the speeds, given each road's length."""
        length = np.maximum(metres, 1e-6)[:, None]
        timetable = self.timetable[:, None]
        minutes = np.where(timetable > 0, timetable, MINUTES_PER_METRE * length / self.kmh)
        minutes += (np.where(self.delay > 0, waits, 0.0) / 60)[:, None]
        return replace(self, kmh=MINUTES_PER_METRE * length / minutes)

    def rates(self) -> Floats:
        """Return (roads, 2) costs of a metre, or of the road for `own_cost`; infinite if closed."""
        if self.own_cost is not None:
            return np.where(self.is_open, self.own_cost, np.inf)
        if self.words.strategy is Strategy.MINUTES:
            return np.where(self.is_open, MINUTES_PER_METRE / self.kmh, np.inf)
        return np.where(self.is_open & ~self.pushed[:, None], 1.0, np.inf)

    def junction_delays(self) -> Floats:
        """Return each road's delay at a junction in the unit of the costs."""
        return self.delay / 60 * (self.words.strategy is Strategy.MINUTES)

    def dropped(self) -> Array:
        """Return why no trip uses each road; empty for a road that trips do use."""
        unused, reason = np.flatnonzero(np.isinf(np.minimum(*self.rates().T))), self.reason.copy()
        reason[unused[reason[unused] == ""]] = osm_rules.PUSHED
        return reason

    def reopened(self, is_open: Bools) -> Usage:
        """Set the directions anew on the roads that the mode may use: those with a speed."""
        is_open = is_open & (self.kmh > 0)
        return replace(self, is_open=is_open, reason=np.where(is_open.any(axis=1), "", self.reason))

    def closing(self, is_open: Bools, reason: str) -> Usage:
        """Set the directions, and give a reason to the closed roads that have none yet."""
        unexplained = ~is_open.any(axis=1) & (self.reason == "")
        return replace(self, is_open=is_open, reason=np.where(unexplained, reason, self.reason))


def uniform_usage(count: int, mode: Mode, options: RoadOptions) -> Usage:
    """Open every road in the default direction, at one speed."""
    is_slow = mode in (Mode.WALK, Mode.BIKE)
    speed = PROFILES[mode].usual_speed if is_slow else options.default_speed
    empty = np.array([""], dtype=object)
    return Usage(
        words=CostWords(mode, options.strategy, options.cost_field),
        is_open=open_ways(np.full(count, options.default_direction, dtype=np.int64)),
        kmh=np.full((count, 2), speed, dtype=float),
        delay=np.full(count, PROFILES[mode].junction_seconds if mode in PROFILES else 0.0),
        pushed=np.zeros(count, dtype=bool),
        timetable=np.full(count, np.nan),
        no_stopping=np.zeros(count, dtype=bool),
        road_class=empty.repeat(count),
        reason=empty.repeat(count),
    )


def open_ways(way: Ints) -> Bools:
    """Return (roads, 2): whether each `Direction` opens its road forward, and backward."""
    both = way == Direction.BOTH
    return np.column_stack([both | (way == Direction.FORWARD), both | (way == Direction.BACKWARD)])
