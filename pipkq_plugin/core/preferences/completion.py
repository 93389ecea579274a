"""Stage 1: learn rules from weighted people, then fill blanks and name key preferences."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, Bools, Floats, Ints, sum_by
from ..progress import SILENT, Progress
from .answer_rules import AnswerRules
from .answers import DISTANCE, NO, UNDECLARED, UNKNOWN, YES, Answers, pack, patterns
from .hufp import frequent_itemsets
from .rules import SLACK, Rule, RuleSet
from .tick_rules import TickRules

# A table holds explicit noes when this share of people reject some one item.
NO_SHARE = 0.05


@dataclass(frozen=True)
class CompletionOptions:
    """The least support and confidence of a rule, as shares."""

    min_support: float = 0.05
    min_confidence: float = 0.5


@dataclass(frozen=True)
class Preferences:
    """For each person: which items matter, which of them were blank, and their key preference."""

    items: tuple[str, ...]
    matters: Bools
    inferred: Bools
    key: Ints

    def take(self, rows: Array) -> Preferences:
        """Return the given rows."""
        return Preferences(self.items, self.matters[rows], self.inferred[rows], self.key[rows])


class Completer:
    """The rules of one population. Each person is completed from them and their own row alone."""

    def __init__(self, answers: Answers, weight: Floats, options: CompletionOptions) -> None:
        self._cells, kind = patterns(answers.stated())
        self._weight = sum_by(kind, weight, len(self._cells))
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
        # The column after the stated items wins only for those who stated none.
        support = np.where(cells == YES, self._weight @ (self._cells == YES), -2.0)
        best = np.column_stack([support, np.full(len(cells), -1.0)]).argmax(axis=1)
        best[best == answers.asked] = answers.items.index(DISTANCE)
        unasked = ((0, 0), (0, len(answers.items) - answers.asked))
        return Preferences(
            answers.items,
            matters=np.pad(matters, unasked, constant_values=True)[kind],
            inferred=np.pad(blank, unasked)[kind],
            key=np.where(answers.declared == UNDECLARED, best[kind], answers.declared),
        )

    def explain(self, progress: Progress = SILENT) -> list[Rule]:
        """List the rules that fill this population's blanks, the most used first."""
        rules = self._rules.explain(self._cells, np.rint(self._weight).astype(np.int64), progress)
        return sorted(rules, key=lambda rule: (-rule.cells, rule.then, rule.if_yes, rule.if_no))


def complete_preferences(
    answers: Answers, options: CompletionOptions, progress: Progress = SILENT
) -> Preferences:
    """Complete a table from its own rules (PCAR, algorithm 1)."""
    return Completer(answers, np.ones(len(answers.cells)), options).complete(answers, progress)
