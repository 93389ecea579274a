"""Dissolving light groups: many rounds along straight lines, then the last ones by road."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import Floats, Ints, least_by, mean_by, place_in_run, sum_by
from ..network.network import NOWHERE
from ..network.snapping import Snapper
from ..progress import Progress
from .catchments import Catchments
from .centres import locate_centres
from .people import People

FAR = 1e8  # metres: further than any two points on Earth
BATCH = 0.3
MOVES = 2
ROAD_MOVES = 1


def dissolve_groups(
    snapper: Snapper,
    people: People,
    group: Ints,
    factors: Floats,
    smallest: float,
    *,
    enclosing: bool,
    progress: Progress,
) -> Ints:
    """Regroup each component that has a group lighter than `smallest`; its last group stays."""
    component = snapper.network.component_at(people.spot)
    light = _light_groups(people, group, component, smallest, 1.0)
    moving = np.isin(component, component[np.isin(group, light)])
    if not moving.any():
        return group
    names, label = np.unique(group[moving], return_inverse=True)
    people, component = people.take(moving), component[moving]
    label = _along_straight_lines(
        people, label, component, factors, smallest, progress.part(0, 0.6)
    )

    for move in range(ROAD_MOVES):
        kept, label = np.unique(label, return_inverse=True)
        names, keys = names[kept], people.commonest_keys(label, len(kept))
        spots = locate_centres(snapper, people, label, len(kept), enclosing=enclosing)
        part = progress.part(0.6 + 0.2 * move / ROAD_MOVES, 0.6 + 0.2 * (move + 1) / ROAD_MOVES)
        catchments = Catchments.around(snapper.network, spots, keys, factors, part)
        label, _ = catchments.join(people.spot, people.key)
    # Centres now stay put, so a group only gains. Dissolving all the light ones is the last step.
    for share in (0.5, 1.0):
        light = _light_groups(people, label, component, smallest, share)
        if len(light):
            spots[light] = NOWHERE
            part = progress.part(0.7 + share / 5, 0.8 + share / 5)
            catchments = Catchments.around(snapper.network, spots, keys, factors, part)
            label, _ = catchments.join(people.spot, people.key)
    group = group.copy()
    group[moving] = names[label]
    return np.unique(group, return_inverse=True)[1]


def _light_groups(
    people: People, group: Ints, component: Ints, smallest: float, share: float
) -> Ints:
    """Return the lightest `share` of the light groups in each component, sparing its heaviest."""
    weight = np.bincount(group, people.weight)
    home = np.zeros(len(weight), dtype=np.int64)
    home[group] = component
    alive = np.flatnonzero(weight)
    alive = np.delete(alive, least_by(home[alive], -weight[alive]))
    light = alive[weight[alive] < smallest]
    light = light[np.lexsort((-light, weight[light], home[light]))]
    return light[place_in_run(home[light]) < share * np.bincount(home[light])[home[light]]]


def _along_straight_lines(
    people: People,
    group: Ints,
    component: Ints,
    factors: Floats,
    smallest: float,
    progress: Progress,
) -> Ints:
    # Components, and then keys, are set far apart so that one tree serves them all.
    apart = people.space - people.space[0]
    apart[:, 0] += FAR * np.unique(component, return_inverse=True)[1]
    by_key = apart + np.outer(people.key, (0, FAR, 0))
    count, rounds = int(group.max()) + 1, 0
    while len(light := _light_groups(people, group, component, smallest, BATCH)):
        rounds += 1
        for _ in range(MOVES):
            progress.at(rounds / (rounds + 10))
            weight = sum_by(group, people.weight, count)
            weight[light] = 0
            alive = np.flatnonzero(weight)
            centres = mean_by(group, apart, people.weight, count)[alive]
            keys = people.commonest_keys(group, count)[alive]
            gap, near = cKDTree(centres).query(apart, [1, 2, 3][: len(alive)], workers=-1)
            felt = gap * factors[people.key[:, None], keys[near]]
            own_gap, own = cKDTree(centres + np.outer(keys, (0, FAR, 0))).query(by_key, workers=-1)
            best = near[np.arange(len(near)), felt.argmin(axis=1)]
            group = alive[np.where(own_gap < felt.min(axis=1), own, best)]
    return group
