"""Reading a layer as one point a feature."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsField

from ..core.arrays import Array, Floats, Ints
from ..core.errors import PipkqError
from ..core.progress import Progress
from . import shapes
from .crs import transform
from .source import Rows, Source

POINTS_AT_ONCE = 40_000

Watcher = Callable[[Floats], object]


@dataclass(frozen=True)
class Points:
    """Features as points: `xy` is in `crs`, and NaN (in `space` too) where there is no position."""

    source: Source
    crs: QgsCoordinateReferenceSystem
    id_field: QgsField
    fids: Ints
    ids: Array
    xy: Floats
    space: Floats

    def take(self, rows: Array | slice) -> Points:
        """Return the given rows."""
        return replace(
            self, fids=self.fids[rows], ids=self.ids[rows], xy=self.xy[rows], space=self.space[rows]
        )

    def xy_in(self, crs: QgsCoordinateReferenceSystem, rows: Array) -> Floats:
        """Return some of the points in another CRS."""
        return transform(self.xy[rows], self.crs, crs, self.source.transform_context)


def id_values(rows: Rows, id_index: int | None) -> Array:
    """Return the values of an id field, or the feature ids."""
    return rows.fids if id_index is None else rows.columns[id_index]


def read_points(
    source: Source,
    id_index: int | None,
    fields: Sequence[int | None],
    progress: Progress,
    watch: Watcher | None = None,
) -> tuple[Points, Rows]:
    """Read a layer's points and some of its fields. `watch` gets them in space as they come."""
    if not source.has_geometry:
        raise PipkqError(
            f"{source.name}: the layer has no geometry. Make a point layer from it first."
        )
    frame, space = source.frame, []
    waiting: list[Floats] = []

    def locate() -> None:
        space.append(frame.to_space(shapes.join_points(waiting)))
        waiting.clear()
        if watch is not None:
            watch(space[-1])

    def points(batch: list[bytes]) -> Floats:
        if len(waiting) * len(batch) >= POINTS_AT_ONCE:
            locate()
        waiting.append(shapes.points(batch))
        return waiting[-1]

    rows = source.read([id_index, *fields], points, progress)
    locate()
    xy = shapes.join_points(rows.shapes)
    crs, ids = source.features.sourceCrs(), id_values(rows, id_index)
    return Points(
        source, crs, source.id_field(id_index), rows.fids, ids, xy, np.concatenate(space)
    ), rows
