"""Completion for tables of ticks and blanks: the paper's rule over frequent itemsets (PCAR)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np

from ..arrays import Bools, Ints
from ..progress import Progress
from .answers import NO, UNKNOWN, YES, Cells, ItemSets, members, pack, unpack
from .rules import SLACK, Rule

PAIRS_AT_ONCE = 2_000_000  # of a row and an itemset; about 10 MB of working arrays


class TickRules:
    """A person takes the largest confident itemset among those that overlap their ticks most."""

    def __init__(
        self, frequent: Mapping[int, float], total: float, asked: int, min_confidence: float
    ) -> None:
        # Best first, and the empty set last, which fits everybody. 16 bits hold the most items.
        ranked = sorted(frequent, key=lambda x: (-x.bit_count(), -frequent[x], members(x)))
        self._itemsets = np.array([*ranked, 0], dtype=np.uint16)
        # Support and size are looked up by the set itself.
        self._support = np.zeros(1 << asked)
        self._support[self._itemsets] = [*(frequent[x] / total for x in ranked), 1.0]
        self._size = unpack(np.arange(1 << asked), asked).sum(axis=1).astype(np.int8)
        self._min_confidence = min_confidence - SLACK

    def predict(self, cells: Cells, progress: Progress) -> Bools:
        """Mark the items of each row's chosen itemset."""
        return unpack(self._choose(cells, progress), cells.shape[1])

    def explain(self, cells: Cells, counts: Ints, progress: Progress) -> list[Rule]:
        """List the rules that turned blanks into yeses."""
        chosen = self._choose(cells, progress)
        given, added = chosen & pack(cells == YES), chosen & pack(cells == UNKNOWN)
        filled: Counter[tuple[int, int]] = Counter()
        for left, right, count in zip(given.tolist(), added.tolist(), counts.tolist(), strict=True):
            if right:
                filled[left, right] += count * right.bit_count()
        support = self._support.tolist()
        return [
            Rule(left, 0, right, support[left | right], support[left | right] / support[left], n)
            for (left, right), n in filled.items()
        ]

    def _choose(self, cells: Cells, progress: Progress) -> ItemSets:
        """Return each row's itemset, or the empty set if none of those that fit is confident."""
        yes, no = pack(cells == YES).astype(np.uint16), pack(cells == NO).astype(np.uint16)
        chosen = np.zeros(len(cells), dtype=np.int64)
        step = max(1, PAIRS_AT_ONCE // len(self._itemsets))
        for first in range(0, len(cells), step):
            progress.at(first / len(cells))
            shared = yes[first : first + step, None] & self._itemsets
            overlap = self._size[shared]
            holds_a_no = no[first : first + step, None] & self._itemsets != 0
            overlap[holds_a_no] = -1
            row, column = np.nonzero(overlap == overlap.max(axis=1, keepdims=True))
            confidence = self._support[self._itemsets[column]] / self._support[shared[row, column]]
            sure = confidence >= self._min_confidence
            # A row's pairs come in the order of the itemsets, so its first sure one is its best.
            rows, best = np.unique(row[sure], return_index=True)
            chosen[first + rows] = self._itemsets[column[sure][best]]
        return chosen
