"""The road network by brute force on networkx. It shares no code with the plugin."""

import itertools
import math
from dataclasses import dataclass

import networkx as nx
import numpy as np
import pyproj
import shapely

EARTH = pyproj.Geod(ellps="WGS84")


@dataclass
class Road:
    """A line in degrees. Its cost is `whole` if given, else `per_metre` times its length."""

    points: list
    forward: bool = True
    backward: bool = True
    per_metre: float = 1.0
    whole: float | None = None
    part_of: tuple | None = None  # the ends of the segment that it was cut from


class Network:
    """`graph` has each arc's cost and `plain` each edge's metres, with `points` as nodes."""

    def __init__(self, roads, points, point_tolerance=1000, fragment_distance=100, decimals=3):
        self.decimals = decimals
        self.graph, self.plain = nx.DiGraph(), nx.Graph()
        for road in roads:
            self._add(road)
        self._edges = sorted(tuple(sorted(edge)) for edge in self.plain.edges)
        self._ends = np.array(self._edges)
        self._boxes = shapely.STRtree(shapely.linestrings(self._ends))
        self._fragment = self._fragments()
        spots = {point: self._attach(point, point_tolerance, fragment_distance) for point in points}
        self.node = self._splice(spots)

    def metres(self, a, b):
        return EARTH.inv(*a, *b)[2]

    def costs_from(self, node, backwards=False):
        graph = self.graph.reverse(copy=False) if backwards else self.graph
        return nx.single_source_dijkstra_path_length(graph, node, weight="cost")

    def distances_from(self, node):
        return nx.single_source_dijkstra_path_length(self.plain, node, weight="metres")

    def nearest(self, origin, places, k, max_cost=math.inf, backwards=False):
        """Return (id, cost) for the k cheapest of `places`, a dict of points by id."""
        if self.node[origin] is None:
            return []
        costs = self.costs_from(self.node[origin], backwards)
        ranked = sorted(
            (round(costs[self.node[p]], self.decimals), n)
            for n, p in places.items()
            if self.node[p] in costs
        )
        return [(n, cost) for cost, n in ranked if cost <= max_cost][:k]

    def _add(self, road):
        pairs = [(a, b, self.metres(a, b)) for a, b in itertools.pairwise(road.points) if a != b]
        total = sum(length for _, _, length in pairs)
        for a, b, length in pairs:
            cost = length * road.per_metre if road.whole is None else road.whole * length / total
            self.plain.add_edge(a, b, metres=length)
            way = road.part_of or (a, b)
            for tail, head, is_open in ((a, b, road.forward), (b, a, road.backward)):
                if (
                    is_open
                    and cost < self.graph.get_edge_data(tail, head, {"cost": math.inf})["cost"]
                ):
                    self.graph.add_edge(tail, head, cost=cost, way=way if tail == a else way[::-1])

    def _fragments(self):
        label = {
            n: i
            for i, nodes in enumerate(nx.strongly_connected_components(self.graph))
            for n in nodes
        }
        length = dict.fromkeys(label.values(), 0.0)
        for a, b, metres in self.plain.edges(data="metres"):
            length[label[a]] += metres if label[a] == label[b] else 0
        least = min(0.01 * self.plain.size("metres"), max(length.values()))
        return np.array([label[a] != label[b] or length[label[a]] < least for a, b in self._edges])

    def _attach(self, point, tolerance, fragment_distance):
        """Return the nearest edge and the fraction along it, measuring to every edge around."""
        x, y = point
        scale = np.array(
            [self.metres(point, step) * 1e4 for step in ((x + 1e-4, y), (x, y + 1e-4))]
        )
        for reach in (50, 1.01 * tolerance):
            edges = np.sort(
                self._boxes.query(shapely.box(*(point - reach / scale), *(point + reach / scale)))
            )
            start, end = ((self._ends[edges] - point) * scale).transpose(1, 0, 2)
            along = end - start
            fraction = np.clip(-(start * along).sum(axis=1) / (along * along).sum(axis=1), 0, 1)
            gap = np.hypot(*(start + fraction[:, None] * along).T)
            sound = np.where(self._fragment[edges], np.inf, gap)
            if sound.min(initial=np.inf) < reach:
                break
        if gap.min(initial=np.inf) > tolerance:
            return None
        best = edges[
            (
                sound if sound.min() <= min(gap.min() + fragment_distance, tolerance) else gap
            ).argmin()
        ]
        # The squared geodesic distance along the edge is a parabola. Find its lowest point.
        a, b = self._ends[best]
        low, middle, high = (self.metres(point, a + t * (b - a)) ** 2 for t in (0, 0.5, 1))
        lowest = 0.5 + (low - high) / (4 * (low - 2 * middle + high))
        return self._edges[best], min(max(lowest, 0), 1)

    def _splice(self, spots):
        node, cuts = dict.fromkeys(spots), {}
        for point, spot in spots.items():
            if spot is not None:
                (a, b), t = spot
                length = self.plain.edges[a, b]["metres"]
                node[point] = (
                    a if t * length < 0.005 else b if (1 - t) * length < 0.005 else (a, b, t)
                )
                if node[point] not in (a, b):
                    cuts.setdefault((a, b), set()).add(t)
        for (a, b), fractions in cuts.items():
            stops = [(0, a), *((t, (a, b, t)) for t in sorted(fractions)), (1, b)]
            for graph, weight, way in (
                (self.plain, "metres", 1),
                (self.graph, "cost", 1),
                (self.graph, "cost", -1),
            ):
                if graph.has_edge(*(a, b)[::way]):
                    whole = graph.edges[(a, b)[::way]]
                    graph.remove_edge(*(a, b)[::way])
                    for (s, u), (t, v) in itertools.pairwise(stops):
                        graph.add_edge(*(u, v)[::way], **{**whole, weight: whole[weight] * (t - s)})
        return node
