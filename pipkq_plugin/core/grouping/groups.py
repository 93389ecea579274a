"""Stage 2: groups of similar neighbours, as the CLUSTERS layer holds them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints, sum_by
from ..network.costs import pair_costs
from ..network.graph import Graph
from ..network.network import NOWHERE, merge_close
from ..network.snapping import Snapper
from ..network.voronoi import NOBODY
from ..preferences.completion import Preferences
from ..preferences.rules import SLACK
from ..progress import SILENT, Progress
from .centres import locate_centres
from .dissolve import dissolve_groups
from .people import People, correlate, stretch_factors
from .seeds import seed_groups

CHAIN_SHARE = 0.4  # of a group, to whom an item must matter for it to be in the chain
WEIGHT_DECIMALS = 2  # as CLUSTERS stores them, so that stage 3 answers alike alone and in a query

Chain = tuple[str, ...]
# For each item, its weight in each group: 1 if it matters to all, and 2 if it is everyone's key.
Weights = Mapping[str, Floats]


@dataclass(frozen=True)
class GroupingOptions:
    """`radius` is in metres of road; centres are those of enclosing circles, or else means."""

    radius: float = 500.0
    smallest: float = 1.0
    enclosing: bool = True


@dataclass(frozen=True)
class Groups:
    """One row a group. NaN is a withheld figure.

    Attributes
    ----------
    xy
        The centres, in the roads' coordinates.
    size
        People, or the sum of their survey weights.
    chains
        The key preference, and then the items that matter to many, commonest first.
    radius, mean_distance
        Metres by road from the centre to the members.
    weights
        Empty for groups that have only their chains.
    """

    xy: Floats
    size: Floats
    chains: list[Chain]
    radius: Floats
    mean_distance: Floats
    weights: Weights = field(default_factory=dict)


@dataclass(frozen=True)
class Grouping:
    """Each person's group, and each group's centre spot and key preference."""

    group: Ints
    centre: Ints
    key: Ints


def group_people(
    snapper: Snapper, people: People, phi: Floats, options: GroupingOptions, progress: Progress
) -> Grouping:
    """Group weighted people, real or stand-ins, all of whom are on the network."""
    # A fixed order keeps sums, and so every later tie, the same however the rows came.
    order = np.lexsort((*people.space.T, people.key, people.spot))
    people = people.take(order)
    graph = Graph.through(snapper.network, people.spot).in_metres
    group = seed_groups(graph, people, phi, options.radius, progress.part(0, 0.4))
    group = dissolve_groups(
        snapper,
        people,
        group,
        stretch_factors(phi),
        options.smallest,
        options.radius,
        enclosing=options.enclosing,
        progress=progress.part(0.4, 0.9),
    )
    progress.at(0.9)
    count = int(group.max(initial=-1)) + 1
    centre = locate_centres(snapper, people, group, count, enclosing=options.enclosing)
    return Grouping(group[np.argsort(order)], centre, people.commonest_keys(group, count))


def order_chains(items: tuple[str, ...], keys: Ints, shares: Floats) -> list[Chain]:
    """Return each group's order chain (definition 13) from the share to whom each item matters."""
    shares = np.where(keys[:, None] == np.arange(len(items)), np.inf, shares)
    ranked = np.argsort(-shares, axis=1, kind="stable").tolist()
    lengths = (shares >= CHAIN_SHARE - SLACK).sum(axis=1).tolist()
    return [tuple(items[i] for i in row[:n]) for row, n in zip(ranked, lengths, strict=True)]


def weigh_items(items: tuple[str, ...], keys: Ints, shares: Floats) -> Weights:
    """Return the weights of groups whose members all have the group's key, which counts double.

    `shares` is (groups, items): the share of the group to whom the item matters.
    """
    return _by_item(items, np.where(keys[:, None] == np.arange(len(items)), 2.0, shares))


def _by_item(items: tuple[str, ...], weights: Floats) -> Weights:
    return dict(zip(items, weights.T.round(WEIGHT_DECIMALS), strict=True))


def round_up(metres: Floats) -> Floats:
    """Round millimetres up to a centimetre."""
    return np.ceil(np.rint(metres * 1000) / 10) / 100


def cluster_users(
    snapper: Snapper,
    space: Floats,
    spots: Ints,
    preferences: Preferences,
    options: GroupingOptions,
    progress: Progress = SILENT,
) -> tuple[Groups, Ints]:
    """Group real users. Return the groups, and each user's group or `NOBODY`."""
    network, found = snapper.network, spots != NOWHERE
    phi = correlate(preferences.matters, np.ones(len(spots)))
    ones = np.ones(int(found.sum()))
    people = People(space[found], merge_close(spots[found]), preferences.key[found], ones)
    grouping = group_people(snapper, people, phi, options, progress.part(0, 0.75))
    group, count = grouping.group, len(grouping.centre)

    graph = Graph.through(network, people.spot, grouping.centre).in_metres
    centres, members = graph.node_at(grouping.centre)[group], graph.node_at(people.spot)
    distance = pair_costs(graph, centres, members, np.inf, progress.part(0.75, 1))
    size, radius = sum_by(group, ones, count), np.zeros(count)
    np.maximum.at(radius, group, distance)
    shares = sum_by(group, preferences.matters[found], count) / size[:, None]
    is_key = people.key[:, None] == np.arange(len(preferences.items))
    key_shares = sum_by(group, is_key, count) / size[:, None]
    membership = np.full(len(spots), NOBODY)
    membership[found] = group
    groups = Groups(
        xy=network.xy_at(grouping.centre),
        size=size,
        chains=order_chains(preferences.items, grouping.key, shares),
        radius=round_up(radius),
        mean_distance=np.round(sum_by(group, np.rint(distance * 1000), count) / size / 1000, 2),
        weights=_by_item(preferences.items, shares + key_shares),
    )
    return groups, membership
