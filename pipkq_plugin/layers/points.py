"""Reading origins and places, one point a feature."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsField

from ..core import limits
from ..core.arrays import Array, Floats, Ints
from ..core.errors import PipkqError
from ..core.preferences.answers import DISTANCE
from ..core.progress import SILENT, Progress
from . import shapes
from .crs import transform
from .source import Rows, Source
from .values import BadCell, column_numbers, fold, quote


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

    def take(self, rows: Array) -> Points:
        """Return the given rows."""
        return replace(
            self, fids=self.fids[rows], ids=self.ids[rows], xy=self.xy[rows], space=self.space[rows]
        )

    def xy_in(self, crs: QgsCoordinateReferenceSystem, rows: Array) -> Floats:
        """Return some of the points in another CRS."""
        return transform(self.xy[rows], self.crs, crs, self.source.transform_context)


@dataclass(frozen=True)
class Places:
    """Places in the order of their ids, with criteria signed so that lower is better."""

    points: Points
    criteria: dict[str, Floats] = field(default_factory=dict)
    bad_cells: list[BadCell] = field(default_factory=list)


def id_values(rows: Rows, id_index: int | None) -> Array:
    """Return the values of an id field, or the feature ids."""
    return rows.fids if id_index is None else rows.columns[id_index]


def read_points(
    source: Source, id_index: int | None, fields: Sequence[int | None], progress: Progress
) -> tuple[Points, Rows]:
    """Read a layer's points and some of its fields."""
    if not source.has_geometry:
        raise PipkqError(
            f"{source.name}: the layer has no geometry. Make a point layer from it first."
        )
    frame = source.frame
    rows = source.read([id_index, *fields], shapes.points, progress)
    xy = shapes.join_points(rows.shapes)
    crs, ids = source.features.sourceCrs(), id_values(rows, id_index)
    return Points(
        source, crs, source.id_field(id_index), rows.fids, ids, xy, frame.to_space(xy)
    ), rows


def criterion_fields(
    source: Source, higher: Sequence[str], lower: Sequence[str]
) -> dict[str, tuple[int, int]]:
    """Return each criterion's field, and the sign that makes lower better."""
    criteria: dict[str, tuple[int, int]] = {}
    for parameter, names, sign in (("HIGHER_FIELDS", higher, -1), ("LOWER_FIELDS", lower, 1)):
        for wanted in names:
            index = source.field(wanted, parameter)
            name = check_item_name(source.fields.at(index).name(), parameter)
            if criteria.setdefault(name, (index, sign)) != (index, sign):
                raise PipkqError(
                    f"HIGHER_FIELDS, LOWER_FIELDS: {quote(name)} is in both. Keep it in one."
                )
    limits.check(
        len(criteria),
        limits.ITEMS - 1,
        "criteria in HIGHER_FIELDS and LOWER_FIELDS",
        "Choose fewer.",
    )
    return criteria


def check_item_name(name: str, parameter: str) -> str:
    """Return a criterion's name as chains will hold it."""
    if fold(name) == DISTANCE or "," in name:
        raise PipkqError(
            f"{parameter}: a criterion cannot be named 'distance' or hold a comma. Rename "
            f"{quote(name)}."
        )
    return name.strip()


def read_places(
    source: Source,
    id_field: str = "",
    higher: Sequence[str] = (),
    lower: Sequence[str] = (),
    progress: Progress = SILENT,
) -> Places:
    """Read places and their criteria. Rows that are wholly empty are not places."""
    id_index = source.optional_field(id_field, "POI_ID")
    fields = criterion_fields(source, higher, lower)
    limits.check(
        source.features.featureCount(), limits.PLACES, "places in POIS", "Filter the layer."
    )
    points, rows = read_points(source, id_index, [index for index, _ in fields.values()], progress)
    order = _id_order(points) if id_index is not None else np.argsort(points.fids, kind="stable")
    if not len(order):
        raise PipkqError("POIS: the layer holds no places.")
    position = np.full(len(points.fids), -1)
    position[order] = np.arange(len(order))
    criteria, bad_cells = {}, []
    for name, (index, sign) in fields.items():
        progress.at(1)
        values, bad = column_numbers(rows.columns[index], name)
        criteria[name] = sign * values[order]
        bad_cells += [replace(c, row=int(position[c.row])) for c in bad if position[c.row] >= 0]
    return Places(points.take(order), criteria, bad_cells)


def _id_order(points: Points) -> Ints:
    blank = np.array([value is None or value == "" for value in points.ids.tolist()], dtype=bool)
    if (blank & np.isfinite(points.xy[:, 0])).any():
        raise PipkqError("POI_ID: some places have no id. Fill them in, or leave POI_ID empty.")
    named = np.flatnonzero(~blank)
    ids: list[Any] = points.ids.tolist()
    order = np.array(sorted(named.tolist(), key=ids.__getitem__), dtype=np.int64)
    repeated = points.ids[order[1:]] == points.ids[order[:-1]]
    if repeated.any():
        value = points.ids[order[repeated.argmax()]]
        raise PipkqError(
            f"POI_ID: the id {quote(value)} is repeated. Choose a field that is unique."
        )
    return order
