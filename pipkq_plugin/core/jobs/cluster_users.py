"""pipkq:clusterusers: stage 2."""

from __future__ import annotations

from ..grouping.groups import cluster_users
from ..inputs import groups, roads
from ..inputs.completed import COMPLETED_USERS, read_completed
from ..inputs.points import attach_points
from ..outputs.groups import CLUSTER_AREAS, CLUSTERS, MEMBERS, exact_group_makers
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Look, Results
from ..runs.request import Request


def run(request: Request, progress: Progress) -> Results:
    """Group the completed users."""
    users, preferences, weight = read_completed(request)
    network = roads.load_network(request, progress.part(0, 0.3))
    left_out = network.left_out(progress)
    spots, _ = attach_points(network.snapper, users, left_out, progress.part(0.3, 0.4))
    part = progress.part(0.4, 1, "Stage 2: grouping users")
    found, membership = cluster_users(
        network.snapper,
        users.space,
        spots,
        preferences,
        groups.grouping_options(request),
        part,
        weight=weight,
    )
    makers = exact_group_makers(network, found, users, preferences, membership)
    return Results(makers | unmatched_maker(left_out, network.crs), Look(preferences.items))


JOB = Job(
    id="clusterusers",
    group="stages",
    title="Group users",
    tags="cluster,group,network,road distance,preferences,mcr",
    help=(
        "Stage 2: groups people who are near each other by road and have similar priorities.",
        "It takes the output of 'Complete preferences'. The outputs are confidential, as a small "
        "group's centre can be somebody's home.",
    ),
    parameters=(*roads.PARAMETERS, COMPLETED_USERS, *groups.PARAMETERS, groups.CENTRE),
    outputs=(CLUSTERS, MEMBERS, CLUSTER_AREAS, UNMATCHED),
    run=run,
)
