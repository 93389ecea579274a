"""Which centre is most similar, by road, to a person at any spot."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..arrays import BATCH, Array, Floats, Ints, expand, order_of, run_starts
from ..network.areas import draw_areas
from ..network.graph import Graph
from ..network.network import NOWHERE, Network
from ..network.voronoi import NOBODY, Stretches, Voronoi
from ..progress import Progress, map_on_threads, run_on_threads

SAMPLE_STEP = 20_000_000  # micrometres between the points at which a road's owner is looked up
MOST_SAMPLES = 3_000_000  # on longer networks the step grows, to bound the memory
SIDE_BY_SIDE = 150_000  # segments up to which the areas of several keys fit in memory together

T = TypeVar("T")


@dataclass(frozen=True)
class Catchments:
    """One Voronoi diagram for the centres of each key. People are looked up, never spliced in."""

    network: Network
    factors: Floats
    nodes: Ints
    keys: Ints
    diagrams: dict[int, Voronoi]

    @classmethod
    def around(
        cls, network: Network, spots: Ints, keys: Ints, factors: Floats, progress: Progress
    ) -> Catchments:
        """Map the roads around centres; one at `NOWHERE` attracts nobody."""
        present = spots != NOWHERE
        graph = progress.muted.await_call(lambda: Graph.through(network, spots[present]).in_metres)
        progress.muted.await_call(lambda: graph.tails)  # or each thread would work them out
        nodes = np.where(present, graph.node_at(spots), NOWHERE)

        def diagram_of(key: int) -> Voronoi:
            return Voronoi.around(graph, np.where(keys == key, nodes, NOWHERE), progress.muted)

        diagrams = _for_keys(diagram_of, keys[present], progress)
        graph.forget_matrix()
        return cls(network, factors, nodes, keys, diagrams)

    def without(self, centres: Ints, progress: Progress) -> Catchments:
        """Share out the roads of some centres among the others, which keep their numbers."""
        nodes = self.nodes.copy()
        nodes[centres] = NOWHERE

        def diagram_of(key: int) -> Voronoi:
            return self.diagrams[key].among(np.where(self.keys == key, nodes, NOWHERE))

        diagrams = _for_keys(diagram_of, self.keys[nodes != NOWHERE], progress)
        return replace(self, nodes=nodes, diagrams=diagrams)

    def join(self, spots: Ints, keys: Ints) -> tuple[Ints, Floats]:
        """Return each person's most similar centre (ties to the first) and the metres to it."""
        group, metres = np.full(len(spots), NOBODY, dtype=np.int64), np.full(len(spots), np.inf)

        def look_up(people: Ints) -> None:
            spot, own_key, least = spots[people], keys[people], metres[people]
            best, nearest = group[people], least
            for key, diagram in self.diagrams.items():
                owner, distance = diagram.at(spot)
                felt = distance * self.factors[:, key].take(own_key)
                better = (felt < least) | ((felt == least) & (owner < best))
                best, nearest = np.where(better, owner, best), np.where(better, distance, nearest)
                least = np.minimum(least, felt)
            group[people], metres[people] = best, nearest

        # Sorted spots are looked up many times faster.
        order = order_of(spots)[np.count_nonzero(spots == NOWHERE) :]
        run_on_threads(look_up, np.array_split(order, len(order) // BATCH + 1))
        return group, metres

    def draw(self, progress: Progress) -> Array:
        """Return, for each centre, the land whose people of its key join it."""
        keys, polygons = self.keys, np.full(len(self.keys), None)

        def draw_key(key: int, part: Progress) -> None:
            roads = self._stretches(key)
            # The centres of other keys need no borders between them.
            others = np.where(keys[roads.owner] == key, roads.owner, len(keys))
            areas = draw_areas(self.network, replace(roads, owner=others), part)
            own = areas.owner < len(keys)
            polygons[areas.owner[own]] = areas.polygons[own]

        if self.network.segment_count <= SIDE_BY_SIDE:
            _for_keys(
                lambda key: draw_key(key, progress.muted), np.array([*self.diagrams]), progress
            )
            return polygons
        for number, key in enumerate(self.diagrams):
            draw_key(
                key, progress.part(number / len(self.diagrams), (number + 1) / len(self.diagrams))
            )
        return polygons

    def _stretches(self, key: int) -> Stretches:
        """Return, to within about 10 m, the roads whose people of a key join each centre."""
        start, end = self.network.start, self.network.end
        counts = -(-(end - start) // max(SAMPLE_STEP, int(end[-1]) // MOST_SAMPLES))
        link, step = expand(counts)
        size = ((end - start) / counts)[link]
        low, high = (start[link] + np.rint(size * n).astype(np.int64) for n in (step, step + 1))
        group, metres = self.join((low + high) // 2, np.full(len(low), key))
        first = np.flatnonzero(run_starts(link, group))
        high, metres = np.maximum.reduceat(high, first), np.maximum.reduceat(metres, first)
        owned = group[first] != NOBODY
        return Stretches(low[first][owned], high[owned], group[first][owned], metres[owned])


def _for_keys(call: Callable[[int], T], keys: Ints, progress: Progress) -> dict[int, T]:
    """Make a call for each key that is among `keys`, side by side."""
    used, results = np.unique(keys).tolist(), dict[int, T]()
    for key, result in zip(used, map_on_threads(call, used, progress), strict=True):
        results[key] = result
        progress.at(len(results) / len(used))
    return results
