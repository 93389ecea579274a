"""Joining road vertices that are within a tolerance of each other."""

import numpy as np
from scipy.spatial import cKDTree

from .. import limits
from ..arrays import Floats, Ints, components, least_by, norms, pair_keys, scrambled

MAX_CLOSE_PAIRS = 20_000_000
LONGEST_MOVE = 3  # tolerances


def join_close(space: Floats, tail: Ints, head: Ints, tolerance: float) -> Ints:
    """Map each vertex to the one that stands for all those it is joined to."""
    degree = np.bincount(np.concatenate([tail, head]), minlength=len(space))
    used = np.flatnonzero(degree)
    tree, step = cKDTree(space[used]), max(1, len(used) // 200)
    close = int(tree.query_ball_point(space[used[::step]], tolerance, return_length=True).sum())
    limits.check(
        close * step // 2, MAX_CLOSE_PAIRS, "pairs of vertices to join", "Lower TOLERANCE."
    )
    one, other = used[tree.query_pairs(tolerance, output_type="ndarray")].T
    cluster = components(len(space), one, other)
    leader = least_by(cluster)[cluster]
    # A finely drawn road is one long chain of close vertices, which must not shrink to a point.
    chained = (np.bincount(cluster, norms(space - space[leader]) > LONGEST_MOVE * tolerance) > 0)[
        cluster
    ]
    local = _local_leaders(
        one[chained[one]], other[chained[one]], pair_keys(degree == 1, scrambled(len(space)))
    )
    return np.where(chained, local, leader)


def _local_leaders(one: Ints, other: Ints, rank: Ints) -> Ints:
    """Let vertices take their free neighbours, highest rank first. Line ends rank highest."""
    leader, free = np.arange(len(rank)), np.ones(len(rank), dtype=bool)
    high, low = np.where(rank[one] > rank[other], [one, other], [other, one])
    while len(high):
        leads = np.flatnonzero(np.bincount(low, minlength=len(rank))[high] == 0)
        taken = leads[least_by(low[leads], -rank[high[leads]])]
        leader[low[taken]] = high[taken]
        free[high[leads]] = free[low[leads]] = False
        high, low = high[free[high] & free[low]], low[free[high] & free[low]]
    return leader
