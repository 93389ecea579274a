"""From a road layer's columns to a `Usage`. The rest of the package is reached from here."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...arrays import Ints
from ...errors import PipkqError
from . import osm_rules
from .options import RoadOptions, Strategy
from .own_fields import find_reverse_cost, named_column, with_costs, with_directions, with_speeds
from .prepared import PREPARED, is_prepared, read_prepared
from .profiles import FERRIES, PROFILES, Mode
from .tags import (
    STRETCHES,
    Columns,
    Tags,
    distinct_tags,
    plain_name,
    tag_columns,
)
from .usage import Log, Usage, uniform_usage


def wanted_columns(names: Collection[str], options: RoadOptions) -> list[str]:
    """Return those of a layer's columns that `road_usage` may read, in the layer's order."""
    tagged = {}
    if options.mode is not Mode.AS_DRAWN and not is_prepared(names):
        tagged = tag_columns(names, osm_rules.KEYS)
    elif options.direction_field:
        tagged = tag_columns(names, ("junction",))
    named = [options.direction_field, options.speed_field, options.cost_field]
    named += [find_reverse_cost(names, options), *(PREPARED if is_prepared(names) else ())]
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
        usage = with_speeds(usage, named_column(columns, options.speed_field, "SPEED_FIELD"), log)
    if options.strategy is Strategy.COST_FIELD:
        usage = with_costs(usage, columns, options, log, keep_ways=is_prepared(columns))
    if options.direction_field:
        usage = with_directions(usage, columns, options, log)
    if usage.own_cost is not None:
        usage = usage.closing(usage.is_open & (usage.own_cost >= 0), "null or negative cost")
    return usage


def _by_mode(columns: Columns, count: int, options: RoadOptions, log: Log) -> Usage:
    mode = options.mode
    if mode is Mode.AS_DRAWN:
        return uniform_usage(count, mode, options)
    if is_prepared(columns):
        return read_prepared(columns, count, options, log)
    if not _has_osm_classes(columns):
        if mode is Mode.AUTOMATIC:
            return uniform_usage(count, Mode.AS_DRAWN, options)
        log("MODE: ROADS has no OpenStreetMap tags, so every line is open, at one speed.")
        return uniform_usage(count, mode, options)
    if mode is Mode.AUTOMATIC:
        raise PipkqError(
            "MODE: the roads have OpenStreetMap tags, so choose walk (1), bike (2) or car (3). "
            "Every line as drawn (4) ignores the tags, and treats rivers and motorways alike."
        )
    return _tagged(*distinct_tags(columns, osm_rules.KEYS, count), options)


def _has_osm_classes(columns: Columns) -> bool:
    """Tell OpenStreetMap's classes from a `highway` column of, say, route numbers."""
    for name, key in tag_columns(columns, ("highway", "fclass")).items():
        if key == "other_tags":
            return True
        sets, _ = distinct_tags({name: columns[name]}, ("highway", "fclass"), len(columns[name]))
        classes = {each for tags in sets for each in tags.get("highway", "").split(STRETCHES)}
        if classes & (osm_rules.KNOWN_CLASSES - {"no"}):
            return True
    return False


def _tagged(sets: list[Tags], kind: Ints, options: RoadOptions) -> Usage:
    profile = PROFILES[options.mode]
    has_footways = any(tags.get("highway") == "footway" for tags in sets)
    found = [osm_rules.passage(tags, profile, has_footways) for tags in sets]
    usage = replace(
        uniform_usage(len(kind), options.mode, options),
        kmh=np.array([each.kmh for each in found], dtype=float)[kind],
        pushed=np.array([each.pushed for each in found])[kind],
        timetable=np.array([each.minutes for each in found])[kind],
        no_stopping=np.array(list(map(osm_rules.has_no_doors, sets)))[kind],
        road_class=np.array(list(map(osm_rules.road_class, sets)), dtype=object)[kind],
        reason=np.array([each.reason for each in found], dtype=object)[kind],
    )
    is_open = np.array([each.is_open for each in found])[kind]
    return usage.closing(is_open, "no direction is always open")
