"""Closing the last of the gap with HiGHS, on what the bound leaves undecided."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from ...arrays import Floats, Ints, run_starts
from ...progress import Progress
from .bound import Bound
from .problem import Problem

MOST_CELLS = 5_000_000  # undecided candidates times demands that are worth a look
# HiGHS solves a model of so many pairs in a small part of its time; more, if each demand has few.
FEW_PAIRS, MOST_PAIRS, PAIRS_A_DEMAND = 2_000, 6_000, 6
SECONDS = 0.9  # in older scipy it holds Python's lock, and Cancel has to wait


def few_pairs(problem: Problem) -> int:
    """Return the size of a `Remainder` that HiGHS settles sooner than anything else would."""
    return min(max(FEW_PAIRS, PAIRS_A_DEMAND * len(problem.weight)), MOST_PAIRS)


@dataclass(frozen=True)
class Remainder:
    """A smaller problem that holds every choice better than the one in hand.

    Such a choice has all the `certain` candidates and otherwise only `free` ones, whose `cost` is
    shaped (free, demands). `pairs` counts the costs under a ceiling, and so sizes the model.
    """

    certain: Ints
    free: Ints
    cost: Floats
    ceiling: Floats
    pairs: int

    @classmethod
    def of(cls, problem: Problem, total: float, bound: Bound) -> Remainder | None:
        """Return what a bound leaves undecided below `total`, or None if that is far too much."""
        count, slack = len(bound.sites), total - bound.value + 1e-9 * total
        # Forcing a candidate in or out raises the bound by the change in the savings. Where that
        # takes it past the total, no better choice does so. The same holds for what a demand pays.
        ranked = np.sort(bound.merit)[::-1]
        certain = np.flatnonzero(bound.merit > ranked[count] + slack)
        free = np.setdiff1d(np.flatnonzero(bound.merit >= ranked[count - 1] - slack), certain)
        if len(free) * len(problem.weight) > MOST_CELLS:
            return None
        most = np.divide(
            slack, problem.weight, out=np.zeros(len(bound.level)), where=problem.weight > 0
        )
        ceiling = np.minimum(problem.paid(certain), bound.level + most)
        cost = problem.columns(free).astype(np.float64)
        return cls(certain, free, cost, ceiling, int((cost < ceiling).sum()))

    def settle(self, problem: Problem, sites: Ints, progress: Progress) -> tuple[Ints, float]:
        """Return sites at least as good as those given, and a bound; minus infinity for none."""
        total, wanted = problem.total(sites), len(sites) - len(self.certain)
        if wanted:
            picked, least = progress.await_call(
                lambda: _solve(self.cost, problem.weight, self.ceiling, wanted, total)
            )
        else:
            picked, least = self.free[:0], problem.total(self.certain)
        if len(picked) == wanted:
            found = np.concatenate([self.certain, self.free[picked]])
            sites = min(sites, found, key=problem.total)
        return sites, min(least, total)


def _solve(
    cost: Floats, weight: Floats, ceiling: Floats, count: int, scale: float
) -> tuple[Ints, float]:
    """Return the best rows of a (candidates, demands) matrix, if any were found, and a bound.

    In this model (Elloumi's) a demand climbs a ladder of its distinct costs. It has a variable for
    each rung, which is 1 if no site that cheap is open, and then pays for the step to the next.
    """
    from scipy.optimize import Bounds, LinearConstraint, milp  # noqa: PLC0415 - slows QGIS's start

    site, demand = np.nonzero((cost < ceiling) & (weight > 0))
    order = np.lexsort((cost[site, demand], demand))
    site, demand = site[order], demand[order]
    new_rung = run_starts(demand, cost[site, demand])
    rung, owner, height = np.cumsum(new_rung) - 1, demand[new_rung], cost[site, demand][new_rung]
    lowest = run_starts(owner)
    rise = np.where(np.roll(lowest, -1), ceiling[owner], np.roll(height, -1)) - height
    floor = ceiling.copy()
    floor[owner[lowest]] = height[lowest]

    # For each rung: its sites + its variable >= the variable of the rung below, or 1.
    sites, each, upper = len(cost), np.arange(len(owner)), np.flatnonzero(~lowest)
    rows = np.concatenate([rung, each, upper]).astype(np.int32)
    columns = np.concatenate([site, sites + each, sites + upper - 1]).astype(np.int32)
    signs = np.concatenate([np.ones(len(rung) + len(each)), -np.ones(len(upper))])
    ladders = coo_array((signs, (rows, columns)), shape=(len(each), sites + len(each)))
    is_site = np.arange(sites + len(each)) < sites
    unit = scale / 1e6  # HiGHS's tolerances are absolute
    result = milp(
        np.concatenate([np.zeros(sites), weight[owner] * rise / unit]),
        constraints=[
            LinearConstraint(ladders, lowest.astype(float)),
            LinearConstraint(is_site[None].astype(float), count, count),
        ],
        integrality=is_site,
        bounds=Bounds(0, 1),
        options={"time_limit": SECONDS, "mip_rel_gap": 0},
    )
    if result.x is None:
        return site[:0], -np.inf
    least = result.mip_dual_bound * unit + float((weight * floor).sum())
    return np.flatnonzero(result.x[:sites] > 0.5), least
