"""Stage 2: groups of similar neighbours, as the CLUSTERS layer holds them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import XY, Array, Floats, Ints, Labels, Metres, Rows, Space, Spots, mean_by, sum_by
from ..network.costs import pair_costs
from ..network.graph import Graph
from ..network.network import NOWHERE, Network, merge_close
from ..network.snapping import Snapper
from ..network.voronoi import NOBODY
from ..preferences.completion import Preferences
from ..preferences.rules import SLACK
from ..progress import SILENT, Progress
from .centres import locate_centres
from .dissolve import dissolve_groups
from .people import People, correlate, stretch_factors
from .seeds import grid_cells, seed_groups

CHAIN_SHARE = 0.4  # of a group, to whom an item must matter for it to be in the chain
MANY_CELLS = 6  # for each group that can be filled; a seed's group takes in two or three cells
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
    stand_ins: bool = False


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

    xy: XY
    size: Floats
    chains: list[Chain]
    radius: Metres
    mean_distance: Metres
    weights: Weights = field(default_factory=dict)

    def take(self, rows: Rows) -> Groups:
        """Return the given rows."""
        return Groups(
            self.xy[rows],
            self.size[rows],
            [self.chains[row] for row in rows.tolist()],
            self.radius[rows],
            self.mean_distance[rows],
            {item: weight[rows] for item, weight in self.weights.items()},
        )


@dataclass(frozen=True)
class Grouping:
    """Each person's group, and each group's centre spot and key preference."""

    group: Labels
    centre: Spots
    key: Ints


def group_people(
    snapper: Snapper, people: People, phi: Floats, options: GroupingOptions, progress: Progress
) -> Grouping:
    """Group weighted people, real or stand-ins, all of whom are on the network."""
    # A fixed order keeps sums, and so every later tie, the same however the rows came.
    order = np.lexsort((people.weight, *people.space.T, people.key, people.spot))
    people = people.take(order)
    group = _first_groups(snapper.network, people, phi, options, progress.part(0, 0.4))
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
    centre = locate_centres(snapper, people, group, count, progress, enclosing=options.enclosing)
    return Grouping(group[np.argsort(order)], centre, people.commonest_keys(group, count))


def _first_groups(
    network: Network, people: People, phi: Floats, options: GroupingOptions, progress: Progress
) -> Labels:
    """Seed groups by road or, for stand-ins whose groups will nearly all dissolve, by a grid."""
    if options.stand_ins:
        cell = grid_cells(network, people, options.radius)
        if cell.max(initial=0) * options.smallest > MANY_CELLS * people.weight.sum():
            return cell
    graph = progress.muted.await_call(lambda: Graph.through(network, people.spot).in_metres)
    return seed_groups(graph, people, phi, options.radius, progress)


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
    return _by_item(items, double_keys(shares, keys))


def weights_from_chains(chains: Sequence[Chain]) -> Weights:
    """Weigh each chain's key 2 and its other items 1, for groups that have nothing better."""
    items = dict.fromkeys(item for chain in dict.fromkeys(chains) for item in chain)
    return {
        item: np.array([(item in chain) + (item == chain[0]) for chain in chains], dtype=float)
        for item in items
    }


def pool_tastes(
    preferences: Preferences, weight: Floats, group: Labels, keys: Ints
) -> tuple[list[Chain], Weights]:
    """Return the chains and weights of groups with these keys, from their weighted members."""
    shares = mean_by(group, preferences.matters.astype(float), weight, len(keys))
    strength = preferences.matters if preferences.strength is None else preferences.strength
    strength = np.where(np.isnan(strength), preferences.matters, strength)
    tastes = mean_by(group, double_keys(strength, preferences.key), weight, len(keys))
    return order_chains(preferences.items, keys, shares), _by_item(preferences.items, tastes)


def double_keys(strength: Array, keys: Ints) -> Floats:
    """Return strengths from 0 to 1, (rows, items), with each row's key preference set to 2."""
    return np.where(keys[:, None] == np.arange(strength.shape[1]), 2.0, strength)


def _by_item(items: tuple[str, ...], weights: Floats) -> Weights:
    # Halves go up, whatever error their sums picked up from the order of the rows.
    return dict(zip(items, (weights.T + SLACK).round(WEIGHT_DECIMALS), strict=True))


def round_up(metres: Metres) -> Metres:
    """Round millimetres up to a centimetre."""
    return np.ceil(np.rint(metres * 1000) / 10) / 100


def cluster_users(
    snapper: Snapper,
    space: Space,
    spots: Spots,
    preferences: Preferences,
    options: GroupingOptions,
    progress: Progress = SILENT,
    weight: Floats | None = None,
) -> tuple[Groups, Labels]:
    """Group real users. Return the groups, and each user's group or `NOBODY`.

    A user with a survey `weight` counts as that many people, so one of weight 0 is in no group.
    """
    weight = np.ones(len(spots)) if weight is None else weight
    network, found = snapper.network, (spots != NOWHERE) & (weight > 0)
    phi = correlate(preferences.matters, weight)
    people = People(space[found], merge_close(spots[found]), preferences.key[found], weight[found])
    if options.smallest <= 1:  # a group of one will do, however little that one weighs
        options = replace(options, smallest=0.0)
    grouping = group_people(snapper, people, phi, options, progress.part(0, 0.75))
    group, count = grouping.group, len(grouping.centre)

    graph = Graph.through(network, people.spot, grouping.centre).in_metres
    centres, members = graph.node_at(grouping.centre)[group], graph.node_at(people.spot)
    distance = pair_costs(graph, centres, members, np.inf, progress.part(0.75, 1))
    size, radius = sum_by(group, people.weight, count), np.zeros(count)
    np.maximum.at(radius, group, distance)
    millimetres = sum_by(group, np.rint(distance * 1000) * people.weight, count) / size
    chains, weights = pool_tastes(preferences.take(found), people.weight, group, grouping.key)
    membership = np.full(len(spots), NOBODY, dtype=np.int64)
    membership[found] = group
    xy, mean = network.xy_at(grouping.centre), np.round(millimetres / 1000, 2)
    return Groups(xy, size, chains, round_up(radius), mean, weights), membership
