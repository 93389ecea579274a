"""Places whose attributes are the secret, read in an order that cannot depend on it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import shapely

from .. import limits
from ..arrays import Floats, Ints
from ..parsing.values import (
    BLANK_WORDS,
    as_text,
    bare_number,
    cell_numbers,
    fold,
    quote,
    secret_number,
)
from ..privacy.guards import is_row_number
from ..privacy.places import Bounds
from ..progress import Progress
from ..runs.parameters import Fields, Layer, Matrix, Parameters, Shape
from ..runs.request import Request
from ..table import Table, reals
from .points import read_points

POIS = Layer(
    "POIS",
    "Places",
    "Their existence and positions count as public.",
    shapes=(Shape.POINT, Shape.POLYGON),
    most_rows=lambda: limits.PLACES,
    as_text=True,
    more_columns=lambda request: declared_secrets(request)[0],
)
BOUNDS = Matrix(
    "BOUNDS",
    "Confidential fields",
    "A row for each field. Values outside its bounds are clamped.",
    headers=("Field", "Worst value", "Best value"),
    optional=False,
)
KEEP_FIELDS = Fields(
    "KEEP_FIELDS",
    "Public fields to keep",
    "These are copied with no noise. A row number, such as fid or OBJECTID, is never kept.",
    of="POIS",
)
PARAMETERS: Parameters = (POIS, BOUNDS, KEEP_FIELDS)


@dataclass(frozen=True)
class PublicPlaces:
    """All that is public about the places, sorted. `kind` numbers the rows that look the same."""

    table: Table
    kind: Ints
    space: Floats

    def with_values(self, names: list[str], noisy: Floats) -> Table:
        """Add the noisy values, a column for each name. They alone order rows that look alike."""
        noisy = noisy[np.lexsort((*noisy.T, self.kind))]
        columns = [reals(name, values) for name, values in zip(names, noisy.T, strict=True)]
        return replace(self.table, columns=[*self.table.columns, *columns])


def declared_secrets(request: Request) -> tuple[list[str], Bounds]:
    """Return the confidential columns, and their bounds."""
    header, rows = request.header(POIS), request[BOUNDS]
    names = [header.require(as_text(row[0]), BOUNDS.id) for row in rows]
    if not names or len(set(names)) < len(names):
        raise BOUNDS.error("list each confidential field once, with its worst and best value.")
    for name in set(names) & set(request[KEEP_FIELDS]):
        raise KEEP_FIELDS.error(f"{quote(name)} is in BOUNDS too, so it cannot be kept as it is.")
    worst, best = (np.array([bare_number(fold(row[n])) for row in rows]) for n in (1, 2))
    if not (np.abs(best - worst) > 0).all():
        raise BOUNDS.error("each field's worst and best must be two different numbers.")
    limits.check(len(names), limits.ITEMS, "fields in BOUNDS", "List fewer.")
    return names, Bounds(worst, best)


def read_secrets(request: Request, log: Progress) -> tuple[PublicPlaces, Floats]:
    """Return the public part, and the secret values: a row a place, and NaN for none."""
    table, (names, bounds) = request[POIS], declared_secrets(request)
    points = read_points(table)
    if not len(table) or table.geometry is None:
        raise POIS.error("the layer holds no places.")
    kept = []
    for name in request[KEEP_FIELDS]:
        if is_row_number(table.header, name):
            log.warn(
                f"KEEP_FIELDS: {quote(name)} is left out, as the order of the rows could give the "
                "secret away."
            )
        else:
            kept.append(table[name])

    looks = list(
        zip(
            np.nan_to_num(points.xy, nan=np.inf).tolist(),
            (wkb or b"" for wkb in shapely.to_wkb(table.geometry.shapes()).tolist()),
            *([(cell is None, str(cell)) for cell in column.values.tolist()] for column in kept),
            strict=True,
        )
    )
    order = sorted(range(len(looks)), key=looks.__getitem__)
    kind = np.cumsum(
        [looks[row] != looks[before] for row, before in zip(order, order[:1] + order, strict=False)]
    )

    values = np.empty((len(table), len(names)))
    for number, name in enumerate(names):
        cells, worst, best = table[name].values, bounds.worst[number], bounds.best[number]
        values[:, number] = cell_numbers(cells, partial(secret_number, worst=worst, best=best))
        if any(fold(cell) not in BLANK_WORDS for cell in cells[np.isnan(values[:, number])]):
            log.warn(
                f"POIS: column {quote(name)} has cells that cannot be read, which count as the "
                "worst value."
            )
    rows = np.array(order, dtype=np.int64)
    public = Table([each.take(rows) for each in kept], table.geometry.take(rows), table.crs)
    return PublicPlaces(public, kind, points.space[rows]), values[rows]
