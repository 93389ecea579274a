"""Reading places and their criteria."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core import limits
from ..core.arrays import Floats, Ints
from ..core.errors import PipkqError
from ..core.parsing.values import BadCell, column_numbers, fold, quote
from ..core.preferences.answers import DISTANCE
from ..core.progress import Progress
from .points import Points, Watcher, read_points
from .source import Source


@dataclass(frozen=True)
class PlaceFields:
    """A layer of places, its id field, and each criterion's field and sign."""

    source: Source
    id_index: int | None
    criteria: dict[str, tuple[int, int]]

    @classmethod
    def find(
        cls, source: Source, id_field: str, higher: Sequence[str], lower: Sequence[str]
    ) -> PlaceFields:
        """Check all that can be checked without reading a row."""
        id_index = source.optional_field(id_field, "POI_ID")
        criteria = _criterion_fields(source, higher, lower)
        limits.check(
            source.features.featureCount(), limits.PLACES, "places in POIS", "Filter the layer."
        )
        return cls(source, id_index, criteria)


@dataclass(frozen=True)
class Places:
    """Places in the order of their ids, with criteria signed so that lower is better.

    `order` picks them from the layer's rows.
    """

    points: Points
    order: Ints | slice
    criteria: dict[str, Floats]
    bad_cells: list[BadCell]


def read_places(fields: PlaceFields, progress: Progress, watch: Watcher | None = None) -> Places:
    """Read places and their criteria. Rows that are wholly empty are not places."""
    columns = [index for index, _ in fields.criteria.values()]
    points, rows = read_points(fields.source, fields.id_index, columns, progress, watch)
    ranked = _id_order(points)
    if not len(ranked):
        raise PipkqError("POIS: the layer holds no places.")
    position = np.full(len(points.fids), -1)
    position[ranked] = np.arange(len(ranked))
    order = slice(None) if (position == np.arange(len(position))).all() else ranked
    criteria, bad_cells = {}, []
    for name, (index, sign) in fields.criteria.items():
        progress.at(1)
        values, bad = column_numbers(rows.columns.pop(index), name)
        values *= sign
        criteria[name] = values[order]
        bad_cells += [replace(c, row=int(position[c.row])) for c in bad if position[c.row] >= 0]
    return Places(points.take(order), order, criteria, bad_cells)


def check_item_name(name: str, parameter: str) -> str:
    """Return a criterion's name as chains will hold it."""
    if fold(name) == DISTANCE or "," in name:
        raise PipkqError(
            f"{parameter}: a criterion cannot be named 'distance' or hold a comma. Rename "
            f"{quote(name)}."
        )
    return name.strip()


def _criterion_fields(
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


def _id_order(points: Points) -> Ints:
    ids, named = points.ids, np.arange(len(points.ids))
    if ids.dtype == object:
        blank = np.array([value is None or value == "" for value in ids.tolist()], dtype=bool)
        if (blank & np.isfinite(points.xy[:, 0])).any():
            raise PipkqError("POI_ID: some places have no id. Fill them in, or leave POI_ID empty.")
        named = named[~blank]
    order = named[np.argsort(ids[named], kind="stable")]
    repeated = ids[order[1:]] == ids[order[:-1]]
    if repeated.any():
        value = ids[order[repeated.argmax()]]
        raise PipkqError(
            f"POI_ID: the id {quote(value)} is repeated. Choose a field that is unique."
        )
    return order
