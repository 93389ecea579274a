"""VORONOI and VORONOI_AREAS."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence

from ..arrays import Ints
from ..inputs.points import Points
from ..inputs.roads import RoadNetwork
from ..network.areas import draw_areas
from ..network.cells import colour_cells, draw_cells
from ..network.network import Network
from ..network.voronoi import Stretches
from ..progress import Progress, Task, one_ahead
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


class Partition:
    """The roads cut into the places' cells, and the cells' colours. Each is worked out once."""

    def __init__(self, network: Network, cut_roads: Callable[[], Stretches]) -> None:
        self.stretches = Task(cut_roads)
        self.colours = Task(lambda: colour_cells(network, self.stretches.result()))


def voronoi_makers(
    roads: RoadNetwork,
    partition: Partition,
    places: Points,
    count_users: Callable[[Stretches], Sequence[Column]] = lambda _: (),
) -> dict[str, Maker]:
    """Return both makers. `count_users` gives more columns, with a row for every place."""
    users = Task(lambda: count_users(partition.stretches.result()))

    def stretches(progress: Progress) -> Stretches:
        partition.colours.start()
        users.start()
        return partition.stretches.result(progress.part(0, 0))

    def last_columns(owner: Ints, progress: Progress) -> list[Column]:
        waiting = progress.part(0, 0)
        people, colours = users.result(waiting), partition.colours.result(waiting)
        return [*(column.take(owner) for column in people), integers("colour", colours[owner])]

    def lines(progress: Progress) -> Iterator[Table]:
        for cells in one_ahead(draw_cells(roads.network, stretches(progress))):
            progress.at(cells.place.max(initial=0) / max(len(places), 1))
            columns = [
                places.id_column("poi_id", cells.place),
                reals("length_m", cells.length),
                reals("max_cost", cells.max_cost),
                *last_columns(cells.place, progress),
            ]
            yield Table(columns, cells.lines, roads.crs)

    def areas(progress: Progress) -> Table:
        owned = stretches(progress)
        found = draw_areas(roads.network, owned, progress, roads.snapper.fragment_distance)
        columns = [
            places.id_column("poi_id", found.owner),
            *last_columns(found.owner, progress),
        ]
        return shape_table(columns, found.polygons, roads.crs)

    return {VORONOI.id: lines, VORONOI_AREAS.id: areas}
