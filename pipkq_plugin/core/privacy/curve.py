"""Ordering points along a Hilbert curve, so that any run of them is a compact patch."""

from __future__ import annotations

from functools import cache

import numpy as np

from ..arrays import XY, Ints, Rows, count_up, in_batches, order_of

# A coordinate is read in so many digits of so many bits, which tell metres apart over 1,000 km.
DIGITS, BITS = 4, 5
LAST_DIGIT = 2**BITS - 1


def along_curve(xy: XY) -> Rows:
    """Return the rows of (points, 2) coordinates in the order that the curve passes them."""
    low = np.array([each.min() for each in xy.T])
    side = max(float(each.max() - least) for each, least in zip(xy.T, low, strict=True))
    scale, (steps, turns) = (2 ** (DIGITS * BITS) - 1) / (side or 1.0), _tables()

    def distance(rows: slice) -> Ints:
        x, y = ((xy[rows] - low) * scale).astype(np.int64).T
        passed, turn = np.zeros((2, len(x)), dtype=np.int64)
        for shift in range((DIGITS - 1) * BITS, -1, -BITS):
            entry = (turn << BITS | x >> shift & LAST_DIGIT) << BITS | y >> shift & LAST_DIGIT
            passed, turn = passed << 2 * BITS | steps.take(entry), turns.take(entry)
        return passed

    return order_of(in_batches(distance, len(xy)))


@cache
def _tables() -> tuple[Ints, Ints]:
    """For each turn of the curve and digits of x and y: the squares passed, and the next turn.

    A turn is two bits: whether the square is upside down, and whether its axes are swapped.
    """
    entry = count_up(4 << 2 * BITS)
    flipped, swapped, steps = entry >> 2 * BITS + 1, entry >> 2 * BITS & 1, np.zeros_like(entry)
    for bit in reversed(range(BITS)):
        x, y = (entry >> BITS + bit & 1) ^ flipped, (entry >> bit & 1) ^ flipped
        right, top = np.where(swapped, y, x), np.where(swapped, x, y)
        # The quarters are passed up the left and down the right. The lower two lie on their sides.
        steps = steps << 2 | 3 * right ^ top
        flipped, swapped = flipped ^ (right & (1 - top)), swapped ^ (1 - top)
    return steps, flipped << 1 | swapped
