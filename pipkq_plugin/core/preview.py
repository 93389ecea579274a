"""Trial private runs at several epsilons, compared with the exact answer. Confidential."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .accuracy import agreement, published_errors, trips, true_members
from .arrays import Floats, Ints
from .errors import PipkqError
from .pipeline import Query, exact_query, private_query
from .privacy.allocation import Allocation
from .progress import Progress
from .users import Users


@dataclass(frozen=True)
class Preview:
    """Figures for each epsilon (row) and trial (column). Trips are mean metres."""

    epsilons: Sequence[float]
    exact_groups: int
    exact_trip: float
    groups: Floats
    trip: Floats
    size_error: Floats
    agreement: Floats


def preview_privacy(
    query: Query,
    users: Users,
    spots: Ints,
    epsilons: Sequence[float],
    trials: int,
    allocation: Allocation,
    progress: Progress,
) -> Preview:
    """Run the exact query with mean centres, and the private one `trials` times an epsilon."""
    runs = len(epsilons) * trials + 1
    query = replace(query, grouping=replace(query.grouping, enclosing=False))
    exact = exact_query(query, users, spots, progress.part(0, 1 / runs))
    if not len(exact.groups.size):
        raise PipkqError("USERS: nobody is near the roads, so there is nothing to compare.")
    figures = []
    for run, epsilon in enumerate(np.repeat(epsilons, trials).tolist(), start=1):
        part = progress.part(run / runs, (run + 1) / runs)
        # Nothing is published, so there is nothing to debit.
        private, choice = private_query(
            query, users, spots, epsilon, lambda: None, allocation, part
        )
        group, metres = true_members(private, users, spots)
        figures.append(
            (
                len(private.keys),
                _mean(trips(query.snapper, private.groups, spots, exact.preferences, part)),
                np.median(published_errors(private, group, metres).size),
                agreement(exact.choice, exact.membership, choice, group),
            )
        )
    exact_trip = _mean(trips(query.snapper, exact.groups, spots, exact.preferences))
    columns = np.array(figures).T.reshape(4, len(epsilons), trials)
    return Preview(epsilons, len(exact.groups.size), exact_trip, *columns)


def _mean(metres: Floats) -> float:
    served = metres[np.isfinite(metres)]
    return float(served.sum() / max(len(served), 1))
