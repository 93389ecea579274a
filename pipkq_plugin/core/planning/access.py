"""What each origin can reach, and how thinly that supply is spread.

The score is Luo and Wang's two-step floating catchment. Each place's supply is divided among the
people within the limit of it, and an origin adds up its share of every place within its own limit.
With a decay, both steps count a trip for less the more it costs.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..arrays import CostArray, Floats, Labels, Nodes, sum_by
from ..network.graph import NUDGE, Graph
from ..network.network import NOWHERE
from ..network.voronoi import NOBODY, Voronoi
from ..progress import SILENT, Progress
from .matrix import costs_within

Decay = Callable[[Floats], Floats]

# What a trip counts for, given its cost as a share of the limit. Each curve is 1 at no cost.
DECAYS: dict[str, Decay | None] = {
    "none": None,
    "linear": lambda share: 1 - share,
    "gaussian": lambda share: np.exp(-0.5 * (3 * share) ** 2),  # the limit is three sigmas
    "exponential": lambda share: np.exp(-3 * share),
}


@dataclass(frozen=True)
class Catchments:
    """For each origin, the supply within the limit and its score; for each place, its demand.

    `demand` is the people within the limit, after decay. A place without any adds to no score.
    """

    reach: Floats
    score: Floats
    demand: Floats


def float_catchments(
    graph: Graph,
    origins: Nodes,
    people: Floats,
    places: Nodes,
    supply: Floats,
    limit: float,
    decay: Decay | None = None,
    progress: Progress = SILENT,
) -> Catchments:
    """Score origins by trips from them to the places. Points that are `NOWHERE` get zeros.

    The searches run back from the places. Both steps are then done as each block of costs comes,
    and no list of pairs is kept.
    """
    inward, present = graph.reversed, np.flatnonzero(places != NOWHERE)
    homes, home = np.unique(origins, return_inverse=True)
    living, off = sum_by(home, people, len(homes)), int(NOWHERE in homes[:1])
    reach, score, demand = np.zeros(len(homes)), np.zeros(len(homes)), np.zeros(len(places))
    starts, ends = places[present], inward.arrival(homes[off:])
    bound = last_within(graph, limit)
    for block in costs_within(inward.matrix, starts, graph.space_of(starts), ends, bound, progress):
        place, near = present[block.rows], block.nodes + off
        counts = (block.cost < np.inf).astype(np.float64)
        reach[near] += np.einsum("ij,i->j", counts, supply[place])
        if decay is not None:
            counts *= decay(np.minimum(block.cost, limit) / limit)
        served = np.einsum("ij,j->i", counts, living[near])
        share = np.divide(supply[place], served, out=np.zeros(len(place)), where=served > 0)
        score[near] += np.einsum("ij,i->j", counts, share)
        demand[place] = served
    return Catchments(reach[home], score[home], demand)


@dataclass(frozen=True)
class Assignment:
    """For each origin, its nearest place and the cost to it, or `NOBODY` and infinity."""

    place: Labels
    cost: CostArray

    @classmethod
    def to_nearest(cls, graph: Graph, origins: Nodes, places: Nodes) -> Assignment:
        """Send each origin to its cheapest place, however far; of equals, to the first."""
        diagram, lost = Voronoi.around(graph, places), origins == NOWHERE
        return cls(
            np.where(lost, NOBODY, diagram.owner[origins]),
            np.where(lost, np.inf, graph.rounded(diagram.cost[origins])),
        )

    def loads(self, people: Floats, places: int) -> tuple[Floats, CostArray]:
        """Return each place's people and their mean cost, which is NaN where it has none."""
        sent = self.place != NOBODY
        place, people = self.place[sent], people[sent]
        load, total = (sum_by(place, each, places) for each in (people, people * self.cost[sent]))
        return load, np.divide(total, load, out=np.full(places, np.nan), where=load > 0)


def last_within(graph: Graph, limit: float) -> float:
    """Return the greatest cost that `Graph.rounded` reports as no more than the limit."""
    return float(np.floor(limit / graph.resolution + 1e-6) + 0.5 - NUDGE) * graph.resolution
