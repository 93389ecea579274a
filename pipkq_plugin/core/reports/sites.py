"""The report of choosesites."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..outputs.sites import gains
from ..parsing.roads.options import CostWords
from ..planning.plan import Plan, Service
from ..table import Table
from .charts import bar_chart
from .page import bullets, heading, page, paragraph, table

MOST_BARS = 40  # the last ones are drawn, as they show whether to stop


@dataclass(frozen=True)
class Question:
    """What was asked: `people` is all of them, and `candidates` how many were on offer."""

    words: CostWords
    limit: float
    cover: bool
    people: float
    candidates: int
    are_own: bool


def proof(plan: Plan, question: Question) -> str:
    """Say in one sentence how good the choice is proved to be."""
    among = f"{question.candidates:,} {'candidates' if question.are_own else 'junctions offered'}"
    better = "covers more people" if question.cover else "has a lower total cost"
    gap = math.ceil(plan.choice.gap * 10_000) / 10_000
    margin = f" by more than {gap:.2%}" if gap else ""
    return f"It is proved that no other choice among the {among} {better}{margin}."


def sites_report(plan: Plan, sites: Table, question: Question, unreached: float) -> str:
    """Write the page."""
    count, words = len(sites), question.words
    before, after = plan.steps[0], plan.steps[count]
    answer = f"With {count:,} new {'site' if count == 1 else 'sites'}, {_state(after, question)}."
    if before.reached:
        answer += f" With only the existing places, {_state(before, question)}."
    lost = (
        f"{unreached:,.10g} of {question.people:,.10g} people reach no place, as they are off the "
        "roads or cut off. They are in no mean, and count as not covered."
    )
    columns = (sites[name].values.tolist() for name in ("rank", "site_id", "people", "mean_cost"))
    return page(
        "Where the next places should go",
        paragraph(f"{answer} {proof(plan, question)}", "note"),
        paragraph(lost, "warning") if unreached else "",
        heading("The sites"),
        table(
            ["Rank", "Site id", "People for whom it is nearest", "Their mean trip"],
            (
                [rank, site, f"{people:,.0f}", _trip(mean, words)]
                for rank, site, people, mean in zip(*columns, strict=True)
            ),
        ),
        heading("What each further site gains"),
        _chart(plan, question),
        table(
            ["New sites", "Mean trip", "People covered"],
            (
                [_step_name(number, count), _trip(step.mean_cost, words), _covered(step, question)]
                for number, step in enumerate(plan.steps)
                if step.reached
            ),
        ),
        heading("How to read this"),
        bullets(
            "The chosen sites are ranked by what each adds to those before it. Extra sites are "
            "then added one at a time. The best choice of another number of sites may differ, so "
            "run again with that number before you decide.",
            "Everybody is taken to use their nearest place, and no place is ever full.",
            "No noise was added, so this page is as confidential as the origins.",
        ),
    )


def _state(service: Service, question: Question) -> str:
    trip = f"the mean trip is {_trip(service.mean_cost, question.words)}"
    if question.limit == math.inf:
        return trip
    within = question.words.amount(question.limit)
    return f"{trip}, and {_covered(service, question)} people are within {within}"


def _trip(cost: float, words: CostWords) -> str:
    return "none" if math.isnan(cost) else words.amount(cost)


def _covered(service: Service, question: Question) -> str:
    return f"{service.covered:,.0f} ({service.covered / question.people:.1%})"


def _step_name(number: int, count: int) -> str:
    return f"{number} (extra)" if number > count else str(number)


def _chart(plan: Plan, question: Question) -> str:
    gained, caption = gains(plan, cover=question.cover), "People newly covered by each site"
    if not question.cover:
        gained /= [step.reached or 1.0 for step in plan.steps[1:]]
        caption = f"What each site takes off the mean trip, in {question.words}"
    shown = np.flatnonzero(~np.isnan(gained))[-MOST_BARS:]
    labels = [f"site {_step_name(row + 1, len(plan.choice.sites))}" for row in shown.tolist()]
    return bar_chart(caption, labels, gained[shown]) if labels else ""
