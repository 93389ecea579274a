"""The report of a private query. It is made from noisy tables alone, so it may be published."""

from __future__ import annotations

import math

import numpy as np

from ..privacy.plan import PrivateGroups
from .charts import bar_chart
from .findings import Findings
from .findings_section import findings_section
from .guarantee import TOO_FEW, budget, guarantee, protection
from .page import heading, page, paragraph, table

CHARTED_GROUPS = 30


def query_guarantee(epsilon: float) -> str:
    """Return the paragraph to put beside a published map."""
    return guarantee(
        epsilon,
        "Group centres, sizes, priorities and distances are estimates, from counts with random "
        "noise. Roads and places are treated as public.",
    )


def query_report(private: PrivateGroups, findings: Findings, epsilon: float, total: float) -> str:
    """Write the page."""
    return page(
        "Private query report",
        paragraph(TOO_FEW, "warning") if private.too_few else "",
        findings_section(findings),
        protection(
            epsilon, query_guarantee(epsilon), "The roads, the places with all their fields"
        ),
        budget(private.tables, epsilon, total),
        heading("How sure the figures are"),
        paragraph(
            "Each interval holds the group's true size at least 95 times in 100. Where it reaches "
            "zero, the size and the mean distance are withheld. The confidence is the chance that "
            "the members' own answers would give these priorities, in this order."
        ),
        _groups(private),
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
            f"{private.confidence[n]:.0%}",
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
        [
            "Group",
            "People",
            "95% interval",
            "Priorities in order",
            "Confidence",
            "Mean distance (m)",
        ],
        rows,
    )
