"""From a road layer's columns to each road's directions, speeds and costs."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from ...arrays import Array, Bools, Floats, Ints
from ...errors import PipkqError
from ..values import as_numbers, column_numbers, quote
from . import osm_rules
from .directions import DEFAULT_VALUES, UNSAID, Direction, read_directions
from .measures import speed_kmh
from .options import MODE_NAMES, CostWords, RoadOptions, Strategy
from .profiles import FERRIES, PROFILES, Mode
from .tags import (
    STRETCHES,
    Columns,
    Tags,
    column,
    distinct_cells,
    distinct_tags,
    plain_name,
    tag_columns,
)

Log = Callable[[str], object]

# A layer that `preparenetwork` wrote is known by the first four of its columns.
PREPARED = ("mode", "direction", "kmh_fwd", "kmh_back", "delay_s", "pushed", "no_stop", "class")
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
        unused = np.isinf(self.rates()).all(axis=1) & (self.reason == "")
        return np.where(unused, osm_rules.PUSHED, self.reason)


def wanted_columns(names: Collection[str], options: RoadOptions) -> list[str]:
    """Return those of a layer's columns that `road_usage` may read, in the layer's order."""
    tagged = {}
    if options.mode is not Mode.AS_DRAWN and not is_prepared(names):
        tagged = tag_columns(names, osm_rules.KEYS)
    elif options.direction_field:
        tagged = tag_columns(names, ("junction",))
    named = [options.direction_field, options.speed_field, options.cost_field]
    named += [_reverse_cost_field(names, options), *(PREPARED if is_prepared(names) else ())]
    wanted = set(map(plain_name, filter(None, named)))
    return [name for name in names if name in tagged or plain_name(name) in wanted]


def road_usage(columns: Columns, count: int, options: RoadOptions, log: Log) -> Usage:
    """Judge `count` roads: by the mode first, and then by the fields that the user named."""
    usage = _by_mode(columns, count, options, log)
    if options.own_speed and usage.words.mode in (Mode.WALK, Mode.BIKE):
        scale = options.own_speed / PROFILES[usage.words.mode].usual_speed
        carried = np.isin(usage.road_class, list(FERRIES))
        usage = replace(usage, kmh=np.where(carried[:, None], usage.kmh, usage.kmh * scale))
    if options.speed_field:
        usage = _with_speeds(usage, _named(columns, options.speed_field, "SPEED_FIELD"), log)
    if options.strategy is Strategy.COST_FIELD:
        usage = _with_costs(usage, columns, options, log)
    if options.direction_field:
        usage = _with_directions(usage, columns, options, log)
    if usage.own_cost is not None:
        usage = _closing(usage, usage.is_open & (usage.own_cost >= 0), "null or negative cost")
    return usage


def _by_mode(columns: Columns, count: int, options: RoadOptions, log: Log) -> Usage:
    mode = options.mode
    if mode is Mode.AS_DRAWN:
        return _uniform(count, mode, options)
    if is_prepared(columns):
        return _prepared(columns, count, options, log)
    if not _has_osm_classes(columns):
        if mode is Mode.AUTOMATIC:
            return _uniform(count, Mode.AS_DRAWN, options)
        log("MODE: ROADS has no OpenStreetMap tags, so every line is open, at one speed.")
        return _uniform(count, mode, options)
    if mode is Mode.AUTOMATIC:
        raise PipkqError(
            "MODE: the roads have OpenStreetMap tags, so choose walk (1), bike (2) or car (3). "
            "Every line as drawn (4) ignores the tags, and treats rivers and motorways alike."
        )
    return _tagged(*distinct_tags(columns, osm_rules.KEYS, count), options)


def _has_osm_classes(columns: Columns) -> bool:
    """Tell OpenStreetMap's classes from a `highway` column of, say, route numbers."""
    for name, key in tag_columns(columns, ("highway", "fclass")).items():
        sets, _ = distinct_tags({name: columns[name]}, ("highway", "fclass"), len(columns[name]))
        classes = {each for tags in sets for each in tags.get("highway", "").split(STRETCHES)}
        if key == "other_tags" or classes & (osm_rules.KNOWN_CLASSES - {"no"}):
            return True
    return False


def _uniform(count: int, mode: Mode, options: RoadOptions) -> Usage:
    """Open every road in the default direction, at one speed."""
    is_slow = mode in (Mode.WALK, Mode.BIKE)
    speed = PROFILES[mode].usual_speed if is_slow else options.default_speed
    return Usage(
        words=CostWords(mode, options.strategy, options.cost_field),
        is_open=_open_ways(np.full(count, options.default_direction, dtype=np.int64)),
        kmh=np.full((count, 2), speed, dtype=float),
        delay=np.full(count, PROFILES[mode].junction_seconds if mode in PROFILES else 0.0),
        pushed=np.zeros(count, dtype=bool),
        timetable=np.full(count, np.nan),
        no_stopping=np.zeros(count, dtype=bool),
        road_class=np.full(count, "", dtype=object),
        reason=np.full(count, "", dtype=object),
    )


def _tagged(sets: list[Tags], kind: Ints, options: RoadOptions) -> Usage:
    profile = PROFILES[options.mode]
    has_footways = any(tags.get("highway") == "footway" for tags in sets)
    found = [osm_rules.passage(tags, profile, has_footways) for tags in sets]
    usage = replace(
        _uniform(len(kind), options.mode, options),
        kmh=np.array([each.kmh for each in found], dtype=float)[kind],
        pushed=np.array([each.pushed for each in found])[kind],
        timetable=np.array([each.minutes for each in found])[kind],
        no_stopping=np.array(list(map(osm_rules.has_no_doors, sets)))[kind],
        road_class=np.array(list(map(osm_rules.road_class, sets)), dtype=object)[kind],
        reason=np.array([each.reason for each in found], dtype=object)[kind],
    )
    is_open = np.array([each.is_open for each in found])[kind]
    return _closing(usage, is_open, "no direction is always open")


def is_prepared(names: Collection[str]) -> bool:
    """Say whether these are the columns of a layer that `preparenetwork` wrote."""
    return set(PREPARED[:4]) <= set(map(plain_name, names))


def _prepared(columns: Columns, count: int, options: RoadOptions, log: Log) -> Usage:
    """Read back the roads that `preparenetwork` wrote. A line drawn since has blank cells."""
    mode, direction, forward, backward, delay, pushed, no_stop, classes = (
        np.full(count, None) if (found := column(columns, name)) is None else found
        for name in PREPARED
    )
    said = set(distinct_cells(mode)[0]) - {""}
    modes = [each for each, name in MODE_NAMES.items() if {name} == said]
    if not modes:
        raise PipkqError(
            "ROADS: prepared roads need one mode in their column 'mode', and this holds "
            f"{quote(', '.join(sorted(said)))}."
        )
    if options.mode not in (Mode.AUTOMATIC, modes[0]):
        raise PipkqError(
            f"MODE: these roads were prepared for the mode '{MODE_NAMES[modes[0]]}'. Leave the "
            f"mode automatic, or give the original roads for '{MODE_NAMES[options.mode]}'."
        )
    usage = _uniform(count, modes[0], options)
    kmh = np.column_stack([_speeds(forward), _speeds(backward)])
    seconds = _numbers(delay, "delay_s", "ROADS")
    usage = replace(
        usage,
        kmh=np.where(kmh > 0, kmh, usage.kmh),
        delay=np.where(seconds >= 0, seconds, usage.delay),
        pushed=_numbers(pushed, "pushed", "ROADS") > 0,
        no_stopping=_numbers(no_stop, "no_stop", "ROADS") > 0,
        road_class=np.where(classes.astype(bool), classes.astype(object), ""),
    )
    # The column is ours, so N means closed even where no FT or TF is left beside it.
    way = read_directions(direction, DEFAULT_VALUES, log, n_is_closed=True)
    is_open = np.where((way == UNSAID)[:, None], usage.is_open, _open_ways(way))
    return _closing(usage, is_open, "direction is N")


def _with_speeds(usage: Usage, values: Array, log: Log) -> Usage:
    """Take the user's speeds as they are, with no timetable or junction delay on top."""
    kmh = _speeds(values)
    known = (kmh > 0) & (usage.kmh[:, 0] > 0)
    missing = ~known & (usage.reason == "")
    if missing.any() and usage.words.strategy is Strategy.MINUTES:
        taken = np.unique(usage.kmh[missing])
        instead = f"{taken[0]:g} km/h" if len(taken) == 1 else "the speed of their class"
        log(f"SPEED_FIELD: {missing.sum():,} roads have no usable speed and take {instead}.")
    return replace(
        usage,
        kmh=np.where(known[:, None], kmh[:, None], usage.kmh),
        delay=np.where(known, 0.0, usage.delay),
        timetable=np.where(known, np.nan, usage.timetable),
    )


def _with_costs(usage: Usage, columns: Columns, options: RoadOptions, log: Log) -> Usage:
    if not options.cost_field:
        raise PipkqError("COST_FIELD: choose the field that holds each road's cost.")
    name, reverse = options.cost_field, _reverse_cost_field(columns, options)
    there = back = _numbers(_named(columns, name, "COST_FIELD"), name, "COST_FIELD")
    if reverse:
        back = _numbers(
            _named(columns, reverse, "REVERSE_COST_FIELD"), reverse, "REVERSE_COST_FIELD"
        )
        log(f"REVERSE_COST_FIELD: costs against the lines' direction are from {quote(reverse)}.")
        if not is_prepared(columns):
            # A pair of costs says which ways are open, in place of the tags.
            usage = _reopened(usage, np.ones_like(usage.is_open))
    if closed := (~(there >= 0) & ~(back >= 0)).sum():
        log(f"COST_FIELD: {closed:,} roads are closed by a null or negative cost.")
    return replace(usage, own_cost=np.column_stack([there, back]))


def _reverse_cost_field(names: Collection[str], options: RoadOptions) -> str:
    """Return the field that the user named, else pgRouting's twin of the cost field, else none."""
    if options.reverse_cost_field or not options.cost_field:
        return options.reverse_cost_field
    cost = plain_name(options.cost_field)
    twins = [f"reverse_{cost}"]
    if cost == "cost":
        twins.append("reverse_co")  # as a shapefile cuts it short
    return next((name for twin in twins for name in names if plain_name(name) == twin), "")


def _with_directions(usage: Usage, columns: Columns, options: RoadOptions, log: Log) -> Usage:
    """Follow the user's column where it speaks, and else the tags or the default."""
    values = _named(columns, options.direction_field, "DIRECTION_FIELD")
    way = read_directions(values, options.values, log)
    if usage.words.mode is not Mode.WALK:
        sets, kind = distinct_tags(columns, ("junction",), len(way))
        circle = np.array([osm_rules.is_roundabout(tags.get("junction", "")) for tags in sets])
        way[(way == UNSAID) & circle[kind]] = Direction.FORWARD
    usage = _reopened(usage, np.where((way == UNSAID)[:, None], usage.is_open, _open_ways(way)))
    return _closing(usage, usage.is_open, "direction is N")


def _open_ways(way: Ints) -> Bools:
    both = way == Direction.BOTH
    return np.column_stack([both | (way == Direction.FORWARD), both | (way == Direction.BACKWARD)])


def _reopened(usage: Usage, is_open: Bools) -> Usage:
    """Set the directions anew on the roads that the mode may use, which are those with a speed."""
    is_open = is_open & (usage.kmh > 0)
    return replace(usage, is_open=is_open, reason=np.where(is_open.any(axis=1), "", usage.reason))


def _closing(usage: Usage, is_open: Bools, reason: str) -> Usage:
    """Set the directions, and give a reason to the closed roads that have none yet."""
    unexplained = ~is_open.any(axis=1) & (usage.reason == "")
    return replace(usage, is_open=is_open, reason=np.where(unexplained, reason, usage.reason))


def _named(columns: Columns, name: str, parameter: str) -> Array:
    values = column(columns, name)
    if values is None:
        raise PipkqError(f"{parameter}: ROADS has no field {quote(name)}.")
    return values


def _speeds(values: Array) -> Floats:
    numbers = as_numbers(values) if values.dtype.kind != "U" else None
    if numbers is not None:
        return numbers
    texts, kind = distinct_cells(values)
    return np.array(list(map(speed_kmh, texts)), dtype=float)[kind]


def _numbers(values: Array, name: str, parameter: str) -> Floats:
    numbers, bad = column_numbers(values, name)
    if bad:
        raise PipkqError(f"{parameter}: {bad[0]}")
    return numbers
