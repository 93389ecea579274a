"""pipkq:sampledata: layers to try the plugin on."""

from __future__ import annotations

from .. import limits, sample
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Maker, Results
from ..runs.parameters import CrsChoice, Integer, Shape
from ..runs.request import Request

USER_COUNT = Integer(
    "USER_COUNT",
    "Number of users",
    "The same number always gives the same people.",
    default=2000,
    most=limits.USERS,
)
CRS = CrsChoice("CRS", "CRS", "That of the stored sample.", default=sample.CRS, fixed=True)
ROADS = LayerOutput(
    "ROADS",
    "Helsinki roads",
    "With OpenStreetMap's highway, oneway and maxspeed.",
    shape=Shape.LINE,
    columns="highway, oneway, maxspeed",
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
        ROADS.id: lambda _: sample.shipped("roads", request[CRS]),
        POIS.id: lambda _: sample.shipped("cafes", request[CRS]),
        USERS.id: lambda _: sample.invented_users(request[USER_COUNT], request[CRS]),
    }
    return Results(makers, about=sample.CREDIT, is_sample=True)


JOB = Job(
    id="sampledata",
    group="data",
    title="Sample data",
    tags="demo,example,helsinki,tutorial",
    help=(
        "Makes layers to try the plugin on: central Helsinki's roads and cafe positions, with "
        "invented ratings and invented users.",
        "For the cafes, higher taste, environment and service are better, and a lower price. The "
        "users have user_id, a column for each of those and for distance, and a priority.",
        "Roads and cafe positions © OpenStreetMap contributors, ODbL.",
    ),
    parameters=(USER_COUNT, CRS),
    outputs=(ROADS, POIS, USERS),
    run=run,
)
