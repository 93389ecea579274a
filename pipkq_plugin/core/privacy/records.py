"""What the gate holds for each person during a private query."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Bools, Floats, Ints
from ..users import Users


@dataclass(frozen=True)
class Records:
    """The users, and what later stages work out for each from their own row and noisy tables.

    Attributes
    ----------
    matters, abstains
        (people, items): the completed answers, and the blanks among them that cast no vote.
    group, distance
        The group or zones that the person counts in, or -1; the metres to the group's centre.
    """

    users: Users
    spot: Ints
    matters: Bools = field(default_factory=lambda: np.empty((0, 0), dtype=bool))
    abstains: Bools = field(default_factory=lambda: np.empty((0, 0), dtype=bool))
    key: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    group: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    distance: Floats = field(default_factory=lambda: np.empty(0))
