"""Completion for tables that hold explicit noes, where a blank says nothing either way.

A blank is decided by a vote of rules such as "taste and not price -> service", one grown from each
of the person's answers. Support and confidence are counted among the people who answered all of a
rule's items, so blanks do not deflate them.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.special import rel_entr

from ..arrays import Bools, Floats, Ints, sum_by
from ..progress import Progress, map_on_threads
from .answers import NO, UNKNOWN, YES
from .rules import SLACK, Rule

MOST_CLUES = 10
ANY = 2
FEW_ROWS = 1_000  # for which threads cost more than they save
# A condition is added only if the rule's evidence beats chance by this log-likelihood ratio.
MIN_EVIDENCE = 1.5


class _ItemRules:
    """All rules for one item. A rule is a number in base 3, whose digits are a clue's answer."""

    def __init__(
        self, cells: Ints, weight: Floats, item: int, clues: Ints, min_support: float
    ) -> None:
        self.clues, self.place = clues, 3 ** np.arange(len(clues))
        size, given = 3 ** len(clues), self._conditions(cells)
        yes, no = (sum_by(given, weight * (cells[:, item] == said), size) for said in (YES, NO))
        answered = yes + no
        for value in self.place:
            for counts in (yes, answered):
                by_digit = counts.reshape(-1, 3, value)
                by_digit[:, ANY] = by_digit.sum(axis=1)
        asked = answered.copy()
        for value in self.place:
            by_digit = asked.reshape(-1, 3, value)
            by_digit[:, :ANY] = by_digit[:, :ANY].sum(axis=1, keepdims=True)
        self.confidence = yes / np.maximum(answered, SLACK)
        self.support = answered / np.maximum(asked, SLACK)
        self._people = answered * (self.support >= min_support - SLACK)

    def digits(self, rules: Ints) -> Ints:
        """Return each rule's answer to each clue."""
        return rules[:, None] // self.place % 3

    def voters(self, cells: Ints) -> tuple[Ints, Ints, Ints]:
        """Return each row's kind, and the pairs of a kind and a rule that votes for it."""
        conditions, kind = np.unique(self._conditions(cells), return_inverse=True)
        digits, empty = self.digits(conditions), len(self.support) - 1
        starts = empty + (digits - ANY) * self.place
        usable = (digits != ANY) & (self._people[starts] > 0)
        # Someone with no usable answer gets the rule without conditions: the column's majority.
        person, clue = np.nonzero(np.column_stack([usable, ~usable.any(axis=1)]))
        rules = np.column_stack([starts, np.full(len(starts), empty)])[person, clue]
        growing = np.arange(len(rules) if len(self.clues) else 0)
        while len(growing):
            rule = rules[growing]
            # Each of the person's answers that the rule lacks gives a narrower rule.
            narrower = rule[:, None] + (digits[person[growing]] - self.digits(rule)) * self.place
            new, old = self.confidence[narrower], self.confidence[rule, None]
            surprise = np.minimum(rel_entr(new, old) + rel_entr(1 - new, 1 - old), 1e3)
            evidence = self._people[narrower] * surprise
            grows = evidence.max(axis=1) > MIN_EVIDENCE
            growing = growing[grows]
            rules[growing] = narrower[grows, evidence[grows].argmax(axis=1)]
        return kind, person, rules

    def _conditions(self, cells: Ints) -> Ints:
        return np.where(cells[:, self.clues] == UNKNOWN, ANY, cells[:, self.clues]) @ self.place


class AnswerRules:
    """An item matters when the mean confidence of the person's rules for it is high enough."""

    def __init__(
        self, cells: Ints, weight: Floats, min_support: float, min_confidence: float
    ) -> None:
        signs = np.where(cells == UNKNOWN, 0.0, 2.0 * cells - 1)
        answered = np.abs(signs)
        mean = weight @ signs / np.maximum(weight @ answered, SLACK)
        centred = (signs - mean) * answered
        # Rounded, so that the order of rows cannot reorder equal clues.
        likeness = np.round(np.abs((centred.T * weight) @ centred), 6)
        self._by_item = []
        for item in range(cells.shape[1]):
            others = np.argsort(-likeness[item], kind="stable")
            clues = np.sort(others[others != item][:MOST_CLUES])
            self._by_item.append(_ItemRules(cells, weight, item, clues, min_support))
        self._min_confidence = min_confidence - SLACK

    def predict(self, cells: Ints, progress: Progress) -> Bools:
        """Mark the blanks whose rules are confident that the item matters."""
        matters = np.zeros(cells.shape, dtype=bool)
        for item, table, blank, (kind, voter, rules) in self._votes(cells, progress):
            confidence = np.bincount(voter, table.confidence[rules]) / np.bincount(voter)
            matters[blank, item] = confidence[kind] >= self._min_confidence
        return matters

    def explain(self, cells: Ints, counts: Ints, progress: Progress) -> list[Rule]:
        """List the rules that voted on a blank, either way."""
        found = []
        for item, table, blank, (kind, *pairs) in self._votes(cells, progress):
            voter, rules = np.unique(pairs, axis=1)
            votes = sum_by(rules, np.bincount(kind, counts[blank])[voter], len(table.support))
            used = np.flatnonzero(votes)
            yes, no = ((table.digits(used) == said) @ (1 << table.clues) for said in (YES, NO))
            columns = (
                yes,
                no,
                np.full(len(used), 1 << item),
                table.support[used],
                table.confidence[used],
                votes[used].astype(int),
            )
            found += [Rule(*row) for row in zip(*(each.tolist() for each in columns), strict=True)]
        return found

    def _votes(
        self, cells: Ints, progress: Progress
    ) -> Iterator[tuple[int, _ItemRules, Bools, tuple[Ints, Ints, Ints]]]:
        """Yield each item with its rules, the rows that leave it blank, and their voters."""
        blank, items = cells.T == UNKNOWN, range(len(self._by_item))
        each = map_on_threads if len(cells) > FEW_ROWS else map
        voters = each(lambda item: self._by_item[item].voters(cells[blank[item]]), items)
        for item, found in enumerate(voters):
            progress.at(item / len(items))
            yield item, self._by_item[item], blank[item], found
