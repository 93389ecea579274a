"""Sizing the circles of groups, and nudging them apart so that none hides another."""

from __future__ import annotations

import numpy as np

from ..arrays import XY, Floats, norms

SMALLEST, LARGEST = 4.2, 7.5  # millimetres across; the smallest still holds a number
ROUNDS = 60
GOLDEN_ANGLE = 2.39996  # radians: turning by it spreads any number of directions evenly


def circle_widths(size: Floats) -> Floats:
    """Return millimetres that grow with the root of each group's size. NaN gets the least."""
    size = np.maximum(np.nan_to_num(size), 0)
    return SMALLEST + (LARGEST - SMALLEST) * np.sqrt(size / size.max(initial=1e-9))


def nudges(xy: XY, widths: Floats) -> XY:
    """Return the shifts that part overlapping circles, all in one unit. It takes n² memory."""
    angle = GOLDEN_ANGLE * np.arange(len(xy))
    # Circles on one spot need some direction to part in.
    moved = xy + 0.01 * widths[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    touching = (widths[:, None] + widths) / 2
    for _ in range(ROUNDS):
        away = moved[:, None] - moved
        gap = np.maximum(norms(away), 1e-9)
        push = np.maximum(touching - gap, 0) / gap
        np.fill_diagonal(push, 0)
        if push.max(initial=0) < 0.01:
            break
        moved = moved + 0.4 * np.einsum("ij,ijk->ik", push, away)
    return moved - xy
