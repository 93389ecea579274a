"""What a number means as an answer: a yes or no, a rating, or a code for no answer."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import PipkqError
from ..preferences.answers import NO, UNKNOWN, YES

UNREADABLE = -2
# What survey tools write for "don't know" and "refused", besides negative numbers.
MISSING_CODES = frozenset(
    [66, 77, 88, 96, 97, 98, 99, 666, 777, 888, 996, 997, 998, 999, 7777, 8888, 9998, 9999, 99999]
)
USUAL_TOPS = (5, 10, 100)
WORD_LOW, WORD_HIGH, WORD_MATTERS = 1, 5, 4  # the scale of the built-in words
# Scales that run through zero go down to -3 or -5, and matter from 1 or 2.
BIPOLAR_LOW, BIPOLAR_MATTERS = -5, 2


class Meaning(NamedTuple):
    """A cell as `YES`, `NO`, `UNKNOWN` or `UNREADABLE`, and its strength if it has one."""

    state: int
    strength: float = math.nan


@dataclass(frozen=True)
class Scale:
    """A rating scale, from the least important end to the most. It may run downwards.

    Attributes
    ----------
    matters_from
        The rating from which an item matters.
    is_declared
        Whether the analyst gave the ends. If not, a number off the scale may be a rating on a
        longer one, and so is unknown only if it is a usual code for that.
    takes_numbers
        Whether a bare number is a rating. If not, 1 is yes and 0 is no.
    """

    low: float = WORD_LOW
    high: float = WORD_HIGH
    matters_from: float = WORD_MATTERS
    is_declared: bool = False
    takes_numbers: bool = False

    @classmethod
    def of(cls, matters_from: float | None, low: float | None, high: float | None) -> Scale:
        """Make the scale that MATTERS_FROM, SCALE_LOW and SCALE_HIGH describe."""
        if high is None and low is None:
            if matters_from is None:
                return cls()
            top = next((top for top in USUAL_TOPS if 0 < matters_from <= top), None)
            if top is not None:
                bottom = WORD_LOW if WORD_LOW < matters_from <= WORD_HIGH else 0
                return cls(bottom, top, matters_from, takes_numbers=True)
        low = WORD_LOW if low is None else low
        if high is None or high == low:
            raise PipkqError(
                "SCALE_LOW, SCALE_HIGH: give the ratings at the two ends of the scale, such as 1 "
                "and 7."
            )
        if matters_from is None:  # anything above the middle
            matters_from = low + (high - low) * 0.500001
        if not min(low, high) <= matters_from <= max(low, high):
            raise PipkqError(
                f"MATTERS_FROM: {matters_from:g} is off the scale {low:g} to {high:g}."
            )
        return cls(low, high, matters_from, is_declared=True, takes_numbers=True)

    def number(self, number: float) -> Meaning:
        """Read a bare number."""
        if self.takes_numbers:
            return self.rating(number)
        if number in (0, 1):
            return Meaning(YES if number else NO)
        return Meaning(UNKNOWN if number < 0 or number in MISSING_CODES else UNREADABLE)

    def rating(self, number: float) -> Meaning:
        """Read a number that is known to be meant as a rating."""
        strength = self._strength(number)
        if 0 <= strength <= 1:
            return self._graded(strength)
        if self.is_declared:
            return Meaning(UNKNOWN)
        if 0 <= number < self.low:
            return self._graded(0.0)
        if BIPOLAR_LOW <= number < 0 and self.matters_from <= BIPOLAR_MATTERS:
            return Meaning(UNREADABLE)
        return Meaning(UNKNOWN if number < 0 or number in MISSING_CODES else UNREADABLE)

    def word(self, grade: float) -> Meaning:
        """Read a built-in word's grade, stretched to this scale if it has other ends."""
        strength = (grade - WORD_LOW) / (WORD_HIGH - WORD_LOW)
        if self.is_declared or self.high != WORD_HIGH:
            return self._graded(strength)
        return Meaning(YES if grade >= self.matters_from else NO, strength)

    def _strength(self, number: float) -> float:
        return (number - self.low) / (self.high - self.low)

    def _graded(self, strength: float) -> Meaning:
        return Meaning(YES if strength >= self._strength(self.matters_from) else NO, strength)
