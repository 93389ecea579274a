"""The direction, speed and cost fields that the user names, laid over what the mode found."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...arrays import Array, Floats
from ...errors import PipkqError
from ..values import as_numbers, column_numbers, quote
from . import osm_rules
from .directions import UNSAID, Direction, read_directions
from .measures import speed_kmh
from .options import RoadOptions, Strategy
from .profiles import Mode
from .tags import (
    Columns,
    column,
    distinct_cells,
    distinct_tags,
    plain_name,
)
from .usage import Log, Usage, open_ways


def with_speeds(usage: Usage, values: Array, log: Log) -> Usage:
    """Take the user's speeds as they are, with no timetable or junction delay on top."""
    kmh = read_speeds(values)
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


def with_costs(
    usage: Usage, columns: Columns, options: RoadOptions, log: Log, *, keep_ways: bool
) -> Usage:
    """Take the user's costs. A pair of fields says which ways are open, unless `keep_ways`."""
    if not options.cost_field:
        raise PipkqError("COST_FIELD: choose the field that holds each road's cost.")
    name, reverse = options.cost_field, find_reverse_cost(columns, options)
    there = back = read_numbers(named_column(columns, name, "COST_FIELD"), name, "COST_FIELD")
    if reverse:
        back = read_numbers(
            named_column(columns, reverse, "REVERSE_COST_FIELD"), reverse, "REVERSE_COST_FIELD"
        )
        log(f"REVERSE_COST_FIELD: costs against the lines' direction are from {quote(reverse)}.")
        if not keep_ways:
            usage = usage.reopened(np.ones_like(usage.is_open))
    if closed := (~(there >= 0) & ~(back >= 0)).sum():
        log(f"COST_FIELD: {closed:,} roads are closed by a null or negative cost.")
    return replace(usage, own_cost=np.column_stack([there, back]))


def find_reverse_cost(names: Collection[str], options: RoadOptions) -> str:
    """Return the field that the user named, else pgRouting's twin of the cost field, else none."""
    if options.reverse_cost_field or not options.cost_field:
        return options.reverse_cost_field
    cost = plain_name(options.cost_field)
    twins = [f"reverse_{cost}"]
    if cost == "cost":
        twins.append("reverse_co")  # as a shapefile cuts it short
    return next((name for twin in twins for name in names if plain_name(name) == twin), "")


def with_directions(usage: Usage, columns: Columns, options: RoadOptions, log: Log) -> Usage:
    """Follow the user's column where it speaks, and else the tags or the default."""
    values = named_column(columns, options.direction_field, "DIRECTION_FIELD")
    way = read_directions(values, options.values, log)
    if usage.words.mode is not Mode.WALK:
        sets, kind = distinct_tags(columns, ("junction",), len(way))
        circle = np.array([osm_rules.is_roundabout(tags.get("junction", "")) for tags in sets])
        way[(way == UNSAID) & circle[kind]] = Direction.FORWARD
    usage = usage.reopened(np.where((way == UNSAID)[:, None], usage.is_open, open_ways(way)))
    return usage.closing(usage.is_open, "direction is N")


def named_column(columns: Columns, name: str, parameter: str) -> Array:
    """Return the column that the user chose for a parameter."""
    values = column(columns, name)
    if values is None:
        raise PipkqError(f"{parameter}: ROADS has no field {quote(name)}.")
    return values


def read_speeds(values: Array) -> Floats:
    """Return each cell as km/h; NaN where it is no speed."""
    numbers = as_numbers(values) if values.dtype.kind != "U" else None
    if numbers is not None:
        return numbers
    texts, kind = distinct_cells(values)
    return np.array(list(map(speed_kmh, texts)), dtype=float)[kind]


def read_numbers(values: Array, name: str, parameter: str) -> Floats:
    """Return each cell as a number or NaN, and blame `parameter` for any other text."""
    numbers, bad = column_numbers(values, name)
    if bad:
        raise PipkqError(f"{parameter}: {bad[0]}")
    return numbers
