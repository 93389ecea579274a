"""Inputs for the benchmarks: any road file or a generated city, with invented places and people."""

from pathlib import Path

import geopandas as gpd
import numpy as np

from pipkq_plugin import api
from pipkq_plugin.core.invented import hide_cells, invent_positions, invent_preferences
from pipkq_plugin.core.pipeline import Query
from pipkq_plugin.core.preferences.answers import DISTANCE, UNDECLARED, Answers
from pipkq_plugin.core.users import Users
from tests import support

FOLDER = support.ROOT / "build" / "benchmarks"


def road_files(paths, side=150):
    """Return the given road files, or a generated city of side by side junctions."""
    FOLDER.mkdir(parents=True, exist_ok=True)
    if paths:
        return [str(path) for path in paths]
    path = FOLDER / f"generated_{side}.gpkg"
    if not path.exists():
        random = np.random.default_rng(side)
        grid = np.stack(np.meshgrid(range(side), range(side), indexing="ij"), axis=-1)
        corner = (grid + random.uniform(-0.3, 0.3, grid.shape)) * (0.002, 0.001) + (25, 60)
        start = np.concatenate([corner[:-1].reshape(-1, 2), corner[:, :-1].reshape(-1, 2)])
        end = np.concatenate([corner[1:].reshape(-1, 2), corner[:, 1:].reshape(-1, 2)])
        lines = np.stack([start, end], axis=1)[random.random(len(start)) < 0.8]
        support.save(support.roads(*lines, crs="EPSG:4326"), path)
    return [str(path)]


def name_of(roads):
    return Path(roads.split("|")[0]).stem.removesuffix("_roads")


def load_snapper(roads):
    path, _, table = roads.partition("|layername=")
    return api.network(gpd.read_file(path, layer=table or None, columns=[])).snapper


def item_names(items):
    return (*(f"c{n}" for n in range(items - 1)), DISTANCE)


def invent_query(snapper, places, items, random, **options):
    """Return a query whose places have the paper's attributes: random numbers from 0 to 20."""
    spots, _ = snapper.attach(invent_positions(snapper.network, places, random))
    criteria = {name: random.uniform(0, 20, places) for name in item_names(items)[:-1]}
    return Query(snapper, spots, criteria, **options)


def invent_users(snapper, count, items, random, clustered=False, declared=True):
    """Return users with 30% of their cells blank, their spots, and their true preferences."""
    space = invent_positions(snapper.network, count, random, hotspots=8 * clustered)
    matters, priority = invent_preferences(count, items, random)
    keys = priority if declared else np.full(count, UNDECLARED)
    answers = Answers(item_names(items), hide_cells(matters, 0.3, random), keys)
    return Users(space, answers, np.zeros(count, dtype=bool)), snapper.attach(space)[0], matters


def table(header, lines):
    """Print a Markdown table, a line at a time."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header), flush=True)
    for line in lines:
        print("| " + " | ".join(map(str, line)) + " |", flush=True)


def with_error(values, digits=3, percent=False):
    values = np.asarray(values) * (100 if percent else 1)
    error = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0
    return f"{values.mean():.{digits}f} ± {error:.{digits}f}" + ("%" if percent else "")
