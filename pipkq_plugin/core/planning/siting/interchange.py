"""Good sites, quickly: add the best one at a time, then swap open for closed while that helps."""

from __future__ import annotations

import numpy as np
from scipy.sparse import csc_array

from ...arrays import Floats, Ints
from ...progress import Progress
from .problem import Problem

NOISE = 1e-12  # a swap must save this share of the total, so that rounding cannot make it cycle
FIRST_LOOK = 8  # candidates whose savings are refreshed before all of them are


def add_sites(
    problem: Problem, sites: Ints, count: int, progress: Progress, among: Ints | None = None
) -> Ints:
    """Append `count` sites, each the one that then saves most, from `among` or all candidates."""
    paid, chosen = problem.paid(sites), sites.tolist()
    saving = np.full(problem.candidates, -np.inf)
    saving[slice(None) if among is None else among] = np.inf
    saving[sites] = -np.inf
    for step in range(count):
        progress.at(step / count)
        # Savings only shrink as sites open. So a fresh one that beats all stale ones is the best.
        fresh = np.argsort(-saving, kind="stable")[:FIRST_LOOK]
        fresh = fresh[saving[fresh] >= 0]
        gained = np.maximum(paid - problem.columns(fresh), 0)
        saving[fresh] = np.einsum("ji,i->j", gained, problem.weight)
        if saving.argmax() not in fresh:
            saving = np.where(saving < 0, saving, problem.savings(paid, precise=not chosen))
        best = int(saving.argmax())
        chosen.append(best)
        saving[best] = -np.inf
        paid = np.minimum(paid, problem.columns(np.array([best]))[0])
    return np.array(chosen, dtype=np.int64)


def swap_sites(problem: Problem, sites: Ints, progress: Progress) -> Ints:
    """Improve sites until no swap of one of them for another candidate lowers the total.

    One pass prices every swap (Resende and Werneck's fast interchange). Each site's best swap is
    then tried in turn, and checked afresh, since the swaps before it may have spoilt it.
    """
    sites, improved = sites.copy(), True
    # The ceiling is one more site, which is never closed.
    costs = np.vstack([problem.columns(sites), problem.ceiling])
    nearest, first, second = _two_cheapest(costs)
    total = problem.weigh(first)
    while improved:
        progress.at()
        profit, improved = _profits(problem, len(sites), nearest, first, second), False
        rival, best = profit.argmax(axis=1), profit.max(axis=1)
        for slot in np.argsort(-best, kind="stable")[: (best > NOISE * total).sum()].tolist():
            cost = problem.columns(rival[slot : slot + 1])[0]
            after = problem.weigh(np.minimum(cost, np.where(nearest == slot, second, first)))
            if after < total * (1 - NOISE):
                moved = np.flatnonzero((costs[slot] <= second) | (cost < second))
                sites[slot], costs[slot], total, improved = rival[slot], cost, after, True
                nearest[moved], first[moved], second[moved] = _two_cheapest(costs[:, moved])
                progress.at()
    return sites


def _two_cheapest(costs: Floats) -> tuple[Ints, Floats, Floats]:
    """Return each column's cheapest row, that cost, and the next; at most that of the last row."""
    nearest, each = costs.argmin(axis=0), np.arange(costs.shape[1])
    others = costs.copy()
    others[nearest, each] = costs[-1]
    return nearest, costs[nearest, each], others.min(axis=0)


def _profits(problem: Problem, count: int, nearest: Ints, first: Floats, second: Floats) -> Floats:
    """Return what closing each site and opening each candidate saves: (sites, candidates).

    Closing a site sends its demands to their second choice, and a candidate that is cheaper than
    that wins some of the loss back.
    """
    lost = np.bincount(nearest, problem.weight * (second - first), count + 1)
    profit = problem.savings(first) - lost[:, None]
    low, high, weight = (
        each.astype(problem.cost.dtype) for each in (first, second, problem.weight)
    )
    for rows, candidates, cost in problem.below(second):
        slots, slot = np.unique(nearest[rows], return_inverse=True)
        by_slot = csc_array((weight[rows], slot, np.arange(len(slot) + 1)))
        won_back = high[rows] - np.minimum(np.maximum(cost, low[rows]), high[rows])
        profit[np.ix_(slots, candidates)] += by_slot @ won_back.T
    return profit[:count]
