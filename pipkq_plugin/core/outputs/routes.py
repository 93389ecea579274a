"""ROUTES."""

from __future__ import annotations

from collections.abc import Sequence

from ..network.nearest import Ranking
from ..network.places import PlacedGraph
from ..network.routes import draw_routes
from ..progress import Progress
from ..runs.outputs import LayerOutput
from ..runs.parameters import Shape
from ..table import Column, Crs, Table

ROUTES = LayerOutput(
    "ROUTES",
    "Routes",
    "The cheapest way by road to each place.",
    shape=Shape.LINE,
    columns="cluster_id, rank, poi_id, tier, cost",
    style="routes",
    by_default=False,
)


def routes_table(
    placed: PlacedGraph,
    ranking: Ranking,
    columns: Sequence[Column],
    crs: Crs | None,
    progress: Progress,
    *,
    from_place: bool = False,
) -> Table:
    """Draw a route for each row of a ranking, in the direction of travel."""
    ends = placed.origin_node[ranking.origin], placed.place_node[ranking.place]
    start, end = ends[::-1] if from_place else ends
    return Table(columns, draw_routes(placed.graph, start, end, ranking.cost, progress), crs)
