"""The report of a private population. It is made from noisy tables, so it may be published."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..privacy.population import Population
from .charts import bar_chart
from .guarantee import TOO_FEW, budget, guarantee, protection
from .page import bullets, heading, page, paragraph, table

DISTRICT_CELLS = (1, 10, 100, 1000)


def population_guarantee(epsilon: float) -> str:
    """Return the paragraph to put beside a published map."""
    return guarantee(
        epsilon,
        "The points are stand-ins and not real homes: they are spread along the roads by counts "
        "with random noise, and each stands for its weight in people. Roads are treated as public.",
    )


def population_report(
    population: Population, items: Sequence[str], epsilon: float, total: float
) -> str:
    """Write the page. `items` are those that were asked."""
    weight, density = population.crowd.people.weight, population.crowd.density
    cells = len(density.variance)
    sizes = [size for size in DISTRICT_CELLS if size < cells / 2] or [1]
    rows = ([f"{people:,.0f}", f"±{margin:,.0f}"] for people, margin in map(density.margin, sizes))
    preferences = ""
    if items:
        preferences = heading("What matters to them") + bar_chart(
            "Share of the stand-ins' weight to whom each item matters",
            items,
            100 * np.average(population.matters, 0, weight),
            unit="%",
        )
    return page(
        "Private population report",
        paragraph(TOO_FEW, "warning") if population.too_few else "",
        heading("The stand-ins"),
        paragraph(
            f"{len(weight):,} points stand for about {weight.sum():,.0f} people, who were counted "
            f"in {cells:,} cells along the roads. No point is anybody's home."
        ),
        bullets(
            "Add up the weights. The number of points means nothing.",
            "Any analysis of this layer spends no more epsilon. Do not join real people to it.",
            "Within a cell the points are spread by guess, so do not read a single street.",
            "Each point's cell_lo and cell_hi are the 95% interval of the people in its cell.",
            *["Items go with the district and the top priority, and not with each other."]
            * bool(items),
        ),
        table(["People in a compact zone", "Rough margin"], rows),
        preferences,
        protection(epsilon, population_guarantee(epsilon), "The roads"),
        budget(population.tables, epsilon, total),
    )
