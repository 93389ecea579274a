"""pipkq:selectplaces: stage 3."""

from __future__ import annotations

import numpy as np

from ..inputs import places, roads, selection
from ..inputs.points import LeftOut
from ..inputs.query import load_query
from ..inputs.stages import CLUSTERS, read_clusters
from ..outputs.results import RESULTS, selection_makers
from ..outputs.routes import ROUTES
from ..pipeline import choose_places
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Look, Results
from ..runs.request import Request


def run(request: Request, progress: Progress) -> Results:
    """Choose each group's places."""
    (centres, groups), left_out = read_clusters(request), LeftOut(progress)
    query, network, pois = load_query(request, left_out, progress.part(0, 0.45), select=True)
    part = progress.part(0.45, 1)
    choice = choose_places(query, centres.space, groups.radius, groups.chains, part)
    if choice.selection is not None:
        unserved = ~np.isin(centres.rows, choice.selection.origin)
        left_out.add(centres.take(unserved), "no place in reach")
    makers = selection_makers(choice, centres.id_column("cluster_id"), groups, pois, network.crs)
    return Results(makers, Look(cost=network.cost))


JOB = Job(
    id="selectplaces",
    group="stages",
    title="Select places for groups",
    tags="knn,nearest,skyline,dominance,rank,network,rar",
    help=(
        "Stage 3: finds each group's k best places by road, by the group's own priorities.",
        "Places that no nearby place beats form tier 1, and so on. The answer is the first k by "
        "tier, then cost.",
        "It spends no privacy budget, and is as confidential as the groups that it is given. With "
        "a private query's groups, try any k or other places and publish the result.",
    ),
    parameters=(
        *roads.PARAMETERS,
        *places.PARAMETERS,
        *places.CRITERIA,
        CLUSTERS,
        *selection.PARAMETERS,
    ),
    outputs=(RESULTS, ROUTES),
    run=run,
)
