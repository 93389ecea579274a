"""pipkq:exactquery: stages 1 to 3 on the real users."""

from __future__ import annotations

import numpy as np

from ..inputs.names import PAGE_PARAMETERS
from ..inputs.points import LeftOut, attach_points
from ..inputs.query import EXACT_PARAMETERS, check_criteria, load_query
from ..inputs.users import load_users
from ..network.network import NOWHERE
from ..outputs.answer import Answer, needs_selection
from ..outputs.groups import (
    CLUSTER_AREAS,
    CLUSTERS,
    MEMBERS,
    cluster_ids,
    exact_group_makers,
    people_column,
)
from ..outputs.page import PAGE
from ..outputs.results import LINKS, RESULTS, Shortlists
from ..outputs.routes import ROUTES
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..outputs.voronoi import VORONOI, VORONOI_AREAS, Partition, voronoi_makers
from ..pipeline import exact_query
from ..progress import Progress
from ..reports.findings_section import findings_section
from ..reports.page import page, paragraph
from ..runs.job import Job
from ..runs.outputs import ReportOutput, Results
from ..runs.request import Request
from ..table import Column

REPORT = ReportOutput(
    "REPORT", "Report (confidential)", "Each group, what it cares about, its places and why."
)
WARNING = (
    "Confidential: this was worked out from real people, with no noise, and a small group's "
    "centre can be somebody's home. To publish, run the private query."
)


def run(request: Request, progress: Progress) -> Results:
    """Complete, group and select."""
    left_out, select = LeftOut(progress), needs_selection(request)
    query, network, places = load_query(request, left_out, progress.part(0, 0.2), select=select)
    left_out.sets += network.unmatched
    table = load_users(request, left_out, progress.part(0.2, 0.25))
    spots, _ = attach_points(query.snapper, table.points, left_out, progress.part(0.25, 0.3))
    exact = exact_query(query, table.users, spots, progress.part(0.3, 1))
    groups, choice, membership = exact.groups, exact.choice, exact.membership
    on_road, weight = spots != NOWHERE, table.users.weight
    left_out.add(table.points.take(on_road & (membership < 0)), "a weight of 0")
    if select:
        unserved = (membership >= 0) & ~np.isin(membership, choice.selection.origin)
        left_out.add(table.points.take(unserved), "no place in reach of the group")

    def count_users(_: object) -> list[Column]:
        owner, _ = choice.voronoi.at(spots[on_road])
        people = None if weight is None else weight[on_road][owner >= 0]
        return [people_column("users", np.bincount(owner[owner >= 0], people, len(places.points)))]

    lists = Shortlists(request, network, places, groups, choice.selection, cluster_ids(groups))
    answer = Answer(lists, choice.placed)
    partition = Partition(network.network, lambda: choice.voronoi.stretches())  # noqa: PLW0108 - it is lazy
    makers = (
        exact_group_makers(network, groups, table.points, exact.preferences, membership)
        | answer.makers()
        | voronoi_makers(network, partition, places.points, count_users)
        | unmatched_maker(left_out, network.crs)
    )
    makers[REPORT.id] = lambda _: page(
        "Exact query report", paragraph(WARNING, "warning"), findings_section(answer.findings())
    )
    return Results(makers, answer.look)


JOB = Job(
    id="exactquery",
    group="query",
    title="Exact query (confidential)",
    tags="knn,nearest,preferences,cluster,voronoi,network,skyline",
    help=(
        "Groups people by where they are and what matters to them, and finds each group's k best "
        "places by road, with no noise. The outputs are confidential.",
        "A small group's centre can be somebody's home, so do not publish these layers. Use them "
        "to explore, which spends no privacy budget, and then run 'Private query'.",
        "The users need a position and, for each criterion, a column of the same name that holds "
        "yes, no or nothing. Blanks are filled in from association rules.",
    ),
    parameters=(*EXACT_PARAMETERS, *PAGE_PARAMETERS),
    outputs=(
        VORONOI,
        CLUSTERS,
        RESULTS,
        LINKS,
        MEMBERS,
        REPORT,
        PAGE,
        VORONOI_AREAS,
        CLUSTER_AREAS,
        ROUTES,
        UNMATCHED,
    ),
    check=check_criteria,
    run=run,
)
