"""Places on the network, several of which may share a spot."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints, Nodes, Rows, Spots, expand, offsets, run_starts, sort_by
from .graph import Graph
from .network import Network
from .spots import NOWHERE, merge_close, pull_to


@dataclass(frozen=True)
class PlacedGraph:
    """A graph with places and origins as nodes. Places are numbered in the order of their ids.

    Attributes
    ----------
    origin_node
        Each origin's node, or `NOWHERE`.
    places
        The places on the network, ordered by node and then by id.
    first
        For each node, where its places start in `places`, followed by their number.
    """

    graph: Graph
    origin_node: Nodes
    place_node: Nodes
    places: Rows
    first: Rows

    @classmethod
    def build(cls, network: Network, place_spots: Spots, origin_spots: Spots) -> PlacedGraph:
        """Splice in the places and origins that are on the network."""
        # Sorted spots are looked up many times faster.
        order = np.argsort(place_spots)[(place_spots == NOWHERE).sum() :]
        spots = merge_close(place_spots[order])
        anchors = spots[run_starts(spots)]
        origin_spots = pull_to(origin_spots, anchors)
        graph = Graph.through(network, anchors, origin_spots[origin_spots != NOWHERE])
        origin_node = np.where(origin_spots == NOWHERE, NOWHERE, graph.node_at(origin_spots))
        place_node = np.full(len(place_spots), NOWHERE, np.int64)
        place_node[order] = graph.node_at(spots)
        places = sort_by(place_node[order], order)
        counts = np.bincount(place_node[places], minlength=len(graph.node_spot))
        return cls(graph, origin_node, place_node, places, offsets(counts))

    @property
    def counts(self) -> Ints:
        """The number of places at each node."""
        return np.diff(self.first)

    def places_at(self, nodes: Nodes, most: int | None = None) -> tuple[Rows, Rows]:
        """List the places at nodes, lowest ids first: the row of `nodes`, and the place."""
        counts = self.first[nodes + 1] - self.first[nodes]
        row, step = expand(counts if most is None else np.minimum(counts, most))
        return row, self.places[self.first[nodes][row] + step]
