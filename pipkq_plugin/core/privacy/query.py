"""The private query: all four stages, from one gate."""

from __future__ import annotations

from .. import limits
from ..pipeline import Choice, Query, choose_for
from ..progress import SILENT, Progress
from .allocation import Allocation
from .gate import Gate
from .noisy_answers import Questions
from .plan import PrivateGroups, group_privately
from .records import Records


def query_privately(
    gate: Gate[Records],
    query: Query,
    items: tuple[str, ...],
    asked: int,
    allocation: Allocation = Allocation.PARALLEL,
    progress: Progress = SILENT,
    *,
    declared: bool = False,
) -> tuple[PrivateGroups, Choice]:
    """Spend the gate's budget on groups and their places (algorithm 4, noised as the data enters).

    `items` and `asked` are those of the users' `Answers`, and `declared` says that the table has a
    column of key preferences; all three are public. Whatever is returned is differentially private
    for each person behind the gate.
    """
    # Rows of RESULTS are kept within their limit by forming fewer groups, as a refusal at that
    # point would waste the budget.
    each = 1 if query.selection is None else min(query.selection.k, len(query.place_spots))
    limits.check(each, limits.ROWS, "rows of RESULTS", "Lower K.")
    private = group_privately(
        gate,
        query.snapper,
        Questions(items, asked, query.completion, declared),
        query.grouping,
        allocation,
        limits.ROWS // max(each, 1),
        progress.part(0, 0.75),
    )
    return private, choose_for(query, private.groups, progress.part(0.75, 1))
