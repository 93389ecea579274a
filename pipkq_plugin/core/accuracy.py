"""What privacy costs, measured against the real users. Everything here is confidential."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from .arrays import Bools, Floats, Ints, expand, offsets, sum_by
from .grouping.catchments import Catchments
from .grouping.groups import Chain, Groups, order_chains
from .grouping.people import OTHER_PRIORITY
from .network.snapping import Snapper
from .network.voronoi import NOBODY
from .pipeline import Choice
from .preferences.answers import UNKNOWN, YES
from .preferences.completion import Preferences
from .privacy.plan import PrivateGroups
from .progress import SILENT, Progress
from .users import Users


@dataclass(frozen=True)
class Errors:
    """Each private group's relative errors, and whether its interval holds its true size."""

    size: Floats
    mean_distance: Floats
    covered: Bools


def trips(
    snapper: Snapper,
    groups: Groups,
    spots: Ints,
    preferences: Preferences,
    progress: Progress = SILENT,
) -> Floats:
    """Return each person's metres to the most similar centre, with another priority threefold."""
    items, network = preferences.items, snapper.network
    keys = np.array([items.index(chain[0]) for chain in groups.chains], dtype=np.int64)
    factors = np.where(np.eye(len(items), dtype=bool), 1.0, OTHER_PRIORITY)
    centres, _ = snapper.attach(network.frame.to_space(groups.xy))
    group, metres = Catchments.around(network, centres, keys, factors, progress).join(
        spots, preferences.key
    )
    found = group != NOBODY
    metres[found] *= factors[preferences.key[found], keys[group[found]]]
    return metres


def true_members(private: PrivateGroups, users: Users, spots: Ints) -> tuple[Ints, Floats]:
    """Return the group that each user counted towards, and the metres to its centre."""
    return private.catchments.join(spots, private.completer.complete(users.answers).key)


def chains_of_members(private: PrivateGroups, users: Users, group: Ints) -> list[Chain]:
    """Return the chain that each private group's members give, by their stated yeses and noes."""
    found, count, answers = group != NOBODY, len(private.keys), users.answers
    stated = answers.stated()[found]
    yes, known = (sum_by(group[found], each, count) for each in (stated == YES, stated != UNKNOWN))
    shares = np.ones((count, len(answers.items)))
    shares[:, : answers.asked] = yes / np.maximum(known, 1)
    return order_chains(answers.items, private.keys, shares)


def published_errors(private: PrivateGroups, group: Ints, metres: Floats) -> Errors:
    """Compare published figures with the members' own. A withheld figure is wholly wrong."""
    found, count = group != NOBODY, len(private.keys)
    true_size = np.bincount(group[found], minlength=count)
    size = np.maximum(true_size, 1)
    mean = np.maximum(sum_by(group[found], metres[found], count) / size, 1.0)
    return Errors(
        size=np.nan_to_num(np.abs(private.groups.size - true_size) / size, nan=1.0),
        mean_distance=np.nan_to_num(np.abs(private.groups.mean_distance - mean) / mean, nan=1.0),
        covered=(private.sizes.low <= true_size) & (true_size <= private.sizes.high),
    )


def places_of_people(choice: Choice, group: Ints) -> tuple[Ints, Ints]:
    """List the places chosen for each person's group: the person, and the place."""
    if choice.selection is None:
        return group[:0], group[:0]
    counts = np.bincount(choice.selection.origin, minlength=len(choice.placed.origin_node) + 1)
    person, step = expand(counts[group])
    return person, choice.selection.place[offsets(counts)[group[person]] + step]


def agreement(exact: Choice, exact_group: Ints, private: Choice, private_group: Ints) -> float:
    """Return the share of people's exact places that are also among their private ones."""
    count = len(exact.placed.place_node)
    wanted, given = (
        person * count + place
        for person, place in (
            places_of_people(exact, exact_group),
            places_of_people(private, private_group),
        )
    )
    return float(np.isin(wanted, given).mean()) if len(wanted) else 1.0
