"""The outputs of choosesites."""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from ..arrays import Floats, count_up, sum_by
from ..inputs.demand import Demand
from ..inputs.points import Points
from ..network.voronoi import NOBODY
from ..planning.plan import Plan
from ..runs.outputs import LayerOutput, NumberOutput, ReportOutput
from ..runs.parameters import Shape
from ..table import Crs, Table, integers, point_table, reals
from .access import costs

SITES = LayerOutput(
    "SITES",
    "Chosen sites",
    "Each new site with the people for whom it is the nearest, their mean cost and those within "
    "MAX_COST. The gain is the cost saved, or the people newly covered, over the sites of lower "
    "rank.",
    shape=Shape.POINT,
    columns="site_id, people, mean_cost, covered, rank, gain",
    style="sites",
)
ASSIGNED = LayerOutput(
    "ASSIGNED",
    "Origins and their places",
    "Each origin with its nearest new site or, if that is no nearer, its existing place, and its "
    "cost with and without the new sites.",
    shape=Shape.ANY,
    columns="origin_id, site_id, poi_id, cost, old_cost",
    style="assigned",
    copies="ORIGINS",
    by_default=False,
)
REPORT = ReportOutput(
    "REPORT", "Siting report", "The sites, how good they are proved to be, and what each gains."
)
TOTAL_COST = NumberOutput(
    "TOTAL_COST", "Total cost", "People times the cost to their nearest place, old or new."
)
COVERED = NumberOutput(
    "COVERED",
    "People covered",
    "Those within MAX_COST of a place or, without it, all who reach one.",
)
GAP = NumberOutput(
    "GAP",
    "Gap to the proved bound",
    "The share by which other candidates could at most do better. 0 proves the choice the best.",
)
UNREACHED = NumberOutput(
    "UNREACHED", "People who reach no place", "They are off the roads or cut off, and in no total."
)


def gains(plan: Plan, *, cover: bool) -> Floats:
    """Return what each chosen and further site adds. Totals over different people give NaN."""
    return np.array(
        [
            new.covered - old.covered
            if cover
            else old.total_cost - new.total_cost
            if new.reached == old.reached
            else np.nan
            for old, new in pairwise(plan.steps)
        ]
    )


def sites_table(
    plan: Plan,
    candidates: Points,
    existing: int,
    people: Floats,
    limit: float,
    crs: Crs | None,
    *,
    cover: bool,
) -> Table:
    """Return the chosen sites in their order. `existing` is the number of places before them."""
    sites, sent = plan.choice.sites, plan.after
    load, mean_cost = sent.loads(people, existing + len(sites))
    near = (sent.place != NOBODY) & (sent.cost <= limit)
    columns = [
        candidates.id_column("site_id", sites),
        reals("people", load[existing:]),
        reals("mean_cost", mean_cost[existing:]),
        reals("covered", sum_by(sent.place[near], people[near], len(load))[existing:]),
        integers("rank", count_up(len(sites)) + 1),
        reals("gain", gains(plan, cover=cover)[: len(sites)]),
    ]
    return point_table(columns, candidates.xy_in(crs, sites), crs)


def assigned_table(
    plan: Plan, source: Table, demand: Demand, candidates: Points, existing: Points
) -> Table:
    """Return a row for every origin, on its own geometry."""
    place = plan.after.place
    is_new = place >= len(existing)
    site = np.where(is_new, plan.choice.sites[np.maximum(place - len(existing), 0)], NOBODY)
    columns = [
        demand.points.id_column("origin_id"),
        candidates.id_or_null("site_id", site),
        existing.id_or_null("poi_id", np.where(is_new, NOBODY, place)),
        costs("cost", plan.after.cost),
        costs("old_cost", plan.before.cost),
    ]
    return Table(columns, source.geometry, source.crs)
