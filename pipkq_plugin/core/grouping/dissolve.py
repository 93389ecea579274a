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

# In each round by road: whether centres move first, and the share of light groups then dissolved.
# Once centres stay put a group can only gain, so the last round leaves none light.
ROAD_ROUNDS = ((True, 0.5), (True, 0.5), (False, 1.0))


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

    for number, (move, share) in enumerate(ROAD_ROUNDS):
        part = progress.part(
            0.5 + number / len(ROAD_ROUNDS) / 2, 0.5 + (number + 1) / len(ROAD_ROUNDS) / 2
        )
        if move:
            names, label = np.unique(label, return_inverse=True)
            keys = people.commonest_keys(label, len(names))
            spots = locate_centres(snapper, people, label, len(names), enclosing=enclosing)
            catchments = Catchments.around(snapper.network, spots, keys, factors, part.part(0, 0.5))
            label, _ = catchments.join(people.spot, people.key)
        if len(light := light_groups(people.weight, label, component, smallest, share)):
            catchments = catchments.without(light, part.part(0.5, 1))
            homeless = np.isin(label, light)
            label[homeless], _ = catchments.join(people.spot[homeless], people.key[homeless])
    group = group + label.max() + 1
    group[moving] = label
    return np.unique(group, return_inverse=True)[1]
