"""The sample: Helsinki's roads and cafe positions, with invented ratings and invented people."""

from __future__ import annotations

from functools import partial

import numpy as np
from qgis.core import Qgis, QgsCoordinateTransformContext, QgsVectorLayer

from ..assets import RESOURCES
from ..core.invented import hide_cells, invent_positions, invent_preferences
from ..core.preferences.answers import DISTANCE
from .products import point_sheet
from .roads import RoadOptions, read_network
from .sheet import Sheet, integers, like, texts
from .source import Source

CREDIT = (
    "Roads and cafe positions © OpenStreetMap contributors, ODbL. Ratings, prices and people are "
    "invented."
)
HIGHER, LOWER = ["taste", "environment", "service"], ["price"]
# The parameters, other than the layers, that suit the sample in either query.
QUERY = {
    "POI_ID": "cafe_id",
    "HIGHER_FIELDS": HIGHER,
    "LOWER_FIELDS": LOWER,
    "USER_ID": "user_id",
    "KEY_FIELD": "priority",
    "GROUP_RADIUS": 200,
    "K": 3,
}
BLANK_SHARE = 0.3
WORDS = np.array(["no", "yes", None])  # indexed by NO, YES and UNKNOWN


def shipped(table: str, style: str, geometry_type: Qgis.WkbType) -> Sheet:
    """Return one of the sample's stored layers."""
    source = _open(table)
    fields = [index for index, field in enumerate(source.fields) if field.name() != "fid"]

    rows = source.read(fields, partial(np.fromiter, dtype=object))
    columns = [
        like(
            source.fields.at(i),
            source.fields.at(i).name(),
            rows.columns[i],
        )
        for i in fields
    ]
    return Sheet(
        style, columns, np.concatenate(rows.shapes), geometry_type, source.features.sourceCrs()
    )


def invented_users(count: int) -> Sheet:
    """Return the same invented people every time, with correlated and incomplete answers."""
    roads, rng = _open("roads"), np.random.default_rng(7)
    network = read_network(roads, RoadOptions(), lambda _: None)
    items = np.array([*HIGHER, *LOWER, DISTANCE])
    matters, priority = invent_preferences(count, len(items), rng)
    cells = hide_cells(matters, BLANK_SHARE, rng)
    xy = network.frame.from_space(
        invent_positions(network, count, rng, hotspots=25), network.xy[:1]
    )
    declared = np.where(rng.random(count) < BLANK_SHARE, np.array(None), items[priority])
    columns = [
        integers("user_id", np.arange(1, count + 1)),
        *(texts(name, WORDS[cells[:, item]]) for item, name in enumerate(items.tolist())),
        texts("priority", declared.tolist()),
    ]
    return point_sheet("people", columns, xy, roads.features.sourceCrs())


def _open(table: str) -> Source:
    layer = QgsVectorLayer(
        f"{RESOURCES / 'helsinki.gpkg'}|layername={table}", table, "ogr", _read_only()
    )
    return Source(table, layer, QgsCoordinateTransformContext())


def _read_only() -> QgsVectorLayer.LayerOptions:
    options = QgsVectorLayer.LayerOptions(False)
    options.forceReadOnly = True
    return options
