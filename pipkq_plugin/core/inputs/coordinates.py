"""Positions that a table gives in two of its columns."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..errors import PipkqError
from ..geometry import LineGeometry, PointGeometry
from ..parsing.positions import lon_lat_columns
from ..parsing.values import cell_numbers
from ..runs.parameters import CrsChoice, Field
from ..runs.request import Request
from ..table import Header, Table, frame_of
from .points import read_points


@dataclass(frozen=True)
class Coordinates:
    """One layer's parameters for X, Y and their CRS."""

    x: Field
    y: Field
    crs: CrsChoice

    @classmethod
    def of(cls, layer: str, prefix: str, whose: str, *, advanced: bool = True) -> Coordinates:
        """Declare them for a layer's id. `prefix` starts their ids, and `whose` their labels."""
        hint = "For a table without geometry. Columns named lon and lat, or in full, are found."
        x, y = (
            Field(
                f"{prefix}{axis}_FIELD",
                f"{whose} {axis} ({word}) field",
                hint,
                of=layer,
                advanced=advanced,
                guess=partial(_by_name, number),
            )
            for number, (axis, word) in enumerate((("X", "longitude"), ("Y", "latitude")))
        )
        label, hint = f"CRS of the {whose.lower()} X and Y", "For a table without geometry."
        crs = CrsChoice(f"{prefix}XY_CRS", label, hint, default="EPSG:4326", advanced=True)
        return cls(x, y, crs)

    @property
    def parameters(self) -> tuple[Field, Field, CrsChoice]:
        """The three, in the dialog's order."""
        return self.x, self.y, self.crs

    def check(self, request: Request, other_way: str = "") -> None:
        """Refuse a layer that has no positions, or only one of the two columns."""
        header, x, y = request.headers[self.x.of], request[self.x], request[self.y]
        if (x and y) or (header.has_geometry and not (x or y)):
            return
        if not request.takes(self.x):
            raise PipkqError(f"{self.x.of}: the layer has no geometry. Make a point layer from it.")
        why = "one of them is set" if x or y else f"{self.x.of} is a table without geometry"
        raise PipkqError(
            f"{self.x.id}, {self.y.id}: choose both, as {why}.{other_way}{header.advice}"
        )

    def locate(self, request: Request, table: Table) -> Table:
        """Give a table the points in its X and Y columns, if it has those. Each is read alone."""
        if not request[self.x]:
            return table
        axes = [cell_numbers(table[request[axis]].values) for axis in (self.x, self.y)]
        frame_of(request[self.crs], self.crs.id)
        return replace(table, geometry=PointGeometry(np.column_stack(axes)), crs=request[self.crs])

    def locate_public(self, request: Request, table: Table) -> Table:
        """Locate a table that need not be kept secret, and refuse one without positions."""
        self.check(request)
        located = self.locate(request, table)
        if isinstance(located.geometry, LineGeometry):
            raise PipkqError(f"{self.x.of}: the layer holds lines. Choose points or polygons.")
        if located is not table and len(table) and np.isnan(read_points(located).space).all():
            raise self.no_positions()
        return located

    def no_positions(self) -> PipkqError:
        """Return the error for columns in which no row has a position."""
        return PipkqError(
            f"{self.x.id}, {self.y.id}: no row has a position. Check that they hold numbers, are "
            f"not swapped, and are in {self.crs.id}."
        )


def _by_name(axis: int, header: Header) -> str:
    found = None if header.has_geometry else lon_lat_columns(header.names)
    return found[axis] if found else ""
