"""Stage 3 with very many candidates: each slow corner beside its easy twin, in CPU seconds."""

import argparse
import time
from dataclasses import replace

import numpy as np

from benchmarks.common import invent_query, invent_users, load_snapper, road_files, table
from pipkq_plugin.core.pipeline import exact_query
from pipkq_plugin.core.selection.select import SelectionOptions


def seconds(query, users, spots):
    start = time.process_time()
    exact_query(query, users, spots)
    return time.process_time() - start


def long_lists(snapper, random, people):
    """One criterion, 100,000 places and POOL 100. The twin is four times K = 250."""
    query = invent_query(snapper, 100_000, 2, random)
    users, spots, _ = invent_users(snapper, people, 2, random)
    short, long = (
        seconds(replace(query, selection=SelectionOptions(k, 100)), users, spots)
        for k in (250, 1000)
    )
    return f"K = 1,000 with one criterion, {people:,} users", long, 4 * short


def one_spot(snapper, random, people):
    """Nine items. The twin has the same places spread out."""
    spread = invent_query(snapper, 50_000, 9, random)
    heaped = replace(spread, place_spots=np.full_like(spread.place_spots, spread.place_spots[0]))
    users, spots, _ = invent_users(snapper, people, 9, random)
    times = (seconds(query, users, spots) for query in (heaped, spread))
    return f"50,000 places on one spot, {people:,} users", *times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="?")
    parser.add_argument("--users", type=int, default=100_000, help="for the places on one spot")
    options = parser.parse_args()
    snapper = load_snapper(road_files([options.roads] if options.roads else [])[0])
    random = np.random.default_rng(0)
    found = (case(snapper, random, n) for case, n in ((long_lists, 10), (one_spot, options.users)))
    table(
        ["Exact query", "Seconds", "Its twin", "Ratio"],
        ([name, f"{ours:.1f}", f"{twin:.1f}", f"{ours / twin:.1f}"] for name, ours, twin in found),
    )


if __name__ == "__main__":
    main()
