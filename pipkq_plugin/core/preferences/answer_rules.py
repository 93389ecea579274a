"""Completion for tables that hold explicit noes, where a blank says nothing either way.

Each blank is decided by one rule, such as "taste and not price -> service". Support and confidence
are counted among the people who answered all of a rule's items, so blanks do not deflate them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from ..arrays import Bools, Floats, Ints, sum_by
from ..progress import Progress
from .answers import NO, UNKNOWN, YES
from .rules import SLACK, Rule

MOST_CLUES = 9
ANY = 2
# A condition is added only if the rule's evidence beats chance by this log-likelihood ratio.
MIN_EVIDENCE = 1.5


@dataclass(frozen=True)
class _Table:
    """The rules for one item. A condition is a number in base 3, with a digit for each clue."""

    clues: Ints
    rule_for: Ints
    support: Floats
    confidence: Floats

    def rules_of(self, cells: Ints) -> Ints:
        return self.rule_for[_conditions(cells[:, self.clues])]


class AnswerRules:
    """A rule starts with no condition and takes on the person's most telling answers in turn."""

    def __init__(
        self, cells: Ints, weight: Floats, min_support: float, min_confidence: float
    ) -> None:
        signs = np.where(cells == UNKNOWN, 0.0, 2.0 * cells - 1)
        answered = np.abs(signs)
        mean = weight @ signs / np.maximum(weight @ answered, SLACK)
        centred = (signs - mean) * answered
        # Rounded, so that the order of rows cannot reorder equal clues.
        likeness = np.round(np.abs((centred.T * weight) @ centred), 6)
        self._tables = []
        for item in range(cells.shape[1]):
            others = np.argsort(-likeness[item], kind="stable")
            clues = np.sort(others[others != item][:MOST_CLUES])
            self._tables.append(_learn(cells, weight, item, clues, min_support))
        self._min_confidence = min_confidence - SLACK

    def predict(self, cells: Ints, progress: Progress) -> Bools:
        """Mark the cells whose rule is confident that the item matters."""
        progress.at()
        confidence = [table.confidence[table.rules_of(cells)] for table in self._tables]
        return np.column_stack(confidence) >= self._min_confidence

    def explain(self, cells: Ints, counts: Ints, progress: Progress) -> list[Rule]:
        """List the rules that decided a blank, either way."""
        rules = []
        for item, table in enumerate(self._tables):
            progress.at(item / len(self._tables))
            blank = cells[:, item] == UNKNOWN
            filled = sum_by(table.rules_of(cells[blank]), counts[blank], len(table.rule_for))
            for rule in np.flatnonzero(filled).tolist():
                digits = rule // 3 ** np.arange(len(table.clues)) % 3
                yes, no = (int((1 << table.clues[digits == said]).sum()) for said in (YES, NO))
                support, confidence = float(table.support[rule]), float(table.confidence[rule])
                rules.append(Rule(yes, no, 1 << item, support, confidence, int(filled[rule])))
        return rules


def _conditions(cells: Ints) -> Ints:
    return np.where(cells == UNKNOWN, ANY, cells) @ 3 ** np.arange(cells.shape[1])


def _learn(cells: Ints, weight: Floats, item: int, clues: Ints, min_support: float) -> _Table:
    size, place = 3 ** len(clues), 3 ** np.arange(len(clues))
    given = _conditions(cells[:, clues])
    yes, no = (sum_by(given, weight * (cells[:, item] == said), size) for said in (YES, NO))
    for value in place:
        for counts in (yes, no):
            by_digit = counts.reshape(-1, 3, value)
            by_digit[:, ANY] = by_digit.sum(axis=1)
    fits = yes + no
    confidence = yes / np.maximum(fits, SLACK)
    digits = np.arange(size)[:, None] // place % 3
    named = (digits != ANY) @ (1 << np.arange(len(clues)))
    support = fits / np.maximum(np.bincount(named, fits)[named], SLACK)

    rule_for = np.full(size, size - 1)
    growing = np.arange(size - 1)
    while len(growing):
        rule = rule_for[growing]
        # Each of the person's answers that the rule lacks gives a narrower rule.
        narrower = rule[:, None] + (digits[growing] - digits[rule]) * place
        new, old = confidence[narrower], confidence[rule, None]
        surprise = np.minimum(rel_entr(new, old) + rel_entr(1 - new, 1 - old), 1e3)
        evidence = fits[narrower] * surprise * (support[narrower] >= min_support - SLACK)
        grows = evidence.max(axis=1) > MIN_EVIDENCE
        growing = growing[grows]
        rule_for[growing] = narrower[grows, evidence[grows].argmax(axis=1)]
    return _Table(clues, rule_for, support, confidence)
