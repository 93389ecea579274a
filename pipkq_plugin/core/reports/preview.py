"""The confidential report on what each epsilon would cost."""

from ..preview import Preview
from .charts import epsilon_chart
from .page import heading, page, paragraph, table


def preview_report(preview: Preview) -> str:
    """Write the page."""
    epsilons = preview.epsilons
    figures = (preview.groups, preview.trip, preview.size_error, preview.agreement)
    rows = (
        [f"{epsilon:g}", f"{groups:,.0f}", f"{trip:,.0f}", f"{error:.0%}", f"{same:.0%}"]
        for epsilon, groups, trip, error, same in zip(
            epsilons, *(each.mean(axis=1) for each in figures), strict=True
        )
    )
    return page(
        "Privacy preview (confidential)",
        paragraph(
            "Confidential: this page was worked out from the real users. Do not publish it. "
            "Choosing epsilon from it is outside the guarantee, because the choice then depends "
            "on the data. To stay inside, preview on invented or already public data of the same "
            "size.",
            "warning",
        ),
        paragraph(
            "Each dot is one trial run, and no budget was spent. The exact query, with mean "
            f"centres, forms {preview.exact_groups:,} groups. A private run forms no group "
            "smaller than about 80 / epsilon people, which is most of the difference when the "
            "exact groups are small."
        ),
        table(["Epsilon", "Groups", "Mean trip (m)", "Median size error", "Same places"], rows),
        heading("Trip length"),
        epsilon_chart(
            "Mean road distance to the most similar centre, with another priority counting "
            "threefold",
            epsilons,
            preview.trip,
            " m",
            preview.exact_trip,
        ),
        heading("Size error"),
        epsilon_chart(
            "Median error of a group's published size", epsilons, 100 * preview.size_error, "%"
        ),
        heading("Agreement with the exact answer"),
        epsilon_chart(
            "Share of each person's exact places that their private group also gets",
            epsilons,
            100 * preview.agreement,
            "%",
        ),
    )
