"""UNMATCHED."""

from __future__ import annotations

import numpy as np

from ..inputs.points import LeftOut
from ..parsing.values import as_text
from ..runs.outputs import LayerOutput, Maker
from ..runs.parameters import Shape
from ..table import Column, Crs, Table, point_table, texts

UNMATCHED = LayerOutput(
    "UNMATCHED",
    "Points left out",
    "Every point without an answer, and the reason.",
    shape=Shape.POINT,
    columns="layer, source_id, reason",
    style="unmatched",
    by_default=False,
)


def ids_as_text(ids: Column) -> list[str | None]:
    """Return ids of any type as text, and None where there is none."""
    cells = zip(ids.values.tolist(), ids.is_blank().tolist(), strict=True)
    return [None if is_blank else as_text(value) for value, is_blank in cells]


def unmatched_maker(left_out: LeftOut, crs: Crs | None) -> dict[str, Maker]:
    """Return the maker, which lists whatever has been left out by the time it is called."""

    def table(_: object) -> Table:
        sets = left_out.sets
        columns = [
            texts("layer", (points.parameter for points, _ in sets for _ in points.rows)),
            texts("source_id", (each for points, _ in sets for each in ids_as_text(points.ids))),
            texts("reason", (reason for points, reason in sets for _ in points.rows)),
        ]
        xy = np.concatenate([np.empty((0, 2)), *(points.xy_in(crs) for points, _ in sets)])
        return point_table(columns, xy, crs)

    return {UNMATCHED.id: table}
