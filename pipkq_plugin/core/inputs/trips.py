"""The parameters that bound a search."""

from __future__ import annotations

import math

from .. import limits
from ..runs.parameters import Choice, Integer, OptionalNumber
from ..runs.request import Request

K = Integer(
    "K",
    "Number of places (k)",
    "Fewer are given where fewer can be reached.",
    default=10,
    least=1,
    most=limits.K,
)
MAX_COST = OptionalNumber(
    "MAX_COST",
    "Greatest cost (metres, minutes or the cost field's unit)",
    "Places that cost more are out of reach. Leave it unset for no limit.",
)
TRAVEL = Choice(
    "TRAVEL",
    "Direction of travel",
    "It makes a difference only with one-way roads.",
    options={"to": "To the place", "from": "From the place"},
)


def max_cost(request: Request) -> float:
    """Return MAX_COST, which is infinite if it is unset."""
    limit = request[MAX_COST]
    return math.inf if limit is None else limit


def starts_at_place(request: Request) -> bool:
    """Say whether trips go from the place."""
    return request[TRAVEL] == 1
