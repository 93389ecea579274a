"""Stage 1's noisy tables, and invented answers that agree with them."""

from __future__ import annotations

from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints
from ..preferences.answers import NO, UNDECLARED, UNKNOWN, YES, Answers
from ..preferences.completion import NO_SHARE
from .estimate import blend
from .gate import Gate
from .records import Records

ROWS = 4000
PAIR_SCALES = 25  # pairs are counted when the people outnumber this many of their noise scales


def stand_in_answers(
    gate: Gate[Records], share: Fraction, items: tuple[str, ...], asked: int, people: float
) -> Answers:
    """Count each item's answers, and pairs where the budget allows; return rows that fit them."""
    one, other = np.triu_indices(asked, 1)
    pair_share = share * Fraction(3, 5)
    if not len(one) or people * gate.epsilon * pair_share < PAIR_SCALES * len(one):
        pair_share = Fraction()

    def each_answer(records: Records) -> tuple[Ints, int]:
        cells = records.users.answers.stated()
        return np.where(cells == UNKNOWN, -1, cells * asked + np.arange(asked)), 1

    table = gate.count(
        "1: yeses and noes for each item", share - pair_share, 2 * asked, each_answer, asked
    )
    seen = table.values.reshape(2, asked) / people
    noise = table.variance[0] / people**2
    has_noes = seen[NO].sum() > 2 * np.sqrt(asked * noise) and seen[NO].max() > NO_SHARE
    # Items are taken to be answered about equally often, unless the counts say otherwise.
    answered: Floats = np.ones(asked)
    if has_noes:
        answered = np.clip(blend(seen.sum() / asked, 0.01, seen.sum(axis=0), 2 * noise), 0.02, 1)
        seen[YES] = (seen[YES] - seen[NO] + answered) / 2
    rate = np.clip(blend(0.4, 0.06, seen[YES] / answered, noise / answered**2), 0.001, 0.999)

    correlation: Floats = np.eye(asked)
    if pair_share:

        def each_pair(records: Records) -> tuple[Ints, Ints]:
            cells = records.users.answers.stated()
            sign = np.where(cells == YES, 1, np.where(has_noes & (cells == UNKNOWN), 0, -1))
            sign = sign.astype(np.int8)
            return np.arange(len(one)), sign[:, one] * sign[:, other]

        pairs = gate.count(
            "1: agreement on each pair of items", pair_share, len(one), each_pair, len(one)
        )
        both, mean = people * answered[one] * answered[other], 2 * rate - 1
        spread = np.sqrt((1 - mean[one] ** 2) * (1 - mean[other] ** 2))
        phi: Floats = (pairs.values / both - mean[one] * mean[other]) / spread
        phi = blend(0.0, 0.1, phi, pairs.variance / (both * spread) ** 2)
        correlation[one, other] = correlation[other, one] = np.sin(np.clip(phi, -1, 1) * np.pi / 2)
    cells = _draw_rows(rate, answered, correlation)
    if not has_noes:
        cells[cells == NO] = UNKNOWN
    return Answers(items, cells, np.full(ROWS, UNDECLARED))


def _draw_rows(rate: Floats, answered: Floats, correlation: Floats) -> Ints:
    """Draw rows from a Gaussian copula. The fixed seed is public and adds no privacy."""
    rng = np.random.default_rng(0)
    values, vectors = np.linalg.eigh(correlation)
    root = vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T
    ranked = np.argsort(rng.standard_normal((ROWS, len(rate))) @ root, axis=0)
    cells = np.full((ROWS, len(rate)), UNKNOWN)
    for item, rows in enumerate(ranked.T):
        yes, no = np.split(rows, [round(rate[item] * ROWS)])
        cells[rng.permutation(yes)[: round(len(yes) * answered[item])], item] = YES
        cells[rng.permutation(no)[: round(len(no) * answered[item])], item] = NO
    return cells
