"""The network as a graph in which chosen spots are nodes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from ..arrays import Floats, Ints, count_up, sorted_set
from .network import Network
from .segments import MICRONS

# Lengths are whole micrometres, so costs can fall exactly halfway. None falls this far short of it.
NUDGE = 0.000_037  # of the resolution


def arc_matrix(count: int, tails: Ints, heads: Ints, costs: Floats) -> csr_array:
    """Build a matrix for Dijkstra that keeps parallel arcs apart and zero costs as arcs."""
    # With a column for each arc nothing is merged, and scipy's conversion is a counting sort.
    own_row = np.arange(len(tails) + 1, dtype=np.int32)
    by_tail = csc_array(
        (costs, tails.astype(np.int32, copy=False), own_row), shape=(count, len(tails))
    ).tocsr()
    heads = heads.astype(np.int32, copy=False).take(by_tail.indices)
    return csr_array((by_tail.data, heads, by_tail.indptr), shape=(count, count))


@dataclass(frozen=True)
class Graph:
    """Edges in the order of their spots, each from `start` to `end` within one link.

    `forward` and `backward` are costs per metre, and `rate` is the usual one.
    """

    network: Network
    node_spot: Ints
    start: Ints
    end: Ints
    tail: Ints
    head: Ints
    forward: Floats
    backward: Floats
    rate: float

    @classmethod
    def through(cls, network: Network, *spots: Ints) -> Graph:
        """Splice the given spots into the network."""
        inner = sorted_set(np.concatenate(spots))
        link = network.link_at(inner)
        is_inner = (inner != network.start[link]) & (inner != network.end[link])
        inner, link = inner[is_inner], link[is_inner]
        node = network.junction_count + count_up(len(inner))
        edges = np.bincount(link, minlength=len(network.tail)) + 1
        return cls(
            network=network,
            node_spot=np.concatenate([network.junction_spot, inner]),
            start=np.insert(network.start, link + 1, inner),
            end=np.insert(network.end, link, inner),
            tail=np.insert(network.tail, link + 1, node),
            head=np.insert(network.head, link, node),
            forward=np.repeat(network.forward, edges),
            backward=np.repeat(network.backward, edges),
            rate=network.usual_rate,
        )

    @cached_property
    def length(self) -> Floats:
        """Each edge's length in metres."""
        return (self.end - self.start) / MICRONS

    @cached_property
    def component(self) -> Ints:
        """For each node, its connected component when one-way rules are ignored."""
        return self.network.component_at(self.node_spot)

    def arcs(self) -> tuple[Ints, Ints, Floats]:
        """Return the tail, head and cost of every edge forwards, then backwards. Barred is inf."""
        cost = np.concatenate([self.forward, self.backward]).reshape(2, -1)
        cost *= self.length
        return (
            np.concatenate([self.tail, self.head], dtype=np.int32),
            np.concatenate([self.head, self.tail], dtype=np.int32),
            cost.ravel(),
        )

    @cached_property
    def matrix(self) -> csr_array:
        """The costs of the arcs that may be travelled, from row to column."""
        tails, heads, costs = self.arcs()
        usable = np.isfinite(costs)
        if not usable.all():
            tails, heads, costs = tails[usable], heads[usable], costs[usable]
        return arc_matrix(len(self.node_spot), tails, heads, costs)

    @cached_property
    def reversed(self) -> Graph:
        """The graph with every direction of travel turned round."""
        if np.array_equal(self.forward, self.backward):
            return self
        return replace(self, forward=self.backward, backward=self.forward)

    @cached_property
    def in_metres(self) -> Graph:
        """The graph of road distance: metres, with one-way rules ignored."""
        if (self.forward == 1).all() and (self.backward == 1).all():
            return self
        ones = np.ones(len(self.start))
        return replace(self, forward=ones, backward=ones, rate=1.0)

    @cached_property
    def decimals(self) -> int:
        """The decimals to which costs are compared and reported: about a millimetre's worth."""
        return 3 - int(np.floor(np.log10(self.rate) + 1e-9))

    @property
    def resolution(self) -> float:
        """The smallest difference in cost that counts."""
        return 10.0**-self.decimals

    def take(self, edges: Ints) -> Graph:
        """Return the graph with all its nodes, and only these edges."""
        per_edge = ("start", "end", "tail", "head", "forward", "backward")
        return replace(self, **{name: getattr(self, name)[edges] for name in per_edge})

    def rounded(self, cost: Floats) -> Floats:
        """Round costs to the resolution. Halves go up, whatever error their sums picked up."""
        return np.round(cost + self.resolution * NUDGE, self.decimals)

    def edge_at(self, spots: Ints) -> Ints:
        """Return the edge that each spot lies on."""
        return np.searchsorted(self.start, spots, side="right") - 1

    def node_at(self, spots: Ints) -> Ints:
        """Return the nodes of spots that were spliced in."""
        edge = self.edge_at(spots)
        return np.where(spots == self.start[edge], self.tail[edge], self.head[edge])

    def space_of(self, nodes: Ints) -> Floats:
        """Return where nodes are in space."""
        return self.network.space_at(self.node_spot[nodes])
