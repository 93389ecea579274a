import math
import random

import pytest
from qgis.core import QgsDistanceArea, QgsProcessingContext, QgsProject

from pipkq_plugin.core.network import routes, search
from tests.reference import selection
from tests.reference.towns import DEGREES, town
from tests.reference.voronoi import Owners
from tests.support import coordinates, points, rows, run, sample

SEEDS = range(30)
LIMITS = (420.5, 0.55, 9.5)  # a cut-off in each kind of cost


@pytest.fixture(params=["whole graph", "local subgraphs"])
def either_search(request, monkeypatch):
    """Small towns are searched whole, unless splitting is made to look worthwhile."""
    if request.param == "local subgraphs":
        monkeypatch.setattr(search, "SMALL_WORK", 50)
        monkeypatch.setattr(search, "FEW_SEARCHES", 2)
        monkeypatch.setattr(routes, "VERTICES_AT_ONCE", 100)


def close(value, strategy):
    return pytest.approx(value, abs=(0.01, 2e-5, 1e-3)[strategy])


@pytest.mark.parametrize("seed", SEEDS)
def test_nearest_places_and_routes(seed, either_search):
    made = town(seed, places=(25, 6)[seed % 5 == 0], people=40)
    reference, backwards = made.reference(), seed % 2 == 1
    limit = LIMITS[made.strategy] if seed % 4 == 3 else None
    found = run(
        "nearest",
        ...,
        **made.network_parameters(),
        **made.place_parameters(),
        ORIGINS=points(*made.people, crs=DEGREES),
        K=4,
        TRAVEL=int(backwards),
        MAX_COST=limit,
    )
    expected = [
        (origin, rank, place, close(cost, made.strategy))
        for origin, point in enumerate(made.people, 1)
        for rank, (place, cost) in enumerate(
            reference.nearest(point, made.places, 4, limit or math.inf, backwards), 1
        )
    ]
    assert rows(found["OUTPUT"], "origin_id", "rank", "poi_id", "cost") == expected
    assert rows(found["ROUTES"], "origin_id", "rank", "poi_id", "cost") == expected
    unserved = set(range(1, 41)) - {row[0] for row in expected}
    assert {
        int(n) for layer, n in rows(found["UNMATCHED"], "layer", "source_id") if layer == "ORIGINS"
    } == unserved
    if made.strategy == 0:
        earth = QgsDistanceArea()
        earth.setEllipsoid("EPSG:7030")
        lengths = [earth.measureLength(f.geometry()) for f in found["ROUTES"].getFeatures()]
        assert lengths == [row[3] for row in expected]


@pytest.mark.parametrize("seed", SEEDS)
def test_voronoi_cells(seed):
    made, backwards = town(seed), seed % 2 == 1
    limit = LIMITS[made.strategy] / 3 if seed % 4 > 1 else None
    found = run(
        "voronoi",
        "VORONOI",
        **made.network_parameters(),
        **made.place_parameters(),
        TRAVEL=int(backwards),
        MAX_COST=limit,
    )
    expected = Owners(made.reference(), made.places, backwards).lengths(limit or math.inf)
    assert dict(rows(found["VORONOI"], "poi_id", "length_m")) == pytest.approx(expected, abs=0.02)
    assert max(rows(found["VORONOI"], "max_cost")) <= (limit or math.inf) + 1e-3


@pytest.mark.parametrize("seed", SEEDS)
def test_exact_query_places_and_users_per_cell(seed, either_search):
    made, dice = town(seed, places=45), random.Random(seed)
    k, pool, relaxation = dice.choice([1, 3, 8]), dice.choice([1, 2]), dice.choice([0, 0.1, 0.6])
    limit, order = LIMITS[made.strategy] if seed % 4 == 0 else None, seed // 3 % 3
    found = run(
        "exactquery",
        ...,
        **made.network_parameters(),
        **made.place_parameters(),
        **made.user_parameters(),
        K=k,
        POOL=pool,
        RELAXATION=relaxation,
        MAX_COST=limit,
        ORDER=order,
        GROUP_RADIUS=dice.choice([0, 300, 700]),
    )
    centres = coordinates(found["CLUSTERS"])
    reference = made.reference(*centres)
    owners, spread, expected = Owners(reference, made.places), selection.spreads(made.criteria), []
    groups = rows(found["CLUSTERS"], "cluster_id", "radius_m", "chain", "weights")
    on_road = sum(reference.node[point] is not None for point in made.places.values())
    for centre, (group, radius, names, stored) in zip(centres, groups, strict=True):
        chain, most = names.split(","), limit or math.inf
        if order == 2:
            weights = {item: float(n) for item, n in (e.split("=") for e in stored.split(","))}
            costs = dict(reference.nearest(centre, made.places, len(made.places), most))
            least_reach = 10.0**-reference.decimals
            best = selection.best_matches(
                costs, made.criteria, chain, weights, k, pool, relaxation, on_road, least_reach
            )
        else:
            costs = selection.candidates(
                reference, owners, made.places, centre, radius, pool * k, most
            )
            best = selection.answer(costs, made.criteria, spread, chain, k, relaxation, order)
        expected += [(group, row[0], row[1], close(row[2], made.strategy)) for row in best]
    assert rows(found["RESULTS"], "cluster_id", "poi_id", "tier", "cost") == expected

    owned = [owners.at_node(reference.node[person])[1] for person in made.people]
    for place, users in rows(found["VORONOI"], "poi_id", "users"):
        assert users == owned.count(place)


@pytest.mark.parametrize("strategy", [0, 1])
def test_costs_equal_those_of_qgis(processing, strategy):
    made = town(3 + strategy, people=0)
    network = made.network_parameters()
    junctions = sorted({road.points[0] for road in made.roads[:-2]})
    ends, start = (
        points(*junctions, crs=DEGREES, n=list(range(len(junctions)))),
        junctions[len(junctions) // 2],
    )
    project, context = QgsProject(), QgsProcessingContext()
    project.setCrs(sample(0)["ROADS"].crs())
    project.setEllipsoid("EPSG:7030")
    context.setProject(project)
    native = {
        "INPUT": network["ROADS"],
        "STRATEGY": strategy,
        "SPEED_FIELD": "speed",
        "DIRECTION_FIELD": "oneway",
        "VALUE_FORWARD": "yes",
        "VALUE_BACKWARD": "-1",
        "START_POINT": f"{start[0]},{start[1]} [EPSG:4326]",
        "END_POINTS": ends,
        "OUTPUT": "memory:",
    }
    theirs = rows(
        processing.run("native:shortestpathpointtolayer", native, context=context)["OUTPUT"],
        "n",
        "cost",
    )
    ours = run(
        "nearest",
        "OUTPUT",
        **network | {"FRAGMENT_DISTANCE": 0},
        ORIGINS=points(start, crs=DEGREES),
        POIS=ends,
        POI_ID="n",
        K=99,
    )
    expected = {n: cost * (1, 60)[strategy] for n, cost in theirs if cost is not None}
    assert len(expected) > 20
    assert {n: cost for n, cost in rows(ours["OUTPUT"], "poi_id", "cost") if cost} == pytest.approx(
        expected, rel=1e-4
    )
