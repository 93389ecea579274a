"""The outputs of access: OUTPUT on the origins, and PLACES."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..arrays import Bools, CostArray, Floats
from ..inputs.demand import Demand
from ..inputs.points import Points
from ..network.network import NOWHERE
from ..planning.access import Assignment, Catchments
from ..runs.outputs import LayerOutput
from ..runs.parameters import Shape
from ..table import Column, Crs, Table, point_table, reals

OUTPUT = LayerOutput(
    "OUTPUT",
    "Access",
    "Each origin with its nearest place however far, the supply within MAX_COST, and its score. "
    "All are null for an origin that is off the roads.",
    shape=Shape.ANY,
    columns="origin_id, poi_id, cost, reach, score",
    style="access",
    copies="ORIGINS",
)
PLACES = LayerOutput(
    "PLACES",
    "People served",
    "Each place with the people for whom it is the nearest, their mean cost, and the demand "
    "within MAX_COST that shares its supply.",
    shape=Shape.POINT,
    columns="poi_id, people, mean_cost, demand",
    style="served",
)


def costs(name: str, cost: CostArray) -> Column:
    """Make a column of costs, with null where there is no way."""
    return reals(name, np.where(cost < np.inf, cost, np.nan))


def origins_table(
    source: Table, demand: Demand, places: Points, sent: Assignment, found: Catchments
) -> Table:
    """Return a row for every origin, on its own geometry."""
    unknown = demand.spots == NOWHERE
    columns = [
        demand.points.id_column("origin_id"),
        places.id_or_null("poi_id", sent.place),
        costs("cost", sent.cost),
        reals("reach", np.where(unknown, np.nan, found.reach)),
        reals("score", np.where(unknown, np.nan, found.score)),
    ]
    return Table(columns, source.geometry, source.crs)


def places_table(
    places: Points, people: Floats, sent: Assignment, found: Catchments, crs: Crs | None
) -> Table:
    """Return a point for every place."""
    load, mean_cost = sent.loads(people, len(places))
    columns = [
        places.id_column("poi_id"),
        reals("people", load),
        reals("mean_cost", mean_cost),
        reals("demand", found.demand),
    ]
    return point_table(columns, places.xy_in(crs), crs)


def access_facts(
    demand: Demand, sent: Assignment, found: Catchments, limit: float
) -> dict[str, Any]:
    """Return the averages that the map's classes are measured against.

    People with no supply have a class of their own. In the average they would make all the rest
    look well served.
    """

    def mean(values: Floats, counted: Bools) -> float:
        people = demand.people[counted]
        return float((people * values[counted]).sum() / (people.sum() or 1.0))

    return {
        "limit": limit,
        "mean_score": mean(found.score, found.score > 0),
        "mean_cost": mean(sent.cost, sent.cost < np.inf),
    }
