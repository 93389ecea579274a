"""The sample: Helsinki's roads and cafe positions, with invented ratings and invented people."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import shapely

from .invented import hide_cells, invent_positions, invent_preferences
from .network.building import build_network
from .network.segments import Roads
from .preferences.answers import DISTANCE
from .table import Column, Crs, Kind, Table, frame_of, integers, point_table, shape_table, texts

FILE = Path(__file__).resolve().parent.parent / "resources" / "helsinki.gpkg"
CRS = "EPSG:3067"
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
KINDS = {int: Kind.INTEGER, float: Kind.REAL}
# A GeoPackage geometry is WKB after 8 bytes and an envelope, whose size a flag gives.
ENVELOPE_BYTES = (0, 32, 48, 48, 64)


def shipped(name: str, crs: Crs | None) -> Table:
    """Return ``roads`` or ``cafes``. The core has no GDAL, so the file is read as SQLite."""
    query = {"roads": "SELECT * FROM roads", "cafes": "SELECT * FROM cafes"}[name]
    with closing(sqlite3.connect(f"{FILE.as_uri()}?immutable=1", uri=True)) as file:
        rows = file.execute(query)
        names = [each[0] for each in rows.description]
        cells = dict(zip(names, zip(*rows, strict=True), strict=True))
    del cells["fid"]
    wkb = [blob[8 + ENVELOPE_BYTES[blob[3] >> 1 & 7] :] for blob in cells.pop("geom")]
    columns = [
        Column(field, np.array(values), KINDS[type(values[0])])
        if type(values[0]) in KINDS
        else texts(field, values)
        for field, values in cells.items()
    ]
    with np.errstate(invalid="ignore"):  # GEOS now and then sets that flag on sound shapes
        return shape_table(columns, shapely.from_wkb(wkb), crs)


def invented_users(count: int, crs: Crs | None) -> Table:
    """Return the same invented people every time, with correlated and incomplete answers."""
    lines, rng = shipped("roads", crs), np.random.default_rng(7)
    vertices, road = shapely.get_coordinates(
        lines.geometry.shapes() if lines.geometry else [], return_index=True
    )
    metres = np.ones(len(lines))
    network = build_network(
        Roads(vertices, road, road, metres, metres, frame=frame_of(crs, "ROADS"))
    )
    items = np.array([*HIGHER, *LOWER, DISTANCE])
    matters, priority = invent_preferences(count, len(items), rng)
    cells = hide_cells(matters, BLANK_SHARE, rng)
    space = invent_positions(network, count, rng, hotspots=25)
    declared = np.where(rng.random(count) < BLANK_SHARE, np.array(None), items[priority])
    columns = [
        integers("user_id", np.arange(1, count + 1, dtype=np.int64)),
        *(texts(name, WORDS[cells[:, item]]) for item, name in enumerate(items.tolist())),
        texts("priority", declared.tolist()),
    ]
    return point_table(columns, network.frame.from_space(space, network.xy[:1]), crs)
