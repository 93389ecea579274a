"""pipkq:meetingplace: the best places for one party together."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..grouping.groups import Groups
from ..inputs import completion, places, roads, selection, users
from ..inputs.names import POI_NAME
from ..inputs.points import LeftOut, attach_points
from ..inputs.query import load_query
from ..inputs.trips import MAX_COST, K
from ..network.nearest import Ranking
from ..outputs.results import RESULTS, Shortlists
from ..outputs.routes import ROUTES, routes_table
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..parsing.values import quote
from ..preferences.completion import complete_preferences
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Look, Maker, Results
from ..runs.parameters import Choice, Shape
from ..runs.request import Request
from ..selection.meeting import Goal, find_meeting_places
from ..table import Table, integers, reals

GOAL = Choice(
    "GOAL",
    "What to keep short",
    "This is the cost of a place, which is weighed against what the party cares about.",
    options={"total": "Least total trip", "longest": "Least longest trip"},
)
PARTY_RESULTS = replace(
    RESULTS,
    help="The party's k best places. The cost is the total trip or the longest, as the goal says.",
    columns=RESULTS.columns.replace("cluster_id, ", "").replace("mean_m, ", ""),
)
TRIPS = LayerOutput(
    "TRIPS",
    "Trips",
    "Each person's cost to each of the listed places.",
    shape=Shape.NONE,
    columns="user_id, poi_id, cost, rank",
)


def run(request: Request, progress: Progress) -> Results:
    """Rank the places for everybody at once."""
    left_out, goal = LeftOut(progress), Goal(request[GOAL])
    query, network, pois = load_query(request, left_out, progress.part(0, 0.4), select=True)
    left_out.sets += network.unmatched
    table = users.load_users(request, left_out, progress.part(0.4, 0.45))
    spots, _ = attach_points(query.snapper, table.points, left_out, progress.part(0.45, 0.5))
    weight = np.ones(len(spots)) if table.users.weight is None else table.users.weight
    preferences = complete_preferences(table.users.answers, query.completion, weight=weight)
    meeting = find_meeting_places(
        network.network,
        query.place_spots,
        query.criteria,
        spots,
        preferences,
        weight,
        goal,
        selection.selection_options(request),
        progress.part(0.5, 1, "Searching"),
        lambda row: quote(table.points.ids.values[row]),
    )
    found, party, unknown = meeting.selection, meeting.party, np.full(1, np.nan)

    def results(_: object) -> Table:
        size = weight[party].sum(keepdims=True)
        group = Groups(np.full((1, 2), np.nan), size, [meeting.chain], unknown, unknown)
        trip = "in all" if goal is Goal.TOTAL else "at most"
        ids = integers("cluster_id", np.ones(1))
        made = Shortlists(request, network, pois, group, found, ids, trip=trip).results()
        of_groups = made["cluster_id"], made["mean_m"]
        return replace(
            made, columns=[c for c in made.columns if all(c is not d for d in of_groups)]
        )

    row, member = np.indices(meeting.trips.shape).reshape(2, -1)
    trips = Ranking(party[member], found.rank[row], found.place[row], meeting.trips.ravel())
    columns = [
        table.points.id_column("user_id", trips.origin),
        pois.points.id_column("poi_id", trips.place),
        reals("cost", trips.cost),
        integers("rank", trips.rank),
    ]
    makers: dict[str, Maker] = {
        RESULTS.id: results,
        TRIPS.id: lambda _: Table(columns),
        ROUTES.id: lambda part: routes_table(meeting.placed, trips, columns, network.crs, part),
    }
    look = Look(preferences.items, network.cost)
    return Results(makers | unmatched_maker(left_out, network.crs), look)


JOB = Job(
    id="meetingplace",
    group="query",
    title="Meeting place (confidential)",
    tags="meet,party,friends,together,group nearest,aggregate,median,preferences,network",
    help=(
        "Finds the k best places for one party to go to together, with each person's trip. The "
        "outputs are confidential.",
        "Everybody's priorities are pooled, and weighed against the total trip or the longest. "
        "Without criteria, the places are ranked by that alone. Only places that everybody can "
        "reach are listed.",
    ),
    parameters=(
        *roads.PARAMETERS,
        *places.PARAMETERS,
        POI_NAME,
        *places.CRITERIA,
        *users.PARAMETERS,
        *completion.PARAMETERS,
        K,
        GOAL,
        selection.POOL,
        selection.RELAXATION,
        replace(MAX_COST, help="Nobody's own trip may cost more.", advanced=True),
    ),
    outputs=(PARTY_RESULTS, TRIPS, replace(ROUTES, columns=TRIPS.columns), UNMATCHED),
    run=run,
)
