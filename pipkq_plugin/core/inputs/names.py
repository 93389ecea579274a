"""What the places and the page are called."""

from __future__ import annotations

import numpy as np

from ..arrays import Rows
from ..parsing.values import as_text, fold
from ..runs.parameters import Field, Parameters, Text
from ..runs.request import Request
from ..table import Column, texts
from .places import Places

POI_NAME = Field(
    "POI_NAME",
    "Place name",
    "The field that labels, reports and the page show. Without it, one called 'name' is used.",
    of="POIS",
)
TITLE = Text("TITLE", "Title of the map page", "A plain one is used without it.", advanced=True)
CREDITS = Text(
    "CREDITS",
    "Credits on the map page",
    "Whom the roads and places are from. Without it, the page repeats any copyright lines in the "
    "layers' descriptions, and credits OpenStreetMap for roads that have its tags.",
    advanced=True,
)
PAGE_PARAMETERS: Parameters = (TITLE, CREDITS)


def name_columns(request: Request, places: Places, chosen: Rows) -> list[Column]:
    """Return ``poi_name`` for the chosen places, or nothing if the places have no names."""
    usual = [column.name for column in places.table.columns if fold(column.name) == "name"]
    field = request[POI_NAME] or next(iter(usual), "")
    if not field:
        return []
    rows, kind = np.unique(places.points.rows[chosen], return_inverse=True)
    names = places.table[field].take(rows)
    cells = zip(names.values.tolist(), names.is_blank().tolist(), strict=True)
    return [texts("poi_name", (None if blank else as_text(v) for v, blank in cells)).take(kind)]
