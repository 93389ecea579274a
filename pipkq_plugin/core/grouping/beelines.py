"""The most similar centres along straight lines, where one with another key counts threefold."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist

from ..arrays import Floats, Ints, Labels, Metres, Rows, Space
from ..progress import map_on_threads
from .people import OTHER_PRIORITY, People

FAR = 1e8  # metres: further than any two points on Earth
FEW_CENTRES, FEW_PEOPLE = 130, 10_000  # up to which measuring to every centre beats the trees
THREADS_FROM = 3000  # queries; fewer are done before the threads have started


@dataclass(frozen=True)
class Centres:
    """Where each centre is, and its key."""

    space: Space
    key: Ints

    def without(self, rows: Rows) -> Centres:
        """Return the others."""
        return Centres(np.delete(self.space, rows, axis=0), np.delete(self.key, rows))

    def nearest(self, people: People) -> tuple[Labels, Metres]:
        """Return each person's most similar centre, and the trip to it as they feel it."""
        if self._are_few(people):
            squares = self._squares(people)
            group = squares.argmin(axis=1)
            return group, np.sqrt(squares[np.arange(len(group)), group])
        trips, near = self._ask_trees(people, [1])
        return np.where(trips[:, 0] <= trips[:, 1], near[:, 0], near[:, 1]), np.minimum(*trips.T)

    def next_trips(self, people: People, group: Labels) -> Metres:
        """Return the trip that each person would feel without the centre of their group."""
        if self._are_few(people):
            squares = self._squares(people)
            squares[np.arange(len(group)), group] = np.inf
            return np.sqrt(squares.min(axis=1))
        trips, near = self._ask_trees(people, [1, 2])
        return np.where(near == group[:, None], np.inf, trips).min(axis=1)

    def _are_few(self, people: People) -> bool:
        return len(self.key) <= FEW_CENTRES and len(people.key) <= FEW_PEOPLE

    def _squares(self, people: People) -> Floats:
        """Return the squares of all the trips, (people, centres)."""
        squares: Floats = cdist(people.space, self.space, "sqeuclidean")
        is_other = np.arange(people.key.max(initial=0) + 1)[:, None] != self.key
        squares *= np.where(is_other, OTHER_PRIORITY**2, 1.0).take(people.key, axis=0)
        return squares

    def _ask_trees(self, people: People, ranks: list[int]) -> tuple[Floats, Ints]:
        """Return trips to the nearest centres with each person's key, then to those with any."""

        def ask(job: tuple[Space, Space, float]) -> tuple[Floats, Ints]:
            centres, homes, limit = job
            tree = cKDTree(centres, balanced_tree=False)
            return tree.query(homes, ranks, distance_upper_bound=limit)

        # Without a limit, a person whose key has no centre would measure to all of the next key's.
        same_key = by_key(self.space, self.key), by_key(people.space, people.key), FAR / 2
        each = map_on_threads if len(people.key) > THREADS_FROM else map
        (own_gap, own), (gap, near) = each(ask, [same_key, (self.space, people.space, np.inf)])
        return np.hstack([own_gap, OTHER_PRIORITY * gap]), np.hstack([own, near])


def by_key(space: Space, key: Ints) -> Floats:
    """Set keys far apart, so that a search finds only those with the same key."""
    apart = space.copy()
    apart[:, 1] += FAR * key
    return apart
