"""pipkq:privatequery: all four stages, fit to publish."""

from __future__ import annotations

import numpy as np

from ..inputs.names import PAGE_PARAMETERS
from ..inputs.points import LeftOut
from ..inputs.query import ALLOCATION, PRIVATE_PARAMETERS, check_criteria, load_query
from ..inputs.users import USERS, load_users_quietly
from ..outputs.answer import Answer, needs_selection
from ..outputs.groups import cluster_ids
from ..outputs.page import PAGE
from ..outputs.private_groups import CLUSTER_AREAS, CLUSTERS, private_makers
from ..outputs.results import LINKS, RESULTS, Shortlists
from ..outputs.routes import ROUTES
from ..outputs.voronoi import VORONOI, VORONOI_AREAS
from ..privacy.allocation import Allocation
from ..privacy.query import query_privately
from ..privacy.records import Records
from ..privacy.spending import EPSILON_TOTAL
from ..progress import Progress
from ..reports.private_query import TOO_FEW, guarantee, query_report
from ..runs.job import Job
from ..runs.outputs import ReportOutput, Results
from ..runs.request import Request

REPORT = ReportOutput(
    "REPORT",
    "Privacy report",
    "The guarantee, the budget and the groups, in plain words. It may be published.",
)


def run(request: Request, progress: Progress) -> Results:
    """Put the users behind the gate, and work from its noisy tables."""
    spending, select = request.spending, needs_selection(request)
    part = progress.part(0, 0.2)
    query, network, places = load_query(request, LeftOut(progress), part, select=select)
    table = load_users_quietly(request, progress.part(0.2, 0.25))
    spots, _ = query.snapper.attach(table.users.space, progress.part(0.25, 0.3))
    items, asked = table.users.answers.items, table.users.answers.asked

    gate = spending.open_gate(Records(table.users, spots), table.rows.space)
    allocation = Allocation(request[ALLOCATION])
    private, choice = query_privately(gate, query, items, asked, allocation, progress.part(0.3, 1))
    if private.too_few:
        progress.warn(TOO_FEW)
    groups, spans = private.groups, np.column_stack([private.sizes.low, private.sizes.high])
    lists = Shortlists(request, network, places, groups, choice.selection, cluster_ids(groups))
    answer = Answer(lists, choice.placed, spans, TOO_FEW if private.too_few else "")
    makers = private_makers(private, choice, answer)
    makers[REPORT.id] = lambda _: query_report(
        private, answer.findings(), spending.epsilon, spending.total
    )
    return Results(makers, answer.look, guarantee(spending.epsilon))


JOB = Job(
    id="privatequery",
    group="query",
    title="Private query",
    tags="differential privacy,knn,nearest,preferences,cluster,voronoi,network,publish",
    help=(
        "Groups people by where they are and what matters to them, and finds each group's k best "
        "places by road. The outputs are differentially private, and so fit to publish.",
        "The users need a position and, for each criterion, a column of the same name that holds "
        "yes, no or nothing. Blanks are filled in from association rules.",
        "Each run spends epsilon from the dataset's budget, and gives a different answer. To try "
        "another k or other places for free, give the groups to 'Select places for groups'. A few "
        "hundred users are needed at epsilon 1.",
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
        EPSILON_TOTAL,
    ),
    check=check_criteria,
    protects=USERS,
    run=run,
)
