"""Invented tastes that differ from district to district, for measuring how answers fit."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from .arrays import Bools, Floats, Ints

DISTRICTS = 6
LOCAL_KEY = 0.5  # the chance that a person's key is their district's favourite, and not any item
LIKED, OTHERWISE = 0.85, 0.15  # the chance that an item matters, where the district likes it or not


def invent_district_tastes(
    space: Floats, items: int, rng: np.random.Generator, districts: int = DISTRICTS
) -> tuple[Bools, Ints]:
    """Return which items matter to the people at `space`, (people, items), and each one's key.

    A district is the land nearest to one person drawn at random. It likes two items, and the first
    is its favourite.
    """
    count = len(space)
    district = cKDTree(space[rng.choice(count, districts)]).query(space)[1]
    favourite = rng.permutation(max(items, districts))[:districts] % items
    second = (favourite + rng.integers(1, max(items, 2), districts)) % items
    liked = np.eye(items, dtype=bool)[favourite] | np.eye(items, dtype=bool)[second]
    matters = rng.random((count, items)) < np.where(liked, LIKED, OTHERWISE)[district]
    is_local = rng.random(count) < LOCAL_KEY
    key = np.where(is_local, favourite[district], rng.integers(0, items, count))
    matters[np.arange(count), key] = True
    return matters, key.astype(np.int64)
