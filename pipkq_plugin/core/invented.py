"""Invented people and ratings, for the sample, the tests and the benchmarks."""

from __future__ import annotations

import numpy as np

from .arrays import Bools, Floats, Ints
from .network.earth import Plane
from .network.network import Network
from .preferences.answers import UNKNOWN

KINDS = 4


def invent_positions(
    network: Network, count: int, rng: np.random.Generator, hotspots: int = 0
) -> Floats:
    """Return points in space a few metres from the roads: evenly along them, or around hotspots."""
    length = (network.end - network.start) * ~network.is_fragment
    weight = length + 1e-9
    if hotspots:
        middle = network.space_at((network.start + network.end) // 2)
        size = np.sqrt(np.average((middle - middle.mean(axis=0)) ** 2, 0, weight).sum())
        pull = np.full(len(length), 0.02)
        for link in rng.choice(len(length), hotspots, p=weight / weight.sum()):
            width = max(size, 1.0) * rng.uniform(0.05, 0.2)  # a lone road has no size
            pull += np.exp(-((middle - middle[link]) ** 2).sum(axis=1) / (2 * width**2))
        weight = weight * pull
    link = rng.choice(len(length), count, p=weight / weight.sum())
    along = (network.end - network.start)[link] * rng.random(count)
    plane = Plane.at(network.space_at(network.start[link] + along.astype(np.int64)))
    return plane.lift(rng.normal(0, 10, (count, 2)))


def invent_preferences(count: int, items: int, rng: np.random.Generator) -> tuple[Bools, Ints]:
    """Return correlated yeses and noes from a few kinds of people, and each person's priority."""
    likes = rng.random((KINDS, items)) < 0.4
    likes[np.arange(KINDS), rng.permutation(max(items, KINDS))[:KINDS] % items] = True
    kind = rng.choice(KINDS, count, p=(0.4, 0.3, 0.2, 0.1))
    matters = rng.random((count, items)) < np.where(likes, 0.85, 0.12)[kind]
    zeal = rng.random((KINDS, items))[kind] + 0.7 * rng.random((count, items))
    priority = (zeal + 2 * matters).argmax(axis=1)
    matters[np.arange(count), priority] = True
    return matters, priority


def hide_cells(matters: Bools, share: float, rng: np.random.Generator) -> Ints:
    """Return the cells with a share of them left blank."""
    return np.where(rng.random(matters.shape) < share, UNKNOWN, matters).astype(np.int8)
