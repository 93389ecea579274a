"""Stage 2's outputs: the groups, their areas and their members."""

from __future__ import annotations

import numpy as np

from ..arrays import Array, Ints
from ..grouping.centres import draw_circles
from ..grouping.groups import Groups
from ..grouping.stored_weights import weights_as_text
from ..inputs.points import Points
from ..inputs.roads import RoadNetwork
from ..network.voronoi import NOBODY
from ..preferences.completion import Preferences
from ..runs.outputs import LayerOutput, Maker
from ..runs.parameters import Shape
from ..table import Column, Kind, Table, integers, point_table, reals, shape_table, texts
from .preferences import people_table

GROUP_COLUMNS = "cluster_id, size, key_pref, chain, radius_m, mean_m, weights"
CLUSTERS = LayerOutput(
    "CLUSTERS",
    "Groups",
    "Each group's centre, size and priorities.",
    shape=Shape.POINT,
    columns=GROUP_COLUMNS,
    style="groups",
    reusable=True,
)
MEMBERS = LayerOutput(
    "MEMBERS",
    "Members",
    "Each user's group and completed preferences.",
    shape=Shape.POINT,
    columns="user_id, cluster_id, key_pref, inferred, then 0 or 1 for each item",
    style="members",
)
CLUSTER_AREAS = LayerOutput(
    "CLUSTER_AREAS",
    "Group areas",
    "The members' enclosing circle.",
    shape=Shape.POLYGON,
    columns=GROUP_COLUMNS,
    style="groups",
    by_default=False,
)


def cluster_ids(groups: Groups) -> Column:
    """Number the groups from 1."""
    return integers("cluster_id", np.arange(1, len(groups.size) + 1, dtype=np.int64))


def people_column(name: str, people: Array) -> Column:
    """Make a column of whole people, unless survey weights give fractions. NaN is null."""
    is_whole = not (np.nan_to_num(people) % 1).any() and not (people >= 2**31).any()
    return integers(name, people) if is_whole else reals(name, people.round(6))


def group_columns(groups: Groups) -> list[Column]:
    """Return the fields that exact and private groups share."""
    return [
        cluster_ids(groups),
        people_column("size", groups.size),
        texts("key_pref", (chain[0] for chain in groups.chains)),
        texts("chain", map(",".join, groups.chains)),
        reals("radius_m", groups.radius),
        reals("mean_m", groups.mean_distance),
        Column("weights", weights_as_text(groups.weights), Kind.TEXT),
    ]


def exact_group_makers(
    roads: RoadNetwork, groups: Groups, users: Points, preferences: Preferences, membership: Ints
) -> dict[str, Maker]:
    """Return the makers of CLUSTERS, MEMBERS and CLUSTER_AREAS for real users."""
    columns, found = group_columns(groups), membership != NOBODY

    def members(_: object) -> Table:
        group = integers("cluster_id", np.where(found, membership + 1, np.nan))
        return people_table(users, preferences, roads.crs, group)

    def circles(_: object) -> Table:
        count = len(groups.size)
        shapes = draw_circles(roads.snapper, users.space[found], membership[found], count)
        return shape_table(columns, shapes, roads.crs)

    return {
        CLUSTERS.id: lambda _: point_table(columns, groups.xy, roads.crs),
        MEMBERS.id: members,
        CLUSTER_AREAS.id: circles,
    }
