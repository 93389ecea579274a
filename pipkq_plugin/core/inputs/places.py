"""The places and their criteria."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np

from .. import limits
from ..arrays import Floats, Ints
from ..errors import PipkqError
from ..network.network import NOWHERE
from ..network.snapping import Snapper
from ..parsing.values import BadCell, bare_number, column_numbers, fold, quote
from ..preferences.answers import DISTANCE
from ..progress import Progress
from ..runs.outputs import LayerOutput
from ..runs.parameters import Field, Fields, Layer, Matrix, Parameters, Shape
from ..runs.request import Request
from ..table import Table
from .coordinates import Coordinates
from .points import LeftOut, Points, attach_points, id_order, read_points


def _copied_columns(request: Request) -> tuple[str, ...]:
    """Check the criteria, and name the columns that outputs will copy or label the places with."""
    criterion_fields(request)
    _value_map(request)
    names, outputs = request.header(POIS).names, request.job.outputs
    if request.wants(
        *(o.id for o in outputs if isinstance(o, LayerOutput) and o.copies == POIS.id)
    ):
        return names
    shows_names = any(each.id == "POI_NAME" for each in request.job.parameters)
    return tuple(name for name in names if shows_names and fold(name) == "name")


XY = Coordinates.of("POIS", "POI_", "Places'")
POIS = Layer(
    "POIS",
    "Places",
    "Points or polygons, one place a feature, or a table with their longitude and latitude.",
    shapes=(Shape.POINT, Shape.POLYGON, Shape.NONE),
    most_rows=lambda: limits.PLACES,
    is_published=True,
    more_columns=_copied_columns,
    locate=XY.locate_public,
)
POI_ID = Field(
    "POI_ID",
    "Place id",
    "A unique field. The feature id is used without it. Ties go to the lowest id.",
    of="POIS",
    advanced=True,
)
HIGHER_FIELDS = Fields(
    "HIGHER_FIELDS",
    "Criteria where higher is better",
    "Fields of the places, such as a rating.",
    of="POIS",
)
LOWER_FIELDS = Fields(
    "LOWER_FIELDS",
    "Criteria where lower is better",
    "Fields of the places, such as a price.",
    of="POIS",
)
VALUE_MAP = Matrix(
    "VALUE_MAP",
    "Numbers for the criteria's words",
    "Orders words such as bronze, silver and gold. The number may be unknown. Values such as 4/5, "
    "$$ and low, medium and high need no row.",
    headers=("Value", "Number"),
    advanced=True,
)
PARAMETERS: Parameters = (POIS, POI_ID, *XY.parameters)
CRITERIA: Parameters = (HIGHER_FIELDS, LOWER_FIELDS, VALUE_MAP)


@dataclass(frozen=True)
class Places:
    """Places in the order of their ids, with criteria signed so that lower is better.

    `table` is the input as it was read, whose rows ``points.rows`` picks.
    """

    table: Table
    points: Points
    criteria: dict[str, Floats]
    bad_cells: list[BadCell]


def criterion_fields(request: Request) -> dict[str, tuple[str, int]]:
    """Return each criterion's column, and the sign that makes lower better."""
    criteria: dict[str, tuple[str, int]] = {}
    for parameter, sign in ((HIGHER_FIELDS, -1), (LOWER_FIELDS, 1)):
        for column in request[parameter]:
            name = check_item_name(column, parameter.id)
            if criteria.setdefault(name, (column, sign)) != (column, sign):
                raise PipkqError(
                    f"HIGHER_FIELDS, LOWER_FIELDS: {quote(name)} is in both. Keep it in one."
                )
    what = "criteria in HIGHER_FIELDS and LOWER_FIELDS"
    limits.check(len(criteria), limits.ITEMS - 1, what, "Choose fewer.")
    return criteria


def check_item_name(name: str, parameter: str) -> str:
    """Return a criterion's name as chains will hold it."""
    if fold(name) == DISTANCE or "," in name:
        raise PipkqError(
            f"{parameter}: a criterion cannot be named 'distance' or hold a comma. Rename "
            f"{quote(name)}."
        )
    return name.strip()


def read_places(request: Request, progress: Progress) -> Places:
    """Read places and their criteria. Rows that are wholly empty are not places."""
    table = request[POIS]
    points = read_points(table, request[POI_ID])
    ranked = id_order(points, POI_ID)
    if not len(ranked):
        raise POIS.error("the layer holds no places.")
    position = np.full(len(points), -1, dtype=np.int64)
    position[ranked] = np.arange(len(ranked))
    order = slice(None) if (position == np.arange(len(position))).all() else ranked
    criteria, bad_cells = {}, []
    for name, (column, sign) in criterion_fields(request).items():
        progress.at()
        values, bad = column_numbers(table[column].values, name, _value_map(request))
        values *= sign
        criteria[name] = values[order]
        bad_cells += [replace(c, row=int(position[c.row])) for c in bad if position[c.row] >= 0]
    return Places(table, points.take(order), criteria, bad_cells)


def load_places(
    request: Request, snapper: Snapper, left_out: LeftOut, progress: Progress
) -> tuple[Places, Ints, Floats]:
    """Read the places, with each one's spot and the metres to it. One must be near the roads."""
    places = read_places(request, progress.part(0, 0.2, "Attaching the places"))
    if places.bad_cells:
        raise POIS.error(str(places.bad_cells[0]))
    spots, step = attach_points(snapper, places.points, left_out, progress.part(0.2, 1))
    if (spots == NOWHERE).all():
        raise POIS.error("no place is within POINT_TOLERANCE of a road. Check the layers' CRSs.")
    return places, spots, step


def _value_map(request: Request) -> dict[str, float]:
    numbers = {}
    for value, number in request[VALUE_MAP]:
        numbers[fold(value)] = bare_number(fold(number))
        if math.isnan(numbers[fold(value)]) and fold(number) != "unknown":
            raise VALUE_MAP.error(
                f"{quote(number)} is not a number, or unknown. The value comes first."
            )
    return numbers
