"""Time every algorithm and output through every interface, and how time and memory grow."""

import argparse
import time

import geopandas as gpd
import numpy as np

from benchmarks.alone import Watch
from benchmarks.common import FOLDER, name_of, road_files, table
from benchmarks.files import CRITERIA, inputs, output_files, time_alone, time_run, timed
from benchmarks.interfaces import (
    through_a_model,
    through_dialogs,
    through_qgis_process,
    through_the_api,
)
from pipkq_plugin import api
from scripts.headless import run_headless
from tests import support

MODEL = "Three stages (confidential)"
# The rows that the algorithms for a party, a ward or a few places get.
PARTY, FEW = 5, {"ORIGINS": 200, "POIS": 50}
JOBS = [
    ("nearest", None),
    ("nearest", ["ROUTES"]),
    ("voronoi", None),
    ("voronoi", ["VORONOI_AREAS"]),
    ("exactquery", None),
    ("exactquery", ["ROUTES"]),
    ("exactquery", ["CLUSTER_AREAS"]),
    ("privatequery", None),
    ("privatequery", ["CLUSTER_AREAS"]),
    ("privatequery", ["PAGE"]),
    ("completepreferences", ["OUTPUT", "RULES"]),
    ("clusterusers", None),
    ("selectplaces", None),
    ("bestplaces", None),
    ("meetingplace", None),
    ("preparenetwork", None),
    ("odmatrix", None),
    ("serviceareas", None),
    ("access", None),
    ("choosesites", None),
    ("privatecounts", None),
    ("privatepopulation", None),
    ("protectplaces", None),
    ("checkinputs", None),
    ("previewprivacy", None),
]


def for_every_algorithm(parameters):
    """Return a function that gives each algorithm its parameters, with earlier stages run."""
    criteria = parameters["HIGHER_FIELDS"] + parameters.get("LOWER_FIELDS", [])
    parameters = {
        "ORIGINS": parameters["USERS"],
        "PREFERENCE_FIELDS": criteria,
        "BOUNDS": [criteria[0], 0, 20],
        "BUDGET_CAP": 1e9,
    } | parameters
    completed = support.run(
        "completepreferences", **parameters, OUTPUT=str(FOLDER / "completed.gpkg")
    )["OUTPUT"]
    groups = support.run(
        "clusterusers", **parameters | {"USERS": completed}, CLUSTERS=str(FOLDER / "groups.gpkg")
    )["CLUSTERS"]
    few = {name: f"{parameters[name]}|subset=fid <= {n}" for name, n in FEW.items()}
    # By car, somebody may live on a one-way stub that leaves the map.
    served = support.run("nearest", "OUTPUT", **parameters | {"K": 1})["OUTPUT"]
    party = tuple(support.rows(served, "origin_id")[:PARTY])
    own = {
        "clusterusers": {"USERS": completed},
        "selectplaces": {"CLUSTERS": groups},
        "bestplaces": {"CLUSTERS": groups, "ORIGINS": few["ORIGINS"]},
        "meetingplace": {"USERS": f"{parameters['USERS']}|subset=fid IN {party}"},
        "odmatrix": {"POIS": few["POIS"]},
        "serviceareas": {"POIS": few["POIS"]},
        "access": {"MAX_COST": 10 if parameters.get("STRATEGY") else 1000},
        "choosesites": {"POIS": None},
    }
    return lambda name: parameters | own.get(name, {})


def sample_files():
    names = {name: str(FOLDER / f"sample_{name}.gpkg") for name in ("ROADS", "POIS", "USERS")}
    return support.run("sampledata", **names) | support.QUERY


def wide(files):
    cases = {"sample": sample_files()}
    for number, roads in enumerate(files):
        tags = {"MODE": 3, "STRATEGY": 1}
        tags = tags if "maxspeed" in support.opened(roads).fields().names() else {}
        for places, hotspots in ((50, 8 * (number % 2)), (20_000, 8 * (1 - number % 2))):
            label = (
                f"{name_of(roads)}{' (by car)' * bool(tags)}, {places:,} places, "
                f"{'clustered' if hotspots else 'scattered'}"
            )
            cases[label] = inputs(roads, places, 10_000, hotspots) | tags
    seconds, deaf = {}, {}
    for label, case in cases.items():
        parameters = for_every_algorithm(case)
        for name, outputs in JOBS:
            watch = Watch()
            seconds[label, name, str(outputs)] = time_run(
                name, parameters(name) | {"log": watch}, outputs
            )
            deaf[label] = max(
                deaf.get(label, 0), np.diff([*watch.times, time.perf_counter()]).max()
            )
    lines = [
        [
            f"`{name}` {' '.join(outputs or [])}",
            *(f"{seconds[label, name, str(outputs)]:.2f}" for label in cases),
        ]
        for name, outputs in JOBS
    ]
    table(
        ["Seconds", *cases],
        [*lines, ["Longest wait for Cancel", *(f"{deaf[label]:.2f}" for label in cases)]],
    )


def every_interface(roads):
    """Run each algorithm, with its default outputs, through all five interfaces."""
    parameters = for_every_algorithm(inputs(roads, 2000, 20_000, hotspots=8))
    jobs = {name: parameters(name) for name, _ in JOBS}
    written = {name: given | output_files(name) for name, given in jobs.items()}
    desktop = dict(zip(jobs, through_dialogs(written.items()), strict=True))

    def line(name):
        seconds = [way(name, jobs[name]) for way in (time_run, through_the_api, through_a_model)]
        seconds.append(through_qgis_process(name, written[name]))
        seconds += [desktop[name]["seconds"], desktop[name]["cancel"]]
        return [f"`{name}`", *(f"{each:.1f}" for each in seconds)]

    ways = ["processing.run", "API", "Model", "qgis_process", "Dialog", "Slowest Cancel"]
    table(["Seconds", *ways], map(line, jobs))


def interfaces(roads):
    large = inputs(roads, 50_000, 100_000) | {"PREFERENCE_FIELDS": CRITERIA}
    sample = sample_files() | {"BUDGET_CAP": 1e9}
    jobs = [("sample", "privatequery", sample, None)] + [
        (name_of(roads), name, large, outputs)
        for name, outputs in (
            ("nearest", None),
            ("voronoi", ["VORONOI", "VORONOI_AREAS"]),
            ("privatequery", None),
            ("exactquery", None),
            (MODEL, None),
        )
    ]
    jobs = [
        (label, name, parameters | output_files(name, outputs), outputs)
        for label, name, parameters, outputs in jobs
    ]
    desktop = through_dialogs(job[1:3] for job in jobs)
    table(
        [
            "Job",
            "processing.run",
            "qgis_process",
            "Dialog",
            "Longest freeze",
            "Bar still for",
            "Slowest Cancel",
        ],
        (
            [
                f"`{name}`, {label}",
                *(
                    f"{each:.1f}"
                    for each in (
                        time_run(name, parameters, outputs),
                        through_qgis_process(name, parameters),
                        *seen.values(),
                    )
                ),
            ]
            for (label, name, parameters, outputs), seen in zip(jobs, desktop, strict=True)
        ),
    )


def reusing_a_network(roads):
    """Time a small query from the file, and on a network that is already built."""
    files = inputs(roads, 500, 100)
    places, origins = (gpd.read_file(files[name]) for name in ("POIS", "ORIGINS"))

    def nearest(network):
        return api.nearest(roads=network, pois=places, origins=origins, k=3).output

    def from_the_file():
        return nearest(gpd.read_file(roads, use_arrow=True))

    built = api.network(gpd.read_file(roads, use_arrow=True))
    fresh, reused = (timed(call, 5)[0] for call in (from_the_file, lambda: nearest(built)))
    table(
        ["`api.nearest`: 500 places, 100 origins", "From the file", "Network built", "Share"],
        [[name_of(roads), f"{fresh:.2f}", f"{reused:.3f}", f"{reused / fresh:.0%}"]],
    )


def growth():
    """The input that grows is large to begin with, so that fixed costs do not hide its share."""
    [town], [city], [region] = (road_files([], side) for side in (100, 316, 1000))
    steps = {
        "users, to 500,000": ((town, 5000, 50_000), (town, 5000, 500_000)),
        "places, to 1,000,000": ((town, 100_000, 1000), (town, 1_000_000, 1000)),
        "roads, to 1,600,000": ((city, 5000, 5000), (region, 5000, 5000)),
    }

    def ratios(name, small, large):
        seconds, memory, _ = np.divide(
            time_alone(name, inputs(*large)), time_alone(name, inputs(*small))
        )
        return f"{seconds:.1f}, {memory:.1f}"

    names = ("nearest", "voronoi", "exactquery", "privatequery")
    table(
        ["Ten times the", *(f"`{name}`: time, memory" for name in names)],
        ([what, *(ratios(name, *step) for name in names)] for what, step in steps.items()),
    )


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*", help="the last one also goes through each interface")
    parser.add_argument("--only", nargs="+", default="wide every interfaces api growth".split())
    options = parser.parse_args()
    files = road_files(options.roads)
    for name, part in (
        ("wide", lambda: wide(files)),
        ("every", lambda: every_interface(files[0])),
        ("interfaces", lambda: interfaces(files[-1])),
        ("api", lambda: reusing_a_network(files[-1])),
        ("growth", growth),
    ):
        if name in options.only:
            part()


if __name__ == "__main__":
    run_headless(main)
