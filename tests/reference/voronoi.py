"""Voronoi owners by brute force."""

import math

import networkx as nx


class Owners:
    """Says which place is cheapest from any spot. `places` is a dict of points by id.

    It searches once for every place, so that ties go to the lowest id. With `ties=False` it makes
    one search in all, which suits large networks.
    """

    def __init__(self, network, places, backwards=False, ties=True):
        self.network = network
        self.graph = network.graph.reverse(copy=False) if backwards else network.graph
        inward = self.graph.reverse(copy=False)
        sites = {}
        for number, point in sorted(places.items()):
            if network.node[point] is not None:
                sites.setdefault(network.node[point], number)
        self.best = {}
        if ties:
            for site, number in sites.items():
                for node, cost in nx.single_source_dijkstra_path_length(
                    inward, site, weight="cost"
                ).items():
                    self.best[node] = min(
                        self.best.get(node, (math.inf,)), (cost, number), key=_tied
                    )
        else:
            costs, paths = nx.multi_source_dijkstra(inward, set(sites), weight="cost")
            self.best = {node: (cost, sites[paths[node][0]]) for node, cost in costs.items()}

    def at_node(self, node):
        return self.best.get(node, (math.inf, None))

    def along(self, a, b, fraction):
        """Return (cost, id) part of the way from node a to node b."""
        ways = [
            (self.best[end][0] + self.graph.edges[start, end]["cost"] * share, self.best[end][1])
            for start, end, share in ((b, a, fraction), (a, b, 1 - fraction))
            if self.graph.has_edge(start, end) and end in self.best
        ]
        return min(ways, key=_tied, default=(math.inf, None))

    def lengths(self, max_cost=math.inf):
        """Return each place's metres of road, finding where ownership changes by bisection."""
        metres = {}

        def owner(a, b, fraction):
            cost, number = self.along(a, b, fraction)
            return number if cost <= max_cost else None

        for a, b, length in self.network.plain.edges(data="metres"):
            # Cost rises from each end to one peak, so the peak is the only place a gap can hide.
            low, high = 1e-9, 1 - 1e-9
            for _ in range(45 if max_cost < math.inf else 0):
                left, right = (2 * low + high) / 3, (low + 2 * high) / 3
                low, high = (
                    (left, high)
                    if self.along(a, b, left)[0] < self.along(a, b, right)[0]
                    else (low, right)
                )
            spans = [(1e-9, low), (low, 1 - 1e-9)]
            while spans:
                s, t = spans.pop()
                if owner(a, b, s) == owner(a, b, t) or (t - s) * length < 1e-4:
                    metres[owner(a, b, s)] = metres.get(owner(a, b, s), 0) + (t - s) * length
                else:
                    spans += [(s, (s + t) / 2), ((s + t) / 2, t)]
        return {
            number: total
            for number, total in metres.items()
            if number is not None and total > 0.002
        }


def _tied(way):
    return (round(way[0], 7), *way[1:])
