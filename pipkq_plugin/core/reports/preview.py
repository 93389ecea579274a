"""The report on what each epsilon would protect, and what it would cost."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..preview import MOST_PEOPLE, Trials
from ..privacy.counts import expected_margins
from ..privacy.plan import SMALLEST_GROUP, too_few
from .charts import epsilon_chart
from .guarantee import belief, odds
from .page import heading, page, paragraph, table

BELIEFS = (0.01, 0.1, 0.5)
ZONE_PEOPLE = 500
REAL = (
    "Confidential: this page was worked out from the real users. Do not publish it. Choosing "
    "epsilon from it is outside the guarantee, because the choice then depends on the data. To "
    "stay inside, leave the users out and give a rough head count."
)


def preview_report(
    epsilons: Sequence[float], people: int, items: int, trials: Trials | None, *, real: bool
) -> str:
    """Write the page, for a table of so many people and asked items."""
    invented = (
        f"This page is for about {people:,} people. No real person was read to make it, so "
        "choosing epsilon from it spends nothing and stays inside the guarantee."
    )
    return page(
        "Privacy preview (confidential)" if real else "Privacy preview",
        paragraph(REAL, "warning") if real else paragraph(invented, "note"),
        _observer(epsilons),
        _counts(epsilons, items),
        "" if trials is None else _query(epsilons, people, trials, real),
    )


def _observer(epsilons: Sequence[float]) -> str:
    rows = (
        [f"{epsilon:g}", odds(epsilon), *(belief(epsilon, before) for before in BELIEFS)]
        for epsilon in epsilons
    )
    return (
        heading("What an observer can learn")
        + paragraph(
            "Take an observer who knows everybody else's answers, and suspects that one more "
            "person took part. The table says how sure they can become at most, from how sure "
            "they were. To tell one home or answer of that person from another, read the row of "
            "twice the epsilon. Runs on the same people add up, so read the row of their total."
        )
        + table(["Epsilon", "Odds grow at most", *(f"From {n:.0%}" for n in BELIEFS)], rows)
    )


def _counts(epsilons: Sequence[float], items: int) -> str:
    def row(epsilon: float) -> list[str]:
        alone, _ = expected_margins(epsilon, 0)
        people, answers = expected_margins(epsilon, items)
        share = answers / ZONE_PEOPLE
        shown = f"±{100 * share:.2g} points" if share < 0.5 else "too few"
        return [f"{epsilon:g}", f"±{alone:,.0f}", f"±{people:,.0f}", shown]

    header = [
        "Epsilon",
        "People in a zone",
        f"The same, with {items} items",
        f"A share, where {ZONE_PEOPLE} answered",
    ]
    return (
        heading("Counts by zone")
        + paragraph("These 95% margins are the same wherever people live, unless zones overlap.")
        + table(header, map(row, epsilons))
    )


def _query(epsilons: Sequence[float], people: int, trials: Trials, real: bool) -> str:
    def shown(value: float, pattern: str) -> str:
        return "none" if math.isnan(value) else format(value, pattern)

    figures = (trials.groups, trials.gain, trials.trip, trials.size_error)
    rows = (
        [
            f"{epsilon:g}",
            f"{max(SMALLEST_GROUP / epsilon, 1):,.0f}",
            "too few people" if too_few(people, epsilon) else f"{'over ' * capped}{groups:,.0f}",
            shown(gain, ".0%"),
            shown(trip, ".2f"),
            f"{error:.0%}",
        ]
        for epsilon, capped, groups, gain, trip, error in zip(
            epsilons, trials.capped, *(each.mean(axis=1) for each in figures), strict=True
        )
    )
    who = "the real users" if real else "invented people, round hubs and with tastes by district,"
    sampled = f" It runs on {MOST_PEOPLE:,} of them, with the noise scaled to match."
    exact = trials.exact

    def chart(caption: str, values: np.ndarray, unit: str, line: float | None = None) -> str:
        plain = None if line is None or math.isnan(line) else line
        return epsilon_chart(caption, epsilons, np.maximum(np.nan_to_num(values), 0), unit, plain)

    return "\n".join(
        [
            heading("The private query"),
            paragraph(
                f"Each dot is one trial with {who} on your roads and places."
                f"{sampled * (people > MOST_PEOPLE)} The yardstick is what each person would pick "
                "for themselves: their own best k of their 5k nearest places. Gain is how much of "
                "its lead over the plain k nearest the groups' places win. Trip is their cost from "
                "home, over the yardstick's. Larger groups, and so longer trips, are the main "
                "price of privacy."
            ),
            table(["Epsilon", "Smallest group", "Groups", "Gain", "Trip", "Size error"], rows),
            chart("Gain: higher is better", 100 * trials.gain, "%", 100 * exact.gain),
            chart("Trip: lower is better", trials.trip, "", exact.trip),
            chart("Median error of a group's published size", 100 * trials.size_error, "%"),
        ]
    )
