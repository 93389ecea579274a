"""Dissolving groups and moving centres along straight lines, which is far cheaper than by road."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import cKDTree

from ..arrays import (
    Array,
    Floats,
    Ints,
    Labels,
    Metres,
    Rows,
    distinct,
    least_by,
    mean_by,
    offsets,
    order_of,
    place_in_run,
    renumbered,
    sum_by,
)
from ..network.earth import Plane
from ..progress import Progress
from .beelines import FAR, Centres, by_key
from .people import People

BATCH = 0.3  # of the light groups, dissolved in one round: their people may fill the others
FAR_TOO_MANY = 1.5  # times the groups that the people could fill
SMALLEST_BATCH = 0.02  # of all the groups, so that the last few do not take a round each
MOST_SWAPS, SWAP_WORK = 30, 62_000  # rounds, and sites times rounds
MANY_SITES = 12_000  # past which a trial seldom wins as a whole, and none is made
SWAP_SHARE = 0.2  # of the centres, at most, in one round
SPARE_OFFERS = 20  # sites tried beyond one for each centre, so that few centres have a choice too
OFFERS_A_SITE = 4  # the nearest offers from which a site could gain
SITES_A_GROUP = 16  # enough to place a border between two groups
FEWEST_SITES = 500  # below this, merging people into sites saves little time


@dataclass(frozen=True)
class _Layout:
    """Centres, and for each site its group and its trip to that group's centre."""

    centres: Centres
    group: Labels
    trip: Metres


def light_groups(
    weight: Floats,
    group: Labels,
    component: Labels,
    smallest: float,
    share: float,
    fewest: float = 0,
) -> Ints:
    """Return the lightest `share` of the light groups in each component, sparing its heaviest.

    The share is raised if it would come to fewer groups than `fewest`.
    """
    total = np.bincount(group, weight)
    home = np.zeros(len(total), dtype=np.int64)
    home[group] = component
    alive = np.flatnonzero(total)
    alive = np.delete(alive, least_by(home[alive], -total[alive]))
    light = alive[total[alive] < smallest - 1e-9]
    light = light[np.lexsort((-light, total[light], home[light]))]
    share = max(share, fewest / max(len(light), 1))
    return light[place_in_run(home[light]) < share * np.bincount(home[light])[home[light]]]


def lay_out(
    people: People,
    group: Labels,
    component: Labels,
    smallest: float,
    radius: float,
    progress: Progress,
) -> Ints:
    """Dissolve the light groups, lightest first, and move the other centres to shorten trips."""
    # Components are set far apart, so that one tree serves them all.
    space = (people.space - people.space[0]) @ Plane.at(people.space[:1]).axes
    space[:, 0] += FAR * np.unique(component, return_inverse=True)[1]
    people = replace(people, space=space)
    sites, home = _pool(people, component, smallest)
    best = _settle(sites, home, _centres_of(people, group), smallest, progress.part(0, 0.4))
    # Moving to the mean cannot take a centre past its neighbours, so some are also tried afresh.
    rng = np.random.default_rng(0)
    rounds = 0 if len(home) > MANY_SITES else min(SWAP_WORK // len(home), MOST_SWAPS)
    for round_ in range(rounds):
        part = progress.part(0.4 + 0.6 * round_ / rounds, 0.4 + 0.6 * (round_ + 1) / rounds)
        offered = _swap(sites, best, smallest, np.inf if round_ % 2 else radius, rng)
        trial = _settle(sites, home, offered, smallest, part)
        if sites.weight @ trial.trip < sites.weight @ best.trip * (1 - 1e-6):
            best = trial
    return _join(people, best.centres).group


def _pool(people: People, component: Labels, smallest: float) -> tuple[People, Ints]:
    """Merge close neighbours with one key into sites, several for each group that can be filled."""
    wanted = max(float(people.weight.sum()) / smallest * SITES_A_GROUP, FEWEST_SITES)
    # The tree halves its points again and again, so a power of two cuts its order into its boxes.
    runs = min(2 ** int(np.log2(wanted) + 0.5), len(people.key))
    tree = cKDTree(np.round(by_key(people.space, people.key), 1), leafsize=1)
    sample, site = distinct(order_of(tree.indices) * runs // tree.n, people.key, component)
    space = mean_by(site, people.space, people.weight, len(sample))
    weight = sum_by(site, people.weight, len(sample))
    return replace(people.take(sample), space=space, weight=weight), component[sample]


def _centres_of(people: People, group: Labels) -> Centres:
    number = offsets(np.bincount(group) > 0)
    group, count = number[group], int(number[-1])
    space = mean_by(group, people.space, people.weight, count)
    return Centres(space, people.commonest_keys(group, count))


def _join(people: People, centres: Centres) -> _Layout:
    return _Layout(centres, *centres.nearest(people))


def _settle(
    sites: People, home: Labels, centres: Centres, smallest: float, progress: Progress
) -> _Layout:
    """Move centres and dissolve batches of light groups until none is left."""
    group, rounds = _join(sites, centres).group, 0
    fillable = sites.weight.sum() / smallest
    # While most groups are still to go, it is enough that the people of those that do move.
    while len((centres := _centres_of(sites, group)).key) > FAR_TOO_MANY * fillable:
        progress.at()
        group = renumbered(group)
        if not len(light := light_groups(sites.weight, group, home, smallest, BATCH)):
            break
        group = _rehoused(sites, group, centres, light)
    group = _join(sites, centres).group
    while True:
        progress.at(rounds / (rounds + 10))
        layout = _join(sites, _centres_of(sites, group))
        fewest = SMALLEST_BATCH * len(layout.centres.key)
        light = light_groups(sites.weight, layout.group, home, smallest, BATCH, fewest)
        if not len(light):
            return layout
        group = _rehoused(sites, layout.group, layout.centres, light)
        rounds += 1


def _rehoused(sites: People, group: Labels, centres: Centres, light: Rows) -> Labels:
    """Return the groups once the sites of the `light` ones have joined the others."""
    is_light = np.bincount(light, minlength=len(centres.key)) > 0
    homeless, group = np.flatnonzero(is_light[group]), group.copy()
    joined, _ = centres.without(light).nearest(sites.take(homeless))
    group[homeless] = np.flatnonzero(~is_light)[joined]
    return group


def _swap(
    sites: People, layout: _Layout, smallest: float, far: float, rng: np.random.Generator
) -> Centres:
    """Move a few of the least missed centres to the sites where they would save the most.

    A site that is further than `far` metres from its centre gets a new centre, and none is taken
    away for it.
    """
    promising = _promising_sites(sites, layout, smallest, rng)
    new = promising[: 1 + int(len(layout.centres.key) * SWAP_SHARE * rng.random())]
    spare = _least_missed(sites, layout, rng)
    # Each of the other new centres needs a spare one to take the place of.
    replacing = np.flatnonzero(layout.trip[new] <= far)
    new = np.delete(new, replacing[len(spare) :])
    kept = layout.centres.without(spare[: len(replacing)])
    return Centres(
        np.concatenate([kept.space, sites.space[new]]), np.concatenate([kept.key, sites.key[new]])
    )


def _promising_sites(
    sites: People, layout: _Layout, smallest: float, rng: np.random.Generator
) -> Rows:
    """Return sites for new centres, at most one in each group, by the travel they would save."""
    # As in k-means++, a site is offered the more often the further its people now go.
    burden = sites.weight * layout.trip + 1e-9
    draws = len(layout.centres.key) + SPARE_OFFERS
    offers = np.unique(rng.choice(len(burden), draws, p=burden / burden.sum()))
    apart = by_key(sites.space, sites.key)
    gap, offer = cKDTree(apart[offers]).query(apart, OFFERS_A_SITE)
    saving = np.maximum(layout.trip[:, None] - gap, 0)

    def total(amount: Array) -> Floats:
        # The tree names a missing neighbour by the number after the last offer.
        return sum_by(offer.ravel(), (sites.weight[:, None] * amount).ravel(), len(offers) + 1)[:-1]

    # A centre that wins too few people is likely to be dissolved again.
    survival = np.minimum(total(saving > 0) / smallest, 1)
    gain = total(saving) * (survival * _jitter(len(offers), rng))
    leaders = least_by(layout.group[offers], -gain)
    return offers[leaders[np.argsort(-gain[leaders], kind="stable")]]


def _least_missed(sites: People, layout: _Layout, rng: np.random.Generator) -> Rows:
    """Order the centres by the travel that losing each would add. One in each component stays."""
    count = len(layout.centres.key)
    next_trip = layout.centres.next_trips(sites, layout.group)
    loss = sum_by(layout.group, sites.weight * (next_trip - layout.trip), count)
    component = np.rint(layout.centres.space[:, 0] / FAR).astype(np.int64)
    spare = np.delete(np.arange(count), least_by(component, -loss))
    return spare[np.argsort(loss[spare] * _jitter(len(spare), rng), kind="stable")]


def _jitter(count: int, rng: np.random.Generator) -> Floats:
    """Return factors that shake up a ranking, so that a failed trial is not simply repeated."""
    return rng.uniform(0.5, 1, count)
