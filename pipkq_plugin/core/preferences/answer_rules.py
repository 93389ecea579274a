"""Completion for tables that hold explicit noes, where a blank says nothing either way.

A blank is decided by a vote of rules such as "taste and not price -> service", one grown from each
of the person's answers. Support and confidence are counted among the people who answered all of a
rule's items, so blanks do not deflate them.

The items that a rule may test are its item's *clues*. A rule is a number in base 3, with a digit
for each clue: `NO`, `YES`, or `ANY` if it does not test that clue. So all the rules for one item
fit in one array, and adding a condition is adding a number.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from ..arrays import Bools, Floats, Ints, distinct, sum_by
from ..progress import Progress, map_on_threads
from .answers import NO, UNKNOWN, YES, Cells, Items, Weights
from .rules import SLACK, Rule

Rules = Ints  # rules as numbers in base 3
ByRule = Floats  # one value for every possible rule, indexed by its number

ANY = 2
MOST_CLUES = 10  # 3**10 rules an item are still counted in milliseconds
FEW_ROWS = 1_000  # for which threads cost more than they save
# A condition is added only if the rule's evidence beats chance by this log-likelihood ratio.
MIN_EVIDENCE = 1.5
# Per person. Rounding can make a surprise infinite, and infinity times nobody is NaN.
MOST_SURPRISE = 1e3


class _Votes(NamedTuple):
    """The rules that vote on one item's blanks. Rows with the same answers to the clues are a kind.

    `kind_of_row` has one entry a blank row. `kind` and `rule` have one a vote.
    """

    kind_of_row: Ints
    kind: Ints
    rule: Rules


class _ItemRules:
    """The support and confidence of every rule that concludes one item."""

    def __init__(
        self, cells: Cells, weight: Weights, item: int, clues: Items, min_support: float
    ) -> None:
        self.clues = clues
        self._place_value = 3 ** np.arange(len(clues), dtype=np.int64)
        count, fullest = 3 ** len(clues), self._fullest_rules(cells)
        yes, no = (sum_by(fullest, weight * (cells[:, item] == said), count) for said in (YES, NO))
        # Of those who answered the item: who meets a rule's conditions, and who said yes too.
        meeting, agreeing = self._meeting(yes + no), self._meeting(yes)
        asked = self._either_way(meeting)
        self.confidence: ByRule = agreeing / np.maximum(meeting, SLACK)
        self.support: ByRule = meeting / np.maximum(asked, SLACK)
        self._people: ByRule = meeting * (self.support >= min_support - SLACK)  # 0 if unusable

    def digits(self, rules: Rules) -> Ints:
        """Return what each rule asks of each clue, in the shape (rules, clues)."""
        return rules[:, None] // self._place_value % 3

    def votes(self, cells: Cells) -> _Votes:
        """Find the rules that vote for rows in which the item is blank."""
        fullest, kind_of_row = np.unique(self._fullest_rules(cells), return_inverse=True)
        answers = self.digits(fullest)
        unconditional = len(self.support) - 1  # every digit is ANY
        one_condition = unconditional + (answers - ANY) * self._place_value
        usable = (answers != ANY) & (self._people[one_condition] > 0)
        # Someone with no usable answer gets the rule without conditions: the column's majority.
        kind, start = np.nonzero(np.column_stack([usable, ~usable.any(axis=1)]))
        starts = np.column_stack([one_condition, np.full(len(fullest), unconditional)])
        return _Votes(kind_of_row, kind, self._grown(starts[kind, start], answers[kind]))

    def _grown(self, rules: Rules, answers: Ints) -> Rules:
        """Add to each rule the most telling of its person's answers, for as long as one tells."""
        growing = np.arange(len(rules) if len(self.clues) else 0)
        cell_of_answer = answers + 3 * np.arange(len(self.clues))
        while len(growing):
            # Many people are at the same few rules, so each rule's choices are weighed once.
            sample, kind = distinct(rules[growing])
            narrower, evidence = self._choices(rules[growing[sample]])
            cell = kind[:, None] * (3 * len(self.clues)) + cell_of_answer.take(growing, axis=0)
            best = cell[np.arange(len(cell)), evidence.take(cell).argmax(axis=1)]
            grows = evidence.take(best) > MIN_EVIDENCE
            growing = growing[grows]
            rules[growing] = narrower.take(best[grows])
        return rules

    def _choices(self, rules: Rules) -> tuple[Rules, Floats]:
        """Return the rule that each answer to each clue leads to, and the evidence for it.

        Both are (rules, clues, 3). Where the rule already asks for that answer it stays the same,
        and has no evidence.
        """
        change = np.arange(3) - self.digits(rules)[:, :, None]
        narrower = rules[:, None, None] + change * self._place_value[:, None]
        new, old = self.confidence[narrower], self.confidence[rules, None, None]
        # The divergence of the two confidences, times the people, is the log-likelihood ratio.
        surprise = np.minimum(rel_entr(new, old) + rel_entr(1 - new, 1 - old), MOST_SURPRISE)
        return narrower, self._people[narrower] * surprise

    def _fullest_rules(self, cells: Cells) -> Rules:
        """Return for each row the rule that tests every clue which the row answers."""
        answers = cells[:, self.clues]
        return np.where(answers == UNKNOWN, ANY, answers) @ self._place_value

    def _meeting(self, by_fullest: ByRule) -> ByRule:
        """Turn the weight of people by their fullest rule into that of all who meet each rule."""
        weight = by_fullest.copy()
        for value in self._place_value:
            # The middle axis of this view is one clue's digit. ANY is met by a no, a yes and a
            # blank, and summing clue after clue covers every mix of them.
            by_digit = weight.reshape(-1, 3, value)
            by_digit[:, ANY] = by_digit.sum(axis=1)
        return weight

    def _either_way(self, meeting: ByRule) -> ByRule:
        """Return the weight of those who answered all the clues that a rule tests, either way."""
        weight = meeting.copy()
        for value in self._place_value:
            by_digit = weight.reshape(-1, 3, value)
            by_digit[:, :ANY] = by_digit[:, :ANY].sum(axis=1, keepdims=True)
        return weight


class AnswerRules:
    """An item matters when the mean confidence of the person's rules for it is high enough."""

    def __init__(
        self, cells: Cells, weight: Weights, min_support: float, min_confidence: float
    ) -> None:
        self._by_item = [
            _ItemRules(cells, weight, item, clues, min_support)
            for item, clues in enumerate(_choose_clues(cells, weight))
        ]
        self._min_confidence = min_confidence - SLACK

    def predict(self, cells: Cells, progress: Progress) -> Bools:
        """Mark, in the shape of `cells`, the blanks whose rules are confident that they matter."""
        matters = np.zeros(cells.shape, dtype=bool)
        for item, rules, blank, votes in self._votes(cells, progress):
            mean = np.bincount(votes.kind, rules.confidence[votes.rule]) / np.bincount(votes.kind)
            matters[blank, item] = mean[votes.kind_of_row] >= self._min_confidence
        return matters

    def explain(self, cells: Cells, counts: Ints, progress: Progress) -> list[Rule]:
        """List the rules that voted on a blank, either way. A row stands for `counts` rows."""
        found = []
        for item, rules, blank, votes in self._votes(cells, progress):
            # Two of a person's rules may have grown into one, which then decided one cell.
            kind, rule = np.unique([votes.kind, votes.rule], axis=1)
            rows_of_kind = np.bincount(votes.kind_of_row, counts[blank])
            decided = sum_by(rule, rows_of_kind[kind], len(rules.support))
            used = np.flatnonzero(decided)
            yes, no = ((rules.digits(used) == said) @ (1 << rules.clues) for said in (YES, NO))
            columns = (
                yes,
                no,
                np.full(len(used), 1 << item),
                rules.support[used],
                rules.confidence[used],
                decided[used].astype(np.int64),
            )
            found += [Rule(*row) for row in zip(*(each.tolist() for each in columns), strict=True)]
        return found

    def _votes(
        self, cells: Cells, progress: Progress
    ) -> Iterator[tuple[int, _ItemRules, Bools, _Votes]]:
        """Yield each item with its rules, the rows that leave it blank, and their votes."""
        blank, items = cells.T == UNKNOWN, range(len(self._by_item))
        each = map_on_threads if len(cells) > FEW_ROWS else map
        found = each(lambda item: self._by_item[item].votes(cells[blank[item]]), items)
        for item, votes in enumerate(found):
            progress.at(item / len(items))
            yield item, self._by_item[item], blank[item], votes


def _choose_clues(cells: Cells, weight: Weights) -> list[Items]:
    """List for each item, in item order, the others whose answers vary most with its own."""
    signs = np.where(cells == UNKNOWN, 0.0, 2.0 * cells - 1)
    answered = np.abs(signs)
    mean = weight @ signs / np.maximum(weight @ answered, SLACK)
    centred = (signs - mean) * answered
    # Rounded, so that the order of rows cannot reorder equal clues.
    covariance = np.round(np.abs((centred.T * weight) @ centred), 6)
    closest = np.argsort(-covariance, axis=1, kind="stable")
    return [np.sort(others[others != item][:MOST_CLUES]) for item, others in enumerate(closest)]
