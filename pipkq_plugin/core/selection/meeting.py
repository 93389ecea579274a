"""The best places for one party together."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from ..arrays import CostArray, Floats, Rows, Spots, count_up, sum_by
from ..errors import PipkqError
from ..grouping.groups import Chain, pool_tastes
from ..network.costs import Pairs, pair_costs
from ..network.network import NOWHERE, Network
from ..network.places import PlacedGraph
from ..planning.matrix import cost_batches
from ..preferences.completion import Preferences
from ..progress import SILENT, Progress
from .best_match import WIDER_POOL
from .candidates import Candidates
from .select import Order, Selection, SelectionOptions, rank_candidates

LARGEST_PARTY = 500  # each member costs a search of the whole network


class Goal(IntEnum):
    """What the party's cost of a place is."""

    TOTAL = 0
    LONGEST = 1


@dataclass(frozen=True)
class Meeting:
    """A party's places, and everybody's trip to each.

    Attributes
    ----------
    placed
        The graph, whose origins are all the users.
    party
        The users who are on the network and have weight.
    selection
        Its one origin is the party, and its costs are the goal's.
    trips
        (listed places, party): the cost from each member to each place.
    """

    placed: PlacedGraph
    party: Rows
    chain: Chain
    selection: Selection
    trips: CostArray


def find_meeting_places(
    network: Network,
    place_spots: Spots,
    criteria: Mapping[str, Floats],
    spots: Spots,
    preferences: Preferences,
    weight: Floats,
    goal: Goal,
    options: SelectionOptions,
    progress: Progress = SILENT,
    name_of: Callable[[int], str] = str,
) -> Meeting:
    """List the party's best matches among the places that every member can reach.

    The party is one group, and `options.max_cost` limits each member's trip. A member of weight 2
    counts twice, in the tastes and in the total trip. `name_of` names a user in a message.
    """
    party = np.flatnonzero((spots != NOWHERE) & (weight > 0))
    if not len(party):
        raise PipkqError("USERS: nobody is near the roads, so there is no party to meet.")
    if len(party) > LARGEST_PARTY:
        raise PipkqError(
            f"USERS: {len(party):,} people are more than a party of {LARGEST_PARTY}. Use "
            "pipkq:exactquery, which forms groups."
        )
    preferences, weight = preferences.take(party), weight[party]
    key = sum_by(preferences.key, weight, len(preferences.items)).argmax(keepdims=True)
    chains, weights = pool_tastes(preferences, weight, np.zeros(len(party), dtype=np.int64), key)

    placed = PlacedGraph.build(network, place_spots, spots)
    graph, homes = placed.graph, placed.origin_node[party]
    nodes = np.flatnonzero(placed.counts)
    total, longest = np.zeros(len(nodes)), np.zeros(len(nodes))
    in_reach = np.zeros(len(party), dtype=np.int64)
    for rows, found in cost_batches(
        graph.matrix, homes, graph.arrival(nodes), progress.part(0, 0.8)
    ):
        trips = graph.rounded(found)
        total += (weight[rows, None] * trips).sum(axis=0)
        longest = np.maximum(longest, trips.max(axis=0))
        in_reach[rows] = (np.isfinite(trips) & (trips <= options.max_cost)) @ placed.counts[nodes]
    open_to_all = np.isfinite(longest) & (longest <= options.max_cost)
    cost = graph.rounded(total if goal == Goal.TOTAL else longest)
    nodes, cost = nodes[open_to_all], cost[open_to_all]
    if not len(nodes):
        raise PipkqError(
            "POIS: no place can be reached by every member of the party. The fewest, "
            f"{in_reach.min():,}, are in reach of user {name_of(int(party[in_reach.argmin()]))}. "
            "Raise MAX_COST if it is set, or look for a fragment or a one-way trap at that home "
            "with pipkq:checkinputs."
        )

    def candidates(kept: Rows) -> Candidates:
        pairs = Pairs(np.zeros(len(kept), dtype=np.int64), nodes[kept], cost[kept])
        return Candidates.of(placed, count_up(1), pairs)

    everywhere = candidates(count_up(len(nodes)))
    dearest = everywhere.costs_of_ranks(WIDER_POOL * options.pool * options.k).item()
    batch = candidates(np.flatnonzero(cost <= dearest)), progress.part(0.8, 0.9)
    options = replace(options, order=Order.BEST_MATCH)
    selection = rank_candidates(placed, [batch], criteria, chains, weights, options)
    start, end = np.meshgrid(homes, placed.place_node[selection.place])
    trips = pair_costs(graph, start.ravel(), end.ravel(), np.inf, progress.part(0.9, 1))
    return Meeting(placed, party, chains[0], selection, trips.reshape(start.shape))
