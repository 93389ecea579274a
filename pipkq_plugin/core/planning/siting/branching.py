"""Tightening a bound that has stopped short, by trying a doubtful candidate open and closed."""

from __future__ import annotations

import heapq
from itertools import count as counter

import numpy as np

from ...arrays import Floats, Ints
from ...progress import Progress
from .bound import Ascent, Bound
from .exact import Remainder, few_pairs
from .interchange import swap_sites
from .problem import Problem

PROVED = 1e-9  # a gap that is only rounding error
STEPS_A_CASE = 40
STRIDE = 1.0  # a case starts near its best levels, so its gap is small and its steps may be bold
# Effort is counted in cells of the matrix read, so that every machine gives the same answer.
EFFORT = 1.5e9  # a second or two
STEP_OVERHEAD = 100_000  # Python's own part of a step
HIGHS_A_PAIR = 50_000  # what HiGHS takes for each pair of its model
FEWEST_CASES = 60  # a problem too large for this many gains nothing by being split
TINY_PAIRS = 500  # HiGHS settles these in about the time of one split


def branch(problem: Problem, sites: Ints, root: Bound, progress: Progress) -> tuple[Ints, float]:
    """Return sites at least as good as those given, and a bound at least as tight as `root`.

    Every better choice lies in one of the open *cases*, so the least of their bounds holds for all.
    That case is split next, or is handed to HiGHS once little of it is undecided.
    """
    total, count, number = problem.total(sites), len(sites), counter()
    cases = [(root.value, next(number), root, root.merit)]
    effort, unsettled = 0.0, np.inf
    case_effort = STEPS_A_CASE * (problem.cost.size + STEP_OVERHEAD)
    while cases and cases[0][0] < total * (1 - PROVED) and effort < EFFORT:
        progress.at(effort / EFFORT)
        value, _, bound, doubt = cases[0]
        rest = Remainder.of(problem, total, bound)
        # Splitting beats HiGHS on all but tiny cases, unless one call can settle the whole problem.
        few = few_pairs(problem) if bound is root else TINY_PAIRS
        if rest is None or (rest.pairs > few and FEWEST_CASES * case_effort > EFFORT):
            break
        heapq.heappop(cases)
        if rest.pairs <= few or count - len(rest.certain) in (0, len(rest.free)):
            sites, least = rest.settle(problem, sites, progress.part(0, 0))
            unsettled, total = min(unsettled, max(least, value)), problem.total(sites)
            effort += HIGHS_A_PAIR * rest.pairs
            continue
        pivot = rest.free[doubt[rest.free].argmax()]
        for side in (np.inf, -np.inf):
            forced = np.full(problem.candidates, -np.inf)
            forced[rest.certain], forced[rest.free], forced[pivot] = np.inf, 0, side
            best, doubt, steps = _tighten(problem, bound, forced, total, progress)
            effort += case_effort * steps / STEPS_A_CASE
            if best.value < total:
                found = swap_sites(problem, best.sites, progress.part(0, 0))
                sites = min(sites, found, key=problem.total)
                total, effort = problem.total(sites), effort + case_effort / 2
                heapq.heappush(cases, (max(best.value, value), next(number), best, doubt))
    least = min([unsettled, *(case[0] for case in cases)])
    return sites, total if least >= total * (1 - PROVED) else least


def _tighten(
    problem: Problem, parent: Bound, forced: Floats, total: float, progress: Progress
) -> tuple[Bound, Floats, int]:
    """Return a case's bound, how much each candidate wavered in it, and the steps taken."""
    count, steps = len(parent.sites), 1
    ascent = Ascent(problem, Bound.at(problem, count, parent.level, forced), STRIDE)
    while steps < STEPS_A_CASE and ascent.best.value < total:
        progress.at()
        ascent.step(total)
        steps += 1
    best = Bound.at(problem, count, ascent.best.level, forced, precise=True)
    return best, ascent.popularity * (1 - ascent.popularity), steps
