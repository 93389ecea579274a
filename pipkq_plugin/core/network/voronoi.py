"""The network Voronoi diagram (definition 1): each spot belongs to its cheapest site."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..arrays import Floats, Ints, run_starts
from .graph import Graph, arc_matrix
from .network import NOWHERE
from .search import with_roots
from .segments import MICRONS

NOBODY = -1


@dataclass(frozen=True)
class Stretches:
    """Stretches of road in the order of their spots, each with one owner and its greatest cost."""

    start: Ints
    end: Ints
    owner: Ints
    cost: Floats


@dataclass(frozen=True)
class Voronoi:
    """For each node of a graph, the site that is cheapest to reach from it and that cost."""

    graph: Graph
    owner: Ints
    cost: Floats

    @classmethod
    def around(cls, graph: Graph, site_nodes: Ints) -> Voronoi:
        """Share the nodes out among sites. Ties go to the first site; `NOWHERE` gets nothing."""
        count, inward = len(graph.node_spot), graph.reversed
        present = np.flatnonzero(site_nodes != NOWHERE)
        site_at = np.full(count + 1, len(site_nodes), np.int64)
        np.minimum.at(site_at, site_nodes[present], present)
        site_at[site_at == len(site_nodes)] = NOBODY
        nodes = np.flatnonzero(site_at != NOBODY)
        if not len(nodes):
            return cls(graph, np.full(count, NOBODY, np.int64), np.full(count, np.inf))
        cost, _, source = dijkstra(
            inward.matrix, indices=nodes, min_only=True, return_predecessors=True
        )
        owner = site_at[np.maximum(source, -1)]

        with np.errstate(invalid="ignore"):
            rise = cost[graph.head] - cost[graph.tail]
            along = inward.forward * graph.length - rise <= _tie(graph)
            against = inward.backward * graph.length + rise <= _tie(graph)
        change = owner[graph.head] - owner[graph.tail]
        if (along & (change > 0) | against & (change < 0)).any():
            tails = np.concatenate([graph.tail[along], graph.head[against]])
            heads = np.concatenate([graph.head[along], graph.tail[against]])
            # Along cheapest paths only, free of charge, the lowest site number spreads furthest.
            free = arc_matrix(count, tails, heads, np.zeros(len(tails)))
            rooted = with_roots(free, np.array([len(nodes)]), nodes, site_at[nodes].astype(float))
            lowest = dijkstra(rooted, indices=count)[:count]
            owner = np.where(np.isfinite(lowest), lowest, NOBODY).astype(np.int64)
        return cls(graph, owner, cost)

    def among(self, site_nodes: Ints) -> Voronoi:
        """Return the diagram once some sites are `NOWHERE`, searching only round their cells."""
        graph, gone = self.graph, np.append(site_nodes == NOWHERE, False)  # the last is NOBODY
        orphan, at_tail, at_head = gone[self.owner], self.owner[graph.tail], self.owner[graph.head]
        if not orphan.any():
            return self
        near, touched = gone.copy(), gone[at_tail] | gone[at_head]
        near[at_tail[touched]] = near[at_head[touched]] = True
        part = self.around(graph.take(np.flatnonzero(near[at_tail] & near[at_head])), site_nodes)
        owner = np.where(orphan, part.owner, self.owner)
        return Voronoi(graph, owner, np.where(orphan, part.cost, self.cost))

    def cuts(self, edges: Ints | slice) -> Floats:
        """Return the metres from each edge's tail at which the head's owner takes over."""
        graph = self.graph
        at_tail, at_head = self.cost[graph.tail[edges]], self.cost[graph.head[edges]]
        forward, backward, length = graph.forward[edges], graph.backward[edges], graph.length[edges]
        with np.errstate(invalid="ignore", divide="ignore"):
            cut = (at_head + forward * length - at_tail) / (forward + backward)
        cut = np.where(np.isinf(at_head + forward), length, cut)
        cut = np.where(np.isinf(at_tail + backward), 0.0, cut)
        # A cut within rounding error of an end leaves no sliver. On a free edge any cut will do.
        cut = np.where(cut > length - 1e-5, length, cut)
        return np.where(cut > 1e-5, cut, 0.0)

    def at(self, spots: Ints) -> tuple[Ints, Floats]:
        """Return the owner of any spots, and the cost from each to its owner."""
        graph = self.graph
        edge = graph.edge_at(spots)
        tail, head = graph.tail[edge], graph.head[edge]
        back, ahead = (spots - graph.start[edge]) / MICRONS, (graph.end[edge] - spots) / MICRONS
        by_tail = self.cost[tail] + np.where(back > 0, graph.backward[edge], 0) * back
        by_head = self.cost[head] + np.where(ahead > 0, graph.forward[edge], 0) * ahead
        margin = np.where(self.owner[tail] <= self.owner[head], _tie(graph), -_tie(graph))
        owner = np.where(by_tail <= by_head + margin, self.owner[tail], self.owner[head])
        cost = graph.rounded(np.minimum(by_tail, by_head))
        return np.where(np.isfinite(cost), owner, NOBODY), cost

    def stretches(self, max_cost: float = np.inf) -> Stretches:
        """Cut the roads at the equal-cost points, and where the cost passes `max_cost`."""
        graph, cut = self.graph, self.cuts(slice(None))
        ends = np.column_stack([graph.tail, graph.head])
        rate = np.column_stack([graph.backward, graph.forward])
        share = np.column_stack([cut, graph.length - cut])
        base = self.cost[ends]
        usable = np.isfinite(base + rate) & (base <= max_cost)
        with np.errstate(invalid="ignore", divide="ignore"):
            reach = np.where(usable, np.fmin(share, (max_cost - base) / rate), 0.0)
            cost = (base + rate * reach).ravel()
        from_tail = graph.start + np.rint(reach[:, 0] * MICRONS).astype(np.int64)
        from_head = graph.start + np.rint(
            np.where(reach[:, 1] == share[:, 1], cut, graph.length - reach[:, 1]) * MICRONS
        ).astype(np.int64)
        start = np.column_stack([graph.start, from_head]).ravel()
        end = np.column_stack([from_tail, graph.end]).ravel()
        kept = end > start
        start, end, owner, cost = start[kept], end[kept], self.owner[ends].ravel()[kept], cost[kept]
        opens = run_starts(owner)
        opens[1:] |= start[1:] != end[:-1]
        first = np.flatnonzero(opens)
        greatest = graph.rounded(np.maximum.reduceat(cost, first))
        return Stretches(start[first], np.maximum.reduceat(end, first), owner[first], greatest)


def _tie(graph: Graph) -> float:
    return graph.resolution / 100
