"""The graph of trips that remember their lane, so that any Dijkstra honours restricted turns.

Its rows are, in order: each node as the start of a trip; each node as the end of one; a *state*
for each edge of each lane, which is a trip about to run along that edge; and a few meeting rows.
No trip passes through a start or an end, so none turns back there, whichever spots are nodes.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import CostArray, Ints, Nodes, Rows, count_up, expand, offsets
from .lanes import Lanes


@dataclass(frozen=True)
class States:
    """The rows past the starts and the ends, and the steps between all rows.

    An *arc* is an edge forwards, or backwards with the number of edges added, as in `Graph.arcs`.

    Attributes
    ----------
    arc
        The arc that each of these rows is about to run along.
    entry
        For each arc, the row whose cost is that of the cheapest trip that may end along it.
    """

    arc: Rows
    entry: Nodes
    tails: Nodes
    heads: Nodes
    costs: CostArray


def lay_states(
    lanes: Lanes, edges: Ints, arcs: tuple[Nodes, Nodes, CostArray], node_count: int
) -> States:
    """Follow the lanes along a graph's `arcs`, given how many `edges` each link is cut into."""
    link, backwards = np.divmod(lanes.way, 2)
    lane, step = expand(edges[link])
    first_edge, bounds = offsets(edges), offsets(edges[link]) + 2 * node_count
    turned = first_edge[-1] + first_edge[link + 1][lane] - 1 - step
    arc = np.where(backwards[lane], turned, first_edge[link][lane] + step)
    tail, head, cost = (column[arc] for column in arcs)
    state, node = 2 * node_count + count_up(len(arc)), count_up(node_count)
    is_open = np.isfinite(cost)
    starts, ends = lanes.may_start[lane] & is_open, lanes.may_end[lane]

    # Where several lanes run along one arc, they all lead to a row of its own at no cost.
    entry = np.empty(len(arcs[0]), dtype=np.int64)
    entry[arc[ends]] = state[ends]
    is_shared = np.bincount(arc[ends]) > 1
    entry[is_shared] = bounds[-1] + count_up(int(is_shared.sum()))
    meets, onward = ends & is_shared[arc], np.flatnonzero(step[1:])
    last = bounds[lanes.before + 1] - 1

    steps = [
        (node, node_count + node, np.zeros(node_count)),
        (tail[starts], state[starts], np.zeros(starts.sum())),
        (state[onward], state[onward + 1], cost[onward]),
        (last, bounds[lanes.after], cost[last - 2 * node_count]),
        (state[ends], node_count + head[ends], cost[ends]),
        (state[meets], entry[arc[meets]], np.zeros(meets.sum())),
    ]
    tails, heads, costs = (np.concatenate(column) for column in zip(*steps, strict=True))
    return States(np.concatenate([arc, np.flatnonzero(is_shared)]), entry, tails, heads, costs)
