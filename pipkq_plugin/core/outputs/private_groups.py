"""The private query's layers. They are made from noisy and public data; no user is within reach."""

from __future__ import annotations

from dataclasses import replace

from ..arrays import sum_by
from ..network.voronoi import Stretches
from ..pipeline import Choice
from ..privacy.plan import PrivateGroups
from ..runs.outputs import Maker
from ..runs.parameters import Shape
from ..table import Column, integers, point_table, reals, shape_table
from . import groups
from .answer import Answer
from .voronoi import voronoi_makers

_COLUMNS = f"{groups.GROUP_COLUMNS}, size_lo, size_hi, epsilon"
CLUSTERS = replace(groups.CLUSTERS, columns=_COLUMNS)
CLUSTER_AREAS = replace(
    groups.CLUSTER_AREAS,
    help="Where people with the group's priority join it.",
    shape=Shape.MULTIPOLYGON,
    columns=_COLUMNS,
)


def private_makers(private: PrivateGroups, choice: Choice, answer: Answer) -> dict[str, Maker]:
    """Return the makers of all the layers."""
    roads, places = answer.lists.roads, answer.lists.places
    found, crs = private.groups, roads.crs
    columns = [
        *groups.group_columns(found),
        integers("size_lo", private.sizes.low),
        integers("size_hi", private.sizes.high),
        reals("epsilon", private.epsilon),
    ]

    def estimate_users(cut: Stretches) -> list[Column]:
        people = sum_by(cut.owner, private.crowd.between(cut.start, cut.end), len(places.points))
        return [integers("users", people)]

    return {
        CLUSTERS.id: lambda _: point_table(columns, found.xy, crs),
        **answer.makers(),
        **voronoi_makers(roads, choice.stretches, places.points, estimate_users),
        CLUSTER_AREAS.id: lambda part: shape_table(columns, private.catchments.draw(part), crs),
    }
