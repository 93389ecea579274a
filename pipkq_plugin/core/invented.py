"""Invented people and ratings, for the sample, the tests and the benchmarks."""

from __future__ import annotations

import numpy as np

from .arrays import Bools, Floats, Ints
from .network.earth import Plane
from .network.network import Network
from .preferences.answers import UNKNOWN

KINDS = 4


def invent_positions(
    network: Network, count: int, random: np.random.Generator, hotspots: int = 0
) -> Floats:
    """Return points in space a few metres from the roads: evenly along them, or around hotspots."""
    length = (network.end - network.start) * ~network.is_fragment
    weight = length + 1e-9
    if hotspots:
        middle = network.space_at((network.start + network.end) // 2)
        size = np.sqrt(np.average((middle - middle.mean(axis=0)) ** 2, 0, weight).sum())
        pull = np.full(len(length), 0.02)
        for link in random.choice(len(length), hotspots, p=weight / weight.sum()):
            width = size * random.uniform(0.05, 0.2)
            pull += np.exp(-((middle - middle[link]) ** 2).sum(axis=1) / (2 * width**2))
        weight = weight * pull
    link = random.choice(len(length), count, p=weight / weight.sum())
    along = (network.end - network.start)[link] * random.random(count)
    plane = Plane.at(network.space_at(network.start[link] + along.astype(np.int64)))
    return plane.lift(random.normal(0, 10, (count, 2)))


def invent_preferences(count: int, items: int, random: np.random.Generator) -> tuple[Bools, Ints]:
    """Return correlated yeses and noes from a few kinds of people, and each person's priority."""
    likes = random.random((KINDS, items)) < 0.4
    likes[np.arange(KINDS), random.permutation(max(items, KINDS))[:KINDS] % items] = True
    kind = random.choice(KINDS, count, p=(0.4, 0.3, 0.2, 0.1))
    matters = random.random((count, items)) < np.where(likes, 0.85, 0.12)[kind]
    zeal = random.random((KINDS, items))[kind] + 0.7 * random.random((count, items))
    priority = (zeal + 2 * matters).argmax(axis=1)
    matters[np.arange(count), priority] = True
    return matters, priority


def hide_cells(matters: Bools, share: float, random: np.random.Generator) -> Ints:
    """Return the cells with a share of them left blank."""
    return np.where(random.random(matters.shape) < share, UNKNOWN, matters).astype(np.int8)
