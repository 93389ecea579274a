"""The private query: all four stages, from one gate."""

from __future__ import annotations

from ..pipeline import Choice, Query, choose_places
from ..progress import SILENT, Progress
from .allocation import Allocation
from .gate import Gate
from .plan import PrivateGroups, group_privately
from .records import Records


def query_privately(
    gate: Gate[Records],
    query: Query,
    items: tuple[str, ...],
    asked: int,
    allocation: Allocation = Allocation.PARALLEL,
    progress: Progress = SILENT,
) -> tuple[PrivateGroups, Choice]:
    """Spend the gate's budget on groups and their places (algorithm 4, noised as the data enters).

    `items` and `asked` are those of the users' `Answers`, and are public. Whatever is returned is
    differentially private for each person behind the gate.
    """
    part = progress.part(0, 0.75)
    private = group_privately(
        gate, query.snapper, items, asked, query.completion, query.grouping, allocation, part
    )
    groups = private.groups
    centres = query.snapper.network.frame.to_space(groups.xy)
    part = progress.part(0.75, 1)
    return private, choose_places(query, centres, groups.radius, groups.chains, part)
