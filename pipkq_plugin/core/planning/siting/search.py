"""The solver: the bound suggests sites, swaps improve them, and better sites steer the bound."""

from __future__ import annotations

import numpy as np

from ...arrays import Ints
from ...progress import Progress
from .bound import Ascent, Bound
from .exact import Remainder
from .interchange import add_sites, swap_sites
from .problem import Problem

PROVED = 1e-9  # a gap that is only rounding error
STEPS_A_ROUND = 25
YOUNG_ROUNDS = 3  # until then the bound's sites are too poor to be worth improving
MANY_SITES = 50
SHORTEST_STRIDE = 0.002  # the bound has then stopped rising
# Effort is counted in steps and not in seconds, so that every machine gives the same answer.
MOST_ROUNDS, FEWEST_ROUNDS = 60, 12
CELL_ROUNDS = 4e9  # cells of the matrix times rounds: about half a minute
FEW_PAIRS = 2_000  # HiGHS finishes a model of this size sooner than more rounds would
MOST_PAIRS = 12_000  # it seldom finishes a larger one in its time
LARGE, NEAR_ENOUGH = 20_000_000, 1e-3  # with more cells than that, this gap ends the search


def solve(problem: Problem, count: int, progress: Progress) -> tuple[Ints, float]:
    """Return `count` distinct candidates, and a total that no such choice can beat."""
    sites = add_sites(problem, np.empty(0, dtype=np.int64), count, progress.part(0, 0.1))
    if count in (1, problem.candidates):
        return sites, problem.total(sites)
    sites = swap_sites(problem, sites, progress.part(0.1, 0.15))
    total, ascent, tried = problem.total(sites), Ascent(problem, sites), set()
    rounds = int(np.clip(CELL_ROUNDS / problem.cost.size, FEWEST_ROUNDS, MOST_ROUNDS))
    is_large = problem.cost.size > LARGE
    enough = NEAR_ENOUGH if is_large else PROVED
    for round_ in range(rounds):
        if total - ascent.best.value <= enough * total or ascent.stride < SHORTEST_STRIDE:
            break
        rest = Remainder.of(problem, total, ascent.best) if round_ else None
        if rest is not None and rest.pairs <= FEW_PAIRS:
            break
        for step in range(STEPS_A_ROUND):
            progress.at(0.15 + 0.75 * (round_ + step / STEPS_A_ROUND) / rounds)
            latest = ascent.step(total)
        popular = np.argsort(-ascent.popularity, kind="stable")[:count]
        # Swaps are slow on many sites or cells; on few, a second start finds what the first misses.
        starts = [popular] if is_large or count > MANY_SITES else [popular, latest.sites]
        for start in starts if round_ >= YOUNG_ROUNDS else []:
            if frozenset(start.tolist()) not in tried:
                tried.add(frozenset(start.tolist()))
                found = swap_sites(problem, start, progress.part(0, 0))
                sites = min(sites, found, key=problem.total)
        total = problem.total(sites)
    bound = Bound.at(problem, count, ascent.best.level, precise=True)
    if total - bound.value <= PROVED * total:
        return sites, total
    rest = Remainder.of(problem, total, bound)
    if rest is None or rest.pairs > MOST_PAIRS:
        return sites, bound.value
    sites, least = rest.settle(problem, sites, progress.part(0.9, 1))
    total, least = problem.total(sites), max(least, bound.value)
    return sites, total if total - least <= PROVED * total else least
