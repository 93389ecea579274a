"""The last noisy tables: each group's size, preferences and mean distance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints, sum_by
from .estimate import blend
from .gate import Gate
from .noise import error_bound
from .records import Records

STEPS = 100  # a distance is rounded to this many steps on either side of the expected mean
SHORTEST_MEAN = 10.0  # metres


@dataclass(frozen=True)
class Sizes:
    """Estimated sizes with 95% intervals. `low` is 0 where a size cannot be told from none."""

    estimate: Floats
    low: Floats
    high: Floats


def count_sizes(gate: Gate[Records], share: Fraction, parts: Sequence[Fraction]) -> Sizes:
    """Count each group's people."""
    table = gate.count(
        "4: people in each group", share, len(parts), lambda r: (r.group, 1), 1, parts
    )
    margin = error_bound(table.scale)
    low, high = np.maximum(table.values - margin, 0), np.maximum(table.values + margin, 0)
    return Sizes(np.maximum(table.values, 0).astype(float), low, high)


def count_shares(
    gate: Gate[Records], share: Fraction, keys: Ints, size: Floats, overall: Floats, asked: int
) -> Floats:
    """Estimate the share of each group to whom each item matters.

    Each person votes +1 or -1 on every asked item but the group's key. A group that is too small to
    tell leans on the groups with its key, and those lean on the `overall` shares.
    """

    def votes(records: Records) -> tuple[Ints, Ints]:
        group = records.group[:, None]
        counted = (group >= 0) & (keys[group] != np.arange(asked))
        cells = np.where(counted, group * asked + np.arange(asked), -1)
        return cells, np.where(records.matters[:, :asked], 1, -1)

    sensitivity = max(asked - int((keys < asked).all()), 1)
    table = gate.count(
        "3: votes on each item in each group", share, len(keys) * asked, votes, sensitivity
    )
    net, noise = table.values.reshape(-1, asked), table.variance[0] / 4
    size, count = np.maximum(size, 1)[:, None], len(overall)
    pooled_size = np.maximum(sum_by(keys, size, count), 1)
    pooled_noise = (
        noise * np.maximum(np.bincount(keys, minlength=count), 1)[:, None] / pooled_size**2
    )
    pooled = blend(
        overall[:asked], 0.2**2, 0.5 + sum_by(keys, net, count) / pooled_size / 2, pooled_noise
    )
    shares = np.ones((len(keys), count))
    shares[:, :asked] = blend(pooled[keys], 0.1**2, 0.5 + net / size / 2, noise / size**2)
    return np.clip(shares, 0, 1)


def measure_distances(
    gate: Gate[Records],
    share: Fraction,
    parts: Sequence[Fraction],
    size: Floats,
    expected: Floats,
    beyond: Floats,
) -> Floats:
    """Estimate each group's mean road distance to its centre.

    Distances are clipped at twice the stand-ins' `expected` mean; `beyond` is what that clipping
    takes from the stand-ins' own mean.
    """

    def steps(records: Records) -> tuple[Ints, Ints]:
        ratio = np.minimum(records.distance / expected[records.group], 2)
        return records.group, np.rint(STEPS * (ratio - 1)).astype(np.int64)

    table = gate.count(
        "4: distances, in % of the expected mean", share, len(parts), steps, STEPS, parts
    )
    people = STEPS * np.maximum(size, 1)
    excess = blend(-beyond / expected, 0.15**2, table.values / people, table.variance / people**2)
    return expected * (1 + np.clip(excess, -1, 1)) + beyond * np.clip(1 + excess, 0, 1)
