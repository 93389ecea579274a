"""What a query found, in words: each group, what it cares about, its places and why."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import XY, Floats, Labels, Rows, norms, place_in_run
from ..geometry import LineGeometry
from ..grouping.groups import Chain

DISTRICTS = (
    "Centre",
    *"North North-east East South-east South South-west West North-west".split(),
)
CENTRAL = 0.45  # of the groups' root mean square distance from their middle


@dataclass(frozen=True)
class Pick:
    """One of a group's places."""

    name: str
    why: str
    match: int
    at: tuple[float, float]


@dataclass(frozen=True)
class Finding:
    """One group. `size` is NaN if it is withheld, and `span` is its 95% interval, if it has one."""

    number: str
    district: str
    size: float
    span: tuple[float, float] | None
    chain: Chain
    at: tuple[float, float]
    picks: Sequence[Pick]

    @property
    def people(self) -> str:
        """The size for a reader."""
        if math.isnan(self.size):
            return "withheld"
        interval = f" ({self.span[0]:,.0f} to {self.span[1]:,.0f})" if self.span else ""
        return f"{self.size:,.0f}{interval}"


@dataclass(frozen=True)
class Findings:
    """Some or all of a run's groups, district by district and the largest first.

    Attributes
    ----------
    total
        How many groups the run has.
    colours
        The colour of each key preference among them.
    origin
        The longitude and latitude from which all positions are metres east and north.
    roads
        Those around the groups and their places.
    """

    groups: Sequence[Finding]
    total: int
    colours: Mapping[str, str]
    origin: tuple[float, float]
    roads: LineGeometry

    @property
    def bounds(self) -> list[float]:
        """West, south, east and north of the groups and their first choices."""
        shown = [at for group in self.groups for at in (group.at, *(p.at for p in group.picks[:1]))]
        xy = np.array(shown or [(0.0, 0.0)])
        return [*xy.min(axis=0).tolist(), *xy.max(axis=0).tolist()]

    @property
    def coverage(self) -> str:
        """A sentence on the groups that are left out, if any are."""
        if len(self.groups) == self.total:
            return ""
        return f"{len(self.groups):,} of the {self.total:,} groups are shown: each area's largest."

    def headlines(self) -> list[str]:
        """Say, for each district, what most of its people put first and where they should go."""
        lines = []
        for district in dict.fromkeys(group.district for group in self.groups):
            groups = [group for group in self.groups if group.district == district]
            people: Counter[str] = Counter()
            for group in groups:
                people[group.chain[0]] += 1 if math.isnan(group.size) else round(group.size)
            key = people.most_common(1)[0][0]
            lead = next(group for group in groups if group.chain[0] == key)
            best = f" {lead.picks[0].name} suits group {lead.number} best." if lead.picks else ""
            lines.append(f"{district}: the commonest top priority is {key}.{best}")
        return lines


def districts_of(flat: XY, size: Floats) -> Labels:
    """Return which of `DISTRICTS` each group lies in, seen from the middle of all their people."""
    weight = np.maximum(np.nan_to_num(size, nan=1.0), 1e-9)
    offset = flat - weight @ flat / max(weight.sum(), 1e-9)
    spread = np.sqrt(weight @ norms(offset) ** 2 / max(weight.sum(), 1e-9))
    bearing = np.rint(np.arctan2(offset[:, 0], offset[:, 1]) / (np.pi / 4)).astype(np.int64) % 8
    return np.where(norms(offset) <= CENTRAL * spread + 1, 0, 1 + bearing)


def largest_by_district(district: Labels, size: Floats, most: int) -> Rows:
    """Pick up to `most` rows, taking turns among the districts. Order them by district and size."""
    size = np.nan_to_num(size)
    order = np.lexsort((-size, district))
    turn = place_in_run(district[order])
    return order[np.sort(np.lexsort((-size[order], turn))[:most])]
