"""pipkq:previewprivacy."""

from __future__ import annotations

from ..assets import tr
from ..core.preview import preview_privacy
from ..core.privacy.allocation import Allocation
from ..layers.reports.preview import preview_report
from . import parameters
from .base import Algorithm, Definition
from .definitions import advanced, number, report
from .inputs import Inputs
from .run import Run

EPSILONS = (0.1, 0.25, 0.5, 1.0, 2.0, 4.0)


class PreviewPrivacy(Algorithm):
    """Plots accuracy against epsilon."""

    ID, GROUP, CONFIDENTIAL = "previewprivacy", "privacy", True

    def displayName(self) -> str:
        return tr("Preview the cost of privacy (confidential)")

    def keywords(self) -> str:
        return tr("differential privacy,epsilon,accuracy,utility,trade-off,plot")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Plots trip length, size error and agreement with the exact answer against "
                "epsilon, on your own data."
            ),
            tr(
                "It publishes nothing and spends no budget, so the ledger's parameters are not "
                "used. The report is confidential, and choosing epsilon from it is outside the "
                "guarantee."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.query(private=True),
            *advanced(
                number(
                    "TRIALS",
                    tr("Trial runs for each epsilon"),
                    tr("More take longer and give steadier curves."),
                    3,
                    1,
                    100,
                )
            ),
            report(tr("Preview (confidential)"), tr("The plots."), optional=False),
        ]

    def execute(self, run: Run) -> None:
        inputs, progress = Inputs(run), run.progress
        query, _, table, spots = inputs.query(
            inputs.query_fields(), progress.part(0, 0.1), private=True, select=True
        )
        inputs.note_strays(query.snapper, table.points, spots)
        epsilons, allocation = (
            sorted({*EPSILONS, run.number("EPSILON")}),
            Allocation(run.choice("ALLOCATION")),
        )
        preview = preview_privacy(
            query,
            table.users,
            spots,
            epsilons,
            run.integer("TRIALS"),
            allocation,
            progress.part(0.1, 1),
        )
        run.report(lambda: preview_report(preview))
