"""A private run's parameters, and its dealings with the ledger."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from .. import limits
from ..arrays import Floats
from ..errors import PipkqError
from ..progress import SILENT, Progress
from ..runs.outputs import NumberOutput
from ..runs.parameters import Layer, Number, Parameters, Text
from . import guards
from .gate import Gate
from .ledger import Dataset, Debit, Ledger

if TYPE_CHECKING:
    from ..runs.request import Request

Records = TypeVar("Records")

EPSILON = Number(
    "EPSILON",
    "Privacy budget (epsilon)",
    "Lower is more private and less accurate. Runs on one dataset add up. Above 10 the outputs "
    "are marked confidential.",
    default=1.0,
    least=limits.MIN_EPSILON,
    most=limits.MAX_EPSILON,
)
DATASET_NAME = Text(
    "DATASET_NAME",
    "Dataset name in the budget ledger",
    "Give the same people the same name every time. Without it, the run shares a budget with every "
    "table that has its source or its columns. A temporary layer needs one.",
)
BUDGET_CAP = Number(
    "BUDGET_CAP",
    "Greatest total epsilon for the dataset",
    "A run that would pass it is refused.",
    default=10.0,
    advanced=True,
)
PARAMETERS: Parameters = (EPSILON, DATASET_NAME, BUDGET_CAP)
EPSILON_TOTAL = NumberOutput(
    "EPSILON_TOTAL", "Epsilon spent on the dataset so far", "This run's epsilon is included."
)


@dataclass
class Spending:
    """What one run spends. The ledger is debited just before the gate draws its first noise."""

    ledger: Ledger
    dataset: Dataset
    algorithm: str
    protected: Layer
    epsilon: float
    cap: float
    total: float = 0.0
    _request: Request | None = None
    _progress: Progress = SILENT
    _gate: Gate[Any] | None = None
    _debit: Debit | None = None

    @classmethod
    def plan(cls, request: Request, layer: Layer) -> Spending:
        """Name the dataset behind a layer, and refuse at once if its budget is short."""
        header, name = request.header(layer), request[DATASET_NAME].strip()
        if not (name or header.source or header.stamp):
            raise DATASET_NAME.error(
                f"{layer.id} is temporary data or a query, with no lasting source. Name the "
                "dataset, so that runs on the same data share one privacy budget."
            )
        if not request.wanted:
            raise PipkqError("Every output is skipped, so the run would spend EPSILON for nothing.")
        # If there are answers, only they count: a copy may get another id, or lose its X and Y.
        # The parameter's id keeps places apart from the people who are asked about them.
        columns = (*(layer.more_columns(request) or request.columns_of(layer)), layer.id)
        dataset = Dataset(name, header.source, columns, header.stamp)
        epsilon, cap = request[EPSILON], request[BUDGET_CAP]
        request.ledger.check(dataset, epsilon, cap)
        return cls(request.ledger, dataset, f"pipkq:{request.job.id}", layer, epsilon, cap)

    @contextmanager
    def during(self, request: Request, progress: Progress) -> Iterator[Spending]:
        """Span the job. However it ends, it pays only for the tables that it drew."""
        self._request, self._progress = request, progress.part(0, 0)
        try:
            yield self
        finally:
            if self._gate is not None and self._debit is not None:
                if (drawn := 1 - self._gate.left) < 1:
                    self.total = self.ledger.settle(self._debit, drawn)
                progress.info(
                    f"Spent epsilon {self.epsilon * drawn:g}. The dataset has now spent "
                    f"{self.total:g} of {self.cap:g}."
                )

    def open_gate(self, records: Records, space: Floats) -> Gate[Records]:
        """Put the records behind the run's one gate. `space` has each protected row's position."""
        if self._gate is not None or self._request is None:
            raise TypeError("A job has one gate, which opens only while it runs.")
        self._progress.await_call(partial(guards.check_rows, self._request, self.protected, space))
        self._gate = Gate(records, self.epsilon, self._pay)
        return self._gate

    def _pay(self) -> None:
        self._progress.at()
        self._debit = self.ledger.debit(self.dataset, self.algorithm, self.epsilon, self.cap)
        self.total = self._debit.total
        if self._debit.is_first:
            self._progress.info(
                "The ledger knows no earlier run on this dataset, so its budget starts at zero."
            )
