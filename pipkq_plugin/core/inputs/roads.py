"""The roads, how they are travelled, and the network that is built from them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .. import limits
from ..arrays import Array, Floats, Ints
from ..errors import PipkqError
from ..network.network import Network, build_network
from ..network.segments import Roads
from ..network.snapping import Snapper
from ..parsing.values import (
    BLANK_WORDS,
    cell_numbers,
    column_numbers,
    fold,
    map_distinct,
    quantity,
    quote,
)
from ..progress import Progress
from ..runs.parameters import Choice, Field, Layer, Number, Parameters, Shape, Text
from ..runs.request import Request
from ..table import Crs, frame_of

FORWARD, BACKWARD, BOTH = range(3)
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


ROADS = Layer(
    "ROADS",
    "Roads",
    "Lines, in any CRS. They join wherever they share a vertex, and never at a bare crossing.",
    shapes=(Shape.LINE,),
    most_rows=lambda: limits.SEGMENTS,
)
STRATEGY = Choice(
    "STRATEGY",
    "Cost of a trip",
    "What the cost measures. Grouping always uses metres of road.",
    options={
        "shortest": "Shortest (metres)",
        "fastest": "Fastest (minutes)",
        "cost_field": "From the cost field",
    },
    advanced=True,
)
DIRECTION_FIELD = Field(
    "DIRECTION_FIELD",
    "Direction field",
    "The field that marks one-way roads, such as OpenStreetMap's oneway.",
    of="ROADS",
    advanced=True,
)
VALUE_LISTS = tuple(
    Text(
        name,
        f"Values for {way}",
        "Comma-separated values of the direction field. Letter case and outer spaces do not "
        "matter.",
        default=default,
        advanced=True,
    )
    for name, way, default in (
        ("VALUE_FORWARD", "forward direction", "yes,true,1,F,FT"),
        ("VALUE_BACKWARD", "backward direction", "-1,reverse,T,TF"),
        ("VALUE_BOTH", "both directions", "no,false,0,B"),
    )
)
DEFAULT_DIRECTION = Choice(
    "DEFAULT_DIRECTION",
    "Default direction",
    "For roads whose direction is empty or in no list.",
    options={
        "forward": "Forward direction",
        "backward": "Backward direction",
        "both": "Both directions",
    },
    default=BOTH,
    advanced=True,
)
SPEED_FIELD = Field(
    "SPEED_FIELD",
    "Speed field (km/h)",
    "Used for the fastest trip. Text such as 30 mph is understood.",
    of="ROADS",
    advanced=True,
)
DEFAULT_SPEED = Number(
    "DEFAULT_SPEED",
    "Default speed (km/h)",
    "For roads whose speed is empty, zero, negative or not a number.",
    default=50.0,
    least=0.001,
    most=100_000,
    advanced=True,
)
COST_FIELD = Field(
    "COST_FIELD",
    "Cost field",
    "Each whole line's cost, shared out by length. A null or negative cost closes the road.",
    of="ROADS",
    advanced=True,
)
TOLERANCE = Number(
    "TOLERANCE",
    "Topology tolerance (m)",
    "Road vertices this close are joined.",
    default=0.0,
    most=10_000,
    advanced=True,
)
POINT_TOLERANCE = Number(
    "POINT_TOLERANCE",
    "Greatest distance from a point to a road (m)",
    "Points further from every road are left out.",
    default=1000.0,
    advanced=True,
)
FRAGMENT_DISTANCE = Number(
    "FRAGMENT_DISTANCE",
    "Extra distance to avoid a road fragment (m)",
    "A point beside a small detached or one-way piece of road takes a through road that is at "
    "most this much further.",
    default=100.0,
    advanced=True,
)
PARAMETERS: Parameters = (
    ROADS,
    STRATEGY,
    DIRECTION_FIELD,
    *VALUE_LISTS,
    DEFAULT_DIRECTION,
    SPEED_FIELD,
    DEFAULT_SPEED,
    COST_FIELD,
    TOLERANCE,
    POINT_TOLERANCE,
    FRAGMENT_DISTANCE,
)


@dataclass(frozen=True)
class RoadNetwork:
    """Roads that are ready to be searched, as ``api.network`` returns them. It pickles.

    `crs` is the roads', which the outputs take, and `cost` says in words what a cost measures.
    """

    snapper: Snapper
    crs: Crs | None
    cost: str

    @property
    def network(self) -> Network:
        """The links and their costs."""
        return self.snapper.network


def load_network(request: Request, progress: Progress) -> RoadNetwork:
    """Build the network, unless the request came with one."""
    if ROADS.id in request.prepared:
        return request.prepared[ROADS.id]
    progress = progress.part(0, 1, "Building the network")
    roads = _read_roads(request, progress)
    network = progress.await_call(lambda: build_network(roads, request[TOLERANCE]))
    if network.skipped:
        progress.warn(f"ROADS: skipped {network.skipped:,} lines without geometry or length.")
    snapper = Snapper(network, request[POINT_TOLERANCE], request[FRAGMENT_DISTANCE])
    cost = ("metres", "minutes", request[COST_FIELD])[request[STRATEGY]]
    return RoadNetwork(snapper, request[ROADS].crs, cost)


def _read_roads(request: Request, log: Progress) -> Roads:
    """Read the lines and their costs, and log how many took a default."""
    table, strategy = request[ROADS], Strategy(request[STRATEGY])
    frame, count = frame_of(table.crs, ROADS.id), len(table)
    if strategy is Strategy.COST_FIELD and not request[COST_FIELD]:
        raise COST_FIELD.error("choose the field that holds each road's cost.")
    if not count or table.geometry is None:
        raise ROADS.error("the layer is empty.")
    for field, user in ((SPEED_FIELD, Strategy.MINUTES), (COST_FIELD, Strategy.COST_FIELD)):
        if request[field] and strategy is not user:
            log.warn(f"{field.id} is not used, because STRATEGY measures something else.")

    rate: Floats = np.ones(count)
    if strategy is Strategy.COST_FIELD:
        rate = _costs(table[request[COST_FIELD]].values, request[COST_FIELD], log)
    elif strategy is Strategy.MINUTES:
        speeds: Floats = np.full(count, request[DEFAULT_SPEED])
        if request[SPEED_FIELD]:
            speeds = _speeds(table[request[SPEED_FIELD]].values, request[DEFAULT_SPEED], log)
        rate = 0.06 / speeds
    way: Ints = np.full(count, request[DEFAULT_DIRECTION])
    if request[DIRECTION_FIELD]:
        way = _directions(table[request[DIRECTION_FIELD]].values, request, log)

    xy, in_part, in_road = table.geometry.lines()
    return Roads(
        xy=xy,
        part=np.repeat(np.arange(len(in_part), dtype=np.int64), in_part),
        road=np.repeat(np.arange(count, dtype=np.int64), in_road),
        forward=np.where(way == BACKWARD, np.inf, rate),
        backward=np.where(way == FORWARD, np.inf, rate),
        whole_cost=strategy is Strategy.COST_FIELD,
        frame=frame,
    )


def _costs(values: Array, column: str, log: Progress) -> Floats:
    costs, bad = column_numbers(values, column)
    if bad:
        raise PipkqError(f"COST_FIELD: {bad[0]}")
    is_open = costs >= 0
    if not is_open.all():
        log.warn(f"COST_FIELD: {(~is_open).sum():,} roads are closed by a null or negative cost.")
    return np.where(is_open, costs, np.inf)


def _speeds(values: Array, default: float, log: Progress) -> Floats:
    def in_kmh(text: str) -> float:
        found = quantity(text)
        return math.nan if found is None else found.value * KMH.get(found.unit, math.nan)

    speeds = cell_numbers(values, in_kmh)
    known = speeds > 0
    if not known.all():
        log.warn(
            f"SPEED_FIELD: {(~known).sum():,} roads have no usable speed and take {default:g} km/h."
        )
    return np.where(known, speeds, default)


def _directions(values: Array, request: Request, log: Progress) -> Ints:
    lists, default = [request[each] for each in VALUE_LISTS], request[DEFAULT_DIRECTION]
    unchanged = [each.default for each in VALUE_LISTS]
    listed: list[dict[str, int]] = [{}, {}]
    for way, text in enumerate(lists):
        # A list that the user changed wins over one left as it was.
        changed = listed[text != unchanged[way]]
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
    if said and said <= {"t", "f"} and lists == unchanged:
        raise PipkqError(
            "DIRECTION_FIELD: a column of only T and F could mean true and false, or to and from. "
            "Set VALUE_FORWARD to T and VALUE_BOTH to F for the first, or VALUE_FORWARD to F and "
            "VALUE_BACKWARD to T for the second."
        )
    if strange := said - meaning.keys():
        count = sum(word in strange for word in words)
        log.warn(
            f"DIRECTION_FIELD: {count:,} roads take the default direction, as no list has their "
            f"value (such as {quote(min(strange))})."
        )
    return np.array([meaning.get(word, default) for word in words])
