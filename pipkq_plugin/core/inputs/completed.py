"""Stage 1's output, as stage 2 reads it."""

from __future__ import annotations

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import PipkqError
from ..parsing.values import cell_numbers, fold, map_distinct, quote
from ..preferences.answers import DISTANCE
from ..preferences.completion import Preferences
from ..runs.parameters import Holds, Layer, Shape
from ..runs.request import Request
from .points import Points, read_points

WEIGHT, STRENGTH_PREFIX = "weight", "s_"
SHAPEFILE_ADVICE = (
    "Shapefiles cut names to 10 letters, so save each stage's output as a GeoPackage."
)

COMPLETED_USERS = Layer(
    "USERS",
    "Completed users",
    "The output of 'Complete preferences'.",
    shapes=(Shape.POINT,),
    holds=Holds.PEOPLE,
    most_rows=lambda: limits.USERS,
    more_columns=lambda request: request.headers["USERS"].names,
)


def read_completed(request: Request) -> tuple[Points, Preferences, Floats | None]:
    """Read stage 1's output, whose items are the columns after ``inferred``, with its weights."""
    table, way_out = request[COMPLETED_USERS], "Use the output of pipkq:completepreferences. "
    header = table.header
    key, inferred, distance = (
        header.require(name, "USERS", way_out) for name in ("key_pref", "inferred", DISTANCE)
    )
    columns = header.names[header.names.index(inferred) + 1 :]
    limits.check(len(columns), limits.ITEMS, "columns after 'inferred' in USERS", way_out)
    items = tuple(DISTANCE if name == distance else name for name in columns)

    number = {fold(name): item for item, name in enumerate(items)}
    keys = np.array(map_distinct(table[key].values, lambda text: number.get(text, -1)), np.int64)
    if (keys < 0).any():
        value = table[key].values[keys.argmin()]
        raise PipkqError(
            f"USERS: key_pref {quote(value)} names no column after 'inferred'. {SHAPEFILE_ADVICE}"
        )
    cells = np.column_stack([cell_numbers(table[name].values) for name in columns])
    for item in np.flatnonzero(~np.isin(cells, (0, 1)).all(axis=0)).tolist():
        raise PipkqError(
            f"USERS: column {quote(items[item])} comes after 'inferred', so it must hold only 0 "
            "and 1."
        )
    filled = map_distinct(
        table[inferred].values, lambda text: [name in text.split(",") for name in number]
    )
    before = {fold(name): name for name in header.names[: header.names.index(inferred)]}

    def numbers(name: str) -> Floats:
        found = before.get(fold(name))
        return np.full(len(table), np.nan) if found is None else cell_numbers(table[found].values)

    strength = np.column_stack([numbers(STRENGTH_PREFIX + item) for item in items]).clip(0, 1)
    weight = numbers(WEIGHT) if WEIGHT in before else None
    if weight is not None and not (weight >= 0).all():
        raise PipkqError(f"USERS: column '{WEIGHT}' should hold a number from 0 up in every row.")
    inferred_cells = np.array(filled, dtype=bool).reshape(cells.shape)
    preferences = Preferences(items, cells == 1, inferred_cells, keys, strength)
    return read_points(table, header.find("user_id") or ""), preferences, weight
