"""pipkq:bestplaces: each priority's best places from any points, with the groups' tastes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..inputs import origins, places, roads, selection
from ..inputs.points import LeftOut, attach_points
from ..inputs.query import load_query
from ..inputs.stages import CLUSTERS, group_notes, read_clusters
from ..network.network import NOWHERE
from ..outputs.results import PLACE_COLUMNS, RESULTS, Shortlists
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Look, Results
from ..runs.request import Request
from ..selection.lookup import look_up_places
from ..table import Table

OUTPUT = replace(
    RESULTS,
    id="OUTPUT",
    help="For each origin and priority, the k best places, ranked.",
    columns=f"origin_id, key_pref, cluster_id, {PLACE_COLUMNS}",
)


def run(request: Request, progress: Progress) -> Results:
    """Ask each priority's question from each origin."""
    (centres, groups), left_out = read_clusters(request), LeftOut(progress)
    if not (len(centres) and np.isfinite(centres.space).all()):
        raise CLUSTERS.error("there must be at least one group, and each needs a position.")
    query, network, pois = load_query(request, left_out, progress.part(0, 0.3), select=True)
    left_out.sets += network.unmatched
    homes = origins.read_origins(request)
    spots, _ = attach_points(query.snapper, homes, left_out, progress.part(0.3, 0.4))
    found = look_up_places(
        query.snapper,
        query.place_spots,
        query.criteria,
        groups,
        centres.space,
        spots,
        selection.selection_options(request),
        progress.part(0.4, 1, "Stage 3: selecting places"),
    )
    origin, group = found.origin[found.selection.origin], found.group
    served = np.bincount(origin, minlength=len(homes)) > 0
    left_out.add(homes.take(~served & (spots != NOWHERE)), "no place in reach")

    def output(_: object) -> Table:
        ids = centres.id_column("cluster_id", group)
        asked, notes = groups.take(group), [each.take(group) for each in group_notes(request)]
        table = Shortlists(request, network, pois, asked, found.selection, ids, notes).results()
        key = table["key_pref"]
        rest = (column for column in table.columns if column is not key)
        return replace(table, columns=[homes.id_column("origin_id", origin), key, *rest])

    makers = {OUTPUT.id: output, **unmatched_maker(left_out, network.crs)}
    return Results(makers, Look(tuple(groups.weights), network.cost))


JOB = Job(
    id="bestplaces",
    group="query",
    title="Best places from any point",
    tags="look up,resident,ward,address,preferences,match,knn,network",
    help=(
        "Finds the best places from any points or zones, once for each priority, so that a "
        "resident or a ward can look up their own answer.",
        "Each priority takes the tastes of the nearest group that puts it first. Trips are "
        "measured from the origin, and not from the group's centre.",
        "It spends no privacy budget, and is as confidential as the groups and origins that it is "
        "given. With a private query's groups and public addresses or wards, it may be published.",
    ),
    parameters=(
        *roads.PARAMETERS,
        *places.PARAMETERS,
        *places.CRITERIA,
        CLUSTERS,
        *origins.PARAMETERS,
        *selection.PARAMETERS,
    ),
    outputs=(OUTPUT, UNMATCHED),
    run=run,
)
