"""Dissolving light groups: many rounds along straight lines, then the last ones by road."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Ints
from ..network.snapping import Snapper
from ..progress import Progress
from .catchments import Catchments
from .centres import locate_centres
from .layout import lay_out, light_groups
from .people import People

# For each move of the centres by road, the shares of the light groups that are then dissolved in
# turn. Once centres stay put a group can only gain, so the last share leaves none light.
ROAD_ROUNDS = ((0.5,), (0.5, 1.0))


def dissolve_groups(
    snapper: Snapper,
    people: People,
    group: Ints,
    factors: Floats,
    smallest: float,
    radius: float,
    *,
    enclosing: bool,
    progress: Progress,
) -> Ints:
    """Regroup each component that has a group lighter than `smallest`; its last group stays."""
    component = snapper.network.component_at(people.spot)
    light = light_groups(people.weight, group, component, smallest, 1.0)
    moving = np.isin(component, component[np.isin(group, light)])
    if not moving.any():
        return group
    people, component = people.take(moving), component[moving]
    label = lay_out(people, group[moving], component, smallest, radius, progress.part(0, 0.5))

    def by_road(label: Ints, shares: tuple[float, ...], part: Progress) -> Ints:
        names, label = np.unique(label, return_inverse=True)
        keys = people.commonest_keys(label, len(names))
        spots = locate_centres(snapper, people, label, len(names), part, enclosing=enclosing)
        catchments = Catchments.around(snapper.network, spots, keys, factors, part.part(0, 0.7))
        label, _ = catchments.join(people.spot, people.key)
        for share in shares:
            if len(light := light_groups(people.weight, label, component, smallest, share)):
                catchments = catchments.without(light, part.part(0.7, 1))
                homeless = np.isin(label, light)
                label[homeless], _ = catchments.join(people.spot[homeless], people.key[homeless])
        return label

    progress, count = progress.part(0.5, 1), len(ROAD_ROUNDS)
    for number, shares in enumerate(ROAD_ROUNDS):
        label = by_road(label, shares, progress.part(number / count, (number + 1) / count))
    group = group + label.max() + 1
    group[moving] = label
    return np.unique(group, return_inverse=True)[1]
