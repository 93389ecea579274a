"""Stage 3: each group's k best places."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .. import limits
from ..arrays import Floats, Ints, place_in_run
from ..grouping.groups import Chain
from ..network.nearest import Ranking
from ..network.places import PlacedGraph
from ..network.voronoi import Voronoi
from ..preferences.answers import DISTANCE
from ..progress import SILENT, Progress, map_on_threads
from .candidates import candidate_nodes
from .tiers import first_by_tier, preference_scores

CROWDED = 8  # places a spot, from which answers are worth remembering


@dataclass(frozen=True)
class SelectionOptions:
    """`pool` times `k` of the cheapest places are always candidates; costs are the network's."""

    k: int = 10
    pool: int = 5
    relaxation: float = 0.1
    max_cost: float = np.inf
    by_preference: bool = False


@dataclass(frozen=True)
class Selection(Ranking):
    """A ranking whose origins are groups, with each place's tier."""

    tier: Ints


def select_places(
    placed: PlacedGraph,
    voronoi: Voronoi,
    criteria: Mapping[str, Floats],
    radius: Floats,
    chains: Sequence[Chain],
    options: SelectionOptions,
    progress: Progress = SILENT,
) -> Selection:
    """Reduce, refine and rank (algorithm 3) for the groups that are the origins of `placed`.

    `criteria` holds each place's values, signed so that lower is better, with NaN for missing.
    """
    most_rows = len(chains) * min(options.k, len(placed.places))
    limits.check(most_rows, limits.ROWS, "rows of RESULTS", "Lower K, or form fewer groups.")
    refiner = _Refiner(placed, criteria, options)
    groups: list[int] = []
    tiers: list[int] = []
    places = [placed.places[:0]]
    costs: list[Floats] = [np.empty(0)]
    pool = options.pool * options.k
    for group, nodes, cost in candidate_nodes(
        placed, voronoi, radius, pool, options.max_cost, progress
    ):
        place, row, tier = refiner.answer(chains[group], nodes, cost)
        groups += [group] * len(place)
        tiers += tier
        places.append(place)
        costs.append(cost[row])
    order = np.argsort(groups, kind="stable")
    origin = np.array(groups, dtype=np.int64)[order]
    return Selection(
        origin=origin,
        rank=place_in_run(origin) + 1,
        place=np.concatenate(places)[order],
        cost=np.concatenate(costs)[order],
        tier=np.array(tiers, dtype=np.int64)[order],
    )


def spread(values: Floats) -> float:
    """Return the range from the 5th to the 95th percentile of the values that are present."""
    present = values[~np.isnan(values)]
    if not len(present):
        return 0.0
    return float(np.ptp(np.percentile(present, (5, 95), overwrite_input=True)))


class _Refiner:
    """Ranks one group's candidates at a time."""

    def __init__(
        self, placed: PlacedGraph, criteria: Mapping[str, Floats], options: SelectionOptions
    ) -> None:
        self._placed, self._counts, self._options = placed, placed.counts, options
        self._values = criteria
        self._spread = dict(
            zip(criteria, map_on_threads(spread, [*criteria.values()]), strict=True)
        )
        self._known: dict[tuple[Chain, bytes], tuple[Ints, Ints, list[int]]] = {}

    def answer(self, chain: Chain, nodes: Ints, cost: Floats) -> tuple[Ints, Ints, list[int]]:
        """Return the chosen places, the row of `nodes` that holds each, and their tiers."""
        # The factor above 1 lets a difference that equals its tolerance count as within it.
        step = self._options.relaxation / max(len(chain) - 1, 1) * (1 + 1e-9)
        spreads = {**self._spread, DISTANCE: float(cost.max())}
        tolerance = np.array([step * i * spreads[item] for i, item in enumerate(chain)])
        if self._counts[nodes].sum() < CROWDED * len(nodes):
            return self._rank(chain, nodes, cost, tolerance)
        # With many places on few spots, groups that see the spots alike get the same answer.
        slack = tolerance[chain.index(DISTANCE)] if DISTANCE in chain else 0.0
        view = np.sort(cost).searchsorted(np.concatenate([cost, cost + slack]), side="right")
        key = chain, nodes.tobytes() + view.tobytes()
        if key not in self._known:
            self._known[key] = self._rank(chain, nodes, cost, tolerance)
        return self._known[key]

    def _rank(
        self, chain: Chain, nodes: Ints, cost: Floats, tolerance: Floats
    ) -> tuple[Ints, Ints, list[int]]:
        row, place = self._placed.places_at(nodes)
        order = np.lexsort((place, cost[row]))
        row, place = row[order], place[order]
        values = np.array([cost[row] if i == DISTANCE else self._values[i][place] for i in chain])
        values[np.isnan(values)] = np.inf
        if self._options.by_preference:
            order = np.argsort(preference_scores(values), kind="stable")
            row, place, values = row[order], place[order], values.take(order, axis=1)
        chosen, tiers = first_by_tier(values, tolerance, self._options.k)
        return place[chosen], row[chosen], tiers
