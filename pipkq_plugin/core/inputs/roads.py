"""The roads, how they are travelled, and the network that is built from them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from .. import limits
from ..network.building import build_network
from ..network.network import Network
from ..network.snapping import Snapper
from ..parsing.roads.columns import wanted_columns
from ..parsing.roads.directions import DEFAULT_VALUES, Direction
from ..parsing.roads.options import CostWords, RoadOptions, Strategy
from ..parsing.roads.profiles import Mode
from ..progress import Progress
from ..runs.parameters import Choice, Field, Layer, Number, OptionalNumber, Parameters, Shape, Text
from ..runs.request import Request
from ..table import Crs
from .closures import BARRIERS, TURNS, read_barriers, read_turns, unmatched_rows
from .points import LeftOut, Points
from .road_lines import RoadLines, read_lines

REASONS_LOGGED = 5
MANY_SEGMENTS = 15_000_000  # whose index takes a gigabyte

ROADS: Layer = Layer(
    "ROADS",
    "Roads",
    "Lines in any CRS, or an OpenStreetMap file. They join wherever they share a vertex or one "
    "ends on another, and never at a bare crossing.",
    shapes=(Shape.LINE,),
    most_rows=lambda: limits.SEGMENTS,
    most_segments=lambda: limits.SEGMENTS,
    more_columns=lambda request: wanted_columns(request.header(ROADS).names, _options(request)),
)
MODE = Choice(
    "MODE",
    "Mode of travel",
    "Walk, bike and car read OpenStreetMap's tags for access, one-way rules and speeds. Automatic "
    "follows prepared roads, takes roads without tags as drawn, and asks when they have tags. A "
    "direction, speed or cost field that you choose overrides the tags.",
    options={
        "automatic": "Automatic",
        "walk": "Walk",
        "bike": "Bike",
        "car": "Car",
        "as_drawn": "Every line as drawn",
    },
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
)
DIRECTION_FIELD = Field(
    "DIRECTION_FIELD",
    "Direction field",
    "The field that marks one-way roads, such as Y and N, or FT, TF and N. With a mode, its "
    "empty cells follow the tags.",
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
    for name, way, default in zip(
        ("VALUE_FORWARD", "VALUE_BACKWARD", "VALUE_BOTH"),
        ("forward direction", "backward direction", "both directions"),
        DEFAULT_VALUES,
        strict=True,
    )
)
DEFAULT_DIRECTION = Choice(
    "DEFAULT_DIRECTION",
    "Default direction",
    "For roads without tags whose direction is empty or in no list.",
    options={
        "forward": "Forward direction",
        "backward": "Backward direction",
        "both": "Both directions",
    },
    default=int(Direction.BOTH),
    advanced=True,
)
SPEED_FIELD = Field(
    "SPEED_FIELD",
    "Speed field (km/h)",
    "Used for the fastest trip. Text such as 30 mph or DE:rural is understood.",
    of="ROADS",
    advanced=True,
)
DEFAULT_SPEED = Number(
    "DEFAULT_SPEED",
    "Default speed (km/h)",
    "For roads without tags whose speed is empty, zero, negative or not a number. Walk and bike "
    "have speeds of their own.",
    default=50.0,
    least=0.001,
    most=100_000,
    advanced=True,
)
OWN_SPEED = OptionalNumber(
    "OWN_SPEED",
    "Walking or cycling speed (km/h)",
    "On a good road. Left empty, it is 5 on foot and 15 by bike. Slower ways keep in proportion.",
    least=0.1,
    most=100,
    advanced=True,
)
COST_FIELD = Field(
    "COST_FIELD",
    "Cost field",
    "Each whole line's cost, shared out by length. A null or negative cost closes the road.",
    of="ROADS",
    advanced=True,
)
REVERSE_COST_FIELD = Field(
    "REVERSE_COST_FIELD",
    "Reverse cost field",
    "The cost against the line's direction. With it, a null or negative cost closes one direction "
    "alone. Left empty, a column such as reverse_cost beside the cost field is used.",
    of="ROADS",
    advanced=True,
)
TOLERANCE = Number(
    "TOLERANCE",
    "Topology tolerance (m)",
    "Vertices this close are joined, and so is a dead end this close to a line. At 0, dead ends "
    "within a centimetre are.",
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
    MODE,
    STRATEGY,
    TURNS,
    BARRIERS,
    DIRECTION_FIELD,
    *VALUE_LISTS,
    DEFAULT_DIRECTION,
    SPEED_FIELD,
    DEFAULT_SPEED,
    OWN_SPEED,
    COST_FIELD,
    REVERSE_COST_FIELD,
    TOLERANCE,
    POINT_TOLERANCE,
    FRAGMENT_DISTANCE,
)


@dataclass(frozen=True)
class RoadNetwork:
    """Roads that are ready to be searched, as ``api.network`` returns them. It pickles.

    Attributes
    ----------
    crs
        The roads' CRS, which the outputs take.
    words
        The mode and the unit of the costs.
    dropped
        For each reason, how many lines the mode does not use; the commonest first.
    unmatched
        The turns and barriers that match no road, each set with its reason.
    """

    snapper: Snapper
    crs: Crs | None
    words: CostWords
    dropped: Mapping[str, int] = field(default_factory=dict)
    unmatched: tuple[tuple[Points, str], ...] = ()

    @property
    def network(self) -> Network:
        """The links and their costs."""
        return self.snapper.network

    @property
    def cost(self) -> str:
        """What a cost measures, such as "minutes on foot"."""
        return str(self.words)

    def left_out(self, log: Progress) -> LeftOut:
        """Start a run's list for UNMATCHED with the turns and barriers that match no road."""
        return LeftOut(log, list(self.unmatched))


def load_network(request: Request, progress: Progress) -> RoadNetwork:
    """Build the network, unless the request came with one."""
    built: RoadNetwork | None = request.prepared.get(ROADS.id)
    if built is None:
        progress = progress.part(0, 1, "Building the network")
        built = network_of(load_lines(request, progress), request, progress)
    return built


def free_memory(request: Request, built: RoadNetwork) -> None:
    """Free a country's table and indexes once the points are attached, unless it came built."""
    if ROADS.id not in request.prepared and built.network.segment_count > MANY_SEGMENTS:
        built.network.forget_indexes()
        request.release(ROADS)


def load_lines(request: Request, log: Progress) -> RoadLines:
    """Read the roads as the mode sees them."""
    return read_lines(request[ROADS], _options(request), log)


def network_of(lines: RoadLines, request: Request, progress: Progress) -> RoadNetwork:
    """Join the lines up, with the request's turns and barriers, and log what was left out."""
    crs, words, tolerance = lines.table.crs, lines.usage.words, request[TOLERANCE]
    dropped = dict(Counter(filter(None, lines.usage.dropped().tolist())).most_common())
    _log_choices(request, words, progress)
    if dropped:
        common = ", ".join(f"{why} {count:,}" for why, count in [*dropped.items()][:REASONS_LOGGED])
        summary = f"{sum(dropped.values()):,} of {len(lines.table):,} lines are not used"
        if sum(dropped.values()) == len(lines.table):
            raise ROADS.error(f"the layer holds no open line for travel {words.manner}: {common}.")
        progress.info(f"ROADS: {summary} {words.manner}. Most often: {common}.")
    roads, gates = lines.roads(tolerance)
    turns, barriers = read_turns(request, crs), np.append(read_barriers(request, crs), gates)
    network = progress.await_call(
        lambda: build_network(roads, tolerance, turns=turns, barriers=barriers)
    )
    if network.skipped:
        progress.warn(f"ROADS: skipped {network.skipped:,} lines without geometry or length.")
    snapper = Snapper(network, request[POINT_TOLERANCE], request[FRAGMENT_DISTANCE])
    return RoadNetwork(snapper, crs, words, dropped, unmatched_rows(request, network, progress))


def _options(request: Request) -> RoadOptions:
    return RoadOptions(
        mode=Mode(request[MODE]),
        strategy=Strategy(request[STRATEGY]),
        direction_field=request[DIRECTION_FIELD],
        values=tuple(request[each] for each in VALUE_LISTS),
        default_direction=request[DEFAULT_DIRECTION],
        speed_field=request[SPEED_FIELD],
        default_speed=request[DEFAULT_SPEED],
        own_speed=request[OWN_SPEED] or 0.0,
        cost_field=request[COST_FIELD],
        reverse_cost_field=request[REVERSE_COST_FIELD],
    )


def _log_choices(request: Request, words: CostWords, log: Progress) -> None:
    """Say what costs measure, and which of the user's choices have no bearing on them."""
    log.info(f"Costs are {words}.")
    if words.mode is Mode.CAR and not request.has(TURNS):
        log.info("Every turn is allowed. To obey turn restrictions, give them as TURNS.")
    needs = {
        SPEED_FIELD: Strategy.MINUTES,
        COST_FIELD: Strategy.COST_FIELD,
        REVERSE_COST_FIELD: Strategy.COST_FIELD,
    }
    for parameter, strategy in needs.items():
        if request[parameter] and words.strategy is not strategy:
            log.warn(f"{parameter.id} is not used, because STRATEGY measures something else.")
    is_slow = words.mode in (Mode.WALK, Mode.BIKE)
    if is_slow and request[DEFAULT_SPEED] != DEFAULT_SPEED.default:
        log.warn(f"DEFAULT_SPEED is not used {words.manner}. Set OWN_SPEED instead.")
    if request[OWN_SPEED] and not is_slow:
        log.warn("OWN_SPEED is not used, because MODE is neither walk nor bike.")
