"""Which centre is most similar, by road, to a person at any spot."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Floats, Ints, expand, run_starts
from ..network.areas import draw_areas
from ..network.graph import Graph
from ..network.network import NOWHERE, Network
from ..network.voronoi import NOBODY, Stretches, Voronoi
from ..progress import Progress

SAMPLE_STEP = 20_000_000  # micrometres between the points at which a road's owner is looked up
MOST_SAMPLES = 3_000_000  # on longer networks the step grows, to bound the memory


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
        graph = Graph.through(network, spots[present]).in_metres
        nodes, diagrams = np.where(present, graph.node_at(spots), NOWHERE), {}
        for key in np.unique(keys[present]).tolist():
            progress.at(key / len(factors))
            diagrams[key] = Voronoi.around(graph, np.where(keys == key, nodes, NOWHERE))
        return cls(network, factors, nodes, keys, diagrams)

    def without(self, centres: Ints, progress: Progress) -> Catchments:
        """Share out the roads of some centres among the others, which keep their numbers."""
        nodes, diagrams = self.nodes.copy(), {}
        nodes[centres] = NOWHERE
        for key in np.unique(self.keys[nodes != NOWHERE]).tolist():
            progress.at(key / len(self.factors))
            diagrams[key] = self.diagrams[key].among(np.where(self.keys == key, nodes, NOWHERE))
        return replace(self, nodes=nodes, diagrams=diagrams)

    def join(self, spots: Ints, keys: Ints) -> tuple[Ints, Floats]:
        """Return each person's most similar centre (ties to the first) and the metres to it."""
        group = np.full(len(spots), NOBODY, dtype=np.int64)
        metres, least = np.full(len(spots), np.inf), np.full(len(spots), np.inf)
        for key, diagram in self.diagrams.items():
            owner, distance = diagram.at(spots)
            felt = distance * self.factors[keys, key]
            better = (spots != NOWHERE) & ((felt < least) | ((felt == least) & (owner < group)))
            group[better], metres[better] = owner[better], distance[better]
            least[better] = felt[better]
        return group, metres

    def draw(self, progress: Progress) -> Array:
        """Return, for each centre, the land whose people of its key join it."""
        keys, polygons = self.keys, np.full(len(self.keys), None)
        for number, key in enumerate(self.diagrams):
            part = progress.part(number / len(self.diagrams), (number + 1) / len(self.diagrams))
            roads = self._stretches(key)
            # The centres of other keys need no borders between them.
            others = np.where(keys[roads.owner] == key, roads.owner, len(keys))
            areas = draw_areas(self.network, replace(roads, owner=others), part)
            own = areas.owner < len(keys)
            polygons[areas.owner[own]] = areas.polygons[own]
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
