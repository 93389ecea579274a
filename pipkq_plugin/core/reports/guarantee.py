"""What every private release says of itself: the guarantee, its limits and its budget."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..privacy.gate import NoisyTable
from ..privacy.noise import error_bound
from ..privacy.provenance import WEAKEST_EPSILON, too_weak
from .charts import bar_chart
from .page import bullets, heading, paragraph, table

TOO_FEW_NOTE = "Too few people for this epsilon: mostly noise"
TOO_FEW = (
    "The noisy total shows too few users for this epsilon, so this release says little about them. "
    "For your own use, run pipkq:exactquery. To publish, gather more users or raise epsilon."
)


def odds(epsilon: float) -> str:
    """Return e to the power of epsilon, rounded up."""
    return f"{math.ceil(math.exp(epsilon) * 100) / 100:,g}" if epsilon < 9 else f"e^{epsilon:g}"


def belief(epsilon: float, before: float) -> str:
    """Return how sure an observer can get of a fact about one person, rounded up."""
    after = before / (before + (1 - before) * math.exp(-epsilon))
    return f"{math.ceil(after * 100 - 1e-9)}%" if after <= 0.99 else "over 99%"


def guarantee(epsilon: float, figures: str) -> str:
    """Return the paragraph to put beside a published map. `figures` says what the layers hold."""
    if epsilon > WEAKEST_EPSILON:
        return too_weak(epsilon)
    return (
        f"These layers were made with differential privacy, at epsilon = {epsilon:g} for each "
        "person over all the layers of one run. Adding or removing any one person's answers and "
        f"position changes the chance of any result by a factor of at most {odds(epsilon)}. "
        f"{figures}"
    )


def description(epsilon: float, statement: str, warning: str = "") -> str:
    """Return what a release's layers store. Past the weakest epsilon, their label says it all."""
    return "" if epsilon > WEAKEST_EPSILON else f"{statement} {warning}".strip()


def to_paste(epsilon: float, statement: str) -> str:
    """Return the section that holds the guarantee, or the warning that stands in for it."""
    if epsilon > WEAKEST_EPSILON:
        return paragraph(too_weak(epsilon), "warning")
    return heading("To paste beside a published map") + paragraph(statement, "note")


def protection(epsilon: float, statement: str, public: str) -> str:
    """Return the guarantee and its limits. `public` names the inputs that count as public."""
    if epsilon > WEAKEST_EPSILON:
        return to_paste(epsilon, statement)
    return "\n".join(
        [
            to_paste(epsilon, statement),
            heading("What is protected"),
            bullets(
                "Whether any one person is in the table, where they are, and what they answered.",
                "All layers of this run and this report, together, whatever else a reader knows.",
                "A reader who knows everybody else's answers, and thinks it 50% likely that one "
                f"more person took part, can become at most {belief(epsilon, 0.5)} sure.",
            ),
            heading("What is not"),
            bullets(
                f"{public}, the parameters and the table's column names; and any of these that "
                "were chosen by looking at the users.",
                "Facts about many people, such as that a district cares about price. Showing "
                "those is the aim.",
                "A household or a person with several ids: two ids have twice the epsilon.",
                "The QGIS log and project, the exact query's layers, and the table itself. Keep "
                "them private.",
            ),
        ]
    )


def budget_used(epsilon: float, total: float) -> str:
    """Say what a run and its dataset have spent."""
    return paragraph(
        f"This run spent epsilon {epsilon:g}. With the earlier runs in this computer user's "
        f"ledger, the dataset has spent {total:g}. If all those runs are published, that total is "
        "the guarantee."
    )


def budget(tables: Sequence[NoisyTable], epsilon: float, total: float) -> str:
    """Return the section that lists a run's noisy tables, in the order of drawing."""
    shares = np.array([float(each.share) for each in tables])
    rows: list[list[object]] = [
        [
            each.name,
            f"{share * epsilon:.3g}",
            f"{len(each.values):,}",
            f"±{error_bound(each.scale).max(initial=0):,.0f}",
        ]
        for each, share in zip(tables, shares, strict=True)
    ]
    header = ["Noisy table", "Epsilon", "Cells", "Noise in a cell (95%)"]
    return (
        heading("The budget")
        + budget_used(epsilon, total)
        + table(header, [*rows, ["Total", f"{epsilon:g}", "", ""]])
        + bar_chart("Share of the budget", [each.name for each in tables], 100 * shares, unit="%")
    )
