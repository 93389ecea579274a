"""The plain k nearest places by road."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, distinct, expand, offsets, order_of, place_in_run
from ..progress import SILENT, Progress
from .costs import Pairs, cheapest_targets
from .network import NOWHERE
from .places import PlacedGraph


@dataclass(frozen=True)
class Ranking:
    """Places ranked from 1 for each origin, ordered by origin and rank."""

    origin: Ints
    rank: Ints
    place: Ints
    cost: Floats


def nearest_places(
    placed: PlacedGraph,
    k: int,
    max_cost: float = np.inf,
    *,
    from_place: bool = False,
    progress: Progress = SILENT,
) -> Ranking:
    """Rank each origin's `k` cheapest places by cost and then by id."""
    graph = placed.graph.reversed if from_place else placed.graph
    origins = np.flatnonzero(placed.origin_node != NOWHERE)
    sources, source_of = np.unique(placed.origin_node[origins], return_inverse=True)
    lowest_id = np.append(placed.places, 0)[placed.first[:-1]]
    pairs = cheapest_targets(graph, sources, placed.counts, k, max_cost, progress, lowest_id)
    return progress.part(1, 1).await_call(lambda: _rank(placed, pairs, origins, source_of, k))


def _rank(placed: PlacedGraph, pairs: Pairs, origins: Ints, source_of: Ints, k: int) -> Ranking:
    """Give each origin the first `k` places of its source, which is a row of the pairs."""
    pair, place = placed.places_at(pairs.node, most=k)
    source, cost = pairs.row[pair], pairs.cost[pair]
    order = _by_source(source, cost, place)
    order = order.compress(place_in_run(source[order]) < k)
    counts = np.bincount(source[order], minlength=source_of.max(initial=-1) + 1)
    origin, rank = expand(counts[source_of])
    rows = order[offsets(counts)[source_of[origin]] + rank]
    return Ranking(origins[origin], rank + 1, place[rows], cost[rows])


def _by_source(source: Ints, cost: Floats, place: Ints) -> Ints:
    """Order rows by source, cost and place. Sorts of one key are several times quicker."""
    order = order_of(distinct(cost)[1] * (place.max(initial=0) + 1) + place)
    return order[order_of(source[order])]
