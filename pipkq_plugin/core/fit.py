"""How well an answer fits the people it is for, as Gain and Trip. Confidential.

The yardstick is each person's own best K of their 5K nearest places, judged on their own tastes
with the key preference doubled. *Gain* is the share that an answer wins of the yardstick's lead
over the plain K nearest. *Trip* is the answer's mean cost from home, over the yardstick's.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import Array, Floats, Ints, expand, offsets, place_in_run, sum_by
from .grouping.groups import double_keys
from .network.nearest import Ranking, nearest_places
from .network.network import NOWHERE, Network
from .network.places import PlacedGraph
from .planning.matrix import cost_batches
from .preferences.answers import DISTANCE
from .progress import SILENT, Progress
from .selection.merit import Scale

YARDSTICK_POOL = 5  # times K: the nearest places that a person would look through


@dataclass(frozen=True)
class Fit:
    """Gain is 0 for the K nearest places and 1 for the yardstick, whose trip is 1."""

    gain: float
    trip: float


@dataclass(frozen=True)
class Yardstick:
    """What people would choose for themselves. Build it once, and judge many answers by it.

    Attributes
    ----------
    placed
        The graph, with the people's homes as its origins.
    tastes
        (people, criteria), each row adding up to 1; zeros for one who minds only the distance.
    merit
        (places, criteria): each place's percentile among all places, from 0 (worst) to 1.
    plain, best, trip
        For each person: the mean merit of their K nearest and of their K best places, and the
        mean cost to the best. NaN for a person who can reach none.
    """

    placed: PlacedGraph
    tastes: Floats
    merit: Floats
    plain: Floats
    best: Floats
    trip: Floats

    @classmethod
    def build(
        cls,
        network: Network,
        place_spots: Ints,
        criteria: Mapping[str, Floats],
        homes: Ints,
        tastes: Mapping[str, Floats],
        k: int,
        progress: Progress = SILENT,
    ) -> Yardstick:
        """Find the yardstick of the people at the spots `homes`, with `tastes_of` them."""
        placed = PlacedGraph.build(network, place_spots, homes)
        near = nearest_places(placed, YARDSTICK_POOL * k, progress=progress)
        names = [name for name in tastes if name != DISTANCE]
        merit = np.zeros((len(place_spots), len(names)))
        weight = np.zeros((len(homes), len(names)))
        for column, name in enumerate(names):
            merit[:, column] = Scale.of(criteria[name]).merit(criteria[name])
            weight[:, column] = tastes[name]
        weight /= np.maximum(weight.sum(axis=1, keepdims=True), 1e-12)
        liking = (weight[near.origin] * merit[near.place]).sum(axis=1)
        by_liking = np.lexsort((near.rank, -liking, near.origin))
        best, plain = by_liking[place_in_run(near.origin[by_liking]) < k], near.rank <= k
        return cls(
            placed,
            weight,
            merit,
            plain=_means(near.origin[plain], liking[plain], len(homes)),
            best=_means(near.origin[best], liking[best], len(homes)),
            trip=_means(near.origin[best], near.cost[best], len(homes)),
        )

    def judge(self, ranking: Ranking, group: Ints, progress: Progress = SILENT) -> Fit:
        """Judge the answer in which each person gets the places of their origin in `ranking`.

        `group` is that origin for each person. One with a negative number, or with no place that
        they can reach, is left out of both sides of both figures.
        """
        return self.judge_all([(ranking, group)], progress)[0]

    def judge_all(
        self, answers: Sequence[tuple[Ranking, Ints]], progress: Progress = SILENT
    ) -> list[Fit]:
        """Judge several answers, each a ranking and the people's groups, in one search."""
        placed, graph = self.placed, self.placed.graph
        given = [self._places_of(*answer) for answer in answers]
        person, place = (np.concatenate(column) for column in zip(*given, strict=True))
        homes, row = np.unique(placed.origin_node[person], return_inverse=True)
        ends, column = np.unique(placed.place_node[place], return_inverse=True)
        cost = np.empty(len(person))
        for rows, found in cost_batches(graph.matrix, homes, graph.arrival(ends), progress):
            pairs = np.flatnonzero((row >= rows.start) & (row < rows.stop))
            cost[pairs] = graph.rounded(found[row[pairs] - rows.start, column[pairs]])
        costs = np.split(cost, np.cumsum([len(person) for person, _ in given])[:-1])
        return [self._fit(*pairs, cost) for pairs, cost in zip(given, costs, strict=True)]

    def _places_of(self, ranking: Ranking, group: Ints) -> tuple[Ints, Ints]:
        """List the places that people get: the person, and the place."""
        served = np.flatnonzero((group >= 0) & (self.placed.origin_node != NOWHERE))
        counts = np.bincount(ranking.origin, minlength=int(group.max(initial=0)) + 1)
        row, step = expand(counts[group[served]])
        return served[row], ranking.place[offsets(counts)[group[served[row]]] + step]

    def _fit(self, person: Ints, place: Ints, cost: Floats) -> Fit:
        reached, people = np.isfinite(cost), len(self.tastes)
        person, place, cost = person[reached], place[reached], cost[reached]
        liking = _means(person, (self.tastes[person] * self.merit[place]).sum(axis=1), people)
        trip = _means(person, cost, people)
        both = np.isfinite(trip + self.trip)
        return Fit(
            gain=_ratio((liking - self.plain)[both], (self.best - self.plain)[both]),
            trip=_ratio(trip[both], self.trip[both]),
        )


def tastes_of(items: tuple[str, ...], matters: Array, key: Ints) -> dict[str, Floats]:
    """Return each item's weight for each person: 1 where it matters, and 2 for their key."""
    return dict(zip(items, double_keys(matters, key).T, strict=True))


def _means(person: Ints, values: Floats, people: int) -> Floats:
    counts = np.bincount(person, minlength=people)
    return sum_by(person, values, people) / np.where(counts > 0, counts, np.nan)


def _ratio(ours: Floats, theirs: Floats) -> float:
    """Divide the totals; NaN where the yardstick has nothing to compare with."""
    return float(ours.sum() / theirs.sum()) if theirs.sum() > 1e-9 else float("nan")
