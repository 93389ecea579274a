"""The network as a graph in which chosen spots are nodes."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csc_array, csr_array

from ..arrays import (
    Bools,
    CostArray,
    Labels,
    Metres,
    Nodes,
    Rates,
    Rows,
    Space,
    Spots,
    count_up,
    in_batches,
    offsets,
    places_among,
    runs_of,
    sorted_set,
)
from .lanes import Lanes
from .network import Network
from .spots import MICRONS
from .states import States, lay_states

# Lengths are whole micrometres, so costs can fall exactly halfway. None falls this far short of it.
NUDGE = 0.000_037  # of the resolution
DIGITS = 12  # of a sum of costs; those after them are rounding error
METRE_DECIMALS = 3


def arc_matrix(count: int, tails: Nodes, heads: Nodes, costs: CostArray) -> csr_array:
    """Build a matrix for Dijkstra that keeps parallel arcs apart and zero costs as arcs."""
    # With a column for each arc nothing is merged, and scipy's conversion is a counting sort.
    own_row = np.arange(len(tails) + 1, dtype=np.int32)
    by_tail = csc_array(
        (costs, tails.astype(np.int32, copy=False), own_row), shape=(count, len(tails))
    ).tocsr()
    del own_row
    heads = heads.astype(np.int32, copy=False)
    heads = in_batches(lambda arcs: heads.take(by_tail.indices[arcs]), len(heads))
    return csr_array((by_tail.data, heads, by_tail.indptr), shape=(count, count))


def arc_tails(matrix: csr_array) -> Nodes:
    """Return the row of each of a matrix's arcs."""
    return runs_of(matrix.indptr).astype(np.int32)


def keep_arcs(matrix: csr_array, kept: Bools, costs: CostArray) -> csr_array:
    """Return a matrix with the marked arcs alone, at new costs."""
    if kept.all():
        return csr_array((costs, matrix.indices, matrix.indptr), shape=matrix.shape)
    first = offsets(kept)[matrix.indptr].astype(np.int32)
    return csr_array(
        (costs.compress(kept), matrix.indices.compress(kept), first), shape=matrix.shape
    )


@dataclass(frozen=True)
class Graph:
    """Edges in the order of their spots, each from `start` to `end` within its `link`.

    To save memory, `link`, `tail` and `head` have 32 bits.

    Attributes
    ----------
    node_spot
        Each node's spot: the network's junctions, and then the spots that were spliced in.
    forward, backward, rate
        Each edge's cost per metre from `tail` to `head` and back, and the usual one.
    decimals
        Those to which costs are compared and reported: about a millimetre's worth.
    turns
        The allowed turns; None where every turn is.
    """

    network: Network
    node_spot: Spots
    link: Rows
    start: Spots
    end: Spots
    tail: Nodes
    head: Nodes
    forward: Rates
    backward: Rates
    rate: float
    decimals: int
    turns: Lanes | None

    @classmethod
    def through(cls, network: Network, *spots: Spots) -> Graph:
        """Splice the given spots into the network."""
        inner = sorted_set(np.concatenate(spots))
        inner = inner[network.is_inner(inner)]
        link, number = network.link_at(inner), count_up(len(inner))
        after = link + 1 + number  # the edge that starts at each spot
        links = runs_of(offsets(np.bincount(link, minlength=len(network.tail)) + 1))
        junctions = network.tail.astype(np.int32), network.head.astype(np.int32)
        start, end, tail, head = (
            column.take(links) for column in (network.start, network.end, *junctions)
        )
        start[after] = end[after - 1] = inner
        tail[after] = head[after - 1] = network.junction_count + number
        forward = network.forward.take(links)
        is_symmetric = np.array_equal(network.forward, network.backward)
        return cls(
            network=network,
            node_spot=np.concatenate([network.junction_spot, inner]),
            link=links.astype(np.int32),
            start=start,
            end=end,
            tail=tail,
            head=head,
            forward=forward,
            backward=forward if is_symmetric else network.backward.take(links),
            rate=network.usual_rate,
            decimals=network.decimals,
            turns=network.lanes,
        )

    @cached_property
    def length(self) -> Metres:
        """Each edge's length."""
        return (self.end - self.start) / MICRONS

    @cached_property
    def component(self) -> Labels:
        """For each node, its connected component when one-way rules are ignored."""
        network = self.network
        spliced = network.component_at(self.node_spot[network.junction_count :])
        return np.concatenate([network.junction_component, spliced])

    def arcs(self) -> tuple[Nodes, Nodes, CostArray]:
        """Return the tail, head and cost of every edge forwards, then backwards. Barred is inf."""
        cost = np.concatenate([self.forward, self.backward]).reshape(2, -1)
        cost *= self.length
        return (
            np.concatenate([self.tail, self.head], dtype=np.int32),
            np.concatenate([self.head, self.tail], dtype=np.int32),
            cost.ravel(),
        )

    @cached_property
    def states(self) -> States | None:
        """What restricted turns add to the matrix; None without them."""
        if self.turns is None:
            return None
        return lay_states(self.turns, np.bincount(self.link), self.arcs(), len(self.node_spot))

    @cached_property
    def matrix(self) -> csr_array:
        """The cost of every step that a trip may take, from row to column.

        A trip starts at the row of its node, and ends at the node's `arrival`. With restricted
        turns there are several rows for each node. Arcs may be parallel, and may cost 0.
        """
        size, states = len(self.node_spot), self.states
        if states is None:
            tails, heads, costs = self.arcs()
        else:
            tails, heads, costs = states.tails, states.heads, states.costs
            size = 2 * size + len(states.arc)
        usable = np.isfinite(costs)
        if not usable.all():
            tails, heads, costs = tails[usable], heads[usable], costs[usable]
        return arc_matrix(size, tails, heads, costs)

    @cached_property
    def tails(self) -> Nodes:
        """The row of each of the matrix's arcs."""
        return arc_tails(self.matrix)

    def forget_matrix(self) -> None:
        """Free the matrix, which looking up spots does not need. It comes back if a search does."""
        for name in ("matrix", "tails"):
            vars(self).pop(name, None)

    def arrival(self, nodes: Nodes) -> Nodes:
        """Return the rows of the matrix at which trips to nodes end."""
        return nodes if self.turns is None else nodes + len(self.node_spot)

    @cached_property
    def entries(self) -> tuple[Nodes, Nodes]:
        """For each edge, the rows of the matrix from which trips enter it at its tail and head."""
        if self.states is None:
            return self.tail, self.head
        from_tail, from_head = self.states.entry.reshape(2, -1)
        return from_tail, from_head

    @cached_property
    def reversed(self) -> Graph:
        """The graph with every direction of travel turned round."""
        if self.turns is None and np.array_equal(self.forward, self.backward):
            return self
        turns = self.turns and self.turns.reversed()
        return replace(self, forward=self.backward, backward=self.forward, turns=turns)

    @cached_property
    def with_any_turn(self) -> Graph:
        """The graph without its restrictions on turns."""
        return self if self.turns is None else replace(self, turns=None)

    @cached_property
    def in_metres(self) -> Graph:
        """The graph of road distance: metres, with one-way rules and turns ignored."""
        if self.turns is None and (self.forward == 1).all() and (self.backward == 1).all():
            return self
        ones = np.ones(len(self.start))
        return replace(
            self, forward=ones, backward=ones, rate=1.0, decimals=METRE_DECIMALS, turns=None
        )

    @property
    def resolution(self) -> float:
        """The smallest difference in cost that counts."""
        return 10.0**-self.decimals

    def beyond(self, cost: CostArray | float) -> CostArray:
        """Return a bound that is above all the costs that round to `cost`."""
        return np.asarray(cost) * (1 + 10.0 ** (1 - DIGITS)) + self.resolution

    def take(self, edges: Rows) -> Graph:
        """Return a graph without turns with all its nodes, and only these edges."""
        per_edge = ("link", "start", "end", "tail", "head", "forward", "backward")
        return replace(self, **{name: getattr(self, name).take(edges) for name in per_edge})

    def rounded(self, cost: CostArray) -> CostArray:
        """Round costs to the resolution, or to `DIGITS` digits where that is coarser.

        Halves go up, whatever error their sums picked up.
        """
        result = np.asarray(np.round(cost + self.resolution * NUDGE, self.decimals))
        huge = (result >= self.resolution * 10.0**DIGITS) & (result < np.inf)
        if huge.any():
            shift = DIGITS - 1 - np.floor(np.log10(result[huge]))
            # Powers of ten are exact from 1 upwards, so both scalings use only those.
            up, down = 10.0 ** np.maximum(shift, 0), 10.0 ** np.maximum(-shift, 0)
            result[huge] = np.rint(result[huge] * up / down) * down / up
        return result

    def edge_at(self, spots: Spots) -> Rows:
        """Return the edge that each spot lies on."""
        return places_among(self.start, spots, "right") - 1

    def node_at(self, spots: Spots) -> Nodes:
        """Return the nodes of spots that were spliced in."""
        edge = self.edge_at(spots)
        return np.where(spots == self.start[edge], self.tail[edge], self.head[edge]).astype(
            np.int64
        )

    def space_of(self, nodes: Nodes) -> Space:
        """Return where nodes are in space."""
        return self.network.space_at(self.node_spot[nodes])
