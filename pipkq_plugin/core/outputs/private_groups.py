"""The private query's layers. They are made from noisy and public data; no user is within reach."""

from __future__ import annotations

from dataclasses import replace

from ..network.voronoi import Stretches
from ..privacy.plan import PrivateGroups
from ..reports.guarantee import TOO_FEW_NOTE
from ..runs.outputs import Maker
from ..runs.parameters import Shape
from ..table import Column, integers, point_table, reals, shape_table, texts
from . import groups, results, voronoi
from .answer import Answer
from .stand_ins import STAND_INS, stand_ins_table

MAYBE_EMPTY = "The group may hold nobody"
_GROUP_COLUMNS = f"{groups.GROUP_COLUMNS}, size_lo, size_hi, epsilon, chain_conf, caution"
_USERS = "users, users_lo, users_hi, caution"
CLUSTERS = replace(groups.CLUSTERS, columns=_GROUP_COLUMNS)
CLUSTER_AREAS = replace(
    groups.CLUSTER_AREAS,
    help="Where people with the group's priority join it.",
    shape=Shape.MULTIPOLYGON,
    columns=_GROUP_COLUMNS,
)
RESULTS = replace(
    results.RESULTS, columns=results.RESULTS.columns.replace(", then", ", caution, then")
)
LINKS = replace(results.LINKS, columns=f"{results.LINKS.columns}, caution")
VORONOI = replace(voronoi.VORONOI, columns=f"poi_id, length_m, max_cost, {_USERS}, colour")
VORONOI_AREAS = replace(voronoi.VORONOI_AREAS, columns=f"poi_id, {_USERS}, colour")


def cautions(private: PrivateGroups) -> Column:
    """Say, for each group, why its figures should not be trusted; null if they may be."""
    if private.too_few:
        return texts("caution", [TOO_FEW_NOTE] * len(private.keys))
    return texts("caution", (None if low else MAYBE_EMPTY for low in private.sizes.low.tolist()))


def private_makers(
    private: PrivateGroups, partition: voronoi.Partition, answer: Answer
) -> dict[str, Maker]:
    """Return the makers of all the layers."""
    roads, places = answer.lists.roads, answer.lists.places.points
    found, crs = private.groups, roads.crs
    columns = [
        *groups.group_columns(found),
        integers("size_lo", private.sizes.low),
        integers("size_hi", private.sizes.high),
        reals("epsilon", private.epsilon),
        reals("chain_conf", private.confidence.round(2)),
        cautions(private),
    ]

    def estimate_users(cut: Stretches) -> list[Column]:
        users = private.crowd.density.in_zones(cut, len(places))
        return [
            integers("users", users.estimate),
            integers("users_lo", users.low),
            integers("users_hi", users.high),
            texts("caution", [TOO_FEW_NOTE if private.too_few else None] * len(places)),
        ]

    return {
        CLUSTERS.id: lambda _: point_table(columns, found.xy, crs),
        **answer.makers(),
        **voronoi.voronoi_makers(roads, partition, places, estimate_users),
        CLUSTER_AREAS.id: lambda part: shape_table(columns, private.catchments.draw(part), crs),
        STAND_INS.id: lambda _: stand_ins_table(
            private.crowd, answer.look.items, private.matters, private.too_few, roads
        ),
    }
