"""How far a group's people live from its centre: what the stand-ins suggest, and a noisy table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints, sum_by
from .estimate import blend
from .gate import Gate
from .records import Records

Metres = Floats  # one for each group

STEPS = 100  # a distance is rounded to this many steps on either side of the expected mean
SHORTEST_MEAN = 10.0  # metres
MEAN_SPREAD = 0.15  # how far a mean distance is expected to be from the stand-ins'
LONGEST_TAIL = 0.15  # of the mean: a longer one is more likely to be noise than people
# The furthest stand-ins are the likeliest to be noise, so a radius leaves them out.
RADIUS_COVERS, WIDEST_RADIUS = 0.9, 2.5  # of the weight; times the mean


@dataclass(frozen=True)
class Reach:
    """The stand-ins' radius and mean distance, and the part of that mean past twice itself."""

    radius: Metres
    mean: Metres
    beyond: Metres

    @classmethod
    def of(cls, group: Ints, distance: Floats, weight: Floats, count: int) -> Reach:
        """Measure `count` groups, from each stand-in's group, metres to its centre and weight."""
        total = np.maximum(sum_by(group, weight, count), 1e-12)
        mean = np.maximum(sum_by(group, weight * distance, count) / total, SHORTEST_MEAN)
        beyond = sum_by(group, weight * np.maximum(distance - 2 * mean[group], 0), count) / total
        order = np.lexsort((distance, group))
        group, distance, weight = group[order], distance[order], weight[order]
        nearer = np.cumsum(weight) - weight - (np.cumsum(total) - total)[group]
        radius = np.zeros(count)
        np.maximum.at(radius, group, distance * (nearer < RADIUS_COVERS * total[group]))
        radius = np.clip(radius, mean, WIDEST_RADIUS * mean)
        return cls(radius, mean, np.minimum(beyond, LONGEST_TAIL * mean))


def measure_distances(
    gate: Gate[Records], share: Fraction, parts: Sequence[Fraction], size: Floats, expected: Reach
) -> tuple[Metres, Metres]:
    """Estimate each group's mean road distance to its centre, and its radius.

    Distances are clipped at twice the expected mean, and centred on it, which halves the noise.
    What clipping takes from the stand-ins' own mean is put back.
    """

    def steps(records: Records) -> tuple[Ints, Ints]:
        ratio = np.minimum(records.distance / expected.mean[records.group], 2)
        return records.group, np.rint(STEPS * (ratio - 1)).astype(np.int64)

    name = "Distances, in % of the expected mean"
    table = gate.count(name, share, len(parts), steps, STEPS, parts)
    # From here on, distances are in expected means.
    people, prior = STEPS * np.maximum(size, 1), 1 - expected.beyond / expected.mean
    seen, noise = 1 + table.values / people, table.variance / people**2
    # A result that is far outside the noise shows that the stand-ins were a poor guide.
    doubt = np.maximum(MEAN_SPREAD**2, (seen - prior) ** 2 - 4 * noise)
    clipped = np.clip(blend(prior, doubt, seen, noise), 0, 2)
    # Where people proved closer, far fewer of them can have been clipped.
    ratio = clipped + (1 - prior) * np.minimum(clipped / prior, 1) ** 3
    return expected.mean * ratio, expected.radius * ratio
