"""Siting on the roads: from nodes and people to chosen sites, and what each of them gains."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import CostArray, Floats, Nodes, sum_by
from ..network.graph import Graph
from ..network.network import NOWHERE
from ..progress import SILENT, Progress
from .access import Assignment, last_within
from .matrix import cost_matrix
from .siting.goals import Choice, least_total_cost, most_covered
from .siting.search import LARGE


@dataclass(frozen=True)
class Service:
    """The people who reach a place, their total cost, and those within the limit."""

    reached: float
    total_cost: float
    covered: float

    @classmethod
    def of(cls, cost: CostArray, people: Floats, limit: float) -> Service:
        """Sum up each origin's cost, which is infinite where it reaches nothing."""
        cost, people = cost[cost < np.inf], people[cost < np.inf]
        return cls(*(float(each.sum()) for each in (people, people * cost, people[cost <= limit])))

    @property
    def mean_cost(self) -> float:
        """The mean cost of those who reach a place; NaN if nobody does."""
        return self.total_cost / self.reached if self.reached else np.nan


@dataclass(frozen=True)
class Plan:
    """The chosen sites, and what they change.

    Attributes
    ----------
    before, after
        Where each origin goes. In `after` the existing places come first, and so win ties; the
        chosen sites follow in their order.
    steps
        The service with no new site, then with each chosen and each further site added in turn.
    """

    choice: Choice
    before: Assignment
    after: Assignment
    steps: list[Service]


def plan_sites(
    graph: Graph,
    origins: Nodes,
    people: Floats,
    existing: Nodes,
    candidates: Nodes,
    count: int,
    limit: float = np.inf,
    *,
    cover: bool = False,
    progress: Progress = SILENT,
) -> Plan:
    """Choose `count` candidates for the least total cost or, with `cover`, most within `limit`.

    Origins and existing places may be `NOWHERE`, but some origin on the roads must have people.
    """
    before = Assignment.to_nearest(graph, origins, existing)
    # Origins on one node are one demand, and those without people are none.
    counted = np.flatnonzero((origins != NOWHERE) & (people > 0))
    homes, first, home = np.unique(origins[counted], return_index=True, return_inverse=True)
    weight, paid = sum_by(home, people[counted], len(homes)), before.cost[counted[first]]
    kind = np.float32 if len(homes) * len(candidates) > LARGE else np.float64
    part = progress.part(0.02, 0.3, "Measuring the trips")
    cost = cost_matrix(graph.matrix, homes, graph.arrival(candidates), part, kind)

    part, within = progress.part(0.3, 0.98, "Choosing the sites"), last_within(graph, limit)
    if cover:
        choice = most_covered(cost, weight, paid, count, within, part)
    else:
        choice = least_total_cost(cost, weight, paid, count, part)
    after = Assignment.to_nearest(graph, origins, np.append(existing, candidates[choice.sites]))
    steps = [Service.of(paid, weight, limit)]
    for site in np.append(choice.sites, choice.further).tolist():
        progress.at(0.98)
        paid = np.minimum(paid, graph.rounded(cost[:, site].astype(np.float64)))
        steps.append(Service.of(paid, weight, limit))
    return Plan(choice, before, after, steps)
