"""The analyst's own polygons, as zones to count people in."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from ..arrays import Array
from ..geometry import ShapeGeometry
from ..network.earth import Frame, on_earth
from ..progress import Progress
from ..runs.parameters import Field, Layer, Shape
from ..runs.request import Request
from ..table import Table, frame_of

MOST_ZONES = 200_000
STEPS_ROUND = 64  # a border is straight in the zones' CRS, so it is cut up before it is bent

ZONES = Layer(
    "ZONES",
    "Zones",
    "Public polygons, such as wards. Leave it empty to count by each place's catchment instead.",
    shapes=(Shape.POLYGON,),
    optional=True,
    most_rows=lambda: MOST_ZONES,
    is_published=True,
)
ZONE_ID = Field(
    "ZONE_ID", "Zone id", "A name or code. The feature id is used without it.", of="ZONES"
)


def read_zones(request: Request, progress: Progress) -> tuple[Table, Array]:
    """Return the zones' ids and valid multipolygons as a table, and those polygons in degrees."""
    table = request[ZONES]
    frame = frame_of(table.crs, ZONES.id)
    shapes = np.empty(0, dtype=object) if table.geometry is None else table.geometry.shapes()
    with np.errstate(all="ignore"):
        shapes = _as_multipolygons(
            np.where(np.isfinite(shapely.length(shapes)), shapes, np.full(1, None))
        )
    kept = np.flatnonzero(shapely.area(shapes) > 0)
    if not len(kept):
        raise ZONES.error("the layer holds no polygons.")
    if len(kept) < len(table):
        progress.warn(f"ZONES: {len(table) - len(kept):,} left out (no polygon).")
    shapes = shapes[kept]

    def to_degrees(xy: Array) -> Array:
        lonlat = frame.to_lonlat(xy)
        if not on_earth(lonlat).all():
            raise ZONES.error("some polygons are not on Earth. Check the layer's CRS.")
        return Frame().unwrap(lonlat, lonlat[:1])

    degrees = shapely.transform(
        shapely.segmentize(shapes, shapely.length(shapes) / STEPS_ROUND), to_degrees
    )
    ids = table.ids(request[ZONE_ID]).take(kept)
    zones = Table([replace(ids, name="zone_id")], ShapeGeometry(shapes), table.crs)
    return zones, _as_multipolygons(degrees)


def _as_multipolygons(shapes: Array) -> Array:
    """Mend each shape and keep its polygons; None where it has none."""
    pieces, row = shapely.get_parts(shapely.make_valid(shapes), return_index=True)
    # A mended shape may be a collection that holds a multipolygon.
    parts, piece = shapely.get_parts(pieces, return_index=True)
    is_polygon = shapely.get_type_id(parts) == shapely.GeometryType.POLYGON
    joined = np.full(len(shapes), None)
    if is_polygon.any():
        shapely.multipolygons(parts[is_polygon], indices=row[piece][is_polygon], out=joined)
    return joined
