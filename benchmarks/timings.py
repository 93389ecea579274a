"""Time every algorithm and output through every interface, and how time and memory grow."""

import argparse
import json
import os
import shutil
import subprocess
import time

import geopandas as gpd
import numpy as np

from benchmarks.alone import Watch
from benchmarks.common import FOLDER, name_of, road_files, table
from benchmarks.files import CRITERIA, inputs, output_files, time_alone, time_run, timed
from pipkq_plugin import api
from scripts import package
from scripts.headless import run_headless
from tests import support
from tests.desktop.launch import launch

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


def through_qgis_process(name, parameters):
    environment = os.environ | {"QGIS_CUSTOM_CONFIG_PATH": str(FOLDER / "config")}
    plugins = FOLDER / "config/profiles/default/python/plugins"
    shutil.unpack_archive(package.build_zip(FOLDER, {}), plugins)
    subprocess.run(
        ["qgis_process", "plugins", "enable", package.PACKAGE],
        env=environment,
        capture_output=True,
        check=False,
    )
    command, text = (
        ["qgis_process", "run", f"pipkq:{name}", "-"],
        json.dumps({"inputs": parameters}),
    )
    return timed(
        lambda: subprocess.run(
            command, input=text, env=environment, text=True, capture_output=True, check=True
        )
    )[0]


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
    desktop = launch(
        FOLDER / "desktop",
        "stopwatch.py",
        3000,
        jobs=[(name, parameters, (0.1, 0.3, 0.5, 0.7, 0.85)) for _, name, parameters, _ in jobs],
    )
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
            for (label, name, parameters, outputs), seen in zip(jobs, desktop["runs"], strict=True)
        ),
    )


def through_the_api(roads):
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
    parser.add_argument("--only", nargs="+", default=["wide", "interfaces", "api", "growth"])
    options = parser.parse_args()
    files = road_files(options.roads)
    for name, part in (
        ("wide", lambda: wide(files)),
        ("interfaces", lambda: interfaces(files[-1])),
        ("api", lambda: through_the_api(files[-1])),
        ("growth", growth),
    ):
        if name in options.only:
            part()


if __name__ == "__main__":
    run_headless(main)
