"""Stage 3: each group's k best places."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .. import limits
from ..arrays import Bools, CostArray, Floats, Ints, Metres, count_up, place_in_run
from ..grouping.groups import Chain, Weights
from ..network.nearest import Ranking
from ..network.places import PlacedGraph
from ..network.voronoi import Voronoi
from ..progress import SILENT, Progress, map_on_threads
from .best_match import WIDER_POOL, BestMatches
from .by_tier import pick_by_tier
from .candidates import Candidates, Picks, cheapest_candidates, reduced_candidates
from .match import Matcher
from .merit import Scale

# A reach is at most this many times the cost of the k-th place, unless that makes it shorter than
# a trip of EASY_TRIP metres, which nobody minds.
LONGEST_REACH, EASY_TRIP = 3, 2000


class Order(IntEnum):
    """How a group's places are ranked. The first two go tier by tier."""

    NEAREST = 0
    PREFERENCE = 1
    BEST_MATCH = 2


@dataclass(frozen=True)
class SelectionOptions:
    """`pool` times `k` of the cheapest places are always candidates; costs are the network's."""

    k: int = 10
    pool: int = 5
    relaxation: float = 0.1
    max_cost: float = np.inf
    order: Order = Order.BEST_MATCH


@dataclass(frozen=True)
class Selection(Ranking):
    """A ranking whose origins are groups.

    Attributes
    ----------
    tier
        1 for a place that no candidate beats, 2 for one that only those beat, and so on.
    match
        From 0 to 1.
    is_nearest
        Whether no candidate costs less.
    matcher
        The weights and scales behind the matches, from which reasons are given.
    """

    tier: Ints
    match: Floats
    is_nearest: Bools
    matcher: Matcher


def select_places(
    placed: PlacedGraph,
    criteria: Mapping[str, Floats],
    radius: Metres,
    chains: Sequence[Chain],
    options: SelectionOptions,
    progress: Progress = SILENT,
    weights: Weights | None = None,
) -> Selection:
    """Reduce, refine and rank (algorithm 3) for the groups that are the origins of `placed`.

    `criteria` holds each place's values, signed so that lower is better, with NaN for missing.
    Without `weights`, they follow from the chains.
    """
    most_rows = len(chains) * min(options.k, len(placed.places))
    limits.check(most_rows, limits.ROWS, "rows of RESULTS", "Lower K, or form fewer groups.")
    pool = options.pool * options.k
    if options.order == Order.BEST_MATCH:
        batches = cheapest_candidates(placed, WIDER_POOL * pool, options.max_cost, progress)
    else:
        voronoi = Voronoi.around(placed.graph, placed.place_node)
        batches = reduced_candidates(placed, voronoi, radius, pool, options.max_cost, progress)
    return rank_candidates(placed, batches, criteria, chains, weights or {}, options)


def rank_candidates(
    placed: PlacedGraph,
    batches: Iterable[tuple[Candidates, Progress]],
    criteria: Mapping[str, Floats],
    chains: Sequence[Chain],
    weights: Weights,
    options: SelectionOptions,
) -> Selection:
    """Refine and rank each batch of candidates, in its own stretch of the progress bar."""
    scales = dict(zip(criteria, map_on_threads(Scale.of, [*criteria.values()]), strict=True))
    matcher = Matcher.of(criteria, scales, chains, weights)
    reach, least = np.zeros((2, len(chains)))

    def picks() -> Iterator[Picks]:
        yield Picks(count_up(0), count_up(0), np.empty(0), count_up(0))
        for batch, progress in batches:
            reach[batch.groups] = _reach(batch, options)
            least[batch.groups] = np.minimum.reduceat(batch.cost, batch.first[:-1])
            k, relaxation = options.k, options.relaxation
            if options.order == Order.BEST_MATCH:
                yield from BestMatches(batch, matcher, chains, reach, k, relaxation).picks(progress)
            else:
                by_preference = options.order == Order.PREFERENCE
                yield pick_by_tier(batch, matcher, chains, k, relaxation, by_preference, progress)

    group, place, cost, tier = (np.concatenate(column) for column in zip(*picks(), strict=True))
    order = np.argsort(group, kind="stable")
    group, place, cost = group[order], place[order], cost[order]
    match = matcher.match(group, place, cost, reach[group])
    rank, is_nearest = place_in_run(group) + 1, cost == least[group]
    return Selection(group, rank, place, cost, tier[order], match, is_nearest, matcher)


def _reach(batch: Candidates, options: SelectionOptions) -> CostArray:
    """Return, for each group, the cost that counts as an ordinary trip: that of its pool's edge.

    Where places are few the pool holds them all, and the middle one says better what is far. Where
    a few are near and the rest are across town, it is the near ones that set the standard.
    """
    graph = batch.placed.graph
    edge = min(options.pool * options.k, len(batch.placed.places) // 2 + 1)
    to_edge, to_kth = batch.costs_of_ranks(edge, options.k)
    longest = np.maximum(LONGEST_REACH * to_kth, EASY_TRIP * graph.rate)
    return np.maximum(np.minimum(to_edge, longest), graph.resolution)
