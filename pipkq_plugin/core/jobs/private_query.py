"""pipkq:privatequery: all four stages, fit to publish."""

from __future__ import annotations

import numpy as np

from ..inputs.names import PAGE_PARAMETERS
from ..inputs.points import LeftOut
from ..inputs.private_people import open_gate
from ..inputs.query import ALLOCATION, PRIVATE_PARAMETERS, check_criteria, load_query
from ..inputs.questions import pairing_of
from ..inputs.roads import free_memory
from ..inputs.users import USERS
from ..outputs.answer import Answer, needs_selection
from ..outputs.groups import cluster_ids
from ..outputs.page import PAGE
from ..outputs.private_groups import (
    CLUSTER_AREAS,
    CLUSTERS,
    LINKS,
    RESULTS,
    VORONOI,
    VORONOI_AREAS,
    cautions,
    private_makers,
)
from ..outputs.results import Shortlists
from ..outputs.routes import ROUTES
from ..outputs.stand_ins import STAND_INS, check_item_names
from ..outputs.voronoi import Partition
from ..privacy.allocation import Allocation
from ..privacy.query import query_privately
from ..privacy.spending import EPSILON_TOTAL
from ..progress import Progress
from ..reports.guarantee import TOO_FEW, description
from ..reports.private_query import query_guarantee, query_report
from ..runs.job import Job
from ..runs.outputs import ReportOutput, Results
from ..runs.request import Request

REPORT = ReportOutput(
    "REPORT",
    "Privacy report",
    "The guarantee, the budget and the groups, in plain words. It may be published.",
)


def check(request: Request) -> None:
    """Refuse a query without a criterion, or with one that the stand-ins cannot hold."""
    check_criteria(request)
    if request.wants(STAND_INS.id):
        check_item_names(pairing_of(request).items)


def run(request: Request, progress: Progress) -> Results:
    """Put the users behind the gate, and work from its noisy tables."""
    spent, select, part = request.spending, needs_selection(request), progress.part(0, 0.2)
    query, network, places = load_query(request, LeftOut(progress), part, select=select)
    gate, asked = open_gate(request, query.snapper, progress.part(0.2, 0.3))
    free_memory(request, network)
    partition = Partition(network.network, query.cut_roads)
    if request.wants(VORONOI.id, VORONOI_AREAS.id):
        partition.colours.start()  # it needs no person, and another core is free meanwhile
    allocation, part = Allocation(request[ALLOCATION]), progress.part(0.3, 1)
    private, choice = query_privately(
        gate, query, asked.items, asked.asked, allocation, part, declared=asked.declared
    )
    warning = TOO_FEW if private.too_few else ""
    if warning:
        progress.warn(warning)
    groups, spans = private.groups, np.column_stack([private.sizes.low, private.sizes.high])
    ids, notes = cluster_ids(groups), [cautions(private)]
    lists = Shortlists(request, network, places, groups, choice.selection, ids, notes)
    answer = Answer(lists, choice.placed, spans, warning)
    makers = private_makers(private, partition, answer)
    makers[REPORT.id] = lambda part: query_report(
        private, part.await_call(answer.findings), spent.epsilon, spent.total
    )
    about = description(spent.epsilon, query_guarantee(spent.epsilon), warning)
    return Results(makers, answer.look, about)


JOB = Job(
    id="privatequery",
    group="query",
    title="Private query",
    tags="differential privacy,knn,nearest,preferences,cluster,voronoi,network,publish",
    help=(
        "Groups people by where they are and what matters to them, and finds each group's k best "
        "places by road. The outputs are differentially private, and so fit to publish.",
        "The users are a survey as it was exported, with a position and answers about the "
        "criteria: yes and no, ratings, ranks or ticks.",
        "Each run spends epsilon from the dataset's budget, and gives a different answer. To try "
        "another k or other places for free, give the groups to 'Select places for groups'. The "
        "stand-ins serve any other tool for free. A few hundred users are needed at epsilon 1.",
        "Roads, places and parameters count as public, so they must not be derived from the users.",
    ),
    parameters=(*PRIVATE_PARAMETERS, *PAGE_PARAMETERS),
    outputs=(
        VORONOI,
        CLUSTERS,
        RESULTS,
        LINKS,
        REPORT,
        PAGE,
        VORONOI_AREAS,
        CLUSTER_AREAS,
        ROUTES,
        STAND_INS,
        EPSILON_TOTAL,
    ),
    check=check,
    protects=USERS,
    run=run,
)
