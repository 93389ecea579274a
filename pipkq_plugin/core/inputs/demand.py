"""Origins that stand for people, and places that offer a supply."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Spots
from ..network.network import NOWHERE
from ..parsing.values import column_numbers, quote
from ..progress import Progress
from ..runs.parameters import Field
from ..runs.request import Request
from ..table import Table
from .origins import ORIGINS, read_origins
from .points import LeftOut, Points, attach_points, of_stand_ins
from .roads import RoadNetwork

WEIGHT_FIELD = Field(
    "WEIGHT_FIELD",
    "People at each origin",
    "A field of numbers, zero or more. Each origin is one person without it.",
    of="ORIGINS",
    guess=of_stand_ins("weight"),
)
SUPPLY_FIELD = Field(
    "SUPPLY_FIELD",
    "Supply at each place (doctors, seats, ...)",
    "A field of numbers, zero or more. Each place counts as one without it.",
    of="POIS",
)


@dataclass(frozen=True)
class Demand:
    """The origins in the order of their rows, with each one's spot and people."""

    points: Points
    spots: Spots
    people: Floats

    def leave_out(self, reached: Bools, left_out: LeftOut) -> float:
        """Note the origins that reach no place, and return their people, off the roads or on."""
        left_out.add(self.points.take(~reached & (self.spots != NOWHERE)), "no way to any place")
        lost = float(self.people[~reached].sum())
        if lost:
            left_out.log.warn(
                f"ORIGINS: {lost:,.10g} of {self.people.sum():,.10g} people reach no place, and "
                "are in no total or mean. UNMATCHED shows where they are."
            )
        return lost


def load_demand(
    request: Request, roads: RoadNetwork, left_out: LeftOut, progress: Progress
) -> Demand:
    """Read the origins and their people, and attach them. One must be near the roads."""
    points = read_origins(request)
    if not len(points):
        raise ORIGINS.error("the layer is empty.")
    people = read_amounts(request[ORIGINS], points, WEIGHT_FIELD, request[WEIGHT_FIELD])
    spots, _ = attach_points(roads.snapper, points, left_out, progress)
    if (spots == NOWHERE).all():
        raise ORIGINS.error("none is within POINT_TOLERANCE of a road. Check the layers' CRSs.")
    return Demand(points, spots, people)


def read_amounts(table: Table, points: Points, parameter: Field, name: str) -> Floats:
    """Return a number of zero or more for each point, from the column `name` or else 1.

    A blank is refused, since reading it as 0 or as 1 would each be a guess. A row that has no
    position either, as at the end of a spreadsheet, counts for nothing.
    """
    if not name:
        return np.ones(len(points))
    cells = table[name].values[points.rows]
    amounts, bad_cells = column_numbers(cells, name)
    if bad_cells:
        raise parameter.error(
            f"column {quote(name)} holds {quote(bad_cells[0].value)}. Give every row a plain "
            "number, with no unit or thousands separator."
        )
    amounts[np.isnan(amounts) & np.isnan(points.xy[:, 0])] = 0
    for fault, wrong in (("no number", np.isnan(amounts)), ("a negative number", amounts < 0)):
        if wrong.any():
            raise parameter.error(
                f"column {quote(name)} holds {fault} in {wrong.sum():,} of {len(wrong):,} rows, "
                f"first for the id {quote(points.ids.values[wrong.argmax()])}. Put 0 or more "
                "there, or filter those rows out."
            )
    return amounts
