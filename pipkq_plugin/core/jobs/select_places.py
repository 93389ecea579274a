"""pipkq:selectplaces: stage 3."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..inputs import places, roads, selection
from ..inputs.names import PAGE_PARAMETERS
from ..inputs.points import LeftOut
from ..inputs.query import load_query
from ..inputs.stages import CLUSTERS, group_notes, read_clusters, size_spans
from ..outputs.answer import Answer
from ..outputs.page import PAGE
from ..outputs.results import LINKS, RESULTS, Shortlists
from ..outputs.routes import ROUTES
from ..pipeline import choose_places
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Results
from ..runs.request import Request


def run(request: Request, progress: Progress) -> Results:
    """Choose each group's places."""
    (centres, groups), left_out = read_clusters(request), LeftOut(progress)
    query, network, pois = load_query(request, left_out, progress.part(0, 0.45), select=True)
    part = progress.part(0.45, 1)
    choice = choose_places(query, centres.space, groups.radius, groups.chains, part, groups.weights)
    groups, ids = replace(groups, xy=centres.xy_in(network.crs)), centres.id_column("cluster_id")
    notes = group_notes(request)
    lists = Shortlists(request, network, pois, groups, choice.selection, ids, notes)
    left_out.add(centres.take(~np.isin(centres.rows, choice.selection.origin)), "no place in reach")
    of_all = (str(each.values[0]) for each in notes if len(centres) and not each.is_blank().any())
    answer = Answer(lists, choice.placed, size_spans(request), next(of_all, ""))
    return Results(answer.makers(), answer.look)


JOB = Job(
    id="selectplaces",
    group="stages",
    title="Select places for groups",
    tags="knn,nearest,skyline,dominance,rank,network,rar",
    help=(
        "Stage 3: finds each group's k best places by road, by the group's own priorities.",
        "A place's match weighs what the group cares about against the trip. No place is listed "
        "above one that beats it, and each row says why it was chosen.",
        "It spends no privacy budget, and is as confidential as the groups that it is given. With "
        "a private query's groups, try any k or other places and publish the result.",
    ),
    parameters=(
        *roads.PARAMETERS,
        *places.PARAMETERS,
        *places.CRITERIA,
        CLUSTERS,
        *selection.PARAMETERS,
        *PAGE_PARAMETERS,
    ),
    outputs=(RESULTS, LINKS, ROUTES, PAGE),
    run=run,
)
