"""pipkq:exactquery: stages 1 to 3 on the real users."""

from __future__ import annotations

import numpy as np

from ..inputs.points import LeftOut, attach_points
from ..inputs.query import EXACT_PARAMETERS, check_criteria, load_query
from ..inputs.users import load_users
from ..network.network import NOWHERE
from ..outputs.groups import CLUSTER_AREAS, CLUSTERS, MEMBERS, cluster_ids, exact_group_makers
from ..outputs.results import RESULTS, needs_selection, selection_makers
from ..outputs.routes import ROUTES
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..outputs.voronoi import VORONOI, VORONOI_AREAS, voronoi_makers
from ..pipeline import exact_query
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Look, Results
from ..runs.request import Request
from ..table import Column, integers


def run(request: Request, progress: Progress) -> Results:
    """Complete, group and select."""
    left_out, select = LeftOut(progress), needs_selection(request)
    query, network, places = load_query(request, left_out, progress.part(0, 0.2), select=select)
    table = load_users(request, left_out, progress.part(0.2, 0.25))
    spots, _ = attach_points(query.snapper, table.points, left_out, progress.part(0.25, 0.3))
    answer = exact_query(query, table.users, spots, progress.part(0.3, 1))
    groups, choice, membership = answer.groups, answer.choice, answer.membership
    if choice.selection is not None:
        unserved = (membership >= 0) & ~np.isin(membership, choice.selection.origin)
        left_out.add(table.points.take(unserved), "no place in reach of the group")

    def count_users(_: object) -> list[Column]:
        owner, _ = choice.voronoi.at(spots[spots != NOWHERE])
        return [integers("users", np.bincount(owner[owner >= 0], minlength=len(places.points)))]

    makers = (
        exact_group_makers(network, groups, table.points, answer.preferences, membership)
        | selection_makers(choice, cluster_ids(groups), groups, places, network.crs)
        | voronoi_makers(network, choice.voronoi.stretches, places.points, count_users)
        | unmatched_maker(left_out, network.crs)
    )
    return Results(makers, Look(answer.preferences.items, network.cost))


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
    parameters=EXACT_PARAMETERS,
    outputs=(VORONOI, CLUSTERS, RESULTS, MEMBERS, VORONOI_AREAS, CLUSTER_AREAS, ROUTES, UNMATCHED),
    check=check_criteria,
    run=run,
)
