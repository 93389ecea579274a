"""Reading a road layer, with its one-way rules and costs."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..core import limits
from ..core.arrays import Array, Floats, Ints
from ..core.errors import PipkqError
from ..core.network.network import Network, build_network
from ..core.network.segments import Roads
from ..core.parsing.values import (
    BLANK_WORDS,
    cell_numbers,
    column_numbers,
    fold,
    map_distinct,
    quantity,
    quote,
)
from ..core.progress import SILENT, Progress
from . import shapes
from .source import Source

FORWARD, BACKWARD, BOTH = range(3)
DEFAULT_VALUES = ("yes,true,1,F,FT", "-1,reverse,T,TF", "no,false,0,B")
SAME_AS = {"true": ("1", "yes", "t", "y"), "false": ("0", "no", "f", "n")}
KMH = dict.fromkeys(("", "km/h", "kmh", "kph", "kmph", "km/hr"), 1.0) | {
    "mph": 1.609344,
    "mi/h": 1.609344,
    "knots": 1.852,
    "m/s": 3.6,
}


class Strategy(IntEnum):
    """What a cost measures."""

    METRES = 0
    MINUTES = 1
    COST_FIELD = 2


@dataclass(frozen=True)
class RoadOptions:
    """The network parameters. `values` holds the lists for forward, backward and both ways."""

    strategy: Strategy = Strategy.METRES
    direction_field: str = ""
    values: tuple[str, ...] = DEFAULT_VALUES
    default_direction: int = BOTH
    speed_field: str = ""
    default_speed: float = 50.0
    cost_field: str = ""
    tolerance: float = 0.0


def read_network(source: Source, options: RoadOptions, log: Callable[[str], object]) -> Network:
    """Build the network, and log how many roads were skipped or took a default."""
    network = build_network(read_roads(source, options, log, SILENT), options.tolerance)
    log_skipped(network, log)
    return network


def log_skipped(network: Network, log: Callable[[str], object]) -> None:
    """Count the open roads that gave no segment."""
    if network.skipped:
        log(f"ROADS: skipped {network.skipped:,} lines without geometry or length.")


def read_roads(
    source: Source, options: RoadOptions, log: Callable[[str], object], progress: Progress
) -> Roads:
    """Read the lines and their costs, and log how many took a default."""
    frame = source.frame
    direction = source.optional_field(options.direction_field, "DIRECTION_FIELD")
    speed = source.optional_field(options.speed_field, "SPEED_FIELD")
    cost = source.optional_field(options.cost_field, "COST_FIELD")
    if options.strategy is Strategy.COST_FIELD and cost is None:
        raise PipkqError("COST_FIELD: choose the field that holds each road's cost.")
    measure = (None, speed, cost)[options.strategy]
    limits.check(
        source.features.featureCount(), limits.SEGMENTS, "lines in ROADS", "Clip the roads."
    )
    rows = source.read([direction, measure], shapes.lines, progress)
    count = len(rows.fids)
    if not count:
        raise PipkqError("ROADS: the layer is empty.")

    if options.strategy is Strategy.COST_FIELD and cost is not None:
        rate = _costs(rows.columns[cost], options.cost_field, log)
    elif options.strategy is Strategy.MINUTES:
        speeds = np.full(count, options.default_speed)
        if speed is not None:
            speeds = _speeds(rows.columns[speed], options.default_speed, log)
        rate = 0.06 / speeds
    else:
        rate = np.ones(count)
    way = np.full(count, options.default_direction)
    if direction is not None:
        way = _directions(rows.columns[direction], options, log)

    xy, in_part, in_road = (np.concatenate(column) for column in zip(*rows.shapes, strict=True))
    return Roads(
        xy=xy,
        part=np.repeat(np.arange(len(in_part)), in_part),
        road=np.repeat(np.arange(count), in_road),
        forward=np.where(way == BACKWARD, np.inf, rate),
        backward=np.where(way == FORWARD, np.inf, rate),
        whole_cost=options.strategy is Strategy.COST_FIELD,
        frame=frame,
    )


def _costs(values: Array, column: str, log: Callable[[str], object]) -> Floats:
    costs, bad = column_numbers(values, column)
    if bad:
        raise PipkqError(f"COST_FIELD: {bad[0]}")
    is_open = costs >= 0
    if not is_open.all():
        log(f"COST_FIELD: {(~is_open).sum():,} roads are closed by a null or negative cost.")
    return np.where(is_open, costs, np.inf)


def _speeds(values: Array, default: float, log: Callable[[str], object]) -> Floats:
    def in_kmh(text: str) -> float:
        found = quantity(text)
        return math.nan if found is None else found.value * KMH.get(found.unit, math.nan)

    speeds = cell_numbers(values, in_kmh)
    known = speeds > 0
    if not known.all():
        log(
            f"SPEED_FIELD: {(~known).sum():,} roads have no usable speed and take {default:g} km/h."
        )
    return np.where(known, speeds, default)


def _directions(values: Array, options: RoadOptions, log: Callable[[str], object]) -> Ints:
    listed: list[dict[str, int]] = [{}, {}]
    for way, text in enumerate(options.values):
        # A list that the user changed wins over one left as it was.
        changed = listed[text != DEFAULT_VALUES[way]]
        for word in filter(None, map(fold, text.split(","))):
            if changed.setdefault(word, way) != way:
                raise PipkqError(
                    f"VALUE_FORWARD, VALUE_BACKWARD, VALUE_BOTH: {quote(word)} is in two lists."
                )
    meaning = listed[0] | listed[1]
    for word, spellings in SAME_AS.items():
        if same := [listed[1][each] for each in spellings if each in listed[1]]:
            meaning[word] = listed[1].get(word, same[0])

    words = map_distinct(values, str)
    said = set(words) - BLANK_WORDS
    if said and said <= {"t", "f"} and options.values == DEFAULT_VALUES:
        raise PipkqError(
            "DIRECTION_FIELD: a column of only T and F could mean true and false, or to and from. "
            "Set VALUE_FORWARD to T and VALUE_BOTH to F for the first, or VALUE_FORWARD to F and "
            "VALUE_BACKWARD to T for the second."
        )
    if strange := said - meaning.keys():
        count = sum(word in strange for word in words)
        log(
            f"DIRECTION_FIELD: {count:,} roads take the default direction, as no list has their "
            f"value (such as {quote(min(strange))})."
        )
    return np.array([meaning.get(word, options.default_direction) for word in words])
