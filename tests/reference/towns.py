"""Seeded random towns with one-way roads, ties, missing values and places on one spot."""

import importlib
import random
from dataclasses import dataclass

from tests.reference.network import Network, Road

DEGREES = "EPSG:4326"


def _layers():
    """Load QGIS only for the tests that ask for layers."""
    return importlib.import_module("tests.support")


@dataclass
class Town:
    roads: list
    places: dict
    criteria: dict
    people: list
    strategy: int

    def reference(self, *extra):
        decimals = (3, 6, 5)[self.strategy]
        return Network(self.roads, [*self.places.values(), *self.people, *extra], 300, 40, decimals)

    def network_parameters(self):
        way = [
            "no" if r.forward and r.backward else "yes" if r.forward else "-1" for r in self.roads
        ]
        layer = _layers().roads(
            *(road.points for road in self.roads),
            crs=DEGREES,
            oneway=way,
            speed=[0.06 / road.per_metre for road in self.roads],
            toll=[road.whole or 0 for road in self.roads],
        )
        measure = ({}, {"SPEED_FIELD": "speed"}, {"COST_FIELD": "toll"})[self.strategy]
        return {
            "ROADS": layer,
            "DIRECTION_FIELD": "oneway",
            "STRATEGY": self.strategy,
            "POINT_TOLERANCE": 300,
            "FRAGMENT_DISTANCE": 40,
            **measure,
        }

    def place_parameters(self):
        columns = {name: list(values.values()) for name, values in self.criteria.items()}
        columns["stars"] = [None if v is None else -v for v in columns["stars"]]
        layer = _layers().points(
            *self.places.values(), crs=DEGREES, code=list(self.places), **columns
        )
        return {
            "POIS": layer,
            "POI_ID": "code",
            "HIGHER_FIELDS": ["stars"],
            "LOWER_FIELDS": ["price", "noise"],
        }

    def user_parameters(self):
        dice = random.Random(min(self.places))
        cells = {
            name: [dice.choice(["yes", "yes", "no", None]) for _ in self.people]
            for name in (*self.criteria, "distance")
        }
        return {
            "USERS": _layers().points(
                *self.people, crs=DEGREES, who=list(range(len(self.people))), **cells
            ),
            "USER_ID": "who",
        }


def town(seed, side=7, places=25, people=20):
    dice, strategy = random.Random(seed), seed % 3

    def near(x, y, spread):
        return 25 + (x + dice.uniform(-spread, spread)) * 0.002, 60 + (
            y + dice.uniform(-spread, spread)
        ) * 0.001

    def road(line):
        way = dice.random()
        per_metre = 0.06 / dice.choice([30, 50, 50]) if strategy == 1 else 1.0
        whole = dice.choice([0, 2, 3, 3, 4, 6]) if strategy == 2 else None
        return Road(line, way > 0.12, not 0.12 < way < 0.3, per_metre, whole)

    corner = {(x, y): near(x, y, 0.2) for x in range(side) for y in range(side)}
    lines = []
    for (x, y), start in corner.items():
        for dx, dy in ((1, 0), (0, 1)):
            if (x + dx, y + dy) in corner and dice.random() < 0.75:
                line = [start, near(x + dx / 2, y + dy / 2, 0.1), corner[x + dx, y + dy]]
                if dice.random() < 0.3:
                    del line[1]
                if (x + 2 * dx, y + 2 * dy) in corner and dice.random() < 0.2:
                    line.append(corner[x + 2 * dx, y + 2 * dy])
                lines.append(line)
    lines += dice.sample(lines, 3)
    ring = [near(side + x, y, 0.1) for x, y in ((1, 0), (2, 0), (2, 1), (1, 1))]
    lines += [[*ring, ring[0]], [near(2.5, 2.5, 0.05), near(2.5, 2.7, 0.05)]]

    junctions = sorted({line[end] for line in lines for end in (0, -1)})

    def somewhere():
        return (
            dice.choice(junctions)
            if dice.random() < 0.4
            else near(side / 2 + 1, side / 2, side / 2 + 2)
        )

    spots = [somewhere() for _ in range(places - 4)]
    spots += dice.choices(spots, k=4)
    by_id = dict(zip(dice.sample(range(100, 100 + 3 * places), places), spots, strict=True))
    criteria = {
        "stars": {n: dice.choice([None, -1.0, -2.0, -3.0, -3.0, -4.5]) for n in by_id},
        "price": {n: float(dice.randrange(5, 40)) for n in by_id},
        "noise": {n: dice.choice([None, 0.0, 1.0]) for n in by_id},
    }
    return Town(
        [road(line) for line in lines],
        by_id,
        criteria,
        [somewhere() for _ in range(people)],
        strategy,
    )
