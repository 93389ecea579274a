"""The network as a networkx graph, for the console."""

from typing import Any

import numpy as np

from .network import Network
from .spots import MICRONS


def to_networkx(network: Network) -> Any:
    """Return a ``networkx.DiGraph`` with a node for every vertex, named ``(x, y)``.

    Nodes have ``x`` and ``y`` in the roads' CRS, and edges have ``length_m`` and ``cost``.
    """
    import networkx as nx  # noqa: PLC0415 - only this function needs it

    nodes = [(x, y) for x, y in network.xy.tolist()]
    graph = nx.DiGraph()
    graph.add_nodes_from((node, {"x": node[0], "y": node[1]}) for node in nodes)
    before = np.delete(np.arange(len(nodes)), network.first[1:] - 1)
    link = network.link_at(network.chainage[before])
    length = (network.chainage[before + 1] - network.chainage[before]) / MICRONS
    for tails, heads, rate in (
        (before, before + 1, network.forward[link]),
        (before + 1, before, network.backward[link]),
    ):
        is_open = np.isfinite(rate)
        columns = (column[is_open].tolist() for column in (tails, heads, length, rate * length))
        graph.add_edges_from(
            (nodes[tail], nodes[head], {"length_m": metres, "cost": cost})
            for tail, head, metres, cost in zip(*columns, strict=True)
        )
    return graph
