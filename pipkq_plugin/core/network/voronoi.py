"""The network Voronoi diagram (definition 1): each spot belongs to its cheapest site."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..arrays import (
    BATCH,
    CostArray,
    Labels,
    Metres,
    Nodes,
    Rows,
    Spots,
    count_up,
    in_batches,
    run_starts,
    sorted_set,
)
from ..progress import SILENT, Progress, map_on_threads
from .graph import DIGITS, Graph, arc_matrix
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

    `row_owner` and `row_cost` hold the same for each row of the reversed graph's matrix. The
    first has 32 bits, to save memory; the owners that methods return have 64.
    """

    graph: Graph
    row_owner: Labels
    row_cost: CostArray

    @classmethod
    def around(cls, graph: Graph, site_nodes: Nodes, progress: Progress = SILENT) -> Voronoi:
        """Share the nodes out among sites. Ties go to the first site; `NOWHERE` gets nothing."""
        nodes = sorted_set(site_nodes.compress(site_nodes != NOWHERE))
        cost, source = nearest_sources(graph.reversed.matrix, nodes, progress=progress)
        # The last cell is that of NOWHERE. Where a node has several sites, the first stays.
        site_at = np.full(len(cost) + 1, len(site_nodes), dtype=np.int32)
        np.minimum.at(site_at, site_nodes, np.arange(len(site_nodes), dtype=np.int32))
        site_at[NOWHERE] = NOBODY
        return cls(graph, site_at.take(source), cost)._with_ties_settled(nodes, site_at[nodes])

    def _with_ties_settled(self, nodes: Nodes, sites: Labels) -> Voronoi:
        """Give each row to the first of its cheapest sites, which are `sites` at `nodes`."""
        inward, cost, owner = self.graph.reversed.matrix, self.row_cost, self.row_owner
        tails, heads = self.graph.reversed.tails, inward.indices

        def cheapest(arcs: Rows) -> Rows:
            at_head = cost.take(heads.take(arcs))
            offer = cost.take(tails.take(arcs)) + inward.data.take(arcs)
            return arcs.compress(offer <= at_head + _tie(self.graph, at_head))

        is_to_later = in_batches(lambda n: owner.take(heads[n]) > owner.take(tails[n]), len(heads))
        if not len(cheapest(np.flatnonzero(is_to_later))):
            return self
        # Along cheapest paths only, free of charge, the lowest site number spreads furthest.
        arcs, count = cheapest(count_up(len(tails))), len(cost)
        free = arc_matrix(count, tails[arcs], heads[arcs], np.zeros(len(arcs)))
        rooted = with_roots(free, np.array([len(nodes)]), nodes, sites.astype(float))
        lowest = dijkstra(rooted, indices=count)[:count]
        return replace(self, row_owner=np.where(lowest < np.inf, lowest, NOBODY).astype(np.int32))

    @property
    def owner(self) -> Labels:
        """Each node's site, or `NOBODY`."""
        return self.row_owner[self._nodes].astype(np.int64)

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
        return self.row_owner[tail].astype(np.int64), self.row_owner[head].astype(np.int64)

    def _exits(self, edges: Rows | slice) -> tuple[Nodes, Nodes]:
        tail, head = self.graph.reversed.entries
        return tail[edges], head[edges]

    def among(self, site_nodes: Nodes) -> Voronoi:
        """Return the diagram once some sites are `NOWHERE`, searching only round their cells."""
        graph, gone = self.graph, np.append(site_nodes == NOWHERE, False)  # the last is NOBODY
        if graph.turns is not None:
            return self.around(graph, site_nodes)
        if not (orphan := gone.take(self.row_owner)).any():
            return self
        at_tail, at_head = self.row_owner.take(graph.tail), self.row_owner.take(graph.head)
        near, touched = gone.copy(), np.flatnonzero(gone.take(at_tail) | gone.take(at_head))
        near[at_tail[touched]] = near[at_head[touched]] = True
        edges = np.flatnonzero(near.take(at_tail) & near.take(at_head))
        part = self.around(graph.take(edges), site_nodes)
        owner = np.where(orphan, part.row_owner, self.row_owner)
        return Voronoi(graph, owner, np.where(orphan, part.row_cost, self.row_cost))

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
        return np.where(np.isfinite(cost), owner, NOBODY).astype(np.int64), cost

    def stretches(self, max_cost: float = np.inf) -> Stretches:
        """Cut the roads at the equal-cost points, and where the cost passes `max_cost`."""
        graph = self.graph
        # A batch ends with a link, so no stretch runs from one into the next.
        bounds = [*sorted_set(graph.link.searchsorted(graph.link[::BATCH])).tolist(), None]
        _ = graph.length, graph.reversed.entries  # before the threads would each work them out
        batches = [slice(*ends) for ends in pairwise(bounds)]
        found = map_on_threads(partial(self._stretches_on, max_cost), batches)
        start, end, owner, cost = (np.concatenate(each) for each in zip(*found, strict=True))
        return Stretches(start, end, owner.astype(np.int64), cost, max_cost < np.inf)

    def _stretches_on(
        self, max_cost: float, edges: slice
    ) -> tuple[Spots, Spots, Labels, CostArray]:
        """Return the starts, ends, owners and greatest costs of the stretches on some edges."""
        graph, cut = self.graph, self.cuts(edges)
        origin, length = graph.start[edges], graph.length[edges]
        ends = np.column_stack(self._exits(edges))
        rate = np.column_stack([graph.backward[edges], graph.forward[edges]])
        share = np.column_stack([cut, length - cut])
        base = self.row_cost.take(ends)
        usable = np.isfinite(base + rate) & (base <= max_cost)
        with np.errstate(invalid="ignore", divide="ignore"):
            reach = np.where(usable, np.fmin(share, (max_cost - base) / rate), 0.0)
            cost = (base + rate * reach).ravel()
        from_tail = origin + np.rint(reach[:, 0] * MICRONS).astype(np.int64)
        from_head = origin + np.rint(
            np.where(reach[:, 1] == share[:, 1], cut, length - reach[:, 1]) * MICRONS
        ).astype(np.int64)
        start = np.column_stack([origin, from_head]).ravel()
        end = np.column_stack([from_tail, graph.end[edges]]).ravel()
        kept = np.flatnonzero(end > start)
        start, end, cost = start.take(kept), end.take(kept), cost.take(kept)
        owner = self.row_owner.take(ends.take(kept))
        opens = run_starts(owner)
        opens[1:] |= start[1:] != end[:-1]
        first = np.flatnonzero(opens)
        greatest = graph.rounded(np.maximum.reduceat(cost, first))
        return start[first], np.maximum.reduceat(end, first), owner[first], greatest


def _tie(graph: Graph, cost: CostArray) -> CostArray:
    """Return the difference below which costs are equal: far too small to show in any output."""
    return (graph.resolution + cost * 10.0**-DIGITS) / 100
