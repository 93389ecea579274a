"""pipkq:checkinputs: likely faults in the inputs."""

from __future__ import annotations

from dataclasses import replace

from ..inputs import places, roads, users
from ..outputs import problems
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Maker, NumberOutput, ReportOutput, Results
from ..runs.parameters import Number, Shape
from ..runs.request import Request

NEAR_DISTANCE = Number(
    "NEAR_DISTANCE",
    "Widest gap that counts as a near miss (m)",
    "From a dead end to another road.",
    default=2.0,
    most=50,
    advanced=True,
)
FAR_DISTANCE = Number(
    "FAR_DISTANCE",
    "Distance that counts as far from a road (m)",
    "Points further away are listed.",
    default=200.0,
    advanced=True,
)
PROBLEMS = LayerOutput(
    "PROBLEMS",
    "Problems",
    "A point for each case.",
    shape=Shape.POINT,
    columns="problem, layer, source_id, detail",
    style="problems",
)
REPORT = ReportOutput("REPORT", "Input report", "Counts and examples of each problem, with advice.")
PROBLEM_COUNT = NumberOutput("PROBLEM_COUNT", "Number of problems", "The rows of PROBLEMS.")


def run(request: Request, progress: Progress) -> Results:
    """Look at each layer that was given."""
    notes: list[str] = []
    progress, far = replace(progress, notes=notes), request[FAR_DISTANCE]
    network = roads.load_network(request, progress.part(0, 0.4))
    snapper, crs = network.snapper, network.crs
    found = problems.road_problems(network.network, request[NEAR_DISTANCE], progress.part(0.4, 0.7))
    found += [
        problems.point_problems("matches no road", points, [reason] * len(points), crs)
        for points, reason in network.unmatched
    ]
    if request.has(places.POIS):
        pois = places.read_places(request, progress.part(0.7, 0.85))
        found += problems.stray_points(pois.points, snapper.attach(pois.points.space)[1], far, crs)
        found.append(problems.unreadable_cells(pois.points, pois.bad_cells, crs))
    if request.has(users.USERS):
        table = users.read_users(request, progress.part(0.85, 1))
        homes, unnamed = table.points, table.without_id
        found += problems.stray_points(homes, snapper.attach(homes.space)[1], far, crs)
        found.append(problems.point_problems("no id", unnamed, ["left out"] * len(unnamed), crs))
        found.append(problems.unreadable_cells(table.rows, table.bad_cells, crs))
    makers: dict[str, Maker] = {
        PROBLEMS.id: lambda _: problems.problems_table(found, crs),
        REPORT.id: lambda _: problems.problems_report(found, notes, network),
        PROBLEM_COUNT.id: lambda _: sum(len(each.ids) for each in found),
    }
    return Results(makers)


JOB = Job(
    id="checkinputs",
    group="data",
    title="Check inputs (confidential)",
    tags="validate,topology,islands,dangles,undershoot,one-way,network,errors",
    help=(
        "Shows road fragments, one-way traps, line ends that nearly meet, points far from a road, "
        "and cells that cannot be read. The report also counts the lines that the mode does not "
        "use, by reason.",
        "Places and users are optional. Their cells are checked for the criteria that you choose. "
        "The outputs may name users, so they are confidential.",
    ),
    parameters=(
        *roads.PARAMETERS,
        replace(places.POIS, optional=True),
        places.POI_ID,
        *places.CRITERIA,
        replace(users.USERS, optional=True),
        users.USER_ID,
        *users.READING,
        NEAR_DISTANCE,
        FAR_DISTANCE,
    ),
    outputs=(PROBLEMS, REPORT, PROBLEM_COUNT),
    run=run,
)
