"""PIPKQ beside its peers, from input files to written GeoPackages."""

import argparse
import math
from importlib.util import find_spec

import numpy as np
import shapely

from benchmarks import peers
from benchmarks.common import name_of, road_files, table
from benchmarks.files import CRITERIA, inputs, time_alone, time_run, timed
from scripts.headless import run_headless
from tests.reference import selection
from tests.reference.network import Network, Road
from tests.reference.voronoi import Owners
from tests.support import ROOT, coordinates, opened, points, reproject, rows, run

K = 10
REPEATS = 5


def cost_table(parameters, count):
    costs = np.full((count, K), np.inf)
    for origin, rank, cost in rows(
        run("nearest", "OUTPUT", **parameters)["OUTPUT"], "origin_id", "rank", "cost"
    ):
        costs[origin - 1, rank - 1] = cost
    return costs


def line(job, ours, peer, theirs, agreement=""):
    return [job, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{theirs / ours:.2f}", agreement]


def in_turn(name, parameters, peer):
    """Return our median seconds and the peer's. They take turns, as the machine's speed drifts."""
    return np.median([(time_run(name, parameters), timed(peer)[0]) for _ in range(REPEATS)], axis=0)


def against_pandarm(job, name, parameters, count):
    if find_spec("pandarm") is None:
        return [job, "", "pandarm is missing", "", "", ""]
    # pandarm needs a search radius. It gets the least that serves 99% of the origins.
    last = cost_table(parameters, count)[:, -1]
    reach = float(np.quantile(last[np.isfinite(last)], 0.99))
    theirs, snapped = peers.pandarm_nearest(parameters, K, reach)
    places, origins = (
        points(*zip(each.real, each.imag, strict=True), crs="EPSG:4326") for each in snapped()
    )
    ours = cost_table(
        parameters | {"POIS": places, "ORIGINS": origins, "FRAGMENT_DISTANCE": 0}, count
    )
    same = np.isclose(np.minimum(ours, reach), theirs, rtol=1e-4, atol=0.1).mean()
    assert same > 0.99, same
    times = in_turn(name, parameters, lambda: peers.pandarm_nearest(parameters, K, reach))
    return line(job, times[0], "pandarm", times[1], f"{same:.2%} of costs")


def against_qgis(job, parameters, count, sample=30):
    graph, each, theirs = peers.qgis_nearest(parameters, K, sample)
    same = np.isclose(
        cost_table(parameters | {"FRAGMENT_DISTANCE": 0}, count)[:sample], theirs, atol=25
    ).mean()
    assert same > 0.9, same
    peer = f"QGIS ({graph:.1f} s + {each:.3f} s an origin)"
    return line(
        job,
        time_run("nearest", parameters, repeats=REPEATS),
        peer,
        graph + each * count,
        f"{same:.1%} within 25 m",
    )


def against_single_nearest(job, peer, parameters, count):
    """These peers find one place an origin, and snap to nodes or streets, so only means compare."""
    if find_spec(peer) is None:
        return [job, "", f"{peer} is missing", "", "", ""]
    ours = cost_table(parameters, count)[:, 0]
    ours = ours[np.isfinite(ours)]
    _, files = peers.projected_files(parameters, "ROADS", "POIS", "ORIGINS")
    seconds, theirs = timed(
        {
            "whitebox_workflows": lambda: peers.whitebox_nearest(*files),
            "cityseer": lambda: peers.cityseer_nearest(*files, np.quantile(ours, 0.99)),
        }[peer]
    )
    metres = theirs if peer == "cityseer" else peers.read(str(theirs)).length
    note = f"mean {ours.mean():.0f} m against its {np.nanmean(metres):.0f} m"
    return line(job, time_run("nearest", parameters, repeats=REPEATS), peer, seconds, note)


def against_grass(job, parameters):
    call = peers.grass_voronoi(parameters)
    if call is None:
        return [job, "", "GRASS is missing", "", "", ""]
    call()
    theirs, ours = (
        peers.grass_lengths(),
        dict(
            rows(
                run("voronoi", "VORONOI", **parameters, FRAGMENT_DISTANCE=0)["VORONOI"],
                "poi_id",
                "length_m",
            )
        ),
    )
    same = sum(min(metres, theirs.get(place, 0)) for place, metres in ours.items()) / sum(
        ours.values()
    )
    assert same > 0.95, same
    times = in_turn("voronoi", parameters, call)
    return line(job, times[0], "GRASS", times[1], f"{same:.1%} of cell lengths")


def against_checkout(job, parameters, checkout):
    """Time this code and another checkout's in turn, each run in a process of its own."""
    outputs = ["CLUSTERS", "RESULTS", "MEMBERS"]
    runs = [
        [time_alone("exactquery", parameters, outputs, root) for root in (ROOT, checkout or ROOT)]
        for _ in range(REPEATS)
    ]
    (ours, gigabytes, _), (theirs, their_gigabytes, _) = np.median(runs, axis=0)
    note = f"{gigabytes:.2f} GB against {their_gigabytes:.2f} GB"
    return line(job, ours, "the other checkout" if checkout else "itself", theirs, note)


def reference_stage_3(parameters, groups):
    """Return a call that answers one group by brute force, given (centre, radius, chain)s."""
    lines = shapely.get_parts(peers.read(parameters["ROADS"]).to_crs(4326).geometry.values)
    layer = opened(parameters["POIS"])
    places = dict(zip(rows(layer, "fid"), coordinates(layer), strict=True))
    criteria = {name: {n: -value for n, value in rows(layer, "fid", name)} for name in CRITERIA}
    network = Network(
        [Road(list(each.coords)) for each in lines],
        [*places.values(), *(group[0] for group in groups)],
    )
    owners, spread = Owners(network, places, ties=False), selection.spreads(criteria)

    def answer(centre, radius, chain, k=K):
        costs = selection.candidates(network, owners, places, centre, radius, 5 * k, math.inf)
        return [
            place
            for place, _, _ in selection.answer(costs, criteria, spread, chain.split(","), k, 0.1)
        ]

    return answer


def groups_of(clusters):
    return [
        (centre, *row)
        for centre, row in zip(
            coordinates(reproject(clusters, "EPSG:4326")),
            rows(clusters, "radius_m", "chain"),
            strict=True,
        )
    ]


def against_reference(job, parameters, sample=25):
    parameters = parameters | {"ORDER": 0}
    found = run("exactquery", "CLUSTERS", "RESULTS", **parameters)
    groups, results = groups_of(found["CLUSTERS"]), rows(found["RESULTS"], "cluster_id", "poi_id")
    chosen = range(0, len(groups), max(len(groups) // sample, 1))
    answer = reference_stage_3(parameters, [groups[n] for n in chosen])
    seconds, theirs = timed(lambda: [answer(*groups[n]) for n in chosen])
    assert theirs == [[place for group, place in results if group == n + 1] for n in chosen]
    peer = f"networkx, stage 3 alone ({len(chosen)} of {len(groups):,} groups)"
    return line(
        job,
        time_run("exactquery", parameters, repeats=REPEATS),
        peer,
        seconds / len(chosen) * len(groups),
        "every answer",
    )


def jobs(city, large, checkout):
    small, big = name_of(city), name_of(large)
    nearest = f"`nearest`: {small}, 10,000 places, 1,000 origins"
    yield lambda: against_pandarm(nearest, "nearest", inputs(city, 10_000, 1000), 1000)
    for peer in ("whitebox_workflows", "cityseer"):
        yield lambda peer=peer: against_single_nearest(
            nearest, peer, inputs(city, 10_000, 1000), 1000
        )
    yield lambda: against_qgis(nearest, inputs(city, 10_000, 1000), 1000)
    yield lambda: against_pandarm(
        f"`nearest`: {big}, 50,000 places, 20,000 origins",
        "nearest",
        inputs(large, 50_000, 20_000),
        20_000,
    )
    yield lambda: against_grass(f"`voronoi`: {small}, 10,000 places", inputs(city, 10_000))
    yield lambda: against_pandarm(
        f"`privatequery`: {big}, 50,000 places, 100,000 users",
        "privatequery",
        inputs(large, 50_000, 100_000),
        100_000,
    )
    for count in (500_000, 2_000_000):
        yield lambda n=count: against_checkout(
            f"`exactquery`: {small}, {n:,} places, 100 users", inputs(city, n), checkout
        )
    yield lambda: against_reference(
        f"`exactquery`: {small}, 10,000 places, 10,000 users", inputs(city, 10_000, 10_000)
    )


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*", help="a city's roads, and perhaps a larger network")
    parser.add_argument("--rows", nargs="+", type=int, help="run only these rows, from 1")
    parser.add_argument("--checkout", help="another version of PIPKQ, for the exact query's rows")
    options = parser.parse_args()
    files = road_files(options.roads, side=260)
    lines = [
        job()
        for row, job in enumerate(jobs(files[0], files[-1], options.checkout), 1)
        if row in (options.rows or [row])
    ]
    table(["Job", "PIPKQ (s)", "Peer", "Peer (s)", "Times faster", "Agreement"], lines)


if __name__ == "__main__":
    run_headless(main)
