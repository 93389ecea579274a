"""What one cell of a survey means, from its text, its column's header and the parameters."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import PipkqError
from ..preferences.answers import DISTANCE, NO, UNDECLARED, UNKNOWN, YES
from . import words
from .headers import mentions, split_label
from .pairing import Pairing
from .scale import MISSING_CODES, UNREADABLE, Meaning, Scale
from .values import bare_number, fold, quote
from .words import plain

STATES = {"yes": YES, "no": NO, "unknown": UNKNOWN}
# A longer text that holds an item's name is a remark, and not the label of a choice.
MOST_WORDS_IN_A_LABEL = 5
_NUMBER = r"(?P<number>-?[0-9]{1,4})"
_NUMBER_WITH_LABEL = (
    re.compile(
        rf"\(?{_NUMBER}(?P<mark>\s*[-\u2013\u2014=:.)(]\s*|\s+)(?P<label>[^\W\d].*)", re.DOTALL
    ),
    re.compile(rf"(?P<label>[^\W\d].*?)(?P<mark>\s*[=(]\s*|\s+){_NUMBER}\)?", re.DOTALL),
)
_RANK = re.compile(r"(?:#|rank |choice )?([0-9]{1,3})(?:st|nd|rd|th|\.)?(?: choice| place)?")


@dataclass(frozen=True)
class Choices:
    """A cell of ticked choices: the items that it names, in its order, and the other choices."""

    items: tuple[int, ...]
    others: tuple[str, ...] = ()


class CellReader:
    """Reads folded cells. ANSWER_MAP comes first, then the built-in words, then numbers."""

    def __init__(
        self, pairing: Pairing, answer_map: Sequence[tuple[str, str]], scale: Scale, blank: int
    ) -> None:
        self._items, self._scale, self._blank = pairing.items, scale, blank
        columns = list(pairing.columns.values())
        own = [item for item, column in pairing.columns.items() if columns.count(column) == 1]
        # Later entries win: the words for nearness, then headers, then the items' own names.
        names = [(word, DISTANCE) for word in words.NEARNESS]
        for item in own:
            heading = pairing.heading(item)
            names += [
                (text, item) for text in (split_label(heading)[1], heading, pairing.columns[item])
            ]
        names += [(item, item) for item in self._items]
        self._item_named = {_key(text): self._items.index(item) for text, item in names}
        self._mapped: dict[str, Meaning | float] = {}
        self._take_in(answer_map)
        # These must be found before a cell of choices is split, as they hold a separator.
        whole = [fold(text) for text, _ in (*names, *answer_map) if re.search("[,;|]", text)]
        ahead = "".join(
            rf"{re.escape(text)}(?=\s*(?:[,;|\n]|$))|" for text in sorted(whole, key=len)[::-1]
        )
        self._choice = re.compile(rf"\s*({ahead}[^,;|\n]+)")

    def answer(self, text: str, item: int) -> Meaning:
        """Read a cell of an item's own column."""
        if (said := self._said(text)) is not None:
            return self._scale.rating(said) if isinstance(said, float) else said
        if (grade := words.RATINGS.get(plain(text))) is not None:
            return self._scale.word(grade)
        if not math.isnan(number := bare_number(text)):
            return self._scale.number(number)
        if (labelled := self._number_with_label(text)) is not None:
            return labelled
        return Meaning(YES if self._items_in(text) == [item] else UNREADABLE)

    def rank(self, text: str) -> tuple[int, float]:
        """Read a cell of ranks: a state, which counts only where the rank is NaN, and the rank."""
        said = self._said(text)
        if isinstance(said, Meaning):
            return said.state, math.nan
        match = _RANK.fullmatch(text)
        rank = said if said is not None else float(match[1]) if match else bare_number(text)
        if rank <= 0 or rank in MISSING_CODES:
            return UNKNOWN, math.nan
        return (UNKNOWN, rank) if rank >= 1 else (UNREADABLE, math.nan)

    def priority(self, text: str) -> int:
        """Read a cell of KEY_FIELD as an item, `UNDECLARED` or `UNREADABLE`."""
        if _key(text) in self._item_named:
            return self._item_named[_key(text)]
        said = self._said(text)
        if text in words.EMPTY or said == Meaning(UNKNOWN) or _is_missing_code(text):
            return UNDECLARED
        named = self._items_in(text)
        return named[0] if len(named) == 1 else UNREADABLE

    def choices(self, text: str) -> Choices | None:
        """Read a cell of CHOICES_FIELD. None means that the person does not know."""
        if text in words.EMPTY:
            return Choices(())
        if _key(text) not in self._item_named and (
            self._said(text) == Meaning(UNKNOWN) or _is_missing_code(text)
        ):
            return None
        items, others = list[int](), []
        for choice in filter(None, map(str.strip, self._choice.findall(text))):
            named = self._items_in(choice)
            is_known = _key(choice) in self._item_named or _key(choice) in self._mapped
            if not is_known and _could_be_codes(choice):
                codes = [key for key in map(_key, choice.split()) if key in self._item_named]
                if len(codes) > 1 or not named:
                    named = [self._item_named[key] for key in codes]
            items += named
            if not (named or is_known):
                others.append(choice)
        return Choices(tuple(dict.fromkeys(items)), tuple(others))

    def _take_in(self, answer_map: Sequence[tuple[str, str]]) -> None:
        item_of = {fold(item): number for number, item in enumerate(self._items)}
        numbers = {bare_number(fold(meaning)) for _, meaning in answer_map}
        numbers = {number for number in numbers if not math.isnan(number)}
        is_binary = numbers == {0, 1} and not self._scale.takes_numbers
        items: dict[str, int] = {}
        for answer, meaning in answer_map:
            key, text, number = _key(answer), fold(meaning), bare_number(fold(meaning))
            said: Meaning | float
            if text in item_of:
                is_same = items.setdefault(key, item_of[text]) == item_of[text]
            elif text in STATES or not math.isnan(number):
                said = Meaning(STATES[text]) if text in STATES else number
                said = self._scale.number(number) if is_binary and text not in STATES else said
                is_same = self._mapped.setdefault(key, said) == said
                self._item_named.pop(key, None)
            else:
                raise PipkqError(
                    f"ANSWER_MAP: the meaning {quote(meaning)} is not yes, no, unknown, a number "
                    f"or one of {', '.join(self._items)}. The answer comes first, then its meaning."
                )
            if not is_same:
                raise PipkqError(f"ANSWER_MAP: {quote(answer)} has two meanings. Keep one.")
        self._item_named |= items

    def _said(self, text: str) -> Meaning | float | None:
        """Look a cell up in ANSWER_MAP, which may give a number, and in yes, no and unknown."""
        if (key := _key(text)) in self._mapped:
            return self._mapped[key]
        if text in words.EMPTY:
            return Meaning(self._blank)
        if text in words.TICKS or key in words.YES:
            return Meaning(YES)
        if key in words.NO:
            return Meaning(NO)
        # Such as "Don't know / no opinion".
        parts = {key} if key in words.DONT_KNOW else set(map(plain, re.split("[/,]| or ", text)))
        return Meaning(UNKNOWN) if text in words.NOT_GIVEN or parts <= words.DONT_KNOW else None

    def _number_with_label(self, text: str) -> Meaning | None:
        """Read such as ``5 - Very important``, ``2 = No`` or ``Agree (4)``."""
        match = next(filter(None, (each.fullmatch(text) for each in _NUMBER_WITH_LABEL)), None)
        if match is None:
            return None
        label, by_number = match["label"].strip(" )"), self._scale.rating(float(match["number"]))
        if (said := self._said(label)) is not None:
            return self._scale.rating(said) if isinstance(said, float) else said
        if (grade := words.RATINGS.get(plain(label))) is not None:
            by_word = self._scale.word(grade)
            # On opposite sides of the middle, the numbers must run from the top down.
            opposed = (by_word.strength - 0.5) * (by_number.strength - 0.5) < 0
            return by_word if opposed else by_number
        is_rating = match["mark"].strip() or label in ("star", "stars")
        return by_number if is_rating and match.re is _NUMBER_WITH_LABEL[0] else None

    def _items_in(self, text: str) -> list[int]:
        """List the items that a label names: exactly, or as ``Good taste`` names taste."""
        key = _key(text)
        if key in self._item_named:
            return [self._item_named[key]]
        if key in self._mapped or not _is_label(text):
            return []
        named = [item for item in self._items if mentions(text, item)]
        # "Food quality" names that item, and not also one called quality.
        return [
            self._items.index(item)
            for item in named
            if not any(other != item and mentions(other, item) for other in named)
        ]


def _key(text: str) -> str:
    """Spell an answer for looking up: 1 is 1.0, and accents and punctuation do not count."""
    text = fold(text)
    number = bare_number(text)
    if not math.isnan(number):
        return repr(number + 0.0)
    # Signs tell apart such answers as + and ++, or "-1 point" and "1 point".
    return text if re.search(r"[+<>$€£★*]|-[0-9]", text) else plain(text) or text


def _is_missing_code(text: str) -> bool:
    return bare_number(text) < 0 or bare_number(text) in MISSING_CODES


def _is_label(text: str) -> bool:
    return len(plain(text).split()) <= MOST_WORDS_IN_A_LABEL and not text.startswith("other:")


def _could_be_codes(text: str) -> bool:
    """Say whether text may be codes with spaces between them, as ODK and KoboToolbox write them."""
    return re.fullmatch(r"[\w -]+", text) is not None and words.PROSE.isdisjoint(text.split())
