"""The six experiments of the paper's section 6, with plots."""

import argparse
from dataclasses import replace

import numpy as np

from benchmarks import completion, plots, pruning
from benchmarks.accuracy import run_privately
from benchmarks.common import invent_query, invent_users, load_snapper, road_files
from benchmarks.files import timed
from pipkq_plugin.core import accuracy
from pipkq_plugin.core.grouping.groups import GroupingOptions
from pipkq_plugin.core.invented import hide_cells, invent_preferences
from pipkq_plugin.core.pipeline import exact_query
from pipkq_plugin.core.privacy.allocation import Allocation, group_shares
from pipkq_plugin.core.selection.select import SelectionOptions
from scripts.headless import run_headless

EPSILONS = (0.01, 0.1, 0.5, 1.0)
RUNS = 3


def completion_against_missing_rate(*_):
    """Experiment 1: 100 users and 8 items, the mean of 50 tables."""
    rates, figures = (10, 20, 30, 40, 50, 60, 70), np.zeros((2, len(completion.METHODS), 7))
    for column, rate in enumerate(rates):
        for run in range(50):
            random = np.random.default_rng([rate, run])
            truth, _ = invent_preferences(100, 8, random)
            cells = hide_cells(truth, rate / 100, random)
            for row, method in enumerate(completion.METHODS.values()):
                seconds, filled = timed(lambda method=method, cells=cells: method(cells))
                figures[:, row, column] += (
                    np.array([1000 * seconds, 100 * (filled != truth)[cells < 0].mean()]) / 50
                )
    titles = "Milliseconds", "Blanks filled wrongly (%)"
    panels = [
        (title, "% missing", rates, dict(zip(completion.METHODS, ys, strict=True)), False)
        for title, ys in zip(titles, figures, strict=True)
    ]
    plots.report("experiment-1", panels, 2)


def literal_errors(snapper):
    """Add Laplace(k / eps_j) to the attributes of each group's exact places, as the paper does.

    This is not private, and exists only here, on invented data.
    """
    random = np.random.default_rng(5)
    query = invent_query(snapper, 100_000, 9, random)
    exact = exact_query(query, *invent_users(snapper, 100, 9, random)[:2])
    chosen, items = exact.choice.selection, exact.preferences.items
    values = np.column_stack(list(query.criteria.values()))[chosen.place]
    support = exact.preferences.matters.sum(axis=0)[
        [items.index(chain[0]) for chain in exact.groups.chains]
    ]
    errors = {}
    for allocation in list(Allocation)[1:]:
        shares = np.array(group_shares(allocation, support), dtype=float)[chosen.origin, None]
        noise = [
            random.laplace(0, query.selection.k / (epsilon * shares), (20, *values.shape))
            for epsilon in EPSILONS
        ]
        errors[allocation.name.lower()] = [np.median(np.abs(each) / values) for each in noise]
    return errors


def our_errors(snapper):
    """Return the median relative error of the noisy group sizes, withheld or not."""
    random = np.random.default_rng(5)
    query = invent_query(snapper, 100, 9, random, selection=None)
    users, spots, _ = invent_users(snapper, 100_000, 9, random)

    def error(epsilon, allocation):
        private, _ = run_privately(query, users, spots, epsilon, random, allocation)
        group, _ = accuracy.true_members(private, users, spots)
        size = np.bincount(group[group >= 0], minlength=len(private.keys))
        return np.median(np.abs(private.sizes.estimate - size) / np.maximum(size, 1))

    return {
        each.name.lower(): [np.mean([error(e, each) for _ in range(RUNS)]) for e in EPSILONS]
        for each in (*list(Allocation)[1:], Allocation.PARALLEL)
    }


def error_against_epsilon(_roads, snapper):
    """Experiment 5."""
    panels = [
        (
            "Median relative error: the paper's noise",
            "epsilon",
            EPSILONS,
            literal_errors(snapper),
            True,
        ),
        ("Median relative error: our group sizes", "epsilon", EPSILONS, our_errors(snapper), True),
    ]
    plots.report("experiment-5", panels, 2)


def agreement_against_k(_roads, snapper):
    """Experiment 6: 10,000 users at epsilon 1, against exact groups of 80 or more."""
    ks, series = (5, 10, 15, 20), {}
    for places in (200, 10_000):
        shares = np.zeros(len(ks))
        for run in range(RUNS):
            random = np.random.default_rng([places, run])
            base = invent_query(
                snapper, places, 9, random, grouping=GroupingOptions(smallest=80, enclosing=False)
            )
            users, spots, _ = invent_users(snapper, 10_000, 9, random)
            for column, k in enumerate(ks):
                query = replace(base, selection=SelectionOptions(k))
                exact = exact_query(query, users, spots)
                private, choice = run_privately(query, users, spots, 1.0, random)
                group, _ = accuracy.true_members(private, users, spots)
                shares[column] += (
                    100 * accuracy.agreement(exact.choice, exact.membership, choice, group) / RUNS
                )
        series[f"{places:,} places"] = shares
    plots.report(
        "experiment-6", [("Exact places kept by the private query (%)", "k", ks, series, False)], 1
    )


def main(_processing):
    parts = {
        1: completion_against_missing_rate,
        2: pruning.report,
        5: error_against_epsilon,
        6: agreement_against_k,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="?")
    parser.add_argument("--only", nargs="+", type=int, choices=parts, help="2 stands for 2 to 4")
    options = parser.parse_args()
    [roads] = road_files([options.roads] if options.roads else [], side=220)
    snapper = load_snapper(roads)
    for number in options.only or parts:
        parts[number](roads, snapper)


if __name__ == "__main__":
    run_headless(main)
