"""pipkq:choosesites: where to open new places."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..inputs import candidates, origins, places, roads
from ..inputs.breaks import doubt_unit
from ..inputs.candidates import CANDIDATES, COUNT, load_candidates
from ..inputs.demand import WEIGHT_FIELD, load_demand
from ..inputs.trips import MAX_COST, TRAVEL, max_cost, starts_at_place
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..outputs import sites
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..planning.plan import Service, plan_sites
from ..progress import Progress
from ..reports.sites import Question, proof, sites_report
from ..runs.job import Job
from ..runs.outputs import Look, Maker, Results
from ..runs.parameters import Choice
from ..runs.request import Request

EXISTING = replace(
    places.POIS, label="Existing places", help="Points or polygons that stay open.", optional=True
)
GOAL = Choice(
    "GOAL",
    "Goal",
    "The least total cost is best on average. The most people within reach needs MAX_COST.",
    options={
        "least_total_cost": "Least total cost",
        "most_covered": "Most people within the greatest cost",
    },
)
COVER = replace(
    MAX_COST,
    help="People within it of a place are covered. Under the first goal it is only reported.",
)


def check(request: Request) -> None:
    """Refuse coverage without a limit."""
    if request[GOAL] and max_cost(request) == np.inf:
        raise MAX_COST.error("this GOAL counts the people within a greatest cost. Set one.")


def run(request: Request, progress: Progress) -> Results:
    """Measure every trip from an origin to a candidate, then choose."""
    network = roads.load_network(request, progress.part(0, 0.1))
    left_out = network.left_out(progress)
    limit, cover, crs = max_cost(request), request[GOAL] == 1, network.crs
    doubt_unit(MAX_COST, limit, network.words, progress)
    demand = load_demand(request, network, left_out, progress.part(0.1, 0.13))
    people, part = demand.people, progress.part(0.13, 0.15)
    if not people[demand.spots != NOWHERE].any():
        raise WEIGHT_FIELD.error("every origin near the roads has 0 people. Choose another field.")
    offered, spots = load_candidates(request, network, demand, left_out, part)
    existing, old_spots = offered.take(slice(0)), spots[:0]
    if request.has(EXISTING):
        pois, old_spots, _ = places.load_places(request, network.snapper, left_out, part)
        existing = pois.points

    placed = PlacedGraph.build(network.network, np.append(old_spots, spots), demand.spots)
    graph = placed.graph.reversed if starts_at_place(request) else placed.graph
    old, new = np.split(placed.place_node, [len(existing)])
    plan = plan_sites(
        *(graph, placed.origin_node, people, old, new, request[COUNT], limit),
        cover=cover,
        progress=progress.part(0.15, 1),
    )
    unreached = demand.leave_out(plan.after.cost < np.inf, left_out)
    service = Service.of(plan.after.cost, people, limit)
    table = sites.sites_table(plan, offered, len(existing), people, limit, crs, cover=cover)
    question = Question(
        network.words, limit, cover, float(people.sum()), len(offered), request.has(CANDIDATES)
    )
    progress.info(proof(plan, question))

    makers: dict[str, Maker] = {
        sites.SITES.id: lambda _: table,
        sites.ASSIGNED.id: lambda _: sites.assigned_table(
            plan, request[origins.ORIGINS], demand, offered, existing
        ),
        sites.REPORT.id: lambda _: sites_report(plan, table, question, unreached),
        sites.TOTAL_COST.id: lambda _: service.total_cost,
        sites.COVERED.id: lambda _: service.covered,
        sites.GAP.id: lambda _: plan.choice.gap,
        sites.UNREACHED.id: lambda _: unreached,
    }
    look = Look(cost=network.cost, facts={"sites": table["site_id"].values.tolist()})
    return Results(makers | unmatched_maker(left_out, crs), look)


JOB = Job(
    id="choosesites",
    group="planning",
    title="Choose sites for new places",
    tags="location allocation,p-median,maximal coverage,mclp,facility location,siting,network",
    help=(
        "Finds where to open new places, so that people travel least in all, or so that the most "
        "are within reach. Existing places stay open.",
        "It also proves a bound that no choice of the candidates can beat, and gives the gap to "
        "it. The report shows what each further site gains. Everybody goes to their nearest "
        "place, and places have no capacity.",
        "There is no noise, so the outputs are as confidential as the origins.",
    ),
    parameters=(
        *roads.PARAMETERS,
        *origins.PARAMETERS,
        WEIGHT_FIELD,
        COUNT,
        GOAL,
        COVER,
        *candidates.PARAMETERS,
        *(EXISTING if each is places.POIS else each for each in places.PARAMETERS),
        TRAVEL,
    ),
    outputs=(
        sites.SITES,
        sites.ASSIGNED,
        UNMATCHED,
        sites.REPORT,
        sites.TOTAL_COST,
        sites.COVERED,
        sites.GAP,
        sites.UNREACHED,
    ),
    check=check,
    run=run,
)
