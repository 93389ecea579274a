"""Stage 3's parameters."""

from __future__ import annotations

from dataclasses import replace

from .. import limits
from ..runs.parameters import Choice, Integer, Number, Parameters
from ..runs.request import Request
from ..selection.select import Order, SelectionOptions
from .names import POI_NAME
from .trips import MAX_COST, K, max_cost

POOL = Integer(
    "POOL",
    "Candidate pool (times k)",
    "This many times k of the cheapest places are always candidates, and twice as many for a "
    "best match. A larger pool makes a long trip count for less.",
    default=SelectionOptions.pool,
    least=1,
    most=limits.POOL,
    advanced=True,
)
RELAXATION = Number(
    "RELAXATION",
    "Relaxation (0 to 1)",
    "How much worse a place may be on a group's last priority, as a share of that item's spread, "
    "and still beat another.",
    default=SelectionOptions.relaxation,
    most=1,
    advanced=True,
)
ORDER = Choice(
    "ORDER",
    "How places are ranked",
    "Best match weighs what the group cares about against the trip. The other two list all the "
    "unbeaten places first, and may reach as far as the group's radius.",
    options={
        "nearest": "Unbeaten places, nearest first",
        "preference": "Unbeaten places, by preference",
        "best_match": "Best match",
    },
    default=int(SelectionOptions.order),
    advanced=True,
)
PARAMETERS: Parameters = (POI_NAME, K, POOL, RELAXATION, replace(MAX_COST, advanced=True), ORDER)


def selection_options(request: Request) -> SelectionOptions:
    """Read the parameters."""
    return SelectionOptions(
        k=request[K],
        pool=request[POOL],
        relaxation=request[RELAXATION],
        max_cost=max_cost(request),
        order=Order(request[ORDER]),
    )
