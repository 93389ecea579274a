"""Refining candidates by delta-SNS dominance (definition 14), tier by tier.

`values` has a row for each item of the chain and a column for each candidate. Lower is better, and
a missing value is infinite.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Bools, Floats, Ints, run_starts

PAIRS_AT_ONCE = 65_536  # comparisons whose flags still fit in the processor's cache
FEW_PAIRS = 16_384  # up to here, comparing everything costs less than ruling rivals out first
FEWEST_AT_ONCE = 16  # candidates tested together, so that numpy's overhead is shared


def tolerances(spread: Floats, relaxation: float) -> Floats:
    """Return each item's tolerance: none for the key, and `relaxation` spreads for the last.

    The first axis of `spread` runs along the chain.
    """
    # The factor above 1 lets a difference that equals its tolerance count as within it.
    step = relaxation / max(len(spread) - 1, 1) * (1 + 1e-9)
    return (step * np.arange(len(spread)) * spread.T).T


def first_by_tier(values: Floats, tolerance: Floats, k: int) -> tuple[list[int], list[int]]:
    """Return the first `k` columns by tier and then by position, and their tiers."""
    # One candidate is better than another at the first item where they differ exactly when its
    # standing in dictionary order is lower.
    order = np.argsort(values[0])
    if not run_starts(values[0, order]).all():
        order = np.lexsort(values[::-1])
    ordered = values.take(order, axis=1)
    standing = np.zeros(len(order))
    standing[order[1:]] = np.cumsum((ordered[:, 1:] != ordered[:, :-1]).any(axis=0))
    # So q beats p when every row of offer[:, q] is at most that of bar[:, p].
    offer = np.vstack([standing, values])
    bar = offer + np.concatenate([[-0.5], tolerance])[:, None]

    remaining = np.arange(len(order))
    chosen: list[int] = []
    tiers: list[int] = []
    for tier in range(1, k + 1):
        unbeaten = _unbeaten(offer, bar, k - len(chosen))
        chosen += remaining[unbeaten].tolist()
        tiers += [tier] * len(unbeaten)
        if len(chosen) == min(k, len(order)):
            break
        rest = np.delete(np.arange(len(remaining)), unbeaten)
        remaining, offer, bar = remaining[rest], offer.take(rest, axis=1), bar.take(rest, axis=1)
    return chosen, tiers


def preference_scores(values: Floats) -> Ints:
    """Score columns in the order of their mean percentile rank, weighted n, n - 1, ..., 1."""
    score = np.zeros(values.shape[1], dtype=np.int64)
    for weight, (row, ordered) in enumerate(
        zip(values[::-1], np.sort(values)[::-1], strict=True), 1
    ):
        score += weight * (ordered.searchsorted(row) + ordered.searchsorted(row, side="right"))
    return score


def _unbeaten(offer: Floats, bar: Floats, most: int) -> list[int]:
    """Test columns lazily, in order, against all the others, until `most` are found unbeaten."""
    untested = np.arange(offer.shape[1])
    largest = max(FEWEST_AT_ONCE, PAIRS_AT_ONCE // len(untested))
    step = min(max(FEWEST_AT_ONCE, 2 * most, FEW_PAIRS // len(untested)), largest)
    found: list[int] = []
    while True:
        tested, untested, step = untested[:step], untested[step:], min(4 * step, largest)
        rivals, beats = _beats(offer, bar.take(tested, axis=1))
        beaten = beats.any(axis=1)
        found += tested[~beaten].tolist()
        if len(found) >= most or not len(untested):
            return found[:most]
        if beaten.any():
            # Rivals that beat many of these are likely to beat many of the rest, which saves tests.
            strong = rivals[np.unique((beats[beaten] * beats.sum(axis=0)).argmax(axis=1))]
            _, beats = _beats(offer.take(strong, axis=1), bar.take(untested, axis=1))
            untested = untested[~beats.any(axis=1)]


def _beats(offer: Floats, bar: Floats) -> tuple[Ints, Bools]:
    """Return the rivals still in the running, and whether each (column) beats each bar (row)."""
    rivals = np.arange(offer.shape[1])
    if len(rivals) * bar.shape[1] <= FEW_PAIRS:
        return rivals, (offer[:, None, :] <= bar[:, :, None]).all(axis=0)
    # Theorem 9: a rival is dropped at the first item that rules it out for every bar.
    for offers, highest in zip(offer, bar.max(axis=1), strict=True):
        rivals = rivals[offers[rivals] <= highest]
    beats = np.ones((bar.shape[1], len(rivals)), dtype=bool)
    for offers, bars in zip(offer.take(rivals, axis=1), bar, strict=True):
        beats &= offers <= bars[:, None]
    return rivals, beats
