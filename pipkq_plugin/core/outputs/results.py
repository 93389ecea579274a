"""Stage 3's outputs: each group's places, and the routes to them."""

from __future__ import annotations

from ..grouping.groups import Groups
from ..inputs.places import Places
from ..pipeline import Choice
from ..runs.outputs import LayerOutput, Maker
from ..runs.parameters import Shape
from ..runs.request import Request
from ..table import Column, Crs, Table, integers, point_table, reals
from .routes import ROUTES, routes_table

RESULTS = LayerOutput(
    "RESULTS",
    "Best places",
    "Each group's k best places, ranked.",
    shape=Shape.POINT,
    columns="cluster_id, rank, poi_id, tier, cost, size, mean_m, then the place's own fields",
    style="results",
    copies="POIS",
)


def needs_selection(request: Request) -> bool:
    """Say whether any output of stage 3 is wanted."""
    return request.wants(RESULTS.id, ROUTES.id)


def selection_makers(
    choice: Choice, cluster_ids: Column, groups: Groups, places: Places, crs: Crs | None
) -> dict[str, Maker]:
    """Return the makers of RESULTS and ROUTES, if stage 3 was run."""
    selection = choice.selection
    if selection is None:
        return {}
    shared = [
        cluster_ids.take(selection.origin),
        integers("rank", selection.rank),
        places.points.id_column("poi_id", selection.place),
        integers("tier", selection.tier),
        reals("cost", selection.cost),
    ]

    def results(_: object) -> Table:
        rows = places.points.rows[selection.place]
        columns = [
            *shared,
            integers("size", groups.size[selection.origin]),
            reals("mean_m", groups.mean_distance[selection.origin]),
            *(column.take(rows) for column in places.table.columns),
        ]
        return point_table(columns, places.points.xy_in(crs, selection.place), crs)

    return {
        RESULTS.id: results,
        ROUTES.id: lambda part: routes_table(choice.placed, selection, shared, crs, part),
    }
