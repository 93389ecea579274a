"""How long a private release of many people takes, beside reading and attaching them."""

import argparse
import tempfile
import time
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely

from benchmarks.common import load_snapper, name_of, road_files, table
from pipkq_plugin.core.invented import invent_positions
from pipkq_plugin.core.jobs import private_population
from pipkq_plugin.core.network.earth import space_to_lonlat
from scripts.headless import run_headless

WARDS = 20  # a side


def write_inputs(roads, people, folder):
    """Write invented homes round hubs, and a grid of wards over them."""
    random = np.random.default_rng(0)
    lonlat = space_to_lonlat(invent_positions(load_snapper(roads).network, people, random, 8))
    homes = gpd.GeoDataFrame({"who": random.permutation(people)}, geometry=shapely.points(lonlat))
    homes.set_crs(4326).to_file(folder / "homes.gpkg", SPATIAL_INDEX="NO")
    size = np.ptp(lonlat, axis=0) / WARDS
    corner = lonlat.min(axis=0) + np.indices((WARDS, WARDS)).reshape(2, -1).T * size
    wards = shapely.box(*corner.T, *(corner + size).T)
    gpd.GeoDataFrame(geometry=wards, crs=4326).to_file(folder / "wards.gpkg")


def main(processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*")
    parser.add_argument("--people", type=int, default=1_000_000)
    options = parser.parse_args()
    roads, at_gate, open_gate = road_files(options.roads)[0], [], private_population.open_gate

    def noting_the_time(*arguments):
        opened = open_gate(*arguments)
        at_gate.append(time.perf_counter())
        return opened

    private_population.open_gate = noting_the_time
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(roads, options.people, folder)
        people = {"USERS": str(folder / "homes.gpkg"), "USER_ID": "who", "DATASET_NAME": name}
        seconds = {}
        for job, public in (
            ("privatepopulation", {"ROADS": roads, "MODE": 4}),
            ("privatecounts", {"ZONES": str(folder / "wards.gpkg")}),
        ):
            start = time.perf_counter()
            processing.run(f"pipkq:{job}", people | public | {"OUTPUT": f"{folder / job}.gpkg"})
            seconds[job] = start, time.perf_counter() - start
    reading = at_gate[0] - seconds["privatepopulation"][0]
    table(
        [f"{options.people:,} people on {name_of(roads)}", "Seconds", "Over reading and attaching"],
        [
            ["Reading and attaching", f"{reading:.1f}", ""],
            *([f"`{job}`", f"{s:.1f}", f"{s / reading:.2f}"] for job, (_, s) in seconds.items()),
        ],
    )


if __name__ == "__main__":
    run_headless(main)
