"""Tagged towns with bans and barriers, through Processing, against the edge-based reference."""

import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest
import shapely

from tests.reference.restrictions import RestrictedNetwork, invent_restrictions
from tests.reference.towns import DEGREES, town
from tests.support import points, roads, rows, run

# Tags, and how a walker, a cyclist and a driver may use the line: f(orward), r(everse), 2 or -.
TAGGED = {
    '"highway"=>"residential"': "222",
    '"highway"=>"secondary"': "222",
    '"highway"=>"tertiary","oneway"=>"-1"': "2rr",
    '"highway"=>"primary","junction"=>"circular"': "2ff",
    '"highway"=>"service","oneway"=>"yes","oneway:bicycle"=>"no"': "22f",
    '"highway"=>"path"': "22-",
    '"highway"=>"trunk"': "--2",
    '"waterway"=>"canal"': "---",
}


@pytest.mark.parametrize("seed", [0, 3, 6])
@pytest.mark.parametrize("mode", [1, 2, 3])
def test_costs_equal_the_reference(seed, mode, tmp_path):
    made = town(seed, places=8, people=25)
    tags = random.Random(seed).choices(list(TAGGED), [6, 6, 1, 1, 1, 1, 1, 1], k=len(made.roads))
    ways = [TAGGED[each][mode - 1] for each in tags]
    usable = [
        replace(road, forward=way != "r", backward=way != "f", per_metre=1, whole=None)
        for road, way in zip(made.roads, ways, strict=True)
        if way != "-"
    ]
    turns, barriers = invent_restrictions(usable, seed, barriers=3)
    everyone = made.places.values(), made.people
    reference = RestrictedNetwork(usable, [*everyone[0], *everyone[1]], turns, barriers)

    def is_clear(point):
        """A point that attaches right at a barrier could take either side of it."""
        node = reference.node[point] or point
        is_vertex = len(node) == 2
        return not (is_vertex and shapely.dwithin(barriers, shapely.Point(node), 1e-6).any())

    places, people = (list(filter(is_clear, some)) for some in everyone)
    expected = np.full((len(people), len(places)), math.inf)
    for row, person in enumerate(people):
        costs = reference.costs_from(node) if (node := reference.node[person]) is not None else {}
        expected[row] = [costs.get(reference.node[place], math.inf) for place in places]

    mixed = tmp_path / "barriers.geojson"
    features = [{"type": "Feature", "geometry": each.__geo_interface__} for each in barriers]
    mixed.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    kinds = ["only" if turn.only else "no" for turn in turns]
    found = run(
        "nearest",
        "OUTPUT",
        ROADS=roads(*(road.points for road in made.roads), crs=DEGREES, other_tags=tags),
        MODE=mode,
        TURNS=roads(*(turn.line().wkt for turn in turns), crs=DEGREES, Kind=kinds),
        BARRIERS=str(mixed),
        ORIGINS=points(*people, crs=DEGREES),
        POIS=points(*places, crs=DEGREES),
        K=len(places),
        POINT_TOLERANCE=300,
        FRAGMENT_DISTANCE=0,
    )
    ours = np.full_like(expected, math.inf)
    for origin, place, cost in rows(found["OUTPUT"], "origin_id", "poi_id", "cost"):
        ours[origin - 1, place - 1] = cost
    assert np.isfinite(expected).sum() > len(people)
    assert ours == pytest.approx(expected, abs=0.05)
