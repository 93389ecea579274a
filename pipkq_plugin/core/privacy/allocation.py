"""Ways to share the last tables' budget among the groups."""

from enum import IntEnum
from fractions import Fraction

from ..arrays import Floats

GEOMETRIC_START = 1024


class Allocation(IntEnum):
    """Groups are disjoint, so each may have the whole share. The others are the paper's splits."""

    PARALLEL = 0
    WEIGHTED = 1
    UNIFORM = 2
    ARITHMETIC = 3
    GEOMETRIC = 4


def group_shares(allocation: Allocation, key_support: Floats) -> list[Fraction]:
    """Return each group's part of the budget, given the noisy support of its key preference."""
    count = len(key_support)
    if allocation is Allocation.PARALLEL:
        return [Fraction(1)] * count
    weights = {
        Allocation.WEIGHTED: [round(support) for support in key_support.tolist()],
        Allocation.UNIFORM: [1] * count,
        Allocation.ARITHMETIC: list(range(count, 0, -1)),
        Allocation.GEOMETRIC: [GEOMETRIC_START >> number for number in range(count)],
    }[allocation]
    weights = [max(weight, 1) for weight in weights]
    total = sum(weights)
    return [Fraction(weight, total) for weight in weights]
