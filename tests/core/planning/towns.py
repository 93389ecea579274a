"""Small invented road networks on plain arrays, and their costs by networkx."""

import networkx as nx
import numpy as np

from pipkq_plugin.core.network.graph import Graph
from pipkq_plugin.core.network.segments import MICRONS
from tests.core.network.support import drawn


def town(seed, side=12):
    """Return a crooked grid with gaps, one-way and slow roads, and a bridge across it."""
    random = np.random.default_rng(seed)
    corner = np.indices((side, side)).T * 100 + random.uniform(-30, 30, (side, side, 2))
    start = np.concatenate([corner[:-1].reshape(-1, 2), corner[:, :-1].reshape(-1, 2)])
    end = np.concatenate([corner[1:].reshape(-1, 2), corner[:, 1:].reshape(-1, 2)])
    bend = (start + end) / 2 + random.uniform(-10, 10, start.shape)
    lines = [*np.stack([start, bend, end], axis=1)[random.random(len(start)) < 0.85]]
    lines.append(corner[[1, side - 2], [2, side - 4]])
    way, rate = random.random(len(lines)), random.choice([1.0, 1.0, 2.0], len(lines))
    return drawn(lines, np.where(way < 0.1, np.inf, rate), np.where(way > 0.9, np.inf, rate))


def spots_on(network, count, seed):
    """Return spots spread evenly along the roads."""
    random, length = np.random.default_rng(seed), network.end - network.start
    link = random.choice(len(length), count, p=length / length.sum())
    return network.start[link] + (random.random(count) * length[link]).astype(np.int64)


def reference_costs(network, starts, ends):
    """Return the costs from spots to spots, with both spliced into a networkx graph."""
    graph, plain = Graph.through(network, starts, ends), nx.MultiDiGraph()
    length = (graph.end - graph.start) / MICRONS
    for tail, head, rate in (
        (graph.tail, graph.head, graph.forward),
        (graph.head, graph.tail, graph.backward),
    ):
        plain.add_weighted_edges_from(zip(tail, head, rate * length, strict=True))
    found = [nx.single_source_dijkstra_path_length(plain, node) for node in graph.node_at(starts)]
    return np.array([[each.get(node, np.inf) for node in graph.node_at(ends)] for each in found])
