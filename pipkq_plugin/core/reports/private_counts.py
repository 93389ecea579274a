"""The report of private counts. It is made from noisy tables alone, so it may be published."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..privacy.counts import ZoneCounts
from .charts import bar_chart
from .guarantee import budget, guarantee, protection
from .page import heading, page, paragraph, table

CHARTED_ZONES, LISTED_ZONES = 30, 500
TOO_THIN = (
    "Most zones hold too few people for their counts to be told from none. Use larger zones, "
    "gather more users or raise epsilon."
)


def counts_guarantee(epsilon: float) -> str:
    """Return the paragraph to put beside a published map."""
    return guarantee(
        epsilon,
        "Counts and shares hold random noise, and come with 95% intervals. The zones are treated "
        "as public.",
    )


def counts_report(
    counts: ZoneCounts, names: Sequence[str], items: Sequence[str], epsilon: float, total: float
) -> str:
    """Write the page. `names` are the zones', and `items` are those that were asked."""
    people, shares = counts.people, counts.shares
    largest = np.argsort(-people.estimate, kind="stable")[:LISTED_ZONES]
    charted = largest[:CHARTED_ZONES]

    def share(zone: int, item: int) -> str:
        if math.isnan(estimate := shares.estimate[zone, item]):
            return "too few"
        return f"{estimate:.0%} ({shares.low[zone, item]:.0%} to {shares.high[zone, item]:.0%})"

    rows = (
        [
            names[zone],
            f"{people.estimate[zone]:,.0f}",
            f"{people.low[zone]:,.0f} to {people.high[zone]:,.0f}",
            *(share(zone, item) for item in range(len(items))),
        ]
        for zone in largest.tolist()
    )
    return page(
        "Private counts report",
        paragraph(TOO_THIN, "warning") if counts.too_few else "",
        heading("The zones"),
        paragraph(" ".join(_how_to_read(counts, bool(items)))),
        bar_chart(
            "People in the largest zones, with 95% intervals",
            [names[zone] for zone in charted.tolist()],
            people.estimate[charted],
            np.column_stack([people.low, people.high])[charted],
        ),
        table(["Zone", "People", "95% interval", *items], rows),
        protection(epsilon, counts_guarantee(epsilon), "The zones, or the roads and places"),
        budget(counts.tables, epsilon, total),
    )


def _how_to_read(counts: ZoneCounts, has_items: bool) -> list[str]:
    zones, clear = len(counts.people.low), int((counts.people.low > 0).sum())
    said = [
        f"Of {zones:,} zones, {clear:,} hold more people than noise could explain. An interval "
        "holds the true figure about 95 times in 100."
    ]
    if has_items and counts.ticks_only:
        said.append("The table holds ticks and no noes, so a share is of all the zone's people.")
    elif has_items:
        said.append("A share is of the zone's people who answered that item yes or no.")
    if counts.depth > 1:
        said.append(
            f"Zones overlap, so one person may count in up to {counts.depth} of them, and those "
            "zones have up to that many times the noise."
        )
    if zones > LISTED_ZONES:
        said.append(f"The largest {LISTED_ZONES} are listed, and the layer has them all.")
    return said
