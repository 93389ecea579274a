"""The points that trips are measured from."""

from __future__ import annotations

from .. import limits
from ..runs.parameters import Field, Holds, Layer, Parameters, Shape
from ..runs.request import Request
from .coordinates import Coordinates
from .points import Points, read_points

XY = Coordinates.of("ORIGINS", "ORIGIN_", "Origins'")
ORIGINS = Layer(
    "ORIGINS",
    "Origins",
    "Points or polygons to search from, or a table with their longitude and latitude.",
    shapes=(Shape.POINT, Shape.POLYGON, Shape.NONE),
    holds=Holds.PERHAPS_PEOPLE,
    most_rows=lambda: limits.USERS,
    locate=XY.locate_public,
)
ORIGIN_ID = Field(
    "ORIGIN_ID", "Origin id", "The feature id is used without it.", of="ORIGINS", advanced=True
)
PARAMETERS: Parameters = (ORIGINS, ORIGIN_ID, *XY.parameters)


def read_origins(request: Request) -> Points:
    """Read the origins, in the order of their rows."""
    return read_points(request[ORIGINS], request[ORIGIN_ID])
