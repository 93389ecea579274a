"""A run's dealings with the budget ledger."""

from __future__ import annotations

from dataclasses import dataclass

from ..core.errors import PipkqError
from ..layers.datasets import profile_ledger
from .run import Run


@dataclass(frozen=True)
class Spending:
    """What one run is about to spend."""

    run: Run
    dataset: str
    epsilon: float
    cap: float

    @classmethod
    def on(cls, run: Run, layer: str) -> Spending:
        """Name the dataset behind a layer parameter, and refuse at once if its budget is short."""
        dataset = run.text("DATASET_NAME").strip() or run.setting.datasets.get(layer)
        if not dataset:
            raise PipkqError(
                f"DATASET_NAME: {layer} is a temporary layer or a query, with no lasting source. "
                "Name the dataset, so that runs on the same data share one privacy budget."
            )
        if not run.destinations:
            raise PipkqError("Every output is skipped, so the run would spend EPSILON for nothing.")
        spending = cls(run, dataset, run.number("EPSILON"), run.number("BUDGET_CAP"))
        profile_ledger().check(dataset, spending.epsilon, spending.cap)
        return spending

    @property
    def total(self) -> float:
        """The dataset's total after `debit`."""
        return float(self.run.results["EPSILON_TOTAL"])

    def debit(self) -> None:
        """Record the run in the ledger."""
        self.run.progress.at()
        total = profile_ledger().debit(
            self.dataset, self.run.algorithm.id(), self.epsilon, self.cap
        )
        self.run.results["EPSILON_TOTAL"] = total
        self.run.feedback.pushInfo(
            f"Spent epsilon {self.epsilon:g}. The dataset has now spent {total:g} of {self.cap:g}."
        )
