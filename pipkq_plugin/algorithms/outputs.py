"""The output layers that several algorithms share. Each is worked out only if it is written."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from qgis.core import Qgis

from ..core.arrays import Floats, Ints
from ..core.grouping.centres import draw_circles
from ..core.grouping.groups import Groups
from ..core.network.areas import draw_areas
from ..core.network.cells import draw_cells
from ..core.network.nearest import Ranking
from ..core.network.network import Network
from ..core.network.places import PlacedGraph
from ..core.network.routes import draw_routes
from ..core.network.snapping import Snapper
from ..core.network.voronoi import NOBODY, Stretches
from ..core.pipeline import Choice
from ..core.preferences.completion import Preferences
from ..core.progress import Progress
from ..layers import products
from ..layers.points import Points
from ..layers.sheet import Column, Sheet
from .run import Maker


def voronoi_layers(
    network: Network,
    cut_roads: Callable[[], Stretches],
    places: Points,
    crs: Any,
    users: Callable[[Stretches], Floats | None] = lambda _: None,
) -> dict[str, Maker]:
    """Return VORONOI and VORONOI_AREAS. `users` counts the people in each place's cell."""
    stretches = cache(cut_roads)
    return {
        "VORONOI": lambda part: products.voronoi_lines(
            draw_cells(network, stretches(), part), places, users(stretches()), crs
        ),
        "VORONOI_AREAS": lambda part: products.voronoi_areas(
            draw_areas(network, stretches(), part), places, users(stretches()), crs
        ),
    }


def routes_layer(
    placed: PlacedGraph,
    ranking: Ranking,
    columns: Sequence[Column],
    crs: Any,
    progress: Progress,
    *,
    from_place: bool = False,
) -> Sheet:
    """Make ROUTES, drawn in the direction of travel."""
    ends = placed.origin_node[ranking.origin], placed.place_node[ranking.place]
    start, end = ends[::-1] if from_place else ends
    lines = draw_routes(placed.graph, start, end, ranking.cost, progress)
    return Sheet("routes", columns, lines, Qgis.WkbType.LineString, crs)


def selection_layers(
    choice: Choice, cluster_ids: Column, groups: Groups, places: Points, crs: Any
) -> dict[str, Maker]:
    """Return RESULTS and ROUTES, if stage 3 was run."""
    selection = choice.selection
    if selection is None:
        return {}
    return {
        "RESULTS": lambda part: products.results(selection, cluster_ids, groups, places, crs, part),
        "ROUTES": lambda part: routes_layer(
            choice.placed,
            selection,
            products.result_columns(selection, cluster_ids, places),
            crs,
            part,
        ),
    }


def exact_group_layers(
    snapper: Snapper,
    groups: Groups,
    users: Points,
    preferences: Preferences,
    membership: Ints,
    crs: Any,
) -> dict[str, Maker]:
    """Return CLUSTERS, MEMBERS and CLUSTER_AREAS for real users."""
    columns, found = products.group_columns(groups), membership != NOBODY

    def circles(_: Progress) -> Sheet:
        shapes = draw_circles(snapper, users.space[found], membership[found], len(groups.size))
        return Sheet("groups", columns, shapes, Qgis.WkbType.Polygon, crs)

    return {
        "CLUSTERS": lambda _: products.point_sheet("groups", columns, groups.xy, crs),
        "MEMBERS": lambda _: products.members_sheet(users, preferences, membership, crs),
        "CLUSTER_AREAS": circles,
    }
