"""Positions by postcode or district: each person stands at one point of a public area."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import shapely

from .. import limits
from ..arrays import least_by, mean_by, norms
from ..errors import PipkqError
from ..geometry import PointGeometry, ShapeGeometry
from ..parsing.positions import NO_AREA, area_codes, find_areas
from ..runs.parameters import Field, Layer, Parameters, Shape
from ..runs.request import Request
from ..table import Table
from .points import read_points

AREAS = Layer(
    "AREAS",
    "Postcodes or districts",
    "A public layer that gives the users their positions, in place of coordinates.",
    shapes=(Shape.POINT, Shape.POLYGON),
    most_rows=lambda: limits.PLACES,
    optional=True,
    advanced=True,
)
AREA_ID = Field(
    "AREA_ID",
    "Code of each postcode or district",
    "Letter case and spaces do not count.",
    of="AREAS",
    advanced=True,
)
AREA_FIELD = Field(
    "AREA_FIELD",
    "Users' postcode or district field",
    "A full Dutch, British or ZIP+4 code also finds its district.",
    of="USERS",
    advanced=True,
)
PARAMETERS: Parameters = (AREAS, AREA_ID, AREA_FIELD)


def by_area(request: Request) -> bool:
    """Say whether the users' positions come from areas, which takes all three parameters."""
    given = request.has(AREAS), bool(request[AREA_ID]), bool(request[AREA_FIELD])
    if any(given) and not all(given):
        raise PipkqError("AREAS, AREA_ID, AREA_FIELD: choose all three, or none.")
    return all(given)


def locate_by_area(request: Request, users: Table) -> Table:
    """Give each row its area's point, or none if its code is not there."""
    areas = request[AREAS]
    points = read_points(areas)
    codes, code = area_codes(areas[request[AREA_ID]].values)
    usable = np.flatnonzero((code != NO_AREA) & np.isfinite(points.space[:, 0]))
    if not len(usable):
        raise AREA_ID.error("no area has both a code and a position.")
    code, space, size = code[usable], points.space[usable], np.zeros(len(usable))
    if isinstance(areas.geometry, ShapeGeometry):
        size = shapely.area(areas.geometry.objects[usable])
    # Of features that share a code, take the largest, and then the one nearest to their middle.
    middle = mean_by(code, space, np.ones(len(code)), len(codes))
    chosen = least_by(code, -size, norms(space - middle[code]).round(3), *space.T)
    xy = np.full((len(codes) + 1, 2), np.nan)  # the last is for NO_AREA
    xy[code[chosen]] = points.xy[usable[chosen]]
    found = find_areas(users[request[AREA_FIELD]].values, codes)
    return replace(users, geometry=PointGeometry(xy[found]), crs=areas.crs)
