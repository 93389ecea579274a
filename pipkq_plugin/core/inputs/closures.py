"""Banned turns and barriers, and the list of those that match no road."""

from __future__ import annotations

import numpy as np
import shapely

from .. import limits
from ..arrays import Geometries
from ..network.building import Turns
from ..network.network import Network
from ..parsing.roads.tags import distinct_cells
from ..parsing.values import as_text
from ..progress import Progress
from ..runs.parameters import Layer, Shape
from ..runs.request import Request
from ..table import Crs, Table, frame_of
from .points import Points, read_points

KIND = "kind"
IDS_LOGGED = 20

TURNS: Layer = Layer(
    "TURNS",
    "Turn restrictions",
    "Lines, each from a point on the entering road, over the junction, to a point on the leaving "
    "road. The turn is banned, or is the only one allowed where the field kind says only. "
    "pipkq:preparenetwork writes those of an OpenStreetMap file.",
    shapes=(Shape.LINE,),
    optional=True,
    advanced=True,
    is_published=True,
    most_rows=lambda: limits.PLACES,
    more_columns=lambda request: filter(None, [request.header(TURNS).find(KIND)]),
)
BARRIERS = Layer(
    "BARRIERS",
    "Barriers",
    "Points, lines or polygons that close the roads where they touch them.",
    shapes=(Shape.ANY,),
    optional=True,
    advanced=True,
    is_published=True,
    most_rows=lambda: limits.PLACES,
)


def read_turns(request: Request, crs: Crs | None) -> Turns | None:
    """Return the turns in the roads' CRS, if there are any."""
    if not request.has(TURNS):
        return None
    table = request[TURNS]
    only = np.zeros(len(table), dtype=bool)
    if name := table.header.find(KIND):
        words, kind = distinct_cells(table[name].values)
        only = np.array([word.startswith("only") for word in words], dtype=bool)[kind]
    return Turns(_shapes_in(table, crs), only)


def read_barriers(request: Request, crs: Crs | None) -> Geometries:
    """Return the barriers, if any, in the roads' CRS."""
    return _shapes_in(request[BARRIERS], crs) if request.has(BARRIERS) else np.empty(0, object)


def unmatched_rows(
    request: Request, network: Network, log: Progress
) -> tuple[tuple[Points, str], ...]:
    """Return the turns and barriers that have no effect, by reason, and name them in the log."""
    sets = []
    for layer, found in (TURNS, network.unmatched_turns), (BARRIERS, network.unmatched_barriers):
        # The rows past the layer's own are an OpenStreetMap file's gates.
        count = len(request[layer]) if request.has(layer) else 0
        reasons = {row: reason for row, reason in found.items() if row < count}
        for reason in dict.fromkeys(reasons.values()):
            rows = np.array(sorted(row for row in reasons if reasons[row] == reason), np.int64)
            points = read_points(request[layer]).take(rows)
            ids = ", ".join(map(as_text, points.ids.values[:IDS_LOGGED].tolist()))
            more = ", ..." * (len(rows) > IDS_LOGGED)
            log.warn(f"{layer.id}: {len(rows):,} left out ({reason}). Their ids: {ids}{more}.")
            sets.append((points, reason))
    return tuple(sets)


def _shapes_in(table: Table, crs: Crs | None) -> Geometries:
    """Return a table's shapes in a CRS; None for one that has no place there."""
    parameter = table.header.parameter
    shapes = np.full(len(table), None) if table.geometry is None else table.geometry.shapes()
    source, target = frame_of(table.crs, parameter), frame_of(crs, "ROADS")
    xy, row = shapely.get_coordinates(shapes, return_index=True)
    if table.crs != crs and len(xy):
        xy = target.from_lonlat(source.to_lonlat(xy))
    is_lost = np.isin(np.arange(len(shapes)), row[~np.isfinite(xy).all(axis=1)])
    return shapely.set_coordinates(np.where(is_lost, np.array(None), shapes), xy[~is_lost[row]])
