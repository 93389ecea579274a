"""The two goals of siting, on a plain cost matrix.

In both, `cost` is shaped (demands, candidates) and is infinite where there is no way; float32
halves the memory. `weight` is each demand's people, zero or more. `existing` is each demand's cost
to the nearest place that is open already, or infinity. `count` is from 1 to the candidates' number.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...progress import SILENT, Progress
from .interchange import add_sites, swap_sites
from .problem import Problem
from .search import solve

FURTHER = 3  # sites past those asked for, to show what they would gain
HARSHEST = 1e7  # the most times the dearest trip that being left out may cost, or rounding tells
ROUNDING = 1e-3  # of a person
TIE_BREAK = 1e-4  # the share of a person that the dearest covered trip counts for


@dataclass(frozen=True)
class Choice:
    """Columns of the cost matrix, and how good they are.

    Attributes
    ----------
    sites
        The chosen candidates, each gaining most once those before it are open.
    further
        The few that would then gain most, in the same way.
    value, bound
        The total cost and one that no choice can go below, or the people covered and a number that
        no choice can exceed.
    """

    sites: Ints
    further: Ints
    value: float
    bound: float

    @property
    def gap(self) -> float:
        """The most by which the value can be off the best, as a share of the larger of the two."""
        return abs(self.value - self.bound) / (max(self.value, self.bound) or 1.0)


def least_total_cost(
    cost: Floats, weight: Floats, existing: Floats, count: int, progress: Progress = SILENT
) -> Choice:
    """Minimise the people's total cost to their nearest place (the p-median problem).

    Reaching as many people as possible comes first. The total is over those who are reached, and
    the bound holds for every choice that reaches as many.
    """
    dearest = cost.max(axis=1, where=np.isfinite(cost), initial=-1).astype(np.float64)
    weight = np.where((dearest >= 0) | np.isfinite(existing), weight, 0.0)
    # Leaving out even the lightest demand must cost more than all the trips together.
    lightest = float(weight.min(where=weight > 0, initial=np.inf))
    harshness = min(float(weight.sum()) / lightest, HARSHEST) + 1
    longest = max(dearest.max(), existing.max(where=np.isfinite(existing), initial=0)) or 1.0
    penalty = float(cost.dtype.type(2 * harshness * longest))
    ceiling = np.where(np.isfinite(existing), existing, penalty)
    problem = Problem.of(cost, weight, ceiling, progress.part(0, 0.1))
    sites, bound = solve(problem, count, progress.part(0.1, 0.97))
    paid = problem.paid(sites)
    value = problem.weigh(np.where(paid < penalty, paid, 0))
    bound = max(value - (problem.total(sites) - bound), 0.0)
    return Choice(*_in_order(problem, sites, progress.part(0.97, 1)), value, bound)


def most_covered(
    cost: Floats,
    weight: Floats,
    existing: Floats,
    count: int,
    limit: float,
    progress: Progress = SILENT,
) -> Choice:
    """Maximise the people with a place within `limit` (the maximal covering problem).

    Many choices may cover as many, so a second search shortens the trips, if that loses nobody.
    """
    kind = cost.dtype.type

    def is_missed(costs: Floats) -> Floats:
        return (costs > costs.dtype.type(limit)).astype(kind)

    def with_tie_break(costs: Floats) -> Floats:
        trip = np.minimum(costs, limit) * (TIE_BREAK / (limit or 1.0))
        return np.maximum(is_missed(costs), trip).astype(kind)

    def covered(sites: Ints) -> float:
        missed = is_missed(cost[:, sites].min(axis=1)) * is_missed(existing)
        return float(weight[missed == 0].sum())

    problem = Problem.of(cost, weight, is_missed(existing), progress.part(0, 0.1), is_missed)
    sites, least_missed = solve(problem, count, progress.part(0.1, 0.8))
    bound = covered(sites) + (problem.total(sites) - least_missed)
    if (weight % 1 == 0).all():  # then only whole people can be covered
        bound = float(np.floor(bound + ROUNDING))
    covers_all = problem.total(sites) == 0
    del problem  # two of them need not fit in memory
    ceiling = with_tie_break(existing)
    problem = Problem.of(cost, weight, ceiling, progress.part(0.8, 0.9), with_tie_break)
    part = progress.part(0.9, 0.97)
    shorter = solve(problem, count, part)[0] if covers_all else swap_sites(problem, sites, part)
    sites = max(shorter, sites, key=covered)
    value = covered(sites)
    return Choice(*_in_order(problem, sites, progress.part(0.97, 1)), value, max(bound, value))


def _in_order(problem: Problem, sites: Ints, progress: Progress) -> tuple[Ints, Ints]:
    sites = add_sites(problem, sites[:0], len(sites), progress.part(0, 0.8), among=sites)
    further = min(FURTHER, problem.candidates - len(sites))
    return sites, add_sites(problem, sites, further, progress.part(0.8, 1))[len(sites) :]
