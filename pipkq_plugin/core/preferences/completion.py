"""Stage 1: learn rules from weighted people, then fill blanks and name key preferences."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, sum_by
from ..progress import SILENT, Progress
from .answer_rules import AnswerRules
from .answers import (
    DISTANCE,
    NO,
    UNDECLARED,
    UNKNOWN,
    YES,
    Answers,
    Items,
    Strengths,
    Weights,
    pack,
    patterns,
)
from .hufp import frequent_itemsets
from .rules import SLACK, Rule, RuleSet
from .tick_rules import TickRules

# A table holds explicit noes when this share of people reject some one item.
NO_SHARE = 0.05
MIDDLE_STRENGTH = 0.5


@dataclass(frozen=True)
class CompletionOptions:
    """The least support and confidence of a rule, as shares."""

    min_support: float = 0.05
    min_confidence: float = 0.5


@dataclass(frozen=True)
class Preferences:
    """For each person: which items matter, which of them were blank, and their key preference.

    `matters`, `inferred` and `strength` have the shape (people, items). A `strength` of None means
    the same as all NaN.
    """

    items: tuple[str, ...]
    matters: Bools
    inferred: Bools
    key: Items
    strength: Strengths | None = None

    def take(self, rows: Array) -> Preferences:
        """Return the given rows."""
        strength = None if self.strength is None else self.strength[rows]
        return Preferences(
            self.items, self.matters[rows], self.inferred[rows], self.key[rows], strength
        )


class Completer:
    """The rules of one population. Each person is completed from them and their own row alone."""

    def __init__(self, answers: Answers, weight: Weights, options: CompletionOptions) -> None:
        self._cells, kind = patterns(answers.stated())
        self._weight = sum_by(kind, weight, len(self._cells))
        self._rows = np.bincount(kind, minlength=len(self._cells)).astype(np.int64)
        self._options = options
        self.total = float(self._weight.sum())

    @cached_property
    def frequent(self) -> dict[int, float]:
        """The frequent itemsets of stated yeses, with the weight of each."""
        weight = np.bincount(pack(self._cells == YES), self._weight)
        transactions = {int(itemset): float(weight[itemset]) for itemset in np.flatnonzero(weight)}
        return frequent_itemsets(transactions, (self._options.min_support - SLACK) * self.total)

    @cached_property
    def _rules(self) -> RuleSet:
        cells, options = self._cells, self._options
        if (self._weight @ (cells == NO) > NO_SHARE * self.total).any():
            return AnswerRules(cells, self._weight, options.min_support, options.min_confidence)
        return TickRules(self.frequent, self.total, cells.shape[1], options.min_confidence)

    def complete(self, answers: Answers, progress: Progress = SILENT) -> Preferences:
        """Fill every unknown cell, and find each person's key preference."""
        cells, kind = patterns(answers.stated())
        blank = cells == UNKNOWN
        matters = np.where(blank, self._rules.predict(cells, progress), cells == YES)
        unasked = ((0, 0), (0, len(answers.items) - answers.asked))
        if answers.strength is None:
            key, strength = self._best_supported(cells == YES, answers)[kind], None
        else:
            key = self._best_supported(_strongest(answers, answers.strength), answers)
            strength = np.pad(np.minimum(answers.strength, 1), unasked, constant_values=np.nan)
        return Preferences(
            answers.items,
            matters=np.pad(matters, unasked, constant_values=True)[kind],
            inferred=np.pad(blank, unasked)[kind],
            key=np.where(answers.declared == UNDECLARED, key, answers.declared),
            strength=strength,
        )

    def _best_supported(self, candidates: Bools, answers: Answers) -> Items:
        """Pick each row's candidate with the most yeses in the population, or else distance."""
        # Rounded, so that the order in which weights were added cannot break a tie.
        support = np.round(self._weight @ (self._cells == YES), 6)
        scores = np.where(candidates, support, -1.0)
        best = scores.argmax(axis=1) if answers.asked else 0
        return np.where(candidates.any(axis=1), best, answers.items.index(DISTANCE)).astype(
            np.int64
        )

    def explain(self, progress: Progress = SILENT) -> list[Rule]:
        """List the rules that fill this population's blanks, the most used first."""
        rules = self._rules.explain(self._cells, self._rows, progress)
        return sorted(rules, key=lambda rule: (-rule.cells, rule.then, rule.if_yes, rule.if_no))


def complete_preferences(
    answers: Answers,
    options: CompletionOptions,
    progress: Progress = SILENT,
    weight: Weights | None = None,
) -> Preferences:
    """Complete a table from its own rules (PCAR, algorithm 1). A weight of 3 is three rows."""
    weight = np.ones(len(answers.cells)) if weight is None else weight
    return Completer(answers, weight, options).complete(answers, progress)


def _strongest(answers: Answers, strength: Strengths) -> Bools:
    """Mark the items that could be each person's key preference, from their own row alone."""
    yes = answers.cells == YES
    # A plain yes stands with the top of the scale.
    degree = np.where(yes & np.isnan(strength), 1, strength)
    top = np.fmax.reduce(degree, axis=1, initial=-np.inf, keepdims=True)
    strongest = degree == top
    if DISTANCE in answers.items[: answers.asked]:
        # Somebody who rated distance low gets it only if they rated all else lower still.
        distance = answers.items.index(DISTANCE)
        low = strongest[:, distance] & ~yes[:, distance]
        low &= (strongest.sum(axis=1) > 1) | (np.isfinite(degree).sum(axis=1) == 1)
        strongest[low, distance] = False
        rated_nothing_else = low & ~strongest.any(axis=1)
        strongest[rated_nothing_else] = answers.cells[rated_nothing_else] == UNKNOWN
        return strongest
    # Unasked, distance matters to all, so it comes before ratings that are all equally low.
    least = np.fmin.reduce(degree, axis=1, initial=np.inf, keepdims=True)
    return strongest & (yes | (top > least) | (top >= MIDDLE_STRENGTH))
