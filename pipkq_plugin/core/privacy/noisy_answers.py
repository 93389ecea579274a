"""Stage 1 on noisy tables: invented answers that agree with them, and the rules that they give."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..grouping.people import correlate
from ..preferences.answers import NO, UNDECLARED, UNKNOWN, YES, Answers
from ..preferences.completion import NO_SHARE, Completer, CompletionOptions
from ..progress import Progress
from .estimate import blend
from .gate import Gate
from .records import Records

ROWS = 4000
PAIR_PART = Fraction(3, 5)
PAIR_SCALES = 25  # pairs are counted when the people outnumber this many of their noise scales
# What is expected before any count: the share of answers that are yes and its variance, and the
# variances of an item's share of answers and of the correlation of two items.
USUAL_RATE, RATE_VARIANCE, ANSWERED_VARIANCE, PHI_VARIANCE = 0.4, 0.06, 0.01, 0.1
LEADERS = 3  # items: the order of the rest decides few people's keys
IN_THE_RUNNING = 1.0  # standard deviations behind the second item


@dataclass(frozen=True)
class Questions:
    """What is public about a survey: `items` and `asked` as in `Answers`, and how to fill blanks.

    `declared` says that the table has a column for each person's key preference.
    """

    items: tuple[str, ...]
    asked: int
    completion: CompletionOptions = CompletionOptions()
    declared: bool = False


@dataclass(frozen=True)
class Survey:
    """What the noisy tables say of the answers as a whole.

    Attributes
    ----------
    phi
        (items, items): how alike the items are.
    shares
        For each item, the share of people to whom it matters.
    abstains
        (rows, asked): the blanks of invented, typical people. All False in a table of ticks.
    """

    completer: Completer
    phi: Floats
    shares: Floats
    abstains: Bools


@dataclass(frozen=True)
class _Margins:
    """For each item: the share of people who answered, and of those, the share who said yes.

    `noise` is the variance of the product, which is the item's support.
    """

    answered: Floats
    rate: Floats
    noise: float
    has_noes: bool


def complete_privately(
    gate: Gate[Records],
    share: Fraction,
    leaders_share: Fraction,
    questions: Questions,
    people: float,
    progress: Progress,
) -> Survey:
    """Learn rules from noisy tables, and give each record its `matters` and `key` by them.

    `share` pays for the items and their pairs, and `leaders_share`, which may be 0, for a recount
    of the best supported items. `people` is the noisy headcount.
    """
    asked, pairs = questions.asked, questions.asked * (questions.asked - 1) // 2
    with_pairs = pairs > 0 and people * gate.epsilon * share * PAIR_PART >= PAIR_SCALES * pairs
    pair_share = share * PAIR_PART * with_pairs
    margins = _count_items(gate, share - pair_share, asked, people)
    progress.at()
    if leaders_share:
        margins = _recount_leaders(gate, leaders_share, margins, people)
    correlation = _count_pairs(gate, pair_share, margins, people) if with_pairs else np.eye(asked)

    progress.at()
    undeclared = np.full(ROWS, UNDECLARED, dtype=np.int64)
    answers = Answers(questions.items, _draw_rows(margins, correlation), undeclared)
    completer = Completer(answers, np.full(ROWS, min(people / ROWS, 1.0)), questions.completion)

    def complete(records: Records) -> Records:
        preferences = completer.complete(records.users.answers, progress)
        abstains = preferences.inferred & margins.has_noes
        return replace(records, matters=preferences.matters, abstains=abstains, key=preferences.key)

    gate.revise(complete)
    typical = completer.complete(answers)
    shares = typical.matters.mean(axis=0)
    if margins.has_noes:
        shares[:asked] = margins.rate
    abstains = typical.inferred[:, :asked] & margins.has_noes
    return Survey(completer, correlate(typical.matters, np.ones(ROWS)), shares, abstains)


def _count_items(gate: Gate[Records], share: Fraction, asked: int, people: float) -> _Margins:
    def each_answer(records: Records) -> tuple[Ints, int]:
        cell: Ints = records.users.answers.stated().astype(np.int16)
        cell *= asked
        cell += np.arange(asked, dtype=np.int16)
        return cell, 1  # it is negative where the answer is unknown

    table = gate.count("Yeses and noes for each item", share, 2 * asked, each_answer, asked)
    seen, noise = table.values.reshape(2, asked) / people, float(table.variance[0]) / people**2
    has_noes = bool(seen[NO].sum() > 2 * np.sqrt(asked * noise) and seen[NO].max() > NO_SHARE)
    answered: Floats = np.ones(asked)
    yes = seen[YES]
    if has_noes:
        # Items are taken to be answered about equally often, unless the counts say otherwise.
        # The noes then measure the yeses a second time.
        usual = seen.sum() / asked
        answered = np.clip(blend(usual, ANSWERED_VARIANCE, seen.sum(axis=0), 2 * noise), 0.02, 1)
        yes = (seen[YES] + answered - seen[NO]) / 2
    rate = blend(USUAL_RATE, RATE_VARIANCE, yes / answered, noise / answered**2)
    return _Margins(answered, np.clip(rate, 0.001, 0.999), noise, has_noes)


def _recount_leaders(
    gate: Gate[Records], share: Fraction, margins: _Margins, people: float
) -> _Margins:
    """Count again the items that may be the best supported, as their order decides most keys."""
    support = margins.answered * margins.rate
    ranked = np.sort(support)[::-1]
    close = ranked[:2].min() - IN_THE_RUNNING * np.sqrt(margins.noise)
    leaders = np.flatnonzero(support >= min(ranked[:LEADERS].min(), close))

    def against_the_rest(records: Records) -> tuple[Ints, Ints]:
        # Only the differences between items decide their order. So each person's commoner answer
        # is taken off all of theirs, which leaves at most half of them other than 0.
        said_yes = (records.users.answers.stated()[:, leaders] == YES).astype(np.int64)
        mostly_yes = 2 * said_yes.sum(axis=1, keepdims=True) > len(leaders)
        return np.arange(len(leaders)), said_yes - mostly_yes

    name, most = "Yeses for the leading items", max(len(leaders) // 2, 1)
    table = gate.count(name, share, len(leaders), against_the_rest, most)
    seen, noise = table.values / people, table.variance / people**2
    seen += (support[leaders] - seen).mean()
    support[leaders] = blend(support[leaders], margins.noise, seen, noise)
    answered = np.clip(support, margins.answered, 1)
    return replace(margins, answered=answered, rate=np.clip(support / answered, 0.001, 0.999))


def _count_pairs(gate: Gate[Records], share: Fraction, margins: _Margins, people: float) -> Floats:
    """Return the (asked, asked) correlations of normals whose signs agree as the items do."""
    one, other = np.triu_indices(len(margins.rate), 1)

    def agreement(records: Records) -> tuple[Ints, Ints]:
        cells = records.users.answers.stated()
        is_no = cells == NO if margins.has_noes else cells != YES
        sign = (cells == YES).astype(np.int8) - is_no
        return np.arange(len(one)), sign.take(one, axis=1) * sign.take(other, axis=1)

    table = gate.count("Agreement on each pair of items", share, len(one), agreement, len(one))
    both, mean = people * margins.answered[one] * margins.answered[other], 2 * margins.rate - 1
    spread = np.sqrt((1 - mean[one] ** 2) * (1 - mean[other] ** 2))
    seen = (table.values / both - mean[one] * mean[other]) / spread
    phi = blend(0.0, PHI_VARIANCE, seen, table.variance / (both * spread) ** 2)
    correlation = np.eye(len(mean))
    # Sheppard's formula: normals with correlation sin(phi pi / 2) have signs with correlation phi.
    correlation[one, other] = correlation[other, one] = np.sin(np.clip(phi, -1, 1) * np.pi / 2)
    return correlation


def _draw_rows(margins: _Margins, correlation: Floats) -> Ints:
    """Draw (ROWS, asked) cells from a Gaussian copula. The seed is public and adds no privacy."""
    rng, asked = np.random.default_rng(0), len(correlation)
    # Noise can leave the matrix with negative eigenvalues, which no real correlations have.
    values, vectors = np.linalg.eigh(correlation)
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    ranked = np.argsort(rng.standard_normal((ROWS, asked)) @ root, axis=0)
    cells = np.full((ROWS, asked), UNKNOWN, dtype=np.int64)
    for item, rows in enumerate(ranked.T):
        yes, no = np.split(rows, [round(margins.rate[item] * ROWS)])
        for kind, those in ((YES, yes), (NO if margins.has_noes else UNKNOWN, no)):
            cells[rng.permutation(those)[: round(len(those) * margins.answered[item])], item] = kind
    return cells
