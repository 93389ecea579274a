"""Other ways to publish where people are with differential privacy, to compare ours with.

Each takes points in the unit square. The grids return, for probes that stand for equal areas of
the square, the people that each probe's area is estimated to hold.
"""

import math

import numpy as np


def _noise(random, epsilon, shape):
    """Draw discrete Laplace noise, which is a little kinder to the peers than their own."""
    draw = [random.geometric(-math.expm1(-epsilon), shape) for _ in range(2)]
    return draw[0] - draw[1]


def _spread(counts, cell):
    """Share each cell's count among its probes."""
    return (counts / np.maximum(np.bincount(cell, minlength=len(counts)), 1))[cell]


def adaptive_grid(points, probes, epsilon, random):
    """Qardaji, Yang and Li (2013), with their constants. It is told the true total for free."""
    side = max(10, math.ceil(math.sqrt(len(points) * epsilon / 10) / 4))

    def coarse(xy):
        return (xy * side).astype(np.int64) @ (side, 1)

    first = np.bincount(coarse(points), minlength=side**2) + _noise(random, epsilon / 2, side**2)
    sides = np.ceil(np.sqrt(np.maximum(first, 1) * epsilon / 2 / 5)).astype(np.int64)
    start, parent = np.cumsum(sides**2) - sides**2, np.repeat(np.arange(side**2), sides**2)

    def fine(xy):
        cell = coarse(xy)
        column, row = (xy * side % 1 * sides[cell, None]).astype(np.int64).T
        return start[cell] + column * sides[cell] + row

    second = np.bincount(fine(points), minlength=len(parent))
    second = second + _noise(random, epsilon / 2, len(parent))
    summed = np.bincount(parent, second)
    agreed = (sides**2 * first + summed) / (sides**2 + 1)
    return _spread(second + ((agreed - summed) / sides**2)[parent], fine(probes))


def privtree(points, probes, epsilon, random, deepest=10):
    """Zhang, Xiao and Xie (2016): a quadtree from half of epsilon, and its leaves from the rest."""
    scale = 7 / 3 / (epsilon / 2)
    decay = scale * math.log(4)
    xy, real = np.concatenate([points, probes]), np.arange(len(points) + len(probes)) < len(points)
    leaf, rows, node = np.zeros(len(xy), np.int64), np.arange(len(xy)), np.zeros(len(xy), np.int64)
    nodes, leaves = 1, 0
    for depth in range(deepest + 1):
        biased = np.maximum(np.bincount(node, real[rows], nodes) - depth * decay, -decay)
        splits = (biased + random.laplace(0, scale, nodes) > 0) & (depth < deepest)
        going = splits[node]
        leaf[rows[~going]] = leaves + (np.cumsum(~splits) - 1)[node[~going]]
        rows, leaves, nodes = rows[going], leaves + (~splits).sum(), 4 * splits.sum()
        quarter = (xy[rows] * 2 ** (depth + 1)).astype(np.int64) % 2 @ (2, 1)
        node = 4 * (np.cumsum(splits) - 1)[node[going]] + quarter
        if not nodes:
            break
    counts = np.bincount(leaf[real], minlength=leaves) + _noise(random, epsilon / 2, leaves)
    return _spread(counts, leaf[~real])


def k_means(points, epsilon, count, random):
    """Return the centres of diffprivlib's private k-means."""
    from diffprivlib import BudgetAccountant  # noqa: PLC0415
    from diffprivlib.models import KMeans  # noqa: PLC0415

    model = KMeans(
        count,
        epsilon=epsilon,
        bounds=(np.zeros(2), np.ones(2)),
        random_state=int(random.integers(2**31)),
        accountant=BudgetAccountant(),
    )
    return model.fit(points).cluster_centers_
