"""The user's choices about how roads are travelled, and the words that outputs use for them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from .directions import DEFAULT_VALUES, Direction
from .profiles import Mode


class Strategy(IntEnum):
    """What a cost measures."""

    METRES = 0
    MINUTES = 1
    COST_FIELD = 2


@dataclass(frozen=True)
class RoadOptions:
    """The parameters that give each road its direction and cost. Speeds are in km/h.

    `values` holds the lists of words for forward, backward and both ways. `own_speed` replaces
    the usual walking or cycling speed, unless it is 0.
    """

    mode: Mode = Mode.AUTOMATIC
    strategy: Strategy = Strategy.METRES
    direction_field: str = ""
    values: tuple[str, ...] = DEFAULT_VALUES
    default_direction: int = Direction.BOTH
    speed_field: str = ""
    default_speed: float = 50.0
    own_speed: float = 0.0
    cost_field: str = ""
    reverse_cost_field: str = ""


MODE_NAMES = {Mode.WALK: "walk", Mode.BIKE: "bike", Mode.CAR: "car", Mode.AS_DRAWN: "as drawn"}
_MANNERS = {Mode.WALK: "on foot", Mode.BIKE: "by bike", Mode.CAR: "by car"}


@dataclass(frozen=True)
class CostWords:
    """How to speak of costs. As text it reads "minutes on foot" or "metres by road"."""

    mode: Mode = Mode.AS_DRAWN
    strategy: Strategy = Strategy.METRES
    cost_field: str = ""

    @property
    def unit(self) -> str:
        """The unit in full: "metres", "minutes", or the name of the user's cost field."""
        return ("metres", "minutes", self.cost_field)[self.strategy]

    @property
    def symbol(self) -> str:
        """The unit after a number: "m", "min", or the name of the user's cost field."""
        return ("m", "min", self.cost_field)[self.strategy]

    @property
    def manner(self) -> str:
        """How people travel: "on foot", "by bike", "by car" or "by road"."""
        return _MANNERS.get(self.mode, "by road")

    def amount(self, cost: float) -> str:
        """Round a cost for a reader: "1,250 m on foot", "4.5 min by car"."""
        is_coarse = cost >= 100 or self.strategy is Strategy.METRES
        number = f"{cost:,.0f}" if is_coarse else f"{cost:.{2 if cost < 10 else 3}g}"
        return f"{number} {self.symbol} {self.manner}"

    def __str__(self) -> str:
        return f"{self.unit} {self.manner}"
