"""Weighted people on the network, and how alike their key preferences are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, Labels, Space, Spots, sum_by, take_rows

OTHER_PRIORITY = 3.0  # how many times as far a centre with an unrelated key counts


@dataclass(frozen=True)
class People:
    """Where each person is in space, their spot, key preference and weight."""

    space: Space
    spot: Spots
    key: Ints
    weight: Floats

    def take(self, rows: Array) -> People:
        """Return the given rows."""
        return People(*take_rows([self.space, self.spot, self.key, self.weight], rows))

    def commonest_keys(self, group: Labels, count: int) -> Ints:
        """Return each group's heaviest key preference, with ties in item order."""
        keys = int(self.key.max(initial=0)) + 1
        weight = sum_by(group.astype(np.int64) * keys + self.key, self.weight, count * keys)
        return weight.reshape(count, keys).argmax(axis=1)


def correlate(matters: Bools, weight: Floats) -> Floats:
    """Return phi (equation 8) for each pair of items: 0 where it is negative or undefined."""
    both = (matters.T * weight) @ matters
    total, each = weight.sum(), both.diagonal()
    spread = np.sqrt(np.maximum(each * (total - each), 0))
    scale = np.outer(spread, spread)
    phi = np.zeros_like(both)
    np.divide(both * total - np.outer(each, each), scale, out=phi, where=scale > 1e-6 * total**2)
    np.fill_diagonal(phi, 1.0)
    return np.clip(phi, 0.0, 1.0)


def stretch_factors(phi: Floats) -> Floats:
    """Return how many times as far a centre counts, for each key of a person and of the centre."""
    return 1 / np.sqrt(np.maximum(phi, OTHER_PRIORITY**-2))
