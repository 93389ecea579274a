"""Private counts by zone, and the share of each zone's people to whom each item matters."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints
from ..network.network import NOWHERE
from ..network.voronoi import Voronoi
from ..preferences.answers import NO, UNKNOWN, YES
from ..preferences.completion import NO_SHARE
from ..progress import SILENT, Progress
from .estimate import Estimates
from .gate import Gate, NoisyTable
from .headcount import HEADCOUNT, count_heads
from .noise import error_bound, variance
from .records import Records
from .zones import Zones

PEOPLE_PART = Fraction(3, 10)  # of the budget, when answers are counted too
DEVIATIONS = 2.12  # hold 95% of Laplace noise, and a little more of a sum of two
CERTAIN = 3  # standard deviations


@dataclass(frozen=True)
class ZoneCounts:
    """What a private count publishes. Intervals are at 95%.

    Attributes
    ----------
    shares
        (zones, asked items), from 0 to 1; NaN, from 0 to 1, where too few answered to tell.
    ticks_only
        The table seemed to hold no noes, so shares are of all the zone's people, and not of those
        who answered.
    depth
        The most zones that one person could count in.
    too_few
        Most zones' counts cannot be told from none.
    """

    people: Estimates
    shares: Estimates
    ticks_only: bool
    depth: int
    too_few: bool
    tables: list[NoisyTable]


def count_in_polygons(
    gate: Gate[Records], zones: Zones, asked: int, progress: Progress = SILENT
) -> ZoneCounts:
    """Spend the gate's whole budget on polygons. The records' spots are not read."""

    def locate(records: Records) -> Records:
        found, near = zones.locate(records.users.space, progress)
        return replace(records, group=found, spot=np.where(near, 0, NOWHERE))

    return _count(gate, locate, zones.depth, asked)


def count_in_catchments(
    gate: Gate[Records], voronoi: Voronoi, places: Ints, asked: int, max_cost: float = np.inf
) -> ZoneCounts:
    """Spend the gate's whole budget on some places' people: those for whom each is the cheapest.

    `places` are owners in `voronoi`, in rising order.
    """

    def locate(records: Records) -> Records:
        owner, cost = voronoi.at(np.maximum(records.spot, 0))
        within = (records.spot != NOWHERE) & (cost <= max_cost) & np.isin(owner, places)
        return replace(records, group=np.where(within, np.searchsorted(places, owner), -1)[:, None])

    return _count(gate, locate, np.ones(len(places), dtype=np.int64), asked)


def expected_margins(epsilon: float, asked: int) -> tuple[float, float]:
    """Return the 95% margins of a zone's people, and of the yeses behind a share of a half."""
    left = epsilon * float(1 - HEADCOUNT)
    people = left * float(PEOPLE_PART) if asked else left
    answers = variance(np.array(asked / (left - people))) if asked else 0.0
    return float(error_bound(np.array(1 / people))), float(DEVIATIONS * np.sqrt(answers / 2))


def _count(
    gate: Gate[Records], locate: Callable[[Records], Records], depth: Ints, asked: int
) -> ZoneCounts:
    """Count records whose `group` is (people, layers), given the `depth` of each zone's cluster."""
    gate.revise(locate)
    count_heads(gate)
    # A person may spend `deepest` in all. Where zones overlap less, they count for more in each,
    # so that those zones do not pay for the overlaps of others.
    count, deepest = len(depth), int(depth.max())
    worth = deepest // depth

    def each_zone(records: Records) -> tuple[Ints, Ints]:
        return records.group, worth[records.group]

    share = gate.left * PEOPLE_PART if asked else gate.left
    heads = gate.count("People in each zone", share, count, each_zone, deepest)
    counted = Estimates.of_people(heads)
    estimate = np.rint(counted.estimate / worth)
    low, high = np.ceil(counted.low / worth), counted.high // worth
    people = Estimates(estimate, np.minimum(low, estimate), np.maximum(high, estimate))
    shares, ticks_only = Estimates(*np.empty((3, count, 0))), False
    if asked:
        shares, ticks_only = _count_answers(gate, heads, worth, deepest, asked)
    too_few = bool((people.low > 0).mean() < 0.5)
    return ZoneCounts(people, shares, ticks_only, deepest, too_few, gate.released)


def _count_answers(
    gate: Gate[Records], heads: NoisyTable, worth: Ints, deepest: int, asked: int
) -> tuple[Estimates, bool]:
    def each_answer(records: Records) -> tuple[Ints, Ints]:
        zone, answer = records.group[:, :, None], records.users.answers.stated()[:, None, :]
        cells = ((zone * asked + np.arange(asked, dtype=np.int32)) * 2 + answer).astype(np.int32)
        cells[(zone < 0) | (answer == UNKNOWN)] = -1
        shape = len(cells), deepest * asked
        return cells.reshape(shape), np.broadcast_to(
            worth.astype(np.int8)[zone], cells.shape
        ).reshape(shape)

    name, cells = "Yeses and noes for each item in each zone", len(worth) * asked * 2
    table = gate.count(name, gate.left, cells, each_answer, deepest * asked)
    seen, margin = table.values.reshape(-1, asked, 2).astype(float), _margin(table)
    yes, no, everyone = seen[..., YES], seen[..., NO], heads.values[:, None].astype(float)
    # Taking real noes for none would change what a share means, so that needs the noes' total to
    # be surely small, or within the noise while the yeses' is surely not.
    busy = heads.values > 2 * _margin(heads)  # empty zones would add only noise
    noise = float(np.sqrt(table.variance[0] * no[busy].size))
    few_noes = no[busy].sum() < max(NO_SHARE * everyone[busy].sum() / 2, CERTAIN * noise)
    if few_noes and yes[busy].sum() > 3 * CERTAIN * noise:
        return _ratio(yes, everyone, margin**2, _margin(heads) ** 2, 0.0), True
    return _ratio(yes, yes + no, margin**2, 2 * margin**2, margin**2), False


def _margin(table: NoisyTable) -> float:
    # With very little noise, whole numbers matter more than the standard deviation does.
    return float(max(DEVIATIONS * np.sqrt(table.variance[0]), error_bound(table.scale)[0]))


def _ratio(
    top: Floats, bottom: Floats, of_top: float, of_bottom: float, shared: float
) -> Estimates:
    """Return shares with Fieller's intervals, from the squared margins and their shared part.

    A share p is in the interval if top - p * bottom is within its margin of 0, which is a quadratic
    in p. Where the bottom is within its own margin of 0, every share is.
    """
    known = np.broadcast_to(bottom > np.sqrt(of_bottom) + 1e-9, top.shape)
    a = np.where(known, bottom**2 - of_bottom, 1)
    b, c = top * bottom - shared, top**2 - of_top
    root = np.sqrt(np.maximum(b**2 - a * c, 0))
    figures = top / np.where(known, bottom, 1), (b - root) / a, (b + root) / a
    return Estimates(
        *(
            np.where(known, np.clip(figure, 0, 1), otherwise)
            for figure, otherwise in zip(figures, (np.nan, 0, 1), strict=True)
        )
    )
