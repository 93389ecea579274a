"""What the two kinds of completion rule have in common."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from ..arrays import Bools, Ints
from ..progress import Progress
from .answers import Cells

SLACK = 1e-9  # so that 2 of 5 reaches a threshold of 0.4


@dataclass(frozen=True)
class Rule:
    """People who said yes to `if_yes` and no to `if_no` tend to hold `then` (sets of items).

    `confidence` is the share of them to whom `then` matters, and `cells` counts the blanks that the
    rule helped to decide.
    """

    if_yes: int
    if_no: int
    then: int
    support: float
    confidence: float
    cells: int


class RuleSet(Protocol):
    """Rules that fill each row of cells from that row alone."""

    def predict(self, cells: Cells, progress: Progress) -> Bools:
        """Say whether each cell matters; only the answers for unknown cells are meant."""
        ...

    def explain(self, cells: Cells, counts: Ints, progress: Progress) -> list[Rule]:
        """List the rules that fill the rows, each of which stands for `counts` people."""
        ...
