"""Places on the junctions of a square grid, where a trip is the blocks east plus those north."""

import numpy as np

from tests.core.network.support import attach, drawn, grid

SIDE, BLOCK = 9, 100
NETWORK = drawn(grid(SIDE, BLOCK))
ITEMS = ("price", "stars", "noise", "distance")


class Town:
    """Many places share a junction or a value, and some values are missing."""

    def __init__(self, seed, places=60):
        self.random = random = np.random.default_rng(seed)
        self.places = self.junctions(places)
        self.spots = attach(NETWORK, self.places)
        self.criteria = {
            "price": random.integers(5, 40, places).astype(float),
            "stars": random.choice([np.nan, -1, -2, -3, -3, -4.5], places),
            "noise": random.choice([np.nan, 0, 1], places),
        }
        self.by_id = {
            item: {n: None if np.isnan(v) else v for n, v in enumerate(values.tolist())}
            for item, values in self.criteria.items()
        }

    def junctions(self, count):
        return self.random.integers(0, SIDE, (count, 2)) * BLOCK

    def costs(self, origin, limit=np.inf):
        metres = np.abs(self.places - origin).sum(axis=1).tolist()
        return {n: cost for n, cost in enumerate(metres) if cost <= limit}

    def tastes(self, count):
        random = self.random
        chains = [
            tuple(random.permutation(ITEMS)[: random.integers(1, 5)].tolist()) for _ in range(count)
        ]
        return chains, {item: random.uniform(0.01, 2, count).round(2) for item in ITEMS}


def rows_of(selection, origin):
    columns = selection.place, selection.tier, selection.cost, selection.match
    return np.column_stack(columns)[selection.origin == origin]


def assert_same(found, expected):
    np.testing.assert_allclose(found, np.reshape(expected, (-1, 4)), rtol=0, atol=1e-6)
