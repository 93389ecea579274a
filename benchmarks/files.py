"""Input files for the timed runs, and the timing itself."""

import json
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import geopandas as gpd
import numpy as np

from benchmarks.common import FOLDER, load_snapper, name_of
from pipkq_plugin.core.invented import hide_cells, invent_positions, invent_preferences
from pipkq_plugin.core.network.earth import space_to_lonlat
from tests.support import ROOT, algorithm, run

CRITERIA = [f"c{n}" for n in range(8)]
SUFFIXES = {"REPORT": "html", "PAGE": "pdf"}
snapper_of = cache(load_snapper)


def point_file(roads, kind, count, hotspots=0):
    """Return a GeoPackage of invented places (8 attributes from 0 to 20) or users (30% blank)."""
    path = FOLDER / f"{name_of(roads)}_{kind}_{count}_{hotspots}.gpkg"
    if not path.exists():
        random = np.random.default_rng([count, len(kind)])
        lon, lat = space_to_lonlat(
            invent_positions(snapper_of(roads).network, count, random, hotspots)
        ).T
        if kind == "places":
            columns = {name: random.uniform(0, 20, count) for name in CRITERIA}
        else:
            cells = hide_cells(invent_preferences(count, 9, random)[0], 0.3, random)
            columns = dict(
                zip([*CRITERIA, "distance"], np.array(["no", "yes", None])[cells.T], strict=True)
            )
            columns["person"] = np.arange(count)
        gpd.GeoDataFrame(columns, geometry=gpd.points_from_xy(lon, lat), crs=4326).to_file(path)
    return str(path)


def inputs(roads, places, users=100, hotspots=0):
    """Return parameters that suit the queries, nearest and voronoi."""
    people = point_file(roads, "users", users, hotspots)
    return {
        "ROADS": roads,
        "POIS": point_file(roads, "places", places),
        "USERS": people,
        "ORIGINS": people,
        "HIGHER_FIELDS": CRITERIA,
        "USER_ID": "person",
        "BUDGET_CAP": 1e9,
    }


def output_files(name, outputs=None):
    """Return a path for the given outputs, or for those that are on by default."""
    chosen = [
        each.name()
        for each in algorithm(name).destinationParameterDefinitions()
        if each.createByDefault()
    ]
    return {
        each: str(FOLDER / f"out_{each}.{SUFFIXES.get(each, 'gpkg')}") for each in outputs or chosen
    }


def timed(call, repeats=1):
    """Return the median seconds of a call, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


def time_run(name, parameters, outputs=None, repeats=1):
    """Time an algorithm from input files to written GeoPackages."""
    return timed(lambda: run(name, **parameters | output_files(name, outputs)), repeats)[0]


def time_alone(name, parameters, outputs=None, checkout=ROOT):
    """Return the seconds, peak gigabytes and longest wait for Cancel of a run in a new process."""
    job = json.dumps([f"pipkq:{name}", parameters | output_files(name, outputs)])
    paths = os.pathsep.join([str(checkout), os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("alone.py"), job],
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(done.stdout.splitlines()[-1])
