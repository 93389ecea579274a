"""Turns and barriers by brute force, on a graph whose nodes are the last few segments driven."""

import itertools
import random
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np
import shapely

from tests.reference.network import EARTH, Network

DEGREES_A_CENTIMETRE = 1e-7


@dataclass
class Turn:
    """The vertices from the start of the entering segment to the end of the leaving one."""

    vertices: tuple
    only: bool = False

    @property
    def ways(self):
        return tuple(itertools.pairwise(self.vertices))

    def line(self, share=0.5):
        """Draw it from `share` of the way up the entering segment, and as far down the leaving."""
        xy = np.array(self.vertices)
        xy[[0, -1]] = xy[[1, -2]] + share * (xy[[0, -1]] - xy[[1, -2]])
        return shapely.LineString(xy)


class RestrictedNetwork(Network):
    """Its `costs_from` and `nearest` honour turns and barriers. Points take the nearest road."""

    def __init__(self, roads, points, turns=(), barriers=(), point_tolerance=300, decimals=3):
        super().__init__(cut_out(roads, barriers), points, point_tolerance, 0, decimals)
        self.turns, self.trips = turns, nx.DiGraph()
        self._memory = max((len(turn.ways) - 1 for turn in turns), default=1)
        waiting = []
        for node in self.graph:
            self.trips.add_edge(("from", node), ("to", node), cost=0)
            for _, head, arc in self.graph.out_edges(node, data=True):
                waiting.append((("from", node), (node, head, (arc["way"],))))
        while waiting:
            before, state = waiting.pop()
            tail, head, _ = state
            if state not in self.trips:
                self.trips.add_edge(state, ("to", head), cost=0)
                waiting += [(state, after) for after in self._next(*state)]
            self.trips.add_edge(before, state, cost=self.graph.edges[tail, head]["cost"])

    def costs_from(self, node, backwards=False):
        graph = self.trips.reverse(copy=False) if backwards else self.trips
        first, last = ("to", "from") if backwards else ("from", "to")
        costs = nx.single_source_dijkstra_path_length(graph, (first, node), weight="cost")
        return {state[1]: cost for state, cost in costs.items() if state[0] == last}

    def _next(self, tail, head, past):
        demands, banned = {}, set()
        for turn in self.turns:
            for step in range(1, len(turn.vertices) - 1):
                if head == turn.vertices[step] and past[-step:] == turn.ways[:step]:
                    if turn.only:
                        demands.setdefault(step, set()).add(turn.ways[step])
                    elif step == len(turn.ways) - 1:
                        banned.add(turn.ways[step])
        exits = self.graph[head]
        for after, arc in exits.items():
            way, is_spliced = arc["way"], len(head) == 3
            if demands:
                allowed = all(way in ways for ways in demands.values())
            else:
                allowed = after != tail or (len(exits) == 1 and not is_spliced)
            if allowed and way not in banned:
                yield head, after, past if way == past[-1] else (*past, way)[-self._memory :]


def cut_out(roads, barriers):
    """Return what is left of each segment, as a road of its own."""
    closed = shapely.union_all(shapely.buffer(list(barriers), DEGREES_A_CENTIMETRE))
    left = []
    for road in roads:
        rate = road.per_metre
        if road.whole is not None:
            rate = road.whole / EARTH.line_length(*zip(*road.points, strict=True))
        for ends in itertools.pairwise(road.points):
            # Twins are cut alike only if both are cut in one direction.
            for part in shapely.get_parts(shapely.LineString(sorted(ends)).difference(closed)):
                if points := sorted(part.coords, reverse=ends[0] > ends[1]):
                    left.append(
                        replace(road, points=points, per_metre=rate, whole=None, part_of=ends)
                    )
    return left


def invent_restrictions(roads, seed, turns=25, barriers=5):
    """Return random turns that can be driven, some over several junctions, and barriers."""
    dice, graph, plain = random.Random(seed), nx.DiGraph(), nx.Graph()
    for road in roads:
        nx.add_path(plain, road.points)
        for points, is_open in ((road.points, road.forward), (road.points[::-1], road.backward)):
            nx.add_path(graph, points if is_open else [])
    arcs, made = sorted(graph.edges), []
    while len(made) < turns:
        walk, steps = list(dice.choice(arcs)), dice.choice([1, 1, 1, 2, 3, 4])
        for _ in range(steps):
            if exits := [n for n in sorted(graph[walk[-1]]) if steps == 1 or n not in walk]:
                walk.append(dice.choice(exits))
        if len(walk) == 3 or (len(walk) > 3 and min(plain.degree[walk[n]] for n in (1, -2)) > 2):
            made.append(Turn(tuple(walk), dice.random() < 0.3))

    def barrier(kind):
        start, end = np.array(dice.choice(arcs))
        middle = start + dice.uniform(0.2, 0.8) * (end - start)
        return (
            shapely.Point(middle),
            shapely.Point(start),
            shapely.LineString(middle + np.array([(-7e-4, -4e-4), (7e-4, 3e-4)])),
            shapely.Point(middle).buffer(6e-4, quad_segs=2),
        )[kind % 4]

    return made, [barrier(seed + n) for n in range(barriers)]
