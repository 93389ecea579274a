"""A short sentence on why each place was chosen."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, CostArray, Floats, Ints, distinct
from ..parsing.roads.options import CostWords, Strategy
from ..preferences.answers import DISTANCE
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
UNSAID, NEAREST = -1, -2


def give_reasons(
    selection: Selection, words: CostWords, lower_is_better: Sequence[str] = (), ending: str = ""
) -> Array:
    """Return a sentence for each row, such as "Cheapest 10%, best 25% for quiet; 6 min on foot".

    It names the criteria that the group weighs most, in that order. The first is named however
    the place does on it, so that a compromise shows, unless distance weighs more. The others are
    named only where it does well, and so is distance, as "the nearest".
    `ending` follows the cost.
    """
    matcher, items = selection.matcher, [*selection.matcher.criteria]
    on_distance = matcher.shares[DISTANCE][selection.origin]
    is_nearest = selection.is_nearest & (on_distance >= LEAST_SHARE)
    said = [np.where(is_nearest, NEAREST, UNSAID)]  # and then item * len(PHRASES) + grade
    if items:
        shares = np.array([matcher.shares[item] for item in items])
        places, place = np.unique(selection.place, return_inverse=True)
        grades = np.array([_grades(matcher.scales[i], matcher.criteria[i][places]) for i in items])
        heaviest = np.argsort(-shares, axis=0, kind="stable")[:MOST_ITEMS, selection.origin]
        for position, item in enumerate(heaviest):
            grade, share = grades[item, place], shares[item, selection.origin]
            is_said = (share >= LEAST_SHARE) & (grade <= BETTER)
            if not position:
                is_said |= (share > 0) & (share >= on_distance)
            said.append(np.where(is_said, item * len(PHRASES) + grade, UNSAID))

    def phrase(code: int) -> str:
        if code == NEAREST:
            return "the nearest"
        item, grade = items[code // len(PHRASES)], code % len(PHRASES)
        if item in lower_is_better and item.casefold() in PRICE_NAMES and grade <= BETTER:
            return PRICE_PHRASES[grade]
        return PHRASES[grade].format(item)

    sample, kind = distinct(*said)
    openings = [
        ", ".join(phrase(code) for code in codes if code != UNSAID)
        for codes in np.array(said)[:, sample].T.tolist()
    ]
    costs, trip_kind = np.unique(_rounded(selection.cost, words), return_inverse=True)
    trips = [f"{words.amount(cost)} {ending}".strip() for cost in costs.tolist()]
    sample, sentence = distinct(kind * len(trips) + trip_kind)
    sentences = [
        "; ".join(filter(None, (openings[opening], trips[trip])))
        for opening, trip in zip(kind[sample].tolist(), trip_kind[sample].tolist(), strict=True)
    ]
    return np.array([text[0].upper() + text[1:] for text in sentences], dtype=object)[sentence]


def _rounded(cost: CostArray, words: CostWords) -> CostArray:
    """Round to what a reader cares for: ten metres or a minute. A short trip never becomes none."""
    step = {Strategy.METRES: 10, Strategy.MINUTES: 1}.get(words.strategy)
    return cost if step is None else step * np.maximum(np.rint(cost / step), cost > 0)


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
