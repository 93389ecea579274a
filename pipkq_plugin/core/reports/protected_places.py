"""The report of a run that noised confidential place attributes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..privacy.places import Bounds, chance_right
from ..privacy.provenance import WEAKEST_EPSILON
from .charts import bar_chart
from .guarantee import budget_used, odds, to_paste
from .page import bullets, heading, page, paragraph, table


def guarantee(epsilon: float, names: Sequence[str]) -> str:
    """Return the paragraph to put beside a published map, and into the layer's metadata."""
    if epsilon > WEAKEST_EPSILON:
        return ""  # the layer's label then says that it is confidential
    return (
        f"The values of {', '.join(names)} were graded and randomised with differential privacy, "
        f"at epsilon = {epsilon:g} for each place. Changing any one place's values changes the "
        f"chance of any result by a factor of at most {odds(epsilon)}, so a single place's grade "
        "may well be wrong. The places' existence, positions and other fields are treated as "
        "public."
    )


def _limits() -> str:
    return (
        heading("What is protected")
        + bullets(
            "Each place's values in the fields below, in this layer and in any query that is run "
            "on it."
        )
        + heading("What is not")
        + bullets(
            "That a place exists, its position and shape, and the fields that were kept as they "
            "are.",
            "The bounds. They must not have been read from the data.",
        )
    )


def places_report(
    names: Sequence[str], bounds: Bounds, grades: int, epsilon: float, total: float
) -> str:
    """Write the page."""
    at_end, between = chance_right(epsilon, len(names), grades)
    accuracy = f"A place in the worst or best grade keeps it {at_end:.0%} of the time."
    if grades > 2:
        accuracy += f" A place in any other grade keeps it {between:.0%} of the time."
    options = sorted({0.5, 1.0, 2.0, 4.0, 8.0, epsilon})
    rows = (
        [name, f"{worst:g}", f"{best:g}", grades, f"{epsilon / len(names):.3g}"]
        for name, worst, best in zip(names, bounds.worst, bounds.best, strict=True)
    )
    return page(
        "Protected places report",
        to_paste(epsilon, guarantee(epsilon, names)),
        "" if epsilon > WEAKEST_EPSILON else _limits(),
        heading("The budget"),
        budget_used(epsilon, total),
        table(["Field", "Worst", "Best", "Grades", "Epsilon"], rows),
        heading("How often a grade is right"),
        paragraph(accuracy),
        bar_chart(
            "Worst and best grades that stay right, with these fields and grades",
            [
                f"epsilon {option:g}" + (" (this run)" if option == epsilon else "")
                for option in options
            ],
            np.array([100 * chance_right(option, len(names), grades)[0] for option in options]),
            unit="%",
        ),
    )
