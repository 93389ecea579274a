"""The network Voronoi diagram (definition 1): each spot belongs to its cheapest site."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..arrays import CostArray, Labels, Metres, Nodes, Rows, Spots, run_starts
from .graph import DIGITS, Graph, arc_matrix, arc_tails
from .network import Network
from .search import with_roots
from .spots import MICRONS, NOWHERE
from .waves import nearest_sources

NOBODY = -1


@dataclass(frozen=True)
class Stretches:
    """Stretches of road in the order of their spots, each with one owner and its greatest cost.

    `is_cut_off` says that the other roads are beyond a greatest cost.
    """

    start: Spots
    end: Spots
    owner: Labels
    cost: CostArray
    is_cut_off: bool = False

    def with_the_rest(self, network: Network) -> Stretches:
        """Add all the other roads, as `NOBODY`'s and at an infinite cost."""
        # A gap runs from a link's start or a stretch's end, to the next stretch or the link's end.
        start = np.sort(np.concatenate([network.start, self.end]))
        end = np.sort(np.concatenate([self.start, network.end]))
        start, end = start[end > start], end[end > start]
        slot = np.searchsorted(self.start, start)
        return Stretches(
            np.insert(self.start, slot, start),
            np.insert(self.end, slot, end),
            np.insert(self.owner, slot, NOBODY),
            np.insert(self.cost, slot, np.inf),
        )


@dataclass(frozen=True)
class Voronoi:
    """For each node of a graph, the site that is cheapest to reach from it and that cost.

    `row_owner` and `row_cost` hold the same for each row of the reversed graph's matrix.
    """

    graph: Graph
    row_owner: Labels
    row_cost: CostArray

    @classmethod
    def around(cls, graph: Graph, site_nodes: Nodes) -> Voronoi:
        """Share the nodes out among sites. Ties go to the first site; `NOWHERE` gets nothing."""
        inward = graph.reversed.matrix
        count, present = inward.shape[0], np.flatnonzero(site_nodes != NOWHERE)
        site_at = np.full(count + 1, len(site_nodes), np.int64)
        np.minimum.at(site_at, site_nodes[present], present)
        site_at[site_at == len(site_nodes)] = NOBODY
        nodes = np.flatnonzero(site_at != NOBODY)
        if not len(nodes):
            return cls(graph, np.full(count, NOBODY, np.int64), np.full(count, np.inf))
        cost, source = nearest_sources(inward, nodes)
        owner = site_at[source]

        tails, heads = arc_tails(inward), inward.indices
        cheapest = cost[tails] + inward.data <= (cost + _tie(graph, cost))[heads]
        tails, heads = tails[cheapest], heads[cheapest]
        if (owner[heads] > owner[tails]).any():
            # Along cheapest paths only, free of charge, the lowest site number spreads furthest.
            free = arc_matrix(count, tails, heads, np.zeros(len(tails)))
            rooted = with_roots(free, np.array([len(nodes)]), nodes, site_at[nodes].astype(float))
            lowest = dijkstra(rooted, indices=count)[:count]
            owner = np.where(np.isfinite(lowest), lowest, NOBODY).astype(np.int64)
        return cls(graph, owner, cost)

    @property
    def owner(self) -> Labels:
        """Each node's site, or `NOBODY`."""
        return self.row_owner[self._nodes]

    @property
    def cost(self) -> CostArray:
        """Each node's cost to its site."""
        return self.row_cost[self._nodes]

    @property
    def _nodes(self) -> slice:
        count = len(self.graph.node_spot)
        return slice(count) if self.graph.turns is None else slice(count, 2 * count)

    def end_owners(self, edges: Rows | slice) -> tuple[Labels, Labels]:
        """Return the owners of the trips that leave edges by their tails, and by their heads.

        Beside a restricted turn these can differ from the owners of those nodes.
        """
        tail, head = self._exits(edges)
        return self.row_owner[tail], self.row_owner[head]

    def _exits(self, edges: Rows | slice) -> tuple[Nodes, Nodes]:
        tail, head = self.graph.reversed.entries
        return tail[edges], head[edges]

    def among(self, site_nodes: Nodes) -> Voronoi:
        """Return the diagram once some sites are `NOWHERE`, searching only round their cells."""
        graph, gone = self.graph, np.append(site_nodes == NOWHERE, False)  # the last is NOBODY
        orphan, at_tail, at_head = gone[self.owner], self.owner[graph.tail], self.owner[graph.head]
        if graph.turns is not None:
            return self.around(graph, site_nodes)
        if not orphan.any():
            return self
        near, touched = gone.copy(), gone[at_tail] | gone[at_head]
        near[at_tail[touched]] = near[at_head[touched]] = True
        part = self.around(graph.take(np.flatnonzero(near[at_tail] & near[at_head])), site_nodes)
        owner = np.where(orphan, part.owner, self.owner)
        return Voronoi(graph, owner, np.where(orphan, part.cost, self.cost))

    def cuts(self, edges: Rows | slice) -> Metres:
        """Return the metres from each edge's tail at which the head's owner takes over."""
        graph = self.graph
        at_tail, at_head = (self.row_cost[row] for row in self._exits(edges))
        forward, backward, length = graph.forward[edges], graph.backward[edges], graph.length[edges]
        with np.errstate(invalid="ignore", divide="ignore"):
            cut = (at_head + forward * length - at_tail) / (forward + backward)
        cut = np.where(np.isinf(at_head + forward), length, cut)
        cut = np.where(np.isinf(at_tail + backward), 0.0, cut)
        # A free edge on which the two owners tie all the way goes to the first of them.
        cut = np.where(np.isnan(cut), length * np.less(*self.end_owners(edges)), cut)
        # A cut within rounding error of an end leaves no sliver.
        cut = np.where(cut > length - 1e-5, length, cut)
        return np.where(cut > 1e-5, cut, 0.0)

    def at(self, spots: Spots) -> tuple[Labels, CostArray]:
        """Return the owner of any spots, and the cost from each to its owner."""
        graph = self.graph
        edge = graph.edge_at(spots)
        tail, head = self._exits(edge)
        back, ahead = (spots - graph.start[edge]) / MICRONS, (graph.end[edge] - spots) / MICRONS
        if graph.turns is not None:  # a trip that starts on a node may leave it by any road
            tail = np.where(back > 0, tail, graph.arrival(graph.tail[edge]))
            head = np.where(ahead > 0, head, graph.arrival(graph.head[edge]))
        by_tail = self.row_cost[tail] + np.where(back > 0, graph.backward[edge], 0) * back
        by_head = self.row_cost[head] + np.where(ahead > 0, graph.forward[edge], 0) * ahead
        at_tail, at_head, cost = (
            self.row_owner[tail],
            self.row_owner[head],
            np.minimum(by_tail, by_head),
        )
        tied = cost + _tie(graph, cost)
        owner = np.where(
            (by_tail <= tied) & ((by_head > tied) | (at_tail <= at_head)), at_tail, at_head
        )
        cost = graph.rounded(cost)
        return np.where(np.isfinite(cost), owner, NOBODY), cost

    def stretches(self, max_cost: float = np.inf) -> Stretches:
        """Cut the roads at the equal-cost points, and where the cost passes `max_cost`."""
        graph, cut = self.graph, self.cuts(slice(None))
        ends = np.column_stack(self._exits(slice(None)))
        rate = np.column_stack([graph.backward, graph.forward])
        share = np.column_stack([cut, graph.length - cut])
        base = self.row_cost[ends]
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
        start, end, owner, cost = (
            start[kept],
            end[kept],
            self.row_owner[ends].ravel()[kept],
            cost[kept],
        )
        opens = run_starts(owner)
        opens[1:] |= start[1:] != end[:-1]
        first = np.flatnonzero(opens)
        greatest = graph.rounded(np.maximum.reduceat(cost, first))
        end = np.maximum.reduceat(end, first)
        return Stretches(start[first], end, owner[first], greatest, max_cost < np.inf)


def _tie(graph: Graph, cost: CostArray) -> CostArray:
    """Return the difference below which costs are equal: far too small to show in any output."""
    return (graph.resolution + cost * 10.0**-DIGITS) / 100
