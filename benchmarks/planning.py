"""The planning tools: speed beside their peers, the largest job, and how right the answers are."""

import argparse
import math
import re
import zipfile

import numpy as np
import pandas as pd
import shapely
from scipy.sparse.csgraph import shortest_path

from benchmarks import planning_peers as peers
from benchmarks.common import FOLDER, name_of, road_files, table
from benchmarks.files import point_file, time_alone, time_run, timed
from benchmarks.peers import read
from pipkq_plugin import api
from pipkq_plugin.core.planning.siting.goals import least_total_cost
from scripts.headless import run_headless
from tests.reference.network import Network, Road
from tests.support import rows, run

BREAKS = (400, 800, 1200)
REPEATS = 3
# The published least total costs of OR-Library's problems, by their number.
OPTIMA = {1: 5819, 5: 1355, 10: 1255, 13: 4374, 15: 1729, 20: 1789, 25: 1828, 30: 1989, 33: 4700}
AS_DRAWN = 4  # MODE


def trips(roads, origins, places):
    homes, pois = point_file(roads, "users", origins), point_file(roads, "places", places)
    return {"ROADS": roads, "ORIGINS": homes, "POIS": pois}


def frames(files):
    return [read(path) for path in files.values()]


def line(job, ours, peer, theirs, agreement=""):
    return [job, f"{ours:.2f}", peer, f"{theirs:.2f}", f"{theirs / ours:.1f}", agreement]


def matrix_in_files(roads):
    files = trips(roads, 500, 500)
    theirs = timed(lambda: peers.write(peers.routingkit_table(*frames(files))), REPEATS)[0]
    ours = time_run("odmatrix", files, repeats=REPEATS)
    return line("`odmatrix`: 500 by 500", ours, "routingkit-cch", theirs)


def matrix_in_memory(roads):
    lines, homes, pois = frames(trips(roads, 3000, 3000))
    theirs, other = timed(lambda: peers.routingkit_table(lines, homes, pois), REPEATS)
    ours, own = timed(lambda: api.odmatrix(roads=lines, origins=homes, pois=pois).output, REPEATS)
    apart = f"median {(own.cost - other.cost).abs().median():.0f} m apart"
    return line("`odmatrix`: 3,000 by 3,000, in memory", ours, "routingkit-cch", theirs, apart)


def reach(roads):
    files = trips(roads, 100_000, 10_000)
    theirs = timed(lambda: peers.write(peers.pandarm_reach(*frames(files), 1200)), REPEATS)[0]
    ours = time_run("access", files | {"MAX_COST": 1200}, ["OUTPUT"], REPEATS)
    own, other = (np.mean(rows(path, "reach")) for path in (FOLDER / "out_OUTPUT.gpkg", peers.OUT))
    job = "`access`: 100,000 homes, 10,000 places within 1,200 m"
    return line(job, ours, "pandarm", theirs, f"mean {own:.1f} and {other:.1f} places")


def bands(roads, output, mode):
    files = {"ROADS": roads, "POIS": point_file(roads, "places", 100)}
    projected = [str(FOLDER / f"projected_{name}.gpkg") for name in files]
    for frame, path in zip(frames(files), projected, strict=True):
        frame.to_crs(frame.estimate_utm_crs()).reset_index(drop=True).to_file(path)
    theirs = timed(lambda: peers.whitebox_bands(*projected, BREAKS, mode))[0]
    ours = time_run("serviceareas", files | {"BREAKS": "400,800,1200"}, [output], REPEATS)
    return line(
        f"`serviceareas`: 3 bands, 100 places, {output}", ours, "whitebox-workflows", theirs
    )


def siting(roads):
    files = trips(roads, 1000, 100)
    lines, homes, pois = frames(files)
    cost = api.odmatrix(roads=lines, origins=homes, pois=pois).output.cost.to_numpy()
    cost = cost.reshape(1000, 100)[np.isfinite(cost[::100])]
    theirs, best = timed(lambda: peers.spopt_median(cost, 10))
    given = {"ROADS": roads, "ORIGINS": files["ORIGINS"], "CANDIDATES": files["POIS"], "COUNT": 10}
    ours = time_run("choosesites", given, repeats=REPEATS)
    same = math.isclose(run("choosesites", **given)["TOTAL_COST"], best, rel_tol=1e-7)
    job = "`choosesites`: 10 of 100, for 1,000 homes"
    return line(job, ours, "spopt with CBC, on a ready matrix", theirs, "same total" * same)


def speed(roads, chosen):
    jobs = [
        matrix_in_files,
        matrix_in_memory,
        reach,
        lambda roads: bands(roads, "AREAS", "polygons"),
        lambda roads: bands(roads, "LINES", "edges"),
        siting,
    ]
    lines = [job(roads) for row, job in enumerate(jobs, 1) if row in (chosen or [row])]
    table(["Job", "PIPKQ (s)", "Peer", "Peer (s)", "Times faster", "Agreement"], lines)


def large(roads):
    given = {
        "ROADS": roads,
        "ORIGINS": point_file(roads, "users", 100_000, hotspots=8),
        "CANDIDATES": point_file(roads, "places", 2000),
        "COUNT": 20,
    }

    def measure(goal, **more):
        seconds, gigabytes, _ = time_alone("choosesites", given | more)
        page = (FOLDER / "out_REPORT.html").read_text(encoding="utf-8")
        gap = re.search(r"by more than ([\d.]+%)", page)
        return [goal, f"{seconds:.0f}", f"{gigabytes:.1f}", gap[1] if gap else "0"]

    lines = [measure("Least total cost"), measure("Most within 3,000 m", GOAL=1, MAX_COST=3000)]
    table(["20 sites of 2,000, for 100,000 homes", "Seconds", "Peak GB", "Gap to the bound"], lines)


def optima(archive):
    def measure(number):
        with zipfile.ZipFile(archive) as files:
            text = files.read(f"pmed{number}.txt").split()
        (nodes, _, count), *edges = np.array(text, dtype=int).reshape(-1, 3).tolist()
        lengths = np.zeros((nodes, nodes))
        for one, other, length in edges:  # of repeated edges the last counts
            lengths[one - 1, other - 1] = lengths[other - 1, one - 1] = length
        cost, people = shortest_path(lengths), np.ones(nodes)
        seconds, choice = timed(lambda: least_total_cost(cost, people, people * np.inf, count))
        total = cost[:, choice.sites].min(axis=1).sum()
        figures = f"{total / OPTIMA[number] - 1:.2%}", f"{choice.gap:.2%}", f"{seconds:.2f}"
        return [f"pmed{number}", nodes, count, f"{total:,.0f}", *figures]

    header = ["Problem", "Nodes", "Sites", "Total", "Over the optimum", "Gap reported", "Seconds"]
    table(header, map(measure, OPTIMA))


def agreement(roads):
    """Check 2,000 homes and 8 places against networkx and PySAL, with one-way rules if given."""
    path, _, name = roads.partition("|layername=")
    lines = peers.gpd.read_file(path, layer=name or None).to_crs(4326).explode(ignore_index=True)
    ways = lines["oneway"].fillna("no") if "oneway" in lines else pd.Series("no", lines.index)
    lines["oneway"] = ways = ways.where(ways.isin(["yes", "-1"]), "no")
    network = api.network(lines, mode=AS_DRAWN, direction_field="oneway")
    _, homes, pois = frames(trips(roads, 2000, 8))
    random = np.random.default_rng(0)
    homes["people"], pois["beds"] = (
        random.integers(1, 9, len(homes)),
        random.integers(1, 9, len(pois)),
    )
    given = {"roads": network, "origins": homes, "pois": pois}

    drawn = [
        Road(list(shape.coords), way != "-1", way != "yes")
        for shape, way in zip(lines.geometry, ways, strict=True)
    ]
    starts, ends = ([(each.x, each.y) for each in frame.geometry] for frame in (homes, pois))
    reference = Network(drawn, starts + ends)
    to_place = [reference.costs_from(reference.node[end], backwards=True) for end in ends]
    cost = np.array([[each.get(reference.node[xy], np.inf) for each in to_place] for xy in starts])
    matrix = api.odmatrix(**given).output
    own = matrix.cost.fillna(np.inf).to_numpy().reshape(cost.shape)
    assert np.array_equal(np.isinf(own), np.isinf(cost))
    worst_cost = np.abs(own[cost < np.inf] - cost[cost < np.inf]).max()

    limit, worst_score = float(np.median(cost).round()), 0.0
    given |= {"weight_field": "people", "supply_field": "beds", "max_cost": limit}
    for decay, sigma in (("none", None), ("gaussian", limit / 3)):
        pairs = matrix.assign(cost=cost.ravel())
        theirs = peers.pysal_scores(pairs, homes.people, pois.beds, limit, sigma).to_numpy()
        ours = api.access(**given, decay=decay).output.score.fillna(0).to_numpy()
        worst_score = max(worst_score, np.abs(ours - theirs).max() / theirs.max())

    found = api.serviceareas(roads=network, pois=pois, breaks=BREAKS)
    overlap = [
        overlaps(reference, dict(zip(pois.index, to_place, strict=True)), layer, random)
        for layer in (found.lines, found.areas)
    ]
    pooled = [f"{each[:, 0].sum() / each[:, 1].sum():.1%}" for each in overlap]
    worst_band = f"{(overlap[1][:, 0] / overlap[1][:, 1]).min():.1%}"
    valid = found.areas.is_valid.all()
    return [name_of(roads), f"{worst_cost:.3f}", f"{worst_score:.0e}", *pooled, worst_band, valid]


def overlaps(reference, costs, bands, random):
    """Count, for each band, the points of road that are both in it and within it; and either."""

    def position(node):  # a node is a vertex, or a fraction of the way between two
        return node if len(node) == 2 else np.add(node[0], np.subtract(node[1], node[0]) * node[2])

    edges = list(reference.plain.edges(data="metres"))
    ends = np.array([[position(a), position(b)] for a, b, _ in edges])
    prices = np.array(
        [
            [
                reference.graph.get_edge_data(*way, {"cost": np.inf})["cost"]
                for way in ((b, a), (a, b))
            ]
            for a, b, _ in edges
        ]
    )
    metres = np.array([edge[2] for edge in edges])
    edge = np.repeat(np.arange(len(edges)), random.poisson(metres / 5))  # a point every 5 m
    along = random.random((len(edge), 1))
    points = shapely.STRtree(shapely.points(ends[edge, 0] * (1 - along) + ends[edge, 1] * along))
    counts = []
    for place, own in bands.groupby("poi_id"):
        at_ends = np.array([[costs[place].get(node, np.inf) for node in e[:2]] for e in edges])
        cost = (at_ends[edge] + prices[edge] * np.hstack([along, 1 - along])).min(axis=1)
        for band in own.itertuples():
            inside = points.query(band.geometry, "dwithin", 1e-9)
            within = np.flatnonzero((band.from_cost < cost) & (cost <= band.to_cost))
            counts.append([len(np.intersect1d(inside, within)), len(np.union1d(inside, within))])
    return np.array([each for each in counts if each[1]])


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*", help="a city to race the peers on; then as --large")
    parser.add_argument("--rows", nargs="+", type=int, help="only these rows of the race, from 1")
    parser.add_argument("--large", metavar="ROADS", help="choose 20 sites for 100,000 homes")
    parser.add_argument("--optima", metavar="ZIP", help="solve OR-Library's p-median problems")
    parser.add_argument("--agreement", metavar="ROADS", nargs="+", help="check against references")
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if options.roads or not (options.large or options.optima or options.agreement):
        speed(road_files(options.roads)[0], options.rows)
    for roads in filter(None, [*options.roads[1:2], options.large]):
        large(roads)
    if options.optima:
        optima(options.optima)
    if options.agreement:
        header = ["Roads", "Worst cost (m)", "Worst score, of the highest", "Overlap of LINES"]
        header += ["Overlap of AREAS", "Worst band", "All valid"]
        table(header, map(agreement, options.agreement))


if __name__ == "__main__":
    run_headless(main)
