"""Noising confidential attributes of places (the paper's definition 4)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints
from .gate import Gate


@dataclass(frozen=True)
class Bounds:
    """The worst and best values that the analyst declares for each confidential field."""

    worst: Floats
    best: Floats


def protect_values(gate: Gate[Floats], places: int, bounds: Bounds, grades: int) -> Floats:
    """Return the midpoint of a noisy grade for each place (row) and field (column).

    The gate holds the true values, with NaN for null. One place's row of grades lies in a box whose
    opposite corners are the sensitivity apart, so changing it in any way stays within epsilon.
    """
    fields, width = len(bounds.worst), (bounds.best - bounds.worst) / grades

    def grade(values: Floats) -> tuple[Ints, Ints]:
        low, high = np.minimum(bounds.worst, bounds.best), np.maximum(bounds.worst, bounds.best)
        steps = np.nan_to_num((np.clip(values, low, high) - bounds.worst) / width)
        cells = np.arange(places * fields).reshape(places, fields)
        return cells, np.minimum(steps + 1e-9, grades - 1).astype(np.int64)

    table = gate.count(
        "Grades of each place", Fraction(1), places * fields, grade, (grades - 1) * fields
    )
    noisy = np.clip(table.values, 0, grades - 1).reshape(places, fields)
    return bounds.worst + (noisy + 0.5) * width


def chance_right(epsilon: float, fields: int, grades: int) -> tuple[float, float]:
    """Return how often the worst or best grade survives the noise, and how often others do."""
    ratio = math.exp(-epsilon / ((grades - 1) * fields))
    return 1 / (1 + ratio), (1 - ratio) / (1 + ratio)
