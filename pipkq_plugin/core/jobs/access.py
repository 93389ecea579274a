"""pipkq:access: what each origin can reach, and whom each place serves."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..inputs import origins, places, roads
from ..inputs.breaks import doubt_unit
from ..inputs.demand import SUPPLY_FIELD, WEIGHT_FIELD, load_demand, read_amounts
from ..inputs.trips import MAX_COST, TRAVEL, max_cost, starts_at_place
from ..network.places import PlacedGraph
from ..outputs.access import OUTPUT, PLACES, access_facts, origins_table, places_table
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..planning.access import DECAYS, Assignment, float_catchments
from ..planning.plan import Service
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Look, Maker, Results
from ..runs.parameters import Choice
from ..runs.request import Request

CATCHMENT = replace(
    MAX_COST,
    help="How far people will go, which bounds reach and score. Left unset, every place that can "
    "be reached counts, and the map shows the cost to the nearest.",
)
DECAY = Choice(
    "DECAY",
    "How a longer trip counts for less",
    "It weighs both steps of the score, and needs MAX_COST. At MAX_COST a trip counts for 0 "
    "(linear), 1% (Gaussian) or 5% (exponential).",
    options={name: name.capitalize() for name in DECAYS},
)


def check(request: Request) -> None:
    """Refuse a decay that has no scale."""
    if request[DECAY] and not 0 < max_cost(request) < np.inf:
        raise MAX_COST.error("DECAY needs a greatest cost above zero. Set one, or choose no decay.")


def run(request: Request, progress: Progress) -> Results:
    """Find each origin's nearest place, then float the catchments."""
    network = roads.load_network(request, progress.part(0, 0.25))
    left_out = network.left_out(progress)
    limit, words, crs = max_cost(request), network.words, network.crs
    doubt_unit(MAX_COST, limit, words, progress)
    pois, spots, _ = places.load_places(
        request, network.snapper, left_out, progress.part(0.25, 0.3)
    )
    supply = read_amounts(pois.table, pois.points, SUPPLY_FIELD, request[SUPPLY_FIELD])
    demand = load_demand(request, network, left_out, progress.part(0.3, 0.4))

    part = progress.part(0.4, 1, "Searching")
    placed = PlacedGraph.build(network.network, spots, demand.spots)
    graph = placed.graph.reversed if starts_at_place(request) else placed.graph
    homes, nodes, people = placed.origin_node, placed.place_node, demand.people
    sent = Assignment.to_nearest(graph, homes, nodes)
    demand.leave_out(sent.cost < np.inf, left_out)
    decay = list(DECAYS.values())[request[DECAY]]
    found = float_catchments(graph, homes, people, nodes, supply, limit, decay, part)
    if limit < np.inf:
        covered = Service.of(sent.cost, people, limit).covered
        progress.info(
            f"{covered:,.0f} of {people.sum():,.0f} people are within {words.amount(limit)} of a "
            "place."
        )

    makers: dict[str, Maker] = {
        OUTPUT.id: lambda _: origins_table(
            request[origins.ORIGINS], demand, pois.points, sent, found
        ),
        PLACES.id: lambda _: places_table(pois.points, people, sent, found, crs),
    }
    facts = access_facts(demand, sent, found, limit) | {"words": words}
    return Results(makers | unmatched_maker(left_out, crs), Look(cost=network.cost, facts=facts))


JOB = Job(
    id="access",
    group="planning",
    title="Access to places (who is underserved)",
    tags="accessibility,2sfca,floating catchment,underserved,coverage,equity,network,supply",
    help=(
        "Shows who is underserved: each origin's nearest place, the supply within reach and its "
        "share of that supply, and the people whom each place serves.",
        "The score is the two-step floating catchment. Each place's supply is divided among the "
        "people within the greatest cost of it, and an origin adds up its share of every place in "
        "reach. So it is supply a person: 0.001 is one doctor for 1,000 people.",
        "There is no noise, so the outputs are as confidential as the origins.",
    ),
    parameters=(
        *roads.PARAMETERS,
        *origins.PARAMETERS,
        WEIGHT_FIELD,
        *places.PARAMETERS,
        SUPPLY_FIELD,
        CATCHMENT,
        DECAY,
        TRAVEL,
    ),
    outputs=(OUTPUT, PLACES, UNMATCHED),
    check=check,
    run=run,
)
