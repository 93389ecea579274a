"""Stages 1 and 2 on noisy tables. Only functions handed to the gate ever see a real record."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints, least_by, sum_by
from ..grouping.catchments import Catchments
from ..grouping.groups import GroupingOptions, Groups, group_people, order_chains, round_up
from ..grouping.people import People, correlate, stretch_factors
from ..network.network import Network
from ..network.snapping import Snapper
from ..preferences.completion import Completer, CompletionOptions, Preferences
from ..progress import Progress
from .allocation import Allocation, group_shares
from .gate import Gate, NoisyTable
from .headcount import count_heads
from .noisy_answers import stand_in_answers
from .records import Records
from .stand_ins import Crowd, place_stand_ins
from .statistics import SHORTEST_MEAN, Sizes, count_shares, count_sizes, measure_distances

# What the headcount leaves is shared in these proportions.
PLAN = {"answers": 10, "regions": 14, "cells": 36, "sizes": 16, "votes": 10, "distances": 10}
SMALLEST_GROUP = 80  # people, at epsilon 1
RADIUS_COVERS = 0.998  # of the stand-ins' weight, much as an exact group's furthest member does
ENOUGH_GROUPS = 3


@dataclass(frozen=True)
class PrivateGroups:
    """Everything that a private run learns about its users, all of it from `tables`.

    `epsilon` is what each group's size and mean distance were given.
    """

    groups: Groups
    sizes: Sizes
    epsilon: Floats
    completer: Completer
    catchments: Catchments
    crowd: Crowd
    too_few: bool
    tables: list[NoisyTable]

    @property
    def keys(self) -> Ints:
        """Each group's key preference."""
        return self.catchments.keys


def group_privately(
    gate: Gate[Records],
    snapper: Snapper,
    items: tuple[str, ...],
    asked: int,
    completion: CompletionOptions,
    grouping: GroupingOptions,
    allocation: Allocation,
    progress: Progress,
) -> PrivateGroups:
    """Spend the gate's whole budget on groups that are fit to publish."""
    network = snapper.network
    part = progress.part(0, 0.1, "Stage 1: completing preferences from noisy counts")
    heads = count_heads(gate)
    share = {name: gate.left * weight / sum(PLAN.values()) for name, weight in PLAN.items()}
    everyone = max(heads.everyone, 1.0)
    completer, typical = _complete(gate, share["answers"], items, asked, everyone, completion, part)
    phi, overall = (
        correlate(typical.matters, np.ones(len(typical.key))),
        typical.matters.mean(axis=0),
    )

    part = progress.part(0.1, 0.9, "Stage 2: grouping stand-ins")
    shares = share["regions"], share["cells"]
    crowd = place_stand_ins(gate, shares, network, heads, len(items), part.part(0, 0.2))
    smallest = max(grouping.smallest, float(SMALLEST_GROUP / gate.epsilon))
    people = _in_heavy_components(network, crowd.people, smallest)
    options = replace(grouping, smallest=smallest, enclosing=False)
    found = group_people(snapper, people, phi, options, part.part(0.2, 0.9))
    # Of centres with one spot and key, only the first could ever be joined.
    kept = np.sort(least_by(found.centre * len(items) + found.key))
    centres, keys = found.centre[kept], found.key[kept]
    catchments = Catchments.around(network, centres, keys, stretch_factors(phi), part.part(0.9, 1))

    progress.part(0.9, 1, "Stage 4: counting each group, with noise")

    def join(records: Records) -> Records:
        group, distance = catchments.join(records.spot, records.key)
        return replace(records, group=group, distance=distance)

    gate.revise(join)
    radius, expected, beyond = _reach(people, *catchments.join(people.spot, people.key), len(keys))
    parts = group_shares(allocation, overall[keys] * everyone)
    sizes = count_sizes(gate, share["sizes"], parts)
    votes = count_shares(
        gate, share["votes"], keys, network.space_at(centres), sizes.estimate, overall, asked
    )
    mean = measure_distances(gate, share["distances"], parts, sizes.estimate, expected, beyond)
    radius = round_up(radius * np.minimum(1.2 * mean / expected, 1))  # where people proved closer
    size, mean = (np.where(sizes.low > 0, figure, np.nan) for figure in (sizes.estimate, mean))
    groups = Groups(
        network.xy_at(centres), size, order_chains(items, keys, votes), radius, mean.round(1)
    )
    last_share = gate.epsilon * (share["sizes"] + share["distances"])
    epsilon = np.array([float(last_share * part) for part in parts])
    too_few = float(crowd.people.weight.sum()) * gate.epsilon < ENOUGH_GROUPS * SMALLEST_GROUP
    return PrivateGroups(
        groups, sizes, epsilon, completer, catchments, crowd, too_few, gate.released
    )


def _complete(
    gate: Gate[Records],
    share: Fraction,
    items: tuple[str, ...],
    asked: int,
    people: float,
    options: CompletionOptions,
    progress: Progress,
) -> tuple[Completer, Preferences]:
    """Learn rules from noisy tables and complete each record. Also complete the stand-ins."""
    answers = stand_in_answers(gate, share, items, asked, people)
    rows = len(answers.cells)
    completer = Completer(answers, np.full(rows, min(people / rows, 1.0)), options)

    def complete(records: Records) -> Records:
        preferences = completer.complete(records.users.answers, progress)
        return replace(records, matters=preferences.matters, key=preferences.key)

    gate.revise(complete)
    return completer, completer.complete(answers)


def _in_heavy_components(network: Network, people: People, smallest: float) -> People:
    """Drop the road components that could not fill a group, but never the heaviest."""
    component = network.component_at(people.spot)
    weight = np.bincount(component, people.weight)
    return people.take(weight[component] >= min(smallest, weight.max()))


def _reach(
    people: People, group: Ints, distance: Floats, count: int
) -> tuple[Floats, Floats, Floats]:
    """Return each group's radius, its stand-ins' mean distance, and the part past twice that."""
    weight = np.maximum(sum_by(group, people.weight, count), 1e-12)
    mean = np.maximum(sum_by(group, people.weight * distance, count) / weight, SHORTEST_MEAN)
    beyond = (
        sum_by(group, people.weight * np.maximum(distance - 2 * mean[group], 0), count) / weight
    )
    order = np.lexsort((distance, group))
    group, distance, each = group[order], distance[order], people.weight[order]
    nearer = np.cumsum(each) - each - (np.cumsum(weight) - weight)[group]
    radius = np.zeros(count)
    np.maximum.at(radius, group, distance * (nearer < RADIUS_COVERS * weight[group]))
    return radius, mean, beyond
