"""The points that trips are measured from."""

from __future__ import annotations

from .. import limits
from ..runs.parameters import Field, Holds, Layer, Parameters, Shape
from ..runs.request import Request
from .points import Points, read_points

ORIGINS = Layer(
    "ORIGINS",
    "Origins",
    "Points or polygons to search from.",
    shapes=(Shape.POINT, Shape.POLYGON),
    holds=Holds.PERHAPS_PEOPLE,
    most_rows=lambda: limits.USERS,
)
ORIGIN_ID = Field(
    "ORIGIN_ID", "Origin id", "The feature id is used without it.", of="ORIGINS", advanced=True
)
PARAMETERS: Parameters = (ORIGINS, ORIGIN_ID)


def read_origins(request: Request) -> Points:
    """Read the origins, in the order of their rows."""
    return read_points(request[ORIGINS], request[ORIGIN_ID])
