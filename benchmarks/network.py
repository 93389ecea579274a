"""The network engine's awkward inputs beside their easy twins, and a generated country.

python -m benchmarks.network ROADS [ROADS ...]
python -m benchmarks.network --country SEGMENTS [SEGMENTS ...] [--algorithm nearest]
"""

import argparse

import geopandas as gpd
import numpy as np
import shapely

from benchmarks.common import FOLDER, name_of, road_files, table
from benchmarks.files import CRITERIA, time_alone, timed
from pipkq_plugin import api
from pipkq_plugin.core.network.earth import lonlat_to_space
from scripts.headless import run_headless

K = 10
BUNCH_RADIUS = 1500
SEGMENTS_A_BLOCK, BLOCKS_A_LINE = 4, 5


def points_near(xy, count, random):
    near = xy[random.integers(len(xy), size=count)] + random.normal(0, 2e-4, (count, 2))
    return gpd.GeoDataFrame(geometry=shapely.points(near), crs=4326)


def invent_turns(network, count, random):
    """Return bans from the middle of a link, over its head, to the middle of one that leaves it."""
    middle = network.xy_at((network.start + network.end) // 2)
    leaving = np.full(network.junction_count, -1)
    leaving[network.tail] = np.arange(len(network.tail))
    link = random.choice(np.flatnonzero(leaving[network.head] >= 0), count)
    corners = middle[link], network.xy_at(network.end[link]), middle[leaving[network.head[link]]]
    return gpd.GeoDataFrame(geometry=shapely.linestrings(np.stack(corners, axis=1)), crs=4326)


def corners(path):
    """Yield the seconds of `api.nearest` on a network that is already built."""
    random, roads = np.random.default_rng(0), gpd.read_file(path, columns=[]).to_crs(4326)
    xy = shapely.get_coordinates(roads.geometry)
    away = lonlat_to_space(xy) - lonlat_to_space(np.median(xy, axis=0, keepdims=True))
    centre = xy[np.linalg.norm(away, axis=1) < BUNCH_RADIUS]
    homes, spread = points_near(xy, 20_000, random), points_near(xy, 500, random)
    plain, dice = api.network(roads), random.random(len(roads))

    def seconds(network, pois=spread, origins=homes, repeats=1):
        return timed(
            lambda: api.nearest(roads=network, pois=pois, origins=origins, k=K).output, repeats
        )[0]

    def priced(share, odd):
        cost = np.where(dice < share, odd, random.random(len(roads)))
        return api.network(roads.assign(cost=cost), strategy="cost_field", cost_field="cost")

    yield "500 places spread out, 20,000 origins", seconds(plain)
    yield "the places within 1.5 km of the centre", seconds(plain, points_near(centre, 500, random))
    yield "55% of the roads cost 999999", seconds(priced(0.55, 999_999))
    yield "90% of the roads cost 0", seconds(priced(0.9, 0))
    turns = invent_turns(plain.network, 2000, random)
    yield "2,000 banned turns", seconds(api.network(roads, turns=turns))
    few = points_near(xy, 1000, random), homes[:10]
    yield "1,000 places, 10 origins", seconds(plain, *few, 5)
    yield "the same from the file", timed(lambda: seconds(gpd.read_file(path, columns=[]), *few))[0]


def country_files(segments):
    """Write a jittered grid of winding streets, a person to 30 segments and a place to 300."""
    paths = {
        name: FOLDER / f"country_{segments}_{name}.gpkg" for name in ("roads", "pois", "users")
    }
    if not paths["users"].exists():
        random = np.random.default_rng(segments)
        side = (
            int((segments / 2 / SEGMENTS_A_BLOCK) ** 0.5 - 1) // BLOCKS_A_LINE * BLOCKS_A_LINE + 1
        )
        grid = np.argwhere(np.ones((side, side))).reshape(side, side, 2)
        corner = (grid + random.uniform(-0.2, 0.2, grid.shape)) * (0.003, 0.002) + (5, 47)
        share, size = (
            np.linspace(0, 1, SEGMENTS_A_BLOCK + 1)[:, None],
            SEGMENTS_A_BLOCK * BLOCKS_A_LINE,
        )
        lines = []
        for rows in (corner, corner.transpose(1, 0, 2)):
            blocks = rows[:, :-1, None] * (1 - share) + rows[:, 1:, None] * share
            blocks[:, :, 1:-1] += random.normal(0, 5e-5, blocks[:, :, 1:-1].shape)
            blocks = blocks.reshape(-1, BLOCKS_A_LINE, SEGMENTS_A_BLOCK + 1, 2)
            vertices = np.hstack([blocks[:, :1, 0], blocks[:, :, 1:].reshape(-1, size, 2)])
            lines.append(shapely.linestrings(vertices))
        gpd.GeoDataFrame(geometry=np.concatenate(lines), crs=4326).to_file(
            paths["roads"], SPATIAL_INDEX=False
        )
        places, people = (
            points_near(corner.reshape(-1, 2), segments // n, random) for n in (300, 30)
        )
        places.assign(**{c: random.uniform(0, 20, len(places)) for c in CRITERIA}).to_file(
            paths["pois"]
        )
        answers = {c: random.integers(2, size=len(people)) for c in CRITERIA}
        people.assign(person=np.arange(len(people)), **answers).to_file(paths["users"])
    return {name.upper(): str(path) for name, path in paths.items()}


def country(segments, algorithm):
    files = country_files(segments)
    more = {
        "ORIGINS": files["USERS"],
        "HIGHER_FIELDS": CRITERIA,
        "USER_ID": "person",
        "BUDGET_CAP": 1e9,
    }
    runs = [time_alone(algorithm, files | more | {"K": K}) for _ in range(3)]
    seconds, (_, gigabytes, deaf) = np.median(runs, axis=0)[0], np.max(runs, axis=0)
    return f"`{algorithm}`", f"{segments:,}", f"{seconds:.1f}", f"{gigabytes:.1f}", f"{deaf:.1f}"


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*")
    parser.add_argument("--country", type=int, nargs="+", metavar="SEGMENTS")
    parser.add_argument("--algorithm", default="nearest")
    options = parser.parse_args()
    FOLDER.mkdir(parents=True, exist_ok=True)
    if options.country:
        header = ["Job", "Segments", "Seconds", "GB", "Longest wait for Cancel (s)"]
        table(header, (country(segments, options.algorithm) for segments in options.country))
        return
    paths = road_files(options.roads)
    rows = zip(*(list(corners(path)) for path in paths), strict=True)
    table(
        ["Seconds", *map(name_of, paths)],
        ([row[0][0], *(f"{seconds:.2f}" for _, seconds in row)] for row in rows),
    )


if __name__ == "__main__":
    run_headless(main)
