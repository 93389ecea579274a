"""The rows of an origin-destination table, in batches of a bounded size."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..arrays import CostArray, Nodes, Rows, count_up
from ..network.graph import Graph
from ..network.network import NOWHERE
from ..progress import Progress
from .access import last_within
from .matrix import cost_batches, cost_matrix, costs_within

Pairs = tuple[Rows, Rows, CostArray]  # origins, places and costs, a row for each pair

PAIRS_A_BATCH = 250_000  # written in about a second, so the progress bar keeps moving
SAMPLE = 100  # origins whose pairs are counted to judge the size of the whole table


def all_pairs(graph: Graph, origins: Nodes, places: Nodes, progress: Progress) -> Iterator[Pairs]:
    """Yield every pair by origin and then place, with infinity where there is no way."""
    # Node 0 stands in for `NOWHERE` during the search.
    starts, ends = np.maximum(origins, 0), graph.arrival(np.maximum(places, 0))
    for rows, cost in cost_batches(graph.matrix, starts, ends, progress.part(0, 0)):
        cost[origins[rows] == NOWHERE] = cost[:, places == NOWHERE] = np.inf
        step = max(PAIRS_A_BATCH // len(places), 1)
        for first in range(rows.start, rows.stop, step):
            progress.at(first / len(origins))
            some = cost[first - rows.start :][:step]
            origin = np.repeat(first + count_up(len(some)), len(places))
            yield origin, np.tile(count_up(len(places)), len(some)), graph.rounded(some.ravel())


def near_pairs(
    graph: Graph, origins: Nodes, places: Nodes, limit: float, progress: Progress
) -> Iterator[Pairs]:
    """Yield the pairs within the limit, without measuring the rest. Origins come by district."""
    homes, pois = np.flatnonzero(origins != NOWHERE), np.flatnonzero(places != NOWHERE)
    starts, ends, bound = origins[homes], graph.arrival(places[pois]), last_within(graph, limit)
    for block in costs_within(graph.matrix, starts, graph.space_of(starts), ends, bound, progress):
        row, column = np.nonzero(block.cost < np.inf)
        cost = graph.rounded(block.cost[row, column])
        yield homes[block.rows[row]], pois[block.nodes[column]], cost


def guess_near_pairs(
    graph: Graph, origins: Nodes, places: Nodes, limit: float, progress: Progress
) -> int:
    """Estimate how many pairs are within the limit, from a sample of both sides."""
    starts, ends = origins[origins != NOWHERE], places[places != NOWHERE]
    random = np.random.default_rng(0)
    some, others = random.permutation(starts)[:SAMPLE], random.permutation(ends)[: SAMPLE**2]
    cost = cost_matrix(graph.matrix, some, graph.arrival(others), progress)
    return round(float((cost <= limit).sum()) / max(cost.size, 1) * len(starts) * len(ends))
