"""What privacy costs the private query, and how well blanks are filled."""

import argparse
import itertools
from dataclasses import replace

import numpy as np

from benchmarks import fit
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
from pipkq_plugin.core.invented import hide_cells, invent_positions
from pipkq_plugin.core.network.earth import Plane
from pipkq_plugin.core.pipeline import exact_query
from pipkq_plugin.core.preferences.answers import UNDECLARED, Answers
from pipkq_plugin.core.privacy.allocation import Allocation
from pipkq_plugin.core.privacy.gate import Gate
from pipkq_plugin.core.privacy.plan import SMALLEST_GROUP
from pipkq_plugin.core.privacy.query import query_privately
from pipkq_plugin.core.privacy.records import Records
from pipkq_plugin.core.users import Users
from scripts.headless import run_headless

PLACES = 300
GROUP_COLUMNS = ["Trip to centre", "Size error", "Size in interval", "mean_m error", "In radius"]


def run_privately(query, users, spots, epsilon, random, allocation=Allocation.PARALLEL):
    """Run with seeded noise, which only a benchmark on invented people may do."""
    answers, gate = users.answers, Gate(Records(users, spots), epsilon, lambda: None, random.bytes)
    declared = bool((answers.declared != UNDECLARED).any())
    return query_privately(gate, query, answers.items, answers.asked, allocation, declared=declared)


def ratio(ours, theirs):
    both = np.isfinite(ours) & np.isfinite(theirs)
    return ours[both].mean() / theirs[both].mean()


def rows_of(cases, trial, runs, formats):
    """Yield each case's labels, then the mean of each of its figures with the standard error."""
    for labels, *arguments in cases:
        figures = np.transpose([trial(*arguments, run) for run in range(runs)])
        yield [
            *labels,
            *(with_error(each, *how) for each, how in zip(figures, formats, strict=True)),
        ]


RATIO, SHORT, PERCENT = (3,), (2,), (1, True)


def fit_trial(snapper, listings, row, run):
    """Gain and Trip. The shuffled run's people stay in the groups that counted them."""
    random, figures = np.random.default_rng([run, *row]), []
    case = fit.make_case(snapper, listings, *row, random)
    for each in (case, case.shuffled(random)):
        private, choice = run_privately(each.query, each.users, each.spots, 1.0, random)
        group, _ = accuracy.true_members(private, each.users, each.spots)
        found = case.yardstick.judge(choice.selection, group)
        figures += [found.gain, found.trip]
    return figures[:3]


def invent_case(snapper, count, epsilon, clustered, declared, run):
    random, items = np.random.default_rng([run, count, clustered]), 5 + run % 4
    grouping = GroupingOptions(smallest=SMALLEST_GROUP / epsilon, enclosing=False)
    query = invent_query(snapper, PLACES, items, random, grouping=grouping, selection=None)
    users, spots, _ = invent_users(snapper, count, items, random, clustered, declared)
    return query, users, spots, random


def k_means_trial(snapper, people, clustered, run):
    """Return the exact groups' trip over that of k-means, for five weights of the priorities."""
    from sklearn.cluster import KMeans  # noqa: PLC0415

    query, users, spots, _ = invent_case(snapper, people, 1.0, clustered, True, run)
    exact = exact_query(query, users, spots)
    trips = accuracy.trips(snapper, exact.groups, spots, exact.preferences)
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


def groups_trial(snapper, count, epsilon, *rest):
    query, users, spots, random = invent_case(snapper, count, epsilon, *rest)
    exact = exact_query(query, users, spots)
    private, choice = run_privately(query, users, spots, epsilon, random)
    group, metres = accuracy.true_members(private, users, spots)
    errors = accuracy.published_errors(private, group, metres)
    trips = (
        accuracy.trips(snapper, each, spots, exact.preferences)
        for each in (private.groups, exact.groups)
    )
    nearest = private.crowd.density.in_zones(choice.voronoi.stretches(), PLACES)
    owner, _ = choice.voronoi.at(spots[spots >= 0])
    true = np.bincount(owner[owner >= 0], minlength=PLACES)
    miss = np.abs(nearest.estimate - true).mean()
    return (
        ratio(*trips),
        np.median(errors.size),
        errors.covered.mean(),
        np.median(errors.mean_distance),
        (metres <= private.groups.radius[group])[group >= 0].mean(),
        miss / true.mean(),
        ((nearest.low <= true) & (true <= nearest.high)).mean(),
        (nearest.high - nearest.low).mean() / 2 / miss,
    )


def east_and_west_trial(snapper, count, run):
    """Everybody puts one item first. The east has one second item, and the west another."""
    random = np.random.default_rng([run, count])
    query = invent_query(snapper, 10, 5, random, selection=None)
    space = invent_positions(snapper.network, count, random, hotspots=8 * (run % 2))
    x = Plane.at(space[:1]).flatten(space)[:, 0]
    second = np.where(x > np.median(x), 1, 2)
    matters = random.random((count, 5)) < np.where(second[:, None] == np.arange(5), 0.85, 0.15)
    matters[:, 0] = True
    items = (*query.criteria, "distance")
    answers = Answers(items, hide_cells(matters, 0.3, random), np.zeros(count, dtype=np.int64))
    users, (spots, _) = Users(space, answers, np.zeros(count, dtype=bool)), snapper.attach(space)

    def right(groups, group):
        """Return the shares of people whose chain starts rightly, and is right to its end."""
        given = [groups.chains[n] if n >= 0 else () for n in group.tolist()]
        pairs = list(zip(given, [(items[0], items[n]) for n in second.tolist()], strict=True))
        return np.mean([(chain[:2] == own, chain == own) for chain, own in pairs], axis=0)

    private, _ = run_privately(query, users, spots, 1.0, random)
    group, _ = accuracy.true_members(private, users, spots)
    grouping = GroupingOptions(smallest=SMALLEST_GROUP, enclosing=False)
    exact = exact_query(replace(query, grouping=grouping), users, spots)
    own = accuracy.chains_of_members(private, users, group)
    same = [ours == theirs for ours, theirs in zip(private.groups.chains, own, strict=True)]
    return (
        *right(private.groups, group),
        *right(exact.groups, exact.membership),
        private.confidence.mean(),
        np.mean(same),
    )


def fit_table(snappers, options):
    listings = fit.read_listings(options.listings) if options.listings else None
    name, snapper = next(iter(snappers.items()))
    cases = [([name, *(f"{n:,}" for n in row)], snapper, listings, row) for row in fit.ROWS]
    header = ["Roads", "Places", "People", "K", "Gain", "Trip", "Gain, shuffled"]
    table(header, rows_of(cases, fit_trial, options.runs, [SHORT] * 3))


def groups_table(snappers, options):
    cases = [
        ([name, f"{count:,}", spread, priority], snappers[name], count, 1.0, hubs, declared)
        for name, count, (hubs, spread), (declared, priority) in itertools.product(
            snappers,
            options.people,
            enumerate(("even", "hubs")),
            ((True, "declared"), (False, "inferred")),
        )
    ]
    _groups(["Roads", "People", "Homes", "Priority"], cases, options.runs)


def epsilons_table(snappers, options):
    name, snapper = next(iter(snappers.items()))
    cases = [
        ([name, f"{count:,}", epsilon], snapper, count, epsilon, True, True)
        for count, epsilon in ((1000, 0.5), (1000, 2.0), (10_000, 0.1), (10_000, 0.5))
    ]
    _groups(["Roads", "People", "Epsilon"], cases, options.runs)


def _groups(labels, cases, runs):
    header = [*labels, *GROUP_COLUMNS, "users error", "users in interval", "Interval over error"]
    table(header, rows_of(cases, groups_trial, runs, [RATIO, *[PERCENT] * 6, (1,)]))


def chains_table(snappers, options):
    cases = [
        ([name, f"{count:,}"], snappers[name], count)
        for name, count in itertools.product(snappers, (2000, 10_000))
    ]
    header = ["Roads", "People", "Right second", "Right chain", "Exact: second", "Exact: chain"]
    header += ["Mean confidence", "Members' own chain"]
    table(header, rows_of(cases, east_and_west_trial, options.runs, [PERCENT] * 6))


def k_means_table(snappers, options):
    def line(name, people, hubs):
        runs = range(options.runs)
        ratios = np.transpose([k_means_trial(snappers[name], people, hubs, run) for run in runs])
        # The weight that does best on average, then the best weight of each run.
        rivals = ratios[ratios.mean(axis=1).argmax()], ratios.max(axis=0)
        return [name, f"{people:,}", ("even", "hubs")[hubs], *map(with_error, rivals)]

    cases = itertools.product(snappers, options.people, (0, 1))
    header = ["Roads", "People", "Homes", "Exact over k-means", "Over the best of five"]
    table(header, itertools.starmap(line, cases))


def completion_table(_snappers, options):
    from benchmarks import completion  # noqa: PLC0415 (it needs scikit-learn)

    completion.report(options.runs, options.mushroom)


TABLES = {
    "fit": fit_table,
    "chains": chains_table,
    "groups": groups_table,
    "epsilons": epsilons_table,
    "kmeans": k_means_table,
    "completion": completion_table,
}


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--people", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--listings", help="Inside Airbnb's listings, in degrees")
    parser.add_argument("--mushroom", help="the gzipped FIMI file, for the completion table")
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    options = parser.parse_args()
    snappers = {name_of(path): load_snapper(path) for path in road_files(options.roads)}
    for name in options.only:
        TABLES[name](snappers, options)


if __name__ == "__main__":
    run_headless(main)
