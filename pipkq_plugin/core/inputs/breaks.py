"""The costs at which service areas end, and a check that limits are in the costs' unit."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..arrays import CostArray
from ..parsing.roads.options import CostWords
from ..parsing.values import bare_number, quote
from ..progress import Progress
from ..runs.parameters import Parameter, Text
from ..runs.request import Request

MOST_BREAKS = 100
USUAL_BREAKS = {"metres": (400.0, 800.0, 1200.0), "minutes": (5.0, 10.0, 15.0)}
SHORT_WALK = 60  # metres; a limit up to this was most likely meant as minutes


class Breaks(Text):
    """A list of costs as text. The API may give a number or a list of numbers instead."""

    def convert(self, value: Any) -> str:
        if isinstance(value, Iterable) and not isinstance(value, str):
            value = ";".join(map(str, value))
        text = super().convert(value).strip()
        self.numbers(text)
        return text

    def numbers(self, text: str) -> list[float]:
        """Return the distinct costs above zero, in rising order; none for empty text."""
        # Between semicolons a comma is a decimal mark.
        words = re.findall(r"[^;\s]+" if ";" in text else r"[^,\s]+", text)
        if any(re.fullmatch(r"0\d\d|[1-9]\d{0,2},\d{3}", word) for word in words):
            raise self.error(f"write {quote(text)} without thousands separators, as 1000,2000.")
        for word in words:
            if not 0 <= bare_number(word) < math.inf:
                raise self.error(f"{quote(word)} is not a cost. Give numbers, such as 5,10,15.")
        costs = sorted({bare_number(word) for word in words} - {0})
        if text and not 0 < len(costs) <= MOST_BREAKS:
            raise self.error(f"give from 1 to {MOST_BREAKS} costs above zero, such as 5,10,15.")
        return costs


BREAKS = Breaks(
    "BREAKS",
    "Where the bands end (metres, minutes or the cost field's unit)",
    "Costs in any order, such as 5,10,15. Left empty, it is 5,10,15 for minutes and 400,800,1200 "
    "for metres.",
)


def read_breaks(request: Request, words: CostWords, log: Progress) -> CostArray:
    """Return the breaks in rising order, and log them with their unit."""
    costs = BREAKS.numbers(request[BREAKS]) or USUAL_BREAKS.get(words.unit)
    if costs is None:
        raise BREAKS.error(f"give the costs at which the bands end, in {quote(words.unit)}.")
    log.info(f"The bands end at {', '.join(f'{cost:.10g}' for cost in costs)} {words}.")
    doubt_unit(BREAKS, costs[-1], words, log)
    return np.array(costs)


def doubt_unit(parameter: Parameter[Any], limit: float, words: CostWords, log: Progress) -> None:
    """Warn of a limit that looks like minutes while the costs are metres."""
    if words.unit == "metres" and 0 < limit <= SHORT_WALK:
        log.warn(
            f"{parameter.id}: {limit:g} is read as metres. For minutes, set STRATEGY to the "
            "fastest route."
        )
