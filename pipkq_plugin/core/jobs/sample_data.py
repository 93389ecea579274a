"""pipkq:sampledata: layers to try the plugin on."""

from __future__ import annotations

from dataclasses import replace

import shapely

from .. import limits, sample
from ..inputs import roads
from ..inputs.road_lines import read_lines
from ..outputs.prepared_roads import PREPARED_COLUMNS, prepared_table
from ..parsing.roads.options import RoadOptions
from ..parsing.roads.profiles import Mode
from ..progress import SILENT, Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Maker, Results
from ..runs.parameters import Choice, CrsChoice, Integer, Shape
from ..runs.request import Request
from ..table import Table

TAGS_SHOWN = ("highway", "oneway", "maxspeed")
USER_COUNT = Integer(
    "USER_COUNT",
    "Number of users",
    "The same number always gives the same people.",
    default=2000,
    most=limits.USERS,
)
MODE = Choice(
    "MODE",
    "Mode to prepare the roads for",
    "Automatic is walk.",
    options=roads.MODE.options,
)
CRS = CrsChoice("CRS", "CRS", "That of the stored sample.", default=sample.CRS, fixed=True)
ROADS = LayerOutput(
    "ROADS",
    "Helsinki roads",
    "As pipkq:preparenetwork writes them, with OpenStreetMap's highway, oneway and maxspeed.",
    shape=Shape.LINE,
    columns=PREPARED_COLUMNS,
    style="roads",
)
POIS = LayerOutput(
    "POIS",
    "Cafes (invented ratings)",
    "Real positions, without names.",
    shape=Shape.POINT,
    columns="cafe_id, taste, environment, service, price",
    style="places",
)
USERS = LayerOutput(
    "USERS",
    "Invented users",
    "Their answers are correlated, and 30% are blank.",
    shape=Shape.POINT,
    columns="user_id, taste, environment, service, price, distance, priority",
    style="people",
)


def run(request: Request, _progress: Progress) -> Results:
    """Offer the three layers."""
    makers: dict[str, Maker] = {
        ROADS.id: lambda _: _prepared_roads(request),
        POIS.id: lambda _: sample.shipped("cafes", request[CRS]),
        USERS.id: lambda _: sample.invented_users(request[USER_COUNT], request[CRS]),
    }
    return Results(makers, about=sample.CREDIT, is_sample=True)


def _prepared_roads(request: Request) -> Table:
    options = RoadOptions(Mode(request[MODE] or Mode.WALK))
    lines = read_lines(sample.shipped("roads", request[CRS]), options, SILENT)
    shown = replace(lines.table, columns=[lines.table[name] for name in TAGS_SHOWN])
    return prepared_table(replace(lines, table=shown), shapely.get_geometry(lines.shapes(), 0))


JOB = Job(
    id="sampledata",
    group="data",
    title="Sample data",
    tags="demo,example,helsinki,tutorial",
    help=(
        "Makes layers to try the plugin on: central Helsinki's walking roads and cafe positions, "
        "with invented ratings and invented users.",
        "For the cafes, higher taste, environment and service are better, and a lower price. The "
        "users have user_id, a column for each of those and for distance, and a priority.",
        "Roads and cafe positions © OpenStreetMap contributors, ODbL.",
    ),
    parameters=(USER_COUNT, MODE, CRS),
    outputs=(ROADS, POIS, USERS),
    run=run,
)
