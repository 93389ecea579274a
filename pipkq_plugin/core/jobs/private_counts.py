"""pipkq:privatecounts: people, and what matters to them, by zone or by catchment."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from ..errors import PipkqError
from ..inputs import places, roads, users
from ..inputs.points import LeftOut
from ..inputs.private_people import PEOPLE, open_gate, optional
from ..inputs.trips import MAX_COST, max_cost
from ..inputs.zones import ZONE_ID, ZONES, read_zones
from ..network.areas import draw_areas
from ..network.places import PlacedGraph
from ..network.snapping import Snapper
from ..network.voronoi import Voronoi
from ..parsing.values import as_text
from ..privacy import spending
from ..privacy.counts import ZoneCounts, count_in_catchments, count_in_polygons
from ..privacy.gate import Gate
from ..privacy.records import Records
from ..privacy.zones import Zones
from ..progress import Progress
from ..reports.guarantee import description
from ..reports.private_counts import TOO_THIN, counts_guarantee, counts_report
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Look, ReportOutput, Results
from ..runs.parameters import Shape
from ..runs.request import Request
from ..table import Column, Table, integers, reals, shape_table, texts

# Counts the people behind a gate, and their answers to so many items.
Counter = Callable[[Gate[Records], int, Progress], ZoneCounts]

DECIMALS = 3
TOO_FEW_NOTE = "Too few people to tell from none"
OUTPUT = LayerOutput(
    "OUTPUT",
    "People by zone",
    "Each zone's noisy count and shares, with 95% intervals.",
    shape=Shape.MULTIPOLYGON,
    columns="zone_id, people, people_lo, people_hi; each item's share from 0 to 1, with its _lo "
    "and _hi; caution",
    style="counts",
    reusable=True,
)
REPORT = ReportOutput(
    "REPORT", "Privacy report", "The zones, the guarantee and the budget. It may be published."
)


def check(request: Request) -> None:
    """Refuse all but zones alone, or roads with places."""
    by_road = [request.has(roads.ROADS), request.has(places.POIS)]
    if any(by_road) if request.has(ZONES) else not all(by_road):
        raise PipkqError("ZONES: give either zones, or ROADS and POIS for catchments; not both.")
    if request.has(ZONES) and request[MAX_COST] is not None:
        raise MAX_COST.error("it bounds catchments, and not ZONES. Leave it unset.")


def run(request: Request, progress: Progress) -> Results:
    """Draw the zones from public data, then count the people in them."""
    find = _polygons if request.has(ZONES) else _catchments
    zones, snapper, count = find(request, progress.part(0, 0.5))
    gate, questions = open_gate(request, snapper, progress.part(0.5, 0.8))
    counts = count(gate, questions.asked, progress.part(0.8, 1, "Counting, with noise"))
    items, spent = questions.items[: questions.asked], request.spending
    warning = TOO_THIN if counts.too_few else ""
    if warning:
        progress.warn(warning)
    names = [as_text(name) for name in zones.columns[0].values.tolist()]
    return Results(
        {
            OUTPUT.id: lambda _: replace(zones, columns=[*zones.columns, *_columns(counts, items)]),
            REPORT.id: lambda _: counts_report(counts, names, items, spent.epsilon, spent.total),
        },
        Look(items),
        description(spent.epsilon, counts_guarantee(spent.epsilon), warning),
    )


def _polygons(request: Request, progress: Progress) -> tuple[Table, Snapper | None, Counter]:
    table, degrees = read_zones(request, progress.part(0, 0.3, "Reading the zones"))
    zones = Zones.of(degrees, progress.part(0.3, 1))
    return table, None, lambda gate, asked, part: count_in_polygons(gate, zones, asked, part)


def _catchments(request: Request, progress: Progress) -> tuple[Table, Snapper | None, Counter]:
    """Make a zone of each place that is the cheapest from some road."""
    network, limit = roads.load_network(request, progress.part(0, 0.5)), max_cost(request)
    snapper, part = network.snapper, progress.part(0.5, 0.6)
    pois, spots, _ = places.load_places(request, snapper, LeftOut(progress), part)
    placed = PlacedGraph.build(network.network, spots, spots[:0])
    voronoi = Voronoi.around(placed.graph, placed.place_node)
    part = progress.part(0.7, 1, "Drawing the catchments")
    areas = draw_areas(network.network, voronoi.stretches(limit), part, snapper.fragment_distance)
    if not len(areas.owner):
        raise MAX_COST.error("no road is within it of a place. Raise it.")
    table = shape_table(
        [pois.points.id_column("zone_id", areas.owner)], areas.polygons, network.crs
    )
    return (
        table,
        snapper,
        lambda gate, asked, _: count_in_catchments(gate, voronoi, areas.owner, asked, limit),
    )


def _columns(counts: ZoneCounts, items: Sequence[str]) -> list[Column]:
    people, shares, unit = counts.people, counts.shares, 10.0**DECIMALS
    columns = [
        integers("people", people.estimate),
        integers("people_lo", people.low),
        integers("people_hi", people.high),
    ]
    for item, name in enumerate(items):
        columns += [
            reals(name, shares.estimate[:, item].round(DECIMALS)),
            reals(f"{name}_lo", np.floor(shares.low[:, item] * unit) / unit),
            reals(f"{name}_hi", np.ceil(shares.high[:, item] * unit) / unit),
        ]
    return [
        *columns,
        texts("caution", (None if low else TOO_FEW_NOTE for low in people.low.tolist())),
    ]


JOB = Job(
    id="privatecounts",
    group="privacy",
    title="Private counts by zone",
    tags="differential privacy,count,points in polygon,choropleth,wards,catchment,publish",
    help=(
        "Counts people in your own polygons, or in each place's catchment by road. The counts are "
        "differentially private, and come with 95% intervals.",
        "With preference columns, it also gives the share of those who answered to whom each item "
        "matters. The counts are then about three times as noisy.",
        "Where zones overlap, a person counts in each, and those zones get that many times the "
        "noise. A shared border or a sliver counts nobody twice.",
        "Zones, roads and places count as public, so they must not be derived from the people.",
    ),
    parameters=(
        *PEOPLE,
        ZONES,
        ZONE_ID,
        *optional(roads.PARAMETERS, places.PARAMETERS),
        replace(MAX_COST, advanced=True),
        *spending.PARAMETERS,
    ),
    outputs=(OUTPUT, REPORT, spending.EPSILON_TOTAL),
    check=check,
    protects=users.USERS,
    run=run,
)
