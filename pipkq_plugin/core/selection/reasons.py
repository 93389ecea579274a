"""A short sentence on why each place was chosen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, CostArray, Floats, Ints, count_up, distinct
from .merit import Scale
from .select import Selection

MOST_ITEMS = 3  # a longer sentence no longer fits a table's cell
LEAST_SHARE = 0.1  # of the group's weight, for an item to be worth naming
TOP_SHARES = (0.1, 0.25)
# What is said of a place on one item, from best to worst. The first four are praise.
PHRASES = (
    "unbeaten for {}",
    "best 10% for {}",
    "best 25% for {}",
    "better than most for {}",
    "middling for {}",
    "poor for {}",
    "no figure for {}",
)
BETTER, MISSING = 3, 6  # positions in PHRASES
POOR_BELOW = 1 / 3  # merit
# An item with one of these names, where lower is better, is spoken of as a price.
PRICE_PHRASES = ("cheapest", "cheapest 10%", "cheapest 25%", "cheaper than most")
PRICE_NAMES = frozenset({"price", "prices", "rent", "fee", "fees", "fare"})
UNSAID = -1
LEAST = {"m": 10, "min": 1}  # the smallest cost that is told apart from none


@dataclass(frozen=True)
class TripWords:
    """How a cost is put in words: its unit (``m``, ``min`` or none) and, say, ``on foot``."""

    unit: str = "m"
    manner: str = "away"

    def describe(self, cost: CostArray) -> tuple[list[str], Ints]:
        """Return phrases for rounded costs, and which of them each cost takes."""
        if self.unit == "m":
            cost = np.where(cost < 995, cost.round(-1), cost.round(-2))
        else:
            cost = cost.round(0 if self.unit == "min" else 2)
        amounts, kind = np.unique(cost, return_inverse=True)
        return [f"{self._amount(n)} {self.manner}".strip() for n in amounts.tolist()], kind

    def _amount(self, cost: float) -> str:
        if self.unit == "m" and cost >= 1000:
            return f"{cost / 1000:,.1f} km"
        if self.unit:
            return f"{cost:,.0f} {self.unit}" if cost else f"under {LEAST[self.unit]} {self.unit}"
        return f"cost {cost:,.10g}"


def give_reasons(
    selection: Selection, trip: TripWords, lower_is_better: Sequence[str] = ()
) -> Array:
    """Return a sentence for each row, such as "Cheapest 10%, best 25% for quiet; 6 min on foot".

    It names the criteria that the group weighs most, in that order. The first is named however
    the place does on it, so that a compromise shows, and the others only where it does well.
    """
    matcher, rows = selection.matcher, count_up(len(selection.place))
    items = [*matcher.criteria]
    said = [np.full(len(rows), UNSAID, dtype=np.int64)]  # item * len(PHRASES) + grade
    if items:
        shares = np.array([matcher.shares[item] for item in items])
        places, place = np.unique(selection.place, return_inverse=True)
        grades = np.array([_grades(matcher.scales[i], matcher.criteria[i][places]) for i in items])
        heaviest = np.argsort(-shares, axis=0, kind="stable")[:MOST_ITEMS, selection.origin]
        for position, item in enumerate(heaviest):
            grade, share = grades[item, place], shares[item, selection.origin]
            is_said = (share >= LEAST_SHARE) & (grade <= BETTER) if position else share > 0
            said.append(np.where(is_said, item * len(PHRASES) + grade, UNSAID))

    def phrase(code: int) -> str:
        item, grade = items[code // len(PHRASES)], code % len(PHRASES)
        if item in lower_is_better and item.casefold() in PRICE_NAMES and grade <= BETTER:
            return PRICE_PHRASES[grade]
        return PHRASES[grade].format(item)

    sample, kind = distinct(*said)
    openings = [
        ", ".join(phrase(code) for code in codes if code != UNSAID)
        for codes in np.array(said)[:, sample].T.tolist()
    ]
    trips, trip_kind = trip.describe(selection.cost)
    sample, sentence = distinct(kind * len(trips) + trip_kind)
    sentences = [
        "; ".join(filter(None, (openings[opening], trips[ending])))
        for opening, ending in zip(kind[sample].tolist(), trip_kind[sample].tolist(), strict=True)
    ]
    return np.array([text[0].upper() + text[1:] for text in sentences], dtype=object)[sentence]


def _grades(scale: Scale, values: Floats) -> Ints:
    """Return the first of `PHRASES` that is true of each value, however its ties are counted."""
    better, as_good = scale.share_better(values), scale.share_as_good(values)
    truths = [
        (better == 0) & (as_good < 1),
        *(as_good <= share for share in TOP_SHARES),
        as_good < 0.5,
        scale.merit(values) >= POOR_BELOW,
        ~np.isnan(values),
    ]
    return np.select(truths, range(MISSING), MISSING).astype(np.int64)
