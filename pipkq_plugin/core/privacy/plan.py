"""Stages 1 and 2 on noisy tables. Only functions handed to the gate ever see a real record."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from ..arrays import Bools, Floats, Ints, least_by
from ..grouping.catchments import Catchments
from ..grouping.groups import (
    GroupingOptions,
    Groups,
    group_people,
    order_chains,
    round_up,
    weigh_items,
)
from ..grouping.people import People, stretch_factors
from ..network.snapping import Snapper
from ..preferences.completion import Completer
from ..progress import Progress
from .allocation import Allocation, group_shares
from .census import FOR_GROUPS, map_density
from .distances import Reach, measure_distances
from .estimate import Estimates
from .gate import Gate, NoisyTable
from .headcount import count_heads
from .noisy_answers import Questions, complete_privately
from .records import Records
from .stand_ins import (
    Crowd,
    agree_with_sizes,
    cut_districts,
    give_keys,
    in_heavy_components,
    place_stand_ins,
    tick_items,
)
from .tastes import Voters, count_tastes
from .wide_groups import halve_wide_groups

# What the headcount leaves is shared in these proportions. Where people declare their keys, no
# leaders are recounted.
PLAN = {
    "answers": 7,
    "leaders": 9,
    "regions": 7,
    "cells": 22,
    "keys": 13,
    "sizes": 14,
    "votes": 24,
    "distances": 9,
}
SMALLEST_GROUP = 80  # people, at epsilon 1
ENOUGH_GROUPS = 3
# More would place centres little better, and grouping takes time in proportion.
STAND_INS_A_GROUP, FEWEST_STAND_INS, MOST_STAND_INS = 20, 5000, 100_000


@dataclass(frozen=True)
class PrivateGroups:
    """Everything that a private run learns about its users, all of it from `tables`.

    Attributes
    ----------
    sizes
        With 95% intervals. Where `low` is 0, `groups` withholds the size and the mean distance.
    confidence
        The chance that each group's members would give its chain.
    epsilon
        What each group's size and mean distance were given.
    matters
        (stand-ins, asked items), for the stand-ins of `crowd`.
    too_few
        The noisy total is too small for the groups to say much about the people.
    """

    groups: Groups
    sizes: Estimates
    confidence: Floats
    epsilon: Floats
    completer: Completer
    catchments: Catchments
    crowd: Crowd
    matters: Bools
    too_few: bool
    tables: list[NoisyTable]

    @property
    def keys(self) -> Ints:
        """Each group's key preference."""
        return self.catchments.keys


def share_out(
    gate: Gate[Records], plan: dict[str, int], *, declared: bool = False
) -> dict[str, Fraction]:
    """Divide what the gate has left in a plan's proportions."""
    plan = plan | {"leaders": 0} if declared else plan
    return {name: gate.left * weight / sum(plan.values()) for name, weight in plan.items()}


def group_privately(
    gate: Gate[Records],
    snapper: Snapper,
    questions: Questions,
    grouping: GroupingOptions,
    allocation: Allocation,
    most_groups: int,
    progress: Progress,
) -> PrivateGroups:
    """Spend the gate's whole budget on groups that are fit to publish."""
    network, items = snapper.network, questions.items

    part = progress.part(0, 0.1, "Stage 1: completing preferences from noisy counts")
    heads = count_heads(gate)
    share = share_out(gate, PLAN, declared=questions.declared)
    everyone = max(heads.everyone, 1.0)
    survey = complete_privately(gate, share["answers"], share["leaders"], questions, everyone, part)

    part = progress.part(0.1, 0.9, "Stage 2: grouping stand-ins")
    shares = share["regions"], share["cells"]
    density = map_density(gate, shares, network, heads, FOR_GROUPS, part.part(0, 0.2))
    total = float(density.people.sum())
    smallest = max(grouping.smallest, float(SMALLEST_GROUP / gate.epsilon), total / most_groups)
    wanted = np.clip(STAND_INS_A_GROUP * total / smallest, FEWEST_STAND_INS, MOST_STAND_INS)
    crowd = part.muted.await_call(lambda: place_stand_ins(density, int(wanted)))
    district = cut_districts(gate, share["keys"], crowd, part.part(0.2, 0.25))
    crowd = give_keys(gate, share["keys"], crowd, district, len(items))
    options = replace(grouping, smallest=smallest, enclosing=False, stand_ins=True)
    part = part.part(0.25, 1)
    centres, catchments = _find_centres(snapper, crowd.people, survey.phi, options, part)
    keys = catchments.keys

    part = progress.part(0.9, 1, "Stage 4: counting each group, with noise")
    group, reach = part.muted.await_call(partial(_join, gate, catchments, crowd.people))
    parts = group_shares(allocation, survey.shares[keys] * everyone)
    counted = gate.count(
        "People in each group", share["sizes"], len(keys), lambda each: (each.group, 1), 1, parts
    )
    crowd, sizes = agree_with_sizes(crowd, group, counted)
    part.at()
    voters = Voters(keys, network.space_at(centres), sizes.estimate)
    tastes = count_tastes(gate, share["votes"], voters, survey, part)
    mean, radius = measure_distances(gate, share["distances"], parts, sizes.estimate, reach)

    shown = np.where(sizes.low > 0, 1, np.nan)
    own_shares = np.where(group[:, None] >= 0, tastes.shares[group], survey.shares)
    own_epsilon = gate.epsilon * (share["sizes"] + share["distances"])
    return PrivateGroups(
        groups=Groups(
            xy=network.xy_at(centres),
            size=np.rint(sizes.estimate) * shown,
            chains=order_chains(items, keys, tastes.beyond_doubt(keys)),
            radius=round_up(radius),
            mean_distance=mean.round(1) * shown,
            weights=weigh_items(items, keys, tastes.shares),
        ),
        sizes=sizes,
        confidence=tastes.confidence(keys),
        epsilon=np.array([float(own_epsilon * each) for each in parts]),
        completer=survey.completer,
        catchments=catchments,
        crowd=crowd,
        matters=tick_items(crowd.people.key, own_shares[:, : questions.asked]),
        too_few=too_few(total, gate.epsilon),
        tables=gate.released,
    )


def too_few(people: float, epsilon: Fraction | float) -> bool:
    """Say whether so many people are too few for a release at this epsilon to describe them."""
    return people * epsilon < ENOUGH_GROUPS * SMALLEST_GROUP


def _find_centres(
    snapper: Snapper, people: People, phi: Floats, options: GroupingOptions, progress: Progress
) -> tuple[Ints, Catchments]:
    """Group the stand-ins. Return the centres' spots, and who would join each."""
    network = snapper.network
    people = in_heavy_components(network, people, options.smallest)
    found = group_people(snapper, people, phi, options, progress.part(0, 0.85))
    found = progress.muted.await_call(partial(halve_wide_groups, snapper, people, found, options))
    # Of centres with one spot and key, only the first could ever be joined.
    kept = np.sort(least_by(found.centre * len(phi) + found.key))
    centres, keys, part = found.centre[kept], found.key[kept], progress.part(0.85, 1)
    return centres, Catchments.around(network, centres, keys, stretch_factors(phi), part)


def _join(gate: Gate[Records], catchments: Catchments, people: People) -> tuple[Ints, Reach]:
    """Give every record its group. Return the stand-ins' groups, and how far those reach."""

    def join(records: Records) -> Records:
        group, distance = catchments.join(records.spot, records.key)
        return replace(records, group=group, distance=distance)

    gate.revise(join)
    group, distance = catchments.join(people.spot, people.key)
    served, count = group >= 0, len(catchments.keys)
    return group, Reach.of(group[served], distance[served], people.weight[served], count)
