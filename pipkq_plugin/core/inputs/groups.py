"""Stage 2's parameters."""

from __future__ import annotations

from .. import limits
from ..grouping.groups import GroupingOptions
from ..runs.parameters import Choice, Integer, Number, Parameters
from ..runs.request import Request

GROUP_RADIUS = Number(
    "GROUP_RADIUS",
    "Group radius by road (m)",
    "People with one priority join a seed this far away; with related priorities, less far.",
    default=GroupingOptions.radius,
    most=40_000_000,
    advanced=True,
)
MIN_GROUP_SIZE = Integer(
    "MIN_GROUP_SIZE",
    "Smallest group (people)",
    "Smaller groups are dissolved. A private run uses at least 80 / epsilon.",
    default=int(GroupingOptions.smallest),
    least=1,
    most=limits.USERS,
    advanced=True,
)
CENTRE = Choice(
    "CENTRE",
    "Centre of a group",
    "The centre then moves to the nearest road that connects to the members.",
    options={"circle": "Centre of the enclosing circle", "mean": "Mean of the members"},
    advanced=True,
)
PARAMETERS: Parameters = (GROUP_RADIUS, MIN_GROUP_SIZE)


def grouping_options(request: Request) -> GroupingOptions:
    """Read the parameters. A job without CENTRE takes the mean."""
    enclosing = request.takes(CENTRE) and request[CENTRE] == 0
    return GroupingOptions(request[GROUP_RADIUS], request[MIN_GROUP_SIZE], enclosing)
