"""What privacy costs in accuracy, and how well blanks are filled."""

import argparse
import itertools
from dataclasses import replace

import numpy as np
from scipy.stats import rankdata
from sklearn.cluster import KMeans

from benchmarks import completion
from benchmarks.common import (
    invent_query,
    invent_users,
    load_snapper,
    name_of,
    road_files,
    table,
    with_error,
)
from pipkq_plugin.core import accuracy
from pipkq_plugin.core.grouping.groups import GroupingOptions
from pipkq_plugin.core.network.earth import Plane
from pipkq_plugin.core.pipeline import exact_query, private_query
from pipkq_plugin.core.users import Users
from scripts.headless import run_headless

PLACES = 2000
COLUMNS = [
    "Trip",
    "Score",
    "Size error",
    "mean_m error",
    "In interval",
    "Unserved",
    "Exact over k-means",
    "Over the best of five",
]


def score(query, choice, group, matters):
    """Return each person's mean percentile, on their true criteria, of their group's places."""
    merit = 1 - rankdata(np.column_stack(list(query.criteria.values())), axis=0) / PLACES
    person, place = accuracy.places_of_people(choice, group)
    cares = matters[person, :-1]
    with np.errstate(invalid="ignore"):
        total = np.bincount(person, (merit[place] * cares).sum(axis=1), len(group))
        return total / np.bincount(person, cares.sum(axis=1), len(group))


def ratio(ours, theirs):
    both = np.isfinite(ours) & np.isfinite(theirs)
    return ours[both].mean() / theirs[both].mean()


def k_means_ratios(query, users, spots, exact, trips):
    """Compare with k-means on positions and priorities, for five weights of the priorities."""
    network, keys, items = query.snapper.network, exact.preferences.key, exact.preferences.items
    plane, count, ratios = (
        Plane.at(users.space.mean(axis=0, keepdims=True)),
        len(exact.groups.size),
        [],
    )
    flat = plane.flatten(users.space)
    for weight in (0, 1, 2, 4, 1000):
        features = np.column_stack([flat, np.eye(len(items))[keys] * weight * np.median(trips)])
        model = KMeans(count, n_init=3, random_state=0).fit(features)
        centres, _ = replace(query.snapper, point_tolerance=np.inf).attach(
            plane.lift(model.cluster_centers_[:, :2])
        )
        chains = [
            (items[np.bincount(keys[model.labels_ == n], minlength=1).argmax()],)
            for n in range(count)
        ]
        groups = replace(exact.groups, xy=network.xy_at(centres), chains=chains)
        ratios.append(ratio(trips, accuracy.trips(query.snapper, groups, spots, exact.preferences)))
    return ratios


def trial(snapper, count, epsilon, clustered, declared, run, with_k_means):
    random, items = np.random.default_rng([run, count, clustered]), 5 + run % 4
    query = invent_query(
        snapper,
        PLACES,
        items,
        random,
        grouping=GroupingOptions(smallest=80 / epsilon, enclosing=False),
    )
    users, spots, matters = invent_users(snapper, count, items, random, clustered, declared)
    exact = exact_query(query, users, spots)
    private, choice = private_query(
        query, users, spots, epsilon, lambda: None, random_bytes=random.bytes
    )
    group, metres = accuracy.true_members(private, users, spots)
    errors = accuracy.published_errors(private, group, metres)
    ours, theirs = (
        accuracy.trips(snapper, g, spots, exact.preferences) for g in (private.groups, exact.groups)
    )
    return (
        ratio(ours, theirs),
        ratio(
            score(query, choice, group, matters),
            score(query, exact.choice, exact.membership, matters),
        ),
        np.median(errors.size),
        np.median(errors.mean_distance),
        errors.covered.mean(),
        np.isinf(ours).mean(),
        *(k_means_ratios(query, users, spots, exact, theirs) if with_k_means else []),
    )


def few_users_trial(snapper, clustered, run):
    """Return the trip of 100 users to their private groups, over that to an empty table's."""
    random, items = np.random.default_rng([run, clustered]), 5 + run % 4
    query = invent_query(snapper, 100, items, random, selection=None)
    users, spots, _ = invent_users(snapper, 100, items, random, clustered)
    nobody = Users(users.space[:0], users.answers.take(slice(0)), users.unreadable[:0])
    preferences = exact_query(query, users, spots).preferences
    groups = [
        private_query(query, *u, 1.0, lambda: None, random_bytes=random.bytes)[0].groups
        for u in ((users, spots), (nobody, spots[:0]))
    ]
    return ratio(*(accuracy.trips(snapper, each, spots, preferences) for each in groups))


def summary(trials):
    (trip, merit, *shares), k_means = np.split(np.array(trials).T, [6])
    # The weight that does best on average, then the best weight of each run.
    rivals = [k_means[k_means.mean(axis=1).argmax()], k_means.max(axis=0)] if len(k_means) else []
    return [
        with_error(trip),
        with_error(merit),
        *(with_error(each, 1, percent=True) for each in shares),
        *map(with_error, rivals),
    ]


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--mushroom", help="the gzipped FIMI file, for the completion table")
    parser.add_argument("--only", nargs="+", default=["targets", "few", "range", "completion"])
    options = parser.parse_args()
    snappers = {name_of(path): load_snapper(path) for path in road_files(options.roads)}
    runs, spread = range(options.runs), ("scattered", "clustered")

    if "targets" in options.only:
        cases = itertools.product(snappers, (1000, 10_000), (0, 1), (True, False))
        table(
            ["Roads", "Users", "Spread", "Priority", *COLUMNS],
            (
                [
                    name,
                    f"{count:,}",
                    spread[clustered],
                    "declared" if declared else "inferred",
                    *summary(
                        [
                            trial(snappers[name], count, 1.0, clustered, declared, run, True)
                            for run in runs
                        ]
                    ),
                ]
                for name, count, clustered, declared in cases
            ),
        )
    if "few" in options.only:
        table(
            ["Roads", "Spread", "Trip with 100 users, over that with an empty table"],
            (
                [
                    name,
                    spread[c],
                    with_error([few_users_trial(snappers[name], c, run) for run in runs]),
                ]
                for name in snappers
                for c in (0, 1)
            ),
        )
    if "range" in options.only:
        cases = [*itertools.product((1000, 10_000), (0.1, 0.5, 2.0)), (100_000, 1.0)]
        table(
            ["Roads", "Users", "Epsilon", *COLUMNS[:-2]],
            (
                [
                    name,
                    f"{count:,}",
                    epsilon,
                    *summary(
                        [
                            trial(snapper, count, epsilon, run // 4 % 2, True, run, False)
                            for run in runs
                        ]
                    ),
                ]
                for name, snapper in snappers.items()
                for count, epsilon in cases
            ),
        )
    if "completion" in options.only:
        completion.report(options.runs, options.mushroom)


if __name__ == "__main__":
    run_headless(main)
