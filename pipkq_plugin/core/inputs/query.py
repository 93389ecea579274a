"""The public side of a query, which the exact query, the private one and its preview share."""

from __future__ import annotations

from ..errors import PipkqError
from ..pipeline import Query
from ..privacy import spending
from ..privacy.allocation import Allocation
from ..privacy.guards import ONE_ROW_EACH
from ..progress import Progress
from ..runs.parameters import Choice, Parameters
from ..runs.request import Request
from . import completion, groups, places, roads, selection, users
from .places import Places
from .points import LeftOut
from .roads import RoadNetwork

ALLOCATION = Choice(
    "ALLOCATION",
    "Split of the budget among groups",
    "All are private. The last four are the paper's, and are noisier.",
    options={
        "parallel": "Parallel (most accurate)",
        "weighted": "Weighted by support",
        "uniform": "Uniform",
        "arithmetic": "Arithmetic series",
        "geometric": "Geometric series",
    },
    default=int(Allocation.PARALLEL),
    advanced=True,
)
_PUBLIC: Parameters = (*roads.PARAMETERS, *places.PARAMETERS, *places.CRITERIA)
_STAGES: Parameters = (*completion.PARAMETERS, *groups.PARAMETERS)
EXACT_PARAMETERS: Parameters = (
    *_PUBLIC,
    *users.PARAMETERS,
    *_STAGES,
    groups.CENTRE,
    *selection.PARAMETERS,
)
PRIVATE_PARAMETERS: Parameters = (
    *_PUBLIC,
    users.USERS,
    users.USER_ID,
    ONE_ROW_EACH,
    *users.READING,
    *_STAGES,
    *selection.PARAMETERS,
    *spending.PARAMETERS,
    ALLOCATION,
)


def check_criteria(request: Request) -> None:
    """Refuse a query without a criterion."""
    if not places.criterion_fields(request):
        raise PipkqError(
            "HIGHER_FIELDS, LOWER_FIELDS: choose at least one criterion, or use pipkq:nearest."
        )


def load_query(
    request: Request, left_out: LeftOut, progress: Progress, *, select: bool
) -> tuple[Query, RoadNetwork, Places]:
    """Build the network and attach the places. Stage 3 will be run only if `select`."""
    network = roads.load_network(request, progress.part(0, 0.6))
    found, spots, _ = places.load_places(request, network.snapper, left_out, progress.part(0.6, 1))
    query = Query(
        network.snapper,
        spots,
        found.criteria,
        completion.completion_options(request),
        groups.grouping_options(request),
        selection.selection_options(request) if select else None,
    )
    return query, network, found
