"""Check samples of the answers on real road files against the networkx reference."""

import argparse
import math

import numpy as np
import shapely

from benchmarks.bench import groups_of
from benchmarks.common import name_of, road_files, table
from benchmarks.files import CRITERIA, inputs
from benchmarks.timings import for_every_algorithm
from scripts.headless import run_headless
from tests.reference import selection
from tests.reference.network import Network, Road
from tests.reference.voronoi import Owners
from tests.support import coordinates, opened, reproject, rows, run

SAMPLE = 15


def check(roads):
    layer = reproject(opened(roads), "EPSG:4326")
    one_way = "oneway" in layer.fields().names()
    shared = (
        inputs(roads, 1000, 2000)
        | {"MODE": 4, "ORDER": 0}
        | ({"DIRECTION_FIELD": "oneway"} if one_way else {})
    )
    parameters = for_every_algorithm(shared)
    found = {
        name: run(name, ..., **parameters(name)) for name in ("nearest", "voronoi", "exactquery")
    }

    ways = rows(layer, "oneway") if one_way else [None] * layer.featureCount()
    if one_way and "junction" in layer.fields().names():
        implied = ["yes" if kind == "roundabout" else None for kind in rows(layer, "junction")]
        ways = [way or default for way, default in zip(ways, implied, strict=True)]
    shapes = shapely.from_wkb([f.geometry().asWkb().data() for f in layer.getFeatures()])
    lines = [
        Road(list(part.coords), way != "-1", way != "yes")
        for shape, way in zip(shapes, ways, strict=True)
        for part in shapely.get_parts(shape)
    ]
    places = dict(enumerate(coordinates(shared["POIS"]), 1))
    people, groups = coordinates(shared["USERS"]), groups_of(found["exactquery"]["CLUSTERS"])
    chosen = range(0, len(groups), max(len(groups) // SAMPLE, 1))
    network = Network(lines, [*places.values(), *people[:SAMPLE], *(groups[n][0] for n in chosen)])
    owners = Owners(network, places, ties=False)

    ours = [
        row
        for row in rows(found["nearest"]["OUTPUT"], "origin_id", "poi_id", "cost")
        if row[0] <= SAMPLE
    ]
    theirs = [
        (n, *row)
        for n, person in enumerate(people[:SAMPLE], 1)
        for row in network.nearest(person, places, 10)
    ]
    same_places = [row[:2] for row in ours] == [row[:2] for row in theirs]
    worst_cost = max(abs(a[2] - b[2]) for a, b in zip(ours, theirs, strict=True))

    lengths, expected = (
        dict(rows(found["voronoi"]["VORONOI"], "poi_id", "length_m")),
        owners.lengths(),
    )
    worst_cell = max(abs(lengths.get(n, 0) - expected.get(n, 0)) for n in places)

    criteria = {
        name: {n: -value for n, value in rows(shared["POIS"], "fid", name)} for name in CRITERIA
    }
    results, spread, same = (
        rows(found["exactquery"]["RESULTS"], "cluster_id", "poi_id", "tier"),
        selection.spreads(criteria),
        [],
    )
    for n in chosen:
        centre, radius, chain = groups[n]
        costs = selection.candidates(network, owners, places, centre, radius, 50, math.inf)
        best = selection.answer(costs, criteria, spread, chain.split(","), 10, 0.1)
        same.append([row[:2] for row in best] == [row[1:] for row in results if row[0] == n + 1])
    return [
        name_of(roads),
        same_places,
        f"{worst_cost:.3f}",
        f"{worst_cell:.3f}",
        f"{np.sum(same)} of {len(same)}",
    ]


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*")
    header = [
        "Roads",
        "Same nearest places",
        "Worst cost (m)",
        "Worst cell length (m)",
        "Same stage 3 answers",
    ]
    table(header, map(check, road_files(parser.parse_args().roads)))


if __name__ == "__main__":
    run_headless(main)
