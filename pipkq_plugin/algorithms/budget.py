"""pipkq:budget."""

from __future__ import annotations

import numpy as np

from ..assets import tr
from ..layers.datasets import profile_ledger
from ..layers.sheet import Sheet, reals, texts
from .base import Algorithm, Definition
from .definitions import TABLE, output
from .run import Run


class Budget(Algorithm):
    """Lists the ledger."""

    ID, GROUP = "budget", "privacy"

    def displayName(self) -> str:
        return tr("List the privacy budget")

    def keywords(self) -> str:
        return tr("differential privacy,epsilon,ledger,spent,history")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Lists every private run in this QGIS profile, with the epsilon that it spent "
                "and its dataset's total up to then."
            ),
            tr(
                "The ledger is the file pipkq/ledger.sqlite in the profile folder. Back it up, "
                "and take it with you to a new profile."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            output(
                "OUTPUT",
                tr("Privacy budget"),
                tr("One row a run, oldest first."),
                TABLE,
                optional=False,
            )
        ]

    def execute(self, run: Run) -> None:
        entries = profile_ledger().entries()
        columns = [
            texts("dataset", (entry.dataset for entry in entries)),
            texts("algorithm", (entry.algorithm for entry in entries)),
            reals("epsilon", np.array([entry.epsilon for entry in entries])),
            reals("total", np.array([entry.total for entry in entries])),
            texts("time", (entry.time for entry in entries)),
        ]
        run.write({"OUTPUT": lambda _: Sheet("table", columns)}, run.progress)
