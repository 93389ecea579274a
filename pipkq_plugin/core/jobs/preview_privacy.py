"""pipkq:previewprivacy: accuracy against epsilon."""

from __future__ import annotations

from ..inputs.points import LeftOut, attach_points
from ..inputs.query import ALLOCATION, PRIVATE_PARAMETERS, check_criteria, load_query
from ..inputs.users import load_users_quietly
from ..preview import preview_privacy
from ..privacy.allocation import Allocation
from ..privacy.spending import EPSILON
from ..progress import Progress
from ..reports.preview import preview_report
from ..runs.job import Job
from ..runs.outputs import ReportOutput, Results
from ..runs.parameters import Integer
from ..runs.request import Request

EPSILONS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)
TRIALS = Integer(
    "TRIALS",
    "Trial runs for each epsilon",
    "More take longer and give steadier curves.",
    default=3,
    least=1,
    most=100,
    advanced=True,
)
REPORT = ReportOutput("REPORT", "Preview (confidential)", "The plots.", optional=False)


def run(request: Request, progress: Progress) -> Results:
    """Compare trial runs with the exact answer."""
    left_out = LeftOut(progress)
    query, _, _ = load_query(request, left_out, progress.part(0, 0.05), select=True)
    table = load_users_quietly(request, progress.part(0.05, 0.07))
    spots, _ = attach_points(query.snapper, table.points, left_out, progress.part(0.07, 0.1))
    epsilons, allocation = sorted({*EPSILONS, request[EPSILON]}), Allocation(request[ALLOCATION])
    preview = preview_privacy(
        query, table.users, spots, epsilons, request[TRIALS], allocation, progress.part(0.1, 1)
    )
    return Results({REPORT.id: lambda _: preview_report(preview)})


JOB = Job(
    id="previewprivacy",
    group="privacy",
    title="Preview the cost of privacy (confidential)",
    tags="differential privacy,epsilon,accuracy,utility,trade-off,plot",
    help=(
        "Plots trip length, size error and agreement with the exact answer against epsilon, on "
        "your own data.",
        "It publishes nothing and spends no budget, so the ledger's parameters are not used. The "
        "report is confidential, and choosing epsilon from it is outside the guarantee.",
    ),
    parameters=(*PRIVATE_PARAMETERS, TRIALS),
    outputs=(REPORT,),
    check=check_criteria,
    run=run,
)
