"""VORONOI and VORONOI_AREAS."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from ..arrays import Ints
from ..inputs.points import Points
from ..inputs.roads import RoadNetwork
from ..network.areas import draw_areas
from ..network.cells import colour_cells, draw_cells
from ..network.voronoi import Stretches
from ..progress import Progress
from ..runs.outputs import LayerOutput, Maker
from ..runs.parameters import Shape
from ..table import Column, Table, integers, reals, shape_table

VORONOI = LayerOutput(
    "VORONOI",
    "Voronoi roads",
    "The roads from which each place is the cheapest to reach.",
    shape=Shape.MULTILINE,
    columns="poi_id, length_m, max_cost, users (in the queries), colour",
    style="cells",
)
VORONOI_AREAS = LayerOutput(
    "VORONOI_AREAS",
    "Voronoi areas",
    "The land around each place's roads.",
    shape=Shape.MULTIPOLYGON,
    columns="poi_id, users (in the queries), colour",
    style="cells",
    by_default=False,
)


def voronoi_makers(
    roads: RoadNetwork,
    cut_roads: Callable[[], Stretches],
    places: Points,
    count_users: Callable[[Stretches], Sequence[Column]] = lambda _: (),
) -> dict[str, Maker]:
    """Return both makers. `count_users` gives more columns, with a row for every place."""
    stretches = cache(cut_roads)
    colours = cache(lambda: colour_cells(roads.network, stretches()))

    def last_columns(owner: Ints) -> list[Column]:
        people = [column.take(owner) for column in count_users(stretches())]
        return [*people, integers("colour", colours()[owner])]

    def lines(progress: Progress) -> Table:
        owned = stretches()
        with ThreadPoolExecutor(1) as pool:
            pool.submit(colours)  # meanwhile, into its cache
            cells = draw_cells(roads.network, owned, progress)
        columns = [
            places.id_column("poi_id", cells.place),
            reals("length_m", cells.length),
            reals("max_cost", cells.max_cost),
            *last_columns(cells.place),
        ]
        return shape_table(columns, cells.lines, roads.crs)

    def areas(progress: Progress) -> Table:
        found = draw_areas(roads.network, stretches(), progress, roads.snapper.fragment_distance)
        columns = [
            places.id_column("poi_id", found.owner),
            *last_columns(found.owner),
        ]
        return shape_table(columns, found.polygons, roads.crs)

    return {VORONOI.id: lines, VORONOI_AREAS.id: areas}
