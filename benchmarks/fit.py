"""Gain and Trip of the exact query and of `bestplaces`, on tastes that differ by district."""

import argparse
from dataclasses import dataclass, replace

import numpy as np
from osgeo import ogr

from benchmarks.common import load_snapper, name_of, road_files, table, with_error
from pipkq_plugin.core.districts import invent_district_tastes
from pipkq_plugin.core.fit import Yardstick, tastes_of
from pipkq_plugin.core.invented import hide_cells, invent_positions
from pipkq_plugin.core.network.earth import lonlat_to_space
from pipkq_plugin.core.network.network import NOWHERE
from pipkq_plugin.core.pipeline import Query, exact_query
from pipkq_plugin.core.preferences.answers import DISTANCE, Answers
from pipkq_plugin.core.privacy.gate import Gate
from pipkq_plugin.core.privacy.query import query_privately
from pipkq_plugin.core.privacy.records import Records
from pipkq_plugin.core.selection.lookup import look_up_places
from pipkq_plugin.core.selection.select import Order, SelectionOptions
from pipkq_plugin.core.users import Users
from scripts.headless import run_headless

ROWS = ((150, 3000, 3), (300, 10_000, 10), (5000, 10_000, 10))  # places, people, K
SIGNS = {
    "price": 1,
    "review_scores_rating": -1,
    "review_scores_cleanliness": -1,
    "review_scores_location": -1,
}
ITEMS = (*SIGNS, DISTANCE)
COLUMNS = [n for name in ("Exact", "Shuffled", "bestplaces") for n in (f"{name}: gain", "trip")]


@dataclass(frozen=True)
class Case:
    """A query, its people with 30% of their cells blank, and the yardstick of their true tastes."""

    query: Query
    users: Users
    spots: np.ndarray
    yardstick: Yardstick

    def shuffled(self, random):
        """Hand everyone another person's answers. The yardstick keeps their own tastes."""
        answers = self.users.answers.take(random.permutation(len(self.spots)))
        return replace(self, users=replace(self.users, answers=answers))


def read_listings(path):
    """Return the positions in space and the criteria of Inside Airbnb's listings."""
    ogr.UseExceptions()
    source = ogr.Open(str(path))
    features = list(source.GetLayer(0))
    lonlat = np.array([feature.geometry().GetPoint_2D() for feature in features])
    return lonlat_to_space(lonlat), {
        name: sign * np.array([feature[name] for feature in features], dtype=float)
        for name, sign in SIGNS.items()
    }


def make_case(snapper, listings, places, people, k, random):
    """Draw places from the listings, and people around them.

    On roads that are not the listings' own, places get invented positions and keep their values.
    Without listings, the values are invented too.
    """
    network = snapper.network
    if listings is None:
        listings = np.full((places, 3), np.nan), {n: random.uniform(0, 20, places) for n in SIGNS}
    space, criteria = listings
    spots, _ = snapper.attach(space)
    if (spots != NOWHERE).mean() < 0.5:
        space = invent_positions(network, len(space), random, hotspots=8)
        spots, _ = snapper.attach(space)
    usable = np.flatnonzero(spots != NOWHERE)
    chosen = random.choice(usable, places, replace=False)
    criteria = {name: values[chosen] for name, values in criteria.items()}
    query = Query(
        snapper, spots[chosen], criteria, selection=SelectionOptions(k, order=Order.BEST_MATCH)
    )

    homes = space[random.choice(usable, people)] + random.normal(0, 100, (people, 3))
    home_spots, _ = replace(snapper, point_tolerance=np.inf).attach(homes)
    homes = network.space_at(home_spots)
    matters, key = invent_district_tastes(homes, len(ITEMS), random)
    answers = Answers(ITEMS, hide_cells(matters, 0.3, random), key)
    tastes = tastes_of(ITEMS, matters, key)
    yardstick = Yardstick.build(network, query.place_spots, criteria, home_spots, tastes, k)
    return Case(query, Users(homes, answers, np.zeros(people, dtype=bool)), home_spots, yardstick)


def exact_fit(case):
    exact = exact_query(case.query, case.users, case.spots)
    return case.yardstick.judge(exact.choice.selection, exact.membership)


def lookup_fit(case, groups):
    """Judge what each person finds by looking up their own priority from home."""
    query, key = case.query, case.users.answers.declared
    centres = query.snapper.network.frame.to_space(groups.xy)
    found = look_up_places(
        query.snapper,
        query.place_spots,
        query.criteria,
        groups,
        centres,
        case.spots,
        query.selection,
    )
    keys = np.array([ITEMS.index(chain[0]) for chain in groups.chains])
    own = np.flatnonzero(keys[found.group] == key[found.origin])
    question = np.full(len(key), -1)
    question[found.origin[own]] = own
    return case.yardstick.judge(found.selection, question)


def private_groups(case, random):
    gate = Gate(Records(case.users, case.spots), 1.0, lambda: None, random.bytes)
    query = replace(case.query, selection=None)
    return query_privately(gate, query, ITEMS, len(ITEMS))[0].groups


def trial(snapper, listings, row, run):
    random = np.random.default_rng([run, *row])
    case = make_case(snapper, listings, *row, random)
    looked_up = lookup_fit(case, private_groups(case, random))
    fits = exact_fit(case), exact_fit(case.shuffled(random)), looked_up
    return [figure for fit in fits for figure in (fit.gain, fit.trip)]


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*")
    parser.add_argument("--listings", help="Inside Airbnb's listings, in degrees")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--rows", type=int, default=len(ROWS))
    options = parser.parse_args()
    listings = read_listings(options.listings) if options.listings else None
    for path in road_files(options.roads):
        snapper = load_snapper(path)
        table(
            [f"{name_of(path)}: places, people, K", *COLUMNS],
            (
                [
                    ", ".join(f"{n:,}" for n in row),
                    *(
                        with_error(figures, 2)
                        for figures in np.transpose(
                            [trial(snapper, listings, row, run) for run in range(options.runs)]
                        )
                    ),
                ]
                for row in ROWS[: options.rows]
            ),
        )


if __name__ == "__main__":
    run_headless(main)
