"""AREAS and LINES: the bands round places, in batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import shapely

from ..arrays import CostArray, Geometries, Labels, count_up
from ..inputs.points import Points
from ..planning.bands import Reach
from ..progress import map_on_threads
from ..runs.outputs import LayerOutput
from ..runs.parameters import Shape
from ..table import Crs, Table, reals, shape_table

VERTICES_A_BATCH = 2_000_000

AREAS = LayerOutput(
    "AREAS",
    "Service areas",
    "For each place and band, the land round the roads that cost more than from_cost, up to "
    "to_cost. With MERGE, poi_id is null.",
    shape=Shape.MULTIPOLYGON,
    columns="poi_id, from_cost, to_cost",
    style="bands",
)
LINES = LayerOutput(
    "LINES",
    "Service area roads",
    "The roads of each place and band, cut exactly at the breaks.",
    shape=Shape.MULTILINE,
    columns=AREAS.columns,
    style="bands",
    by_default=False,
)


def band_tables(
    reaches: Iterable[tuple[int, Reach]],
    draw: Callable[[Reach], tuple[Labels, Geometries]],
    breaks: CostArray,
    places: Points,
    crs: Crs | None,
) -> Iterator[Table]:
    """Draw the reach of each place, or of -1 for all. A batch is ordered by place and band."""
    nothing = count_up(0), count_up(0), np.empty(0, dtype=object)

    def table() -> Table:
        place, band, shapes = (np.concatenate(each) for each in zip(nothing, *drawn, strict=True))
        order = np.lexsort((band, place))
        columns = [
            places.id_or_null("poi_id", place[order]),
            reals("from_cost", np.append(0, breaks)[band[order]]),
            reals("to_cost", breaks[band[order]]),
        ]
        return shape_table(columns, shapes[order], crs)

    drawn: list[tuple[Labels, Labels, Geometries]] = []
    vertices = 0
    reached = ((place, reach) for place, reach in reaches if len(reach.edge))
    for place, (bands, shapes) in map_on_threads(lambda each: (each[0], draw(each[1])), reached):
        if vertices > VERTICES_A_BATCH:
            yield table()
            drawn, vertices = [], 0
        drawn.append((np.full(len(bands), place, dtype=np.int64), bands, shapes))
        vertices += int(shapely.get_num_coordinates(shapes).sum())
    yield table()
