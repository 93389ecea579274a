"""The places and their criteria."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import limits
from ..arrays import Floats, Ints
from ..errors import PipkqError
from ..network.network import NOWHERE
from ..network.snapping import Snapper
from ..parsing.values import BadCell, column_numbers, fold, quote
from ..preferences.answers import DISTANCE
from ..progress import Progress
from ..runs.parameters import Field, Fields, Layer, Parameters, Shape
from ..runs.request import Request
from ..table import Table
from .points import LeftOut, Points, attach_points, read_points


def _copied_columns(request: Request) -> tuple[str, ...]:
    """Check the criteria, and name all the places' columns if RESULTS is to copy them."""
    criterion_fields(request)
    return request.header(POIS).names if request.wants("RESULTS") else ()


POIS = Layer(
    "POIS",
    "Places",
    "Points or polygons, one place a feature.",
    shapes=(Shape.POINT, Shape.POLYGON),
    most_rows=lambda: limits.PLACES,
    is_published=True,
    more_columns=_copied_columns,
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
PARAMETERS: Parameters = (POIS, POI_ID)
CRITERIA: Parameters = (HIGHER_FIELDS, LOWER_FIELDS)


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
    ranked = _id_order(points)
    if not len(ranked):
        raise POIS.error("the layer holds no places.")
    position = np.full(len(points), -1, dtype=np.int64)
    position[ranked] = np.arange(len(ranked))
    order = slice(None) if (position == np.arange(len(position))).all() else ranked
    criteria, bad_cells = {}, []
    for name, (column, sign) in criterion_fields(request).items():
        progress.at()
        values, bad = column_numbers(table[column].values, name)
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


def _id_order(points: Points) -> Ints:
    """Return the rows that have an id, in its order."""
    ids, blank = points.ids.values, points.ids.is_blank()
    if (blank & np.isfinite(points.xy[:, 0])).any():
        raise POI_ID.error("some places have no id. Fill them in, or leave POI_ID empty.")
    named = np.flatnonzero(~blank)
    try:
        order = named[np.argsort(ids[named], kind="stable")]
    except TypeError as error:
        raise POI_ID.error("the ids are of mixed types. Make them all text or numbers.") from error
    repeated = ids[order[1:]] == ids[order[:-1]]
    if repeated.any():
        value = ids[order[repeated.argmax()]]
        raise POI_ID.error(f"the id {quote(value)} is repeated. Choose a field that is unique.")
    return order
