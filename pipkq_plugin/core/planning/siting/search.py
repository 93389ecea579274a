"""The solver: the bound suggests sites, swaps improve them, and better sites steer the bound."""

from __future__ import annotations

import numpy as np

from ...arrays import Ints
from ...progress import Progress
from .bound import Ascent, Bound
from .branching import PROVED, branch
from .exact import Remainder, few_pairs
from .interchange import add_sites, swap_sites
from .problem import Problem

STEPS_A_ROUND = 25
YOUNG_ROUNDS = 3  # until then the bound's sites are too poor to be worth improving
MANY_SITES = 50  # swaps are slow on more, so that a round can afford only one start
GROWN_ROUNDS, STALLED = 8, 0.97  # after so many, two rounds that leave this share of the gap end it
MOST_ROUNDS, FEWEST_ROUNDS = 60, 12
CELL_ROUNDS = 2.5e9  # cells of the matrix times rounds: about half a minute
LARGE, NEAR_ENOUGH = 2_000_000, 1e-3  # with more cells than that, this gap ends the search


def solve(problem: Problem, count: int, progress: Progress) -> tuple[Ints, float]:
    """Return `count` distinct candidates, and a total that no such choice can beat."""
    sites = add_sites(problem, np.empty(0, dtype=np.int64), count, progress.part(0, 0.1))
    if count in (1, problem.candidates):
        return sites, problem.total(sites)
    sites = swap_sites(problem, sites, progress.part(0.1, 0.15))
    total, free = problem.total(sites), np.zeros(problem.candidates)
    ascent = Ascent(problem, Bound.at(problem, count, problem.paid(sites), free))
    rounds = int(np.clip(CELL_ROUNDS / problem.cost.size, FEWEST_ROUNDS, MOST_ROUNDS))
    is_large, tried, gaps = problem.cost.size > LARGE, set(), []
    for round_ in range(rounds):
        gaps.append(total - ascent.best.value)
        is_near = gaps[-1] <= total * (NEAR_ENOUGH if is_large else PROVED)
        has_stalled = round_ >= GROWN_ROUNDS and gaps[-1] > STALLED * gaps[-3]
        if is_near or has_stalled or _leaves_little(problem, ascent.best, total):
            break
        for step in range(STEPS_A_ROUND):
            progress.at(0.15 + 0.75 * (round_ + step / STEPS_A_ROUND) / rounds)
            latest = ascent.step(total)
        starts = [ascent.popular, latest.sites][: 1 if is_large or count > MANY_SITES else 2]
        for start in starts if round_ >= YOUNG_ROUNDS else []:
            if frozenset(start.tolist()) not in tried:
                tried.add(frozenset(start.tolist()))
                found = swap_sites(problem, start, progress.part(0, 0))
                sites = min(sites, found, key=problem.total)
        total = problem.total(sites)
    bound = Bound.at(problem, count, ascent.best.level, free, precise=True)
    return branch(problem, sites, bound, progress.part(0.9, 1))


def _leaves_little(problem: Problem, bound: Bound, total: float) -> bool:
    rest = Remainder.of(problem, total, bound)
    return rest is not None and rest.pairs <= few_pairs(problem)
