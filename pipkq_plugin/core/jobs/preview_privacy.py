"""pipkq:previewprivacy: protection and accuracy against epsilon."""

from __future__ import annotations

from dataclasses import replace

from .. import limits
from ..errors import PipkqError
from ..inputs import completion, groups, places, roads, selection, users
from ..inputs.points import LeftOut, attach_points
from ..inputs.private_people import optional
from ..inputs.query import ALLOCATION, check_criteria, load_query
from ..preview import invent_people, try_epsilons
from ..privacy import spending
from ..privacy.allocation import Allocation
from ..progress import Progress
from ..reports.preview import preview_report
from ..runs.job import Job
from ..runs.outputs import ReportOutput, Results
from ..runs.parameters import Integer, Parameters
from ..runs.request import Request

EPSILONS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
USUAL_ITEMS = 5
HEAD_COUNT = Integer(
    "HEAD_COUNT",
    "Rough number of people",
    "A guess or a public figure, such as the number of forms sent out. Do not count the table.",
    default=2000,
    least=1,
    most=limits.USERS,
)
EPSILON = replace(
    spending.EPSILON, label="One more epsilon to try", help="Beside 0.1, 0.25, 0.5, 1, 2 and 4."
)
USERS = replace(
    users.USERS,
    label="Real users (makes the preview confidential)",
    help="Leave it empty. With real users, choosing epsilon is outside the guarantee.",
    optional=True,
)
REAL_USERS: Parameters = (USERS, users.USER_ID, *users.READING)
TRIALS = Integer(
    "TRIALS",
    "Trial runs for each epsilon",
    "More take longer and give steadier curves.",
    default=1,
    least=1,
    most=100,
    advanced=True,
)
REPORT = ReportOutput("REPORT", "Preview", "The tables and plots.", optional=False)


def check(request: Request) -> None:
    """Refuse a part of what trial runs need."""
    public = [request.has(roads.ROADS), request.has(places.POIS)]
    if not all(public) and (any(public) or request.has(USERS)):
        raise PipkqError("ROADS, POIS: give both, to try the private query.")
    if all(public):
        check_criteria(request)


def run(request: Request, progress: Progress) -> Results:
    """Work out the margins and, given roads and places, compare trial runs with the exact one."""
    epsilons, count = sorted({*EPSILONS, request[EPSILON]}), request[HEAD_COUNT]
    items, trials = USUAL_ITEMS, None
    if request.has(roads.ROADS):
        left_out = LeftOut(progress)
        query, _, _ = load_query(request, left_out, progress.part(0, 0.1), select=True)
        if request.has(USERS):
            table = users.load_users_quietly(request, progress.part(0.1, 0.12))
            spots, _ = attach_points(
                query.snapper, table.points, left_out, progress.part(0.12, 0.15)
            )
            people, count = (table.users, spots), len(spots)
        else:
            people = invent_people(query, count)
        items, allocation = people[0].answers.asked, Allocation(request[ALLOCATION])
        part = progress.part(0.15, 1)
        trials = try_epsilons(query, people, count, epsilons, request[TRIALS], allocation, part)
    page = preview_report(epsilons, count, items, trials, real=request.has(USERS))
    return Results({REPORT.id: lambda _: page})


JOB = Job(
    id="previewprivacy",
    group="privacy",
    title="Preview the cost of privacy",
    tags="differential privacy,epsilon,accuracy,utility,trade-off,plot",
    help=(
        "Says how much each epsilon lets an observer learn, and what error to expect, without "
        "reading any real person. It spends nothing.",
        "Give a rough head count. With roads, places and criteria, it also tries the private query "
        "on invented people.",
        "It can try your real users instead, but the report is then confidential, and choosing "
        "epsilon from it is outside the guarantee.",
    ),
    parameters=(
        HEAD_COUNT,
        EPSILON,
        *optional(roads.PARAMETERS, places.PARAMETERS),
        *places.CRITERIA,
        *selection.PARAMETERS,
        *(replace(each, advanced=True) for each in REAL_USERS),
        *completion.PARAMETERS,
        *groups.PARAMETERS,
        ALLOCATION,
        TRIALS,
    ),
    outputs=(REPORT,),
    check=check,
    run=run,
)
