"""The report of a private query. It is made from noisy tables alone, so it may be published."""

from __future__ import annotations

import math

import numpy as np

from ..privacy.noise import error_bound
from ..privacy.plan import PrivateGroups
from .charts import bar_chart
from .findings import Findings
from .findings_section import findings_section
from .page import bullets, heading, page, paragraph, table

CHARTED_GROUPS = 30
TOO_FEW = (
    "The noisy total shows too few users for this epsilon, so the groups say little about them. "
    "For your own use, run pipkq:exactquery. To publish, gather more users or raise epsilon."
)


def guarantee(epsilon: float) -> str:
    """Return the paragraph to put beside a published map, and into each layer's metadata."""
    return (
        f"These layers were made with differential privacy, at epsilon = {epsilon:g} for each "
        "person over all the layers of one run. Adding or removing any one person's answers and "
        f"position changes the chance of any result by a factor of at most {odds(epsilon)}. Group "
        "centres, sizes, priorities and distances come from counts with random noise, so they "
        "are estimates and show no real person's position. Roads and places are treated as "
        "public."
    )


def odds(epsilon: float) -> str:
    """Return e to the power of epsilon, rounded up."""
    return f"{math.ceil(math.exp(epsilon) * 100) / 100:,g}" if epsilon < 9 else f"e^{epsilon:g}"


def budget_used(epsilon: float, total: float) -> str:
    """Say what a run and its dataset have spent."""
    return paragraph(
        f"This run spent epsilon {epsilon:g}. With earlier runs in this QGIS profile, the dataset "
        f"has spent {total:g}. If all those runs are published, that total is the guarantee."
    )


def query_report(private: PrivateGroups, findings: Findings, epsilon: float, total: float) -> str:
    """Write the page."""
    return page(
        "Private query report",
        paragraph(TOO_FEW, "warning") if private.too_few else "",
        findings_section(findings),
        heading("To paste beside a published map"),
        paragraph(guarantee(epsilon), "note"),
        heading("What is protected"),
        bullets(
            "Whether any one person is in the table, where they are, and what they answered.",
            "All layers of this run and this report, together, whatever else a reader knows.",
        ),
        heading("What is not"),
        bullets(
            "The roads, the places with all their fields, the parameters and the table's column "
            "names.",
            "Facts about many people, such as that a district cares about price. Showing those "
            "is the aim.",
            "A household or a person with several ids: two ids have twice the epsilon.",
            "Roads, places or parameters that were chosen by looking at the users.",
            "The QGIS log and project, the exact query's layers, and the table itself. Keep them "
            "private.",
        ),
        heading("The budget"),
        budget_used(epsilon, total),
        _budget(private, epsilon),
        heading("The groups"),
        paragraph(
            "Each interval holds the group's true size at least 95 times in 100. Where it reaches "
            "zero, the size and the mean distance are withheld."
        ),
        _groups(private),
    )


def _budget(private: PrivateGroups, epsilon: float) -> str:
    tables = sorted(private.tables, key=lambda each: each.name[0])
    shares = np.array([float(each.share) for each in tables])
    rows: list[list[object]] = [
        [
            each.name,
            f"{share * epsilon:.3g}",
            f"{len(each.values):,}",
            f"±{error_bound(each.scale).max():,.0f}",
        ]
        for each, share in zip(tables, shares, strict=True)
    ]
    header = ["Stage and noisy table", "Epsilon", "Cells", "Noise in a cell (95%)"]
    return table(header, [*rows, ["Total", f"{epsilon:g}", "", ""]]) + bar_chart(
        "Share of the budget", [each.name for each in tables], 100 * shares, unit="%"
    )


def _groups(private: PrivateGroups) -> str:
    groups, sizes = private.groups, private.sizes

    def figure(value: float) -> str:
        return "withheld" if math.isnan(value) else f"{value:,.0f}"

    rows = (
        [
            n + 1,
            figure(groups.size[n]),
            f"{sizes.low[n]:,.0f} to {sizes.high[n]:,.0f}",
            ", ".join(chain),
            figure(groups.mean_distance[n]),
        ]
        for n, chain in enumerate(groups.chains)
    )
    largest = np.argsort(-sizes.estimate, kind="stable")[:CHARTED_GROUPS]
    labels = [f"Group {n + 1}: {groups.chains[n][0]}" for n in largest.tolist()]
    spans = np.column_stack([sizes.low, sizes.high])[largest]
    chart = bar_chart(
        "People in the largest groups, with 95% intervals", labels, groups.size[largest], spans
    )
    return chart + table(
        ["Group", "People", "95% interval", "Priorities in order", "Mean distance (m)"], rows
    )
