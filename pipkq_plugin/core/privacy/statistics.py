"""The last noisy tables: each group's size, preferences and mean distance."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints, distinct, least_by, sum_by
from .estimate import blend
from .gate import Gate
from .noise import error_bound
from .records import Records

STEPS = 100  # a distance is rounded to this many steps on either side of the expected mean
SHORTEST_MEAN = 10.0  # metres
MEAN_SPREAD = 0.15  # how far a mean distance is expected to be from the stand-ins'
LONGEST_TAIL = 0.15  # of the mean: a longer one is more likely to be noise than people
POOL_SCALES = 20  # people in a pool of groups, in noise scales
# How far shares are expected to differ between keys, and between the pools of one key.
KEY_SPREAD, POOL_SPREAD = 0.25, 0.1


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
    gate: Gate[Records],
    share: Fraction,
    keys: Ints,
    centres: Floats,
    size: Floats,
    overall: Floats,
    asked: int,
) -> Floats:
    """Estimate the share of each group to whom each item matters.

    Neighbouring groups with one key are pooled until they have people enough to tell. Each person
    votes +1 or -1 on every asked item but the pool's key. A pool leans on the others with its key,
    and those lean on the `overall` shares.
    """
    sensitivity = max(asked - int((keys < asked).all()), 1)
    pool = _pools(keys, centres, size, float(POOL_SCALES * sensitivity / (gate.epsilon * share)))
    pool_key = keys[least_by(pool)]

    def votes(records: Records) -> tuple[Ints, Ints]:
        group = records.group[:, None]
        counted = (group >= 0) & (keys[group] != np.arange(asked))
        cells = np.where(counted, pool[group] * asked + np.arange(asked), -1)
        return cells, np.where(records.matters[:, :asked], 1, -1)

    table = gate.count(
        "3: votes on each item, by pooled groups", share, len(pool_key) * asked, votes, sensitivity
    )
    lead, noise, count = table.values.reshape(-1, asked) / 2, table.variance[0] / 4, len(overall)
    people = np.maximum(np.bincount(pool, size), 1)[:, None]
    with_key = np.maximum(sum_by(pool_key, people, count), 1)
    key_noise = noise * np.maximum(np.bincount(pool_key, minlength=count), 1)[:, None] / with_key**2
    by_key = blend(
        overall[:asked], KEY_SPREAD**2, 0.5 + sum_by(pool_key, lead, count) / with_key, key_noise
    )
    shares = np.ones((len(keys), count))
    shares[:, :asked] = blend(
        by_key[pool_key], POOL_SPREAD**2, 0.5 + lead / people, noise / people**2
    )[pool]
    return np.clip(shares, 0, 1)


def _pools(keys: Ints, centres: Floats, size: Floats, enough: float) -> Ints:
    """Cut each key's groups, in an order that keeps neighbours together, into equal pools."""
    order = cKDTree(centres, leafsize=1).indices
    order = order[np.argsort(keys[order], kind="stable")]
    key, people = keys[order], np.maximum(size[order], 1)
    total = np.bincount(key, people)
    middle = np.cumsum(people) - people / 2 - (np.cumsum(total) - total)[key]
    part = np.floor(middle / total[key] * np.maximum(total // enough, 1)[key])
    return distinct(key, part)[1][np.argsort(order)]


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
    people, beyond = STEPS * np.maximum(size, 1), np.minimum(beyond, LONGEST_TAIL * expected)
    seen, noise, prior = (
        1 + table.values / people,
        table.variance / people**2,
        1 - beyond / expected,
    )
    # A result that is far outside the noise shows that the stand-ins were a poor guide.
    doubt = np.maximum(MEAN_SPREAD**2, (seen - prior) ** 2 - 4 * noise)
    clipped = np.clip(blend(prior, doubt, seen, noise), 0, 2)
    return expected * clipped + beyond * np.minimum(clipped / prior, 1) ** 3
