"""Experiments 2 to 4: the work of stage 3 against k, places and users, over table 7's ranges."""

import math
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from benchmarks import peers, plots
from benchmarks.common import invent_users, item_names
from benchmarks.files import timed
from pipkq_plugin.core.invented import invent_positions
from pipkq_plugin.core.network import search, targets, voronoi
from pipkq_plugin.core.network.earth import space_to_lonlat
from pipkq_plugin.core.pipeline import Query, choose_places, exact_query
from pipkq_plugin.core.selection import by_tier, candidates, select
from tests.reference import selection
from tests.reference.network import Network, Road
from tests.reference.voronoi import Owners

STEPS = (5, 10, 15, 20, 25, 30, 35)
PLACES = (50_000, 100_000, 500_000, 1_000_000, 1_500_000, 2_000_000)
LARGEST_REFERENCE = 500_000  # networkx needs gigabytes and minutes beyond this
SAMPLE = 3  # groups that each baseline answers; its figures are scaled up to all
METHODS = ("PIPKQ", "Unpruned reference (networkx)", "Plain global skyline")


class Case:
    """Some number of places, with the groups of up to 35 users."""

    def __init__(self, roads, snapper, places):
        random, frame = np.random.default_rng(places), snapper.network.frame
        space = invent_positions(snapper.network, places, random)
        criteria = {name: random.uniform(0, 20, places) for name in item_names(9)[:-1]}
        self.query = Query(snapper, snapper.attach(space)[0], criteria)
        self.groups = {}
        for count in STEPS:
            users, spots, _ = invent_users(snapper, count, 9, np.random.default_rng(count))
            self.groups[count] = exact_query(
                Query(snapper, spots, {}, selection=None), users, spots
            ).groups
        self.centres = {
            n: list(map(tuple, frame.to_lonlat(g.xy[:SAMPLE]).tolist()))
            for n, g in self.groups.items()
        }
        self.reference = None
        if places <= LARGEST_REFERENCE:
            lines = shapely.get_parts(peers.read(roads).to_crs(4326).geometry.values)
            self.places = dict(enumerate(map(tuple, space_to_lonlat(space).tolist())))
            points = [
                *self.places.values(),
                *(point for each in self.centres.values() for point in each),
            ]
            self.reference = Network([Road(list(line.coords)) for line in lines], points)
            self.voronoi_seconds, self.owners = timed(
                lambda: Owners(self.reference, self.places, ties=False)
            )
            self.criteria = {
                name: dict(enumerate(values.tolist())) for name, values in criteria.items()
            }
            self.spread = selection.spreads(self.criteria)

    def measure(self, k, users):
        """Return seconds, vertices visited, candidates a group and agreement, for each method."""
        groups, visited, compared = self.groups[users], [], []
        query = replace(
            self.query, selection=select.SelectionOptions(k, order=select.Order.NEAREST)
        )
        arguments = (
            query,
            query.snapper.network.frame.to_space(groups.xy),
            groups.radius,
            groups.chains,
        )
        seconds, choice = timed(lambda: choose_places(*arguments))
        rank = by_tier.first_by_tier

        def counting(module, name):
            call = getattr(module, name)

            def counted(*given, **options):
                found = call(*given, **options)
                visited.append(np.isfinite(found[0] if isinstance(found, tuple) else found).sum())
                return found

            return patch.object(module, name, counted)

        with (
            counting(search, "dijkstra"),
            counting(voronoi, "dijkstra"),
            counting(candidates, "dijkstra"),
            counting(voronoi, "nearest_sources"),
            counting(targets, "nearest_sources"),
            patch.object(
                by_tier,
                "first_by_tier",
                lambda values, *rest: compared.append(values.shape[1]) or rank(values, *rest),
            ),
        ):
            choose_places(*arguments)
        count, sample = len(groups.size), range(len(self.centres[users]))
        ours = [choice.selection.place[choice.selection.origin == n].tolist() for n in sample]
        slow, skylines = timed(
            lambda: [self._skyline(choice.placed, n, groups.chains[n], k) for n in sample]
        )
        figures = [
            [seconds, sum(visited), np.mean(compared), np.nan],
            [np.nan] * 4,
            [
                slow / len(sample) * count,
                count * len(choice.placed.graph.node_spot),
                len(query.place_spots),
                np.nan,
            ],
        ]
        if self.reference is not None:
            slow, found = timed(
                lambda: [
                    self._brute_force(self.centres[users][n], groups.radius[n], groups.chains[n], k)
                    for n in sample
                ]
            )
            sizes, truth = zip(*found, strict=True)
            figures[1] = [
                self.voronoi_seconds + slow / len(sample) * count,
                (2 * count + 1) * len(self.reference.graph),
                np.mean(sizes),
                100,
            ]
            for row, answers in ((0, ours), (2, skylines)):
                figures[row][3] = 100 * np.mean(
                    [len({*a} & {*b}) / len(b) for a, b in zip(answers, truth, strict=True)]
                )
        return figures

    def _brute_force(self, centre, radius, chain, k):
        costs = selection.candidates(
            self.reference, self.owners, self.places, centre, radius, 5 * k, math.inf
        )
        return len(costs), [
            row[0] for row in selection.answer(costs, self.criteria, self.spread, chain, k, 0.1)
        ]

    def _skyline(self, placed, group, chain, k):
        """Search the whole graph, take the Pareto skyline of all places, and keep its k nearest."""
        cost = dijkstra(placed.graph.matrix, indices=placed.origin_node[group])[placed.place_node]
        values = np.array(
            [cost if item == "distance" else self.query.criteria[item] for item in chain]
        )
        left = np.flatnonzero(np.isfinite(cost))
        left = left[
            np.argsort((values[:, left] / values[:, left].max(axis=1, keepdims=True)).sum(axis=0))
        ]
        values, skyline = values[:, left], []
        while len(left):
            skyline.append(left[0])
            unbeaten = (values < values[:, :1]).any(axis=0)
            left, values = left[unbeaten], values[:, unbeaten]
        return sorted(skyline, key=cost.__getitem__)[:k]


def report(roads, snapper):
    by_places = []
    for places in PLACES:
        case = Case(roads, snapper, places)
        by_places.append(case.measure(10, 10))
        if places == 500_000:
            by_k, by_users = (
                [case.measure(k, 10) for k in STEPS],
                [case.measure(10, users) for users in STEPS],
            )
    measures = (
        "Seconds",
        "Vertices visited",
        "Candidates a group",
        "Agreement with brute force (%)",
    )
    sweeps = (
        ("k", STEPS, by_k),
        ("thousands of places", np.divide(PLACES, 1000), by_places),
        ("users", STEPS, by_users),
    )
    panels = [
        (
            title,
            label,
            xs,
            dict(zip(METHODS, np.array(figures)[:, :, column].T, strict=True)),
            column < 3,
        )
        for label, xs, figures in sweeps
        for column, title in enumerate(measures)
    ]
    plots.report("experiments-2-to-4", panels, 4)
