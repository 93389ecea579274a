"""What each epsilon would cost: trial runs on invented people or, confidentially, on real ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .accuracy import published_errors, true_members
from .arrays import Floats, Ints
from .districts import invent_district_tastes
from .errors import PipkqError
from .fit import Fit, Yardstick, tastes_of
from .invented import hide_cells, invent_positions
from .network.nearest import Ranking
from .network.network import NOWHERE
from .pipeline import Query, exact_query
from .preferences.answers import DISTANCE, UNDECLARED, Answers
from .privacy.allocation import Allocation
from .privacy.gate import Gate
from .privacy.query import query_privately
from .privacy.records import Records
from .progress import Progress
from .users import Users

# Noise acts through people times epsilon, so a trial runs on fewer people at a greater epsilon.
# Past this product the figures hardly change, and trials are slow.
MOST_PEOPLE, MOST_STRENGTH = 5000, 20_000
JUDGED = 1000  # people whose own best places are looked up
TRIED = 0.9  # where the trials end on the progress bar, and their judging starts
HUBS, BLANKS = 8, 0.3


@dataclass(frozen=True)
class Trials:
    """Figures for each epsilon (row) and trial (column), and the exact query's for comparison.

    `capped` marks the epsilons that were tried at `MOST_STRENGTH`, and would do at least as well.
    """

    exact: Fit
    capped: list[bool]
    groups: Floats
    gain: Floats
    trip: Floats
    size_error: Floats


@dataclass(frozen=True)
class _Trial:
    """One private run. `answer` is its ranking, and the group of each person who is judged."""

    answer: tuple[Ranking, Ints]
    groups: int
    size_error: float


def invent_people(query: Query, count: int) -> tuple[Users, Ints]:
    """Return people round a few hubs, with tastes by district and some blanks, and their spots."""
    rng, items = np.random.default_rng(0), (*query.criteria, DISTANCE)
    space = invent_positions(query.snapper.network, min(count, MOST_PEOPLE), rng, HUBS)
    matters, key = invent_district_tastes(space, len(items), rng)
    answers = Answers(items, hide_cells(matters, BLANKS, rng), key)
    spots, _ = replace(query.snapper, point_tolerance=np.inf).attach(space)
    return Users(space, answers, np.zeros(len(space), dtype=bool)), spots


def try_epsilons(
    query: Query,
    people: tuple[Users, Ints],
    count: int,
    epsilons: Sequence[float],
    trials: int,
    allocation: Allocation,
    progress: Progress,
) -> Trials:
    """Run the exact query, and the private one `trials` times an epsilon, as for `count` people.

    `people` are users and their spots, which are taken as a sample of that many.
    """
    users, spots = _sample(*people)
    answers, runs = users.answers, len(epsilons) * trials + 1
    if (spots == NOWHERE).all() or query.selection is None:
        raise PipkqError("USERS: nobody is near the roads, so there is nothing to compare.")
    exact = exact_query(query, users, spots, progress.part(0, 0.5 / runs))
    judged = exact.preferences.take(np.arange(min(JUDGED, len(spots))))
    yardstick = Yardstick.build(
        query.snapper.network,
        query.place_spots,
        query.criteria,
        spots[:JUDGED],
        tastes_of(judged.items, judged.matters, judged.key),
        query.selection.k,
        progress.part(0.5 / runs, 1 / runs),
    )

    def trial(strength: float, part: Progress) -> _Trial:
        # Nothing is published, so there is nothing to debit.
        gate = Gate(Records(users, spots), strength / len(spots), lambda: None)
        declared = bool((answers.declared != UNDECLARED).any())
        private, choice = query_privately(
            gate, query, answers.items, answers.asked, allocation, part, declared=declared
        )
        group, metres = true_members(private, users, spots)
        size_error = float(np.median(published_errors(private, group, metres).size))
        return _Trial((choice.selection, group[:JUDGED]), len(private.keys), size_error)

    tried, row = np.unique(
        np.minimum(count * np.array(epsilons), MOST_STRENGTH), return_inverse=True
    )
    strengths, searching = np.repeat(tried, trials).tolist(), progress.part(1 / runs, TRIED)
    found = [
        trial(strength, searching.part(n / len(strengths), (n + 1) / len(strengths)))
        for n, strength in enumerate(strengths)
    ]
    given = [(exact.choice.selection, exact.membership[:JUDGED]), *(each.answer for each in found)]
    exact_fit, *fits = yardstick.judge_all(given, progress.part(TRIED, 1))
    figures = [
        (each.groups, fit.gain, fit.trip, each.size_error)
        for each, fit in zip(found, fits, strict=True)
    ]
    by_epsilon = np.reshape(figures, (len(tried), trials, -1))[row].transpose(2, 0, 1)
    return Trials(exact_fit, [count * each > MOST_STRENGTH for each in epsilons], *by_epsilon)


def _sample(users: Users, spots: Ints) -> tuple[Users, Ints]:
    """Shuffle the people, and keep `MOST_PEOPLE` at most."""
    rows = np.random.default_rng(0).permutation(len(spots))[:MOST_PEOPLE]
    return Users(users.space[rows], users.answers.take(rows), users.unreadable[rows]), spots[rows]
