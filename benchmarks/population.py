"""How close the private population and the private counts come, beside other private methods."""

import argparse
import itertools
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
from scipy import stats

from benchmarks import fit, private_peers
from benchmarks.accuracy import PERCENT, RATIO, SHORT, rows_of
from benchmarks.common import load_snapper, name_of, road_files, table
from pipkq_plugin.core.invented import hide_cells, invent_positions, invent_preferences
from pipkq_plugin.core.network.earth import Plane
from pipkq_plugin.core.network.graph import Graph
from pipkq_plugin.core.network.snapping import Snapper
from pipkq_plugin.core.network.voronoi import Voronoi
from pipkq_plugin.core.planning.matrix import cost_matrix
from pipkq_plugin.core.planning.siting.goals import least_total_cost
from pipkq_plugin.core.preferences.answers import UNDECLARED, UNKNOWN, Answers
from pipkq_plugin.core.privacy import noise
from pipkq_plugin.core.privacy.counts import count_in_catchments
from pipkq_plugin.core.privacy.gate import Gate
from pipkq_plugin.core.privacy.population import populate
from pipkq_plugin.core.privacy.records import Records
from pipkq_plugin.core.users import Users
from scripts.headless import run_headless

EPSILON = 1.0
ZONES = 300, 30
PROBES = 1000  # a side: finer than any cell of the peers' grids
SITES, CANDIDATES = 10, 200
ITEMS = 5


@dataclass(frozen=True)
class City:
    """Roads within a square for the peers, and the spot nearest each probe of that square."""

    snapper: Snapper
    plane: Plane
    corner: np.ndarray
    size: np.ndarray
    probes: np.ndarray
    probe_spots: np.ndarray

    @classmethod
    def of(cls, snapper):
        network, snapper = snapper.network, replace(snapper, point_tolerance=np.inf)
        plane = Plane.at(network.space.mean(axis=0, keepdims=True))
        flat = plane.flatten(network.space)
        corner, size = flat.min(axis=0), np.ptp(flat, axis=0)
        probes = (np.indices((PROBES, PROBES)).reshape(2, -1).T + 0.5) / PROBES
        spots, _ = snapper.attach(plane.lift(corner + probes * size))
        return cls(snapper, plane, corner, size, probes, np.asarray(spots))

    def in_square(self, space):
        return np.clip((self.plane.flatten(space) - self.corner) / self.size, 0, 1 - 1e-9)

    def draw(self, listings, count, random, hubs=0):
        """Return points and their spots: along the roads, or about 100 m from listings."""
        if listings is None:
            space = invent_positions(self.snapper.network, count, random, hubs)
        else:
            space = Plane.at(random.choice(listings, count)).lift(random.normal(0, 100, (count, 2)))
        return space, self.snapper.attach(space)[0]

    def zones(self, listings, count, random):
        _, places = self.draw(listings, count, random)
        graph = Graph.through(self.snapper.network, places)
        return Voronoi.around(graph, graph.node_at(places))


def gate_for(space, spots, cells, random):
    items = (*map(str, range(cells.shape[1])), "distance")
    answers = Answers(items, cells, np.full(len(spots), UNDECLARED))
    users = Users(space, answers, np.zeros(len(spots), dtype=bool))
    return Gate(Records(users, spots), EPSILON, lambda: None, random.bytes)


def stand_ins(city, space, spots, random):
    gate = gate_for(space, spots, np.empty((len(spots), 0), dtype=np.int8), random)
    return populate(gate, city.snapper.network, None).crowd.people


def by_zone(owner, count, weight=None):
    return np.bincount(owner + 1, weight, count + 1)[1:]


def zones_trial(city, listings, count, run):
    """Return the summed errors of ours, the adaptive grid and PrivTree, for each set of zones."""
    random = np.random.default_rng([run, count])
    space, spots = city.draw(listings, count, random, hubs=8)
    ours, errors = stand_ins(city, space, spots, random), []
    peers = [
        method(city.in_square(space), city.probes, EPSILON, random)
        for method in (private_peers.adaptive_grid, private_peers.privtree)
    ]
    distinct, probe = np.unique(city.probe_spots, return_inverse=True)
    for zones in ZONES:
        voronoi = city.zones(listings, zones, random)
        true, owner = by_zone(voronoi.at(spots)[0], zones), voronoi.at(distinct)[0][probe]
        found = [by_zone(voronoi.at(ours.spot)[0], zones, ours.weight)]
        found += [np.maximum(by_zone(owner, zones, each), 0) for each in peers]
        errors.append(np.abs(np.array(found) - true).sum(axis=1))
    return errors


def zones_table(homes, options):
    def lines():
        for (labels, *case), count in itertools.product(homes, options.people):
            errors = np.array([zones_trial(*case, count, run) for run in range(options.runs)])
            cells = []
            for ours, grid, tree in errors.transpose(1, 2, 0):
                ratio = ours.mean() / grid.mean()
                error = (ours - ratio * grid).std() / grid.mean() / np.sqrt(options.runs)
                cells += [f"{ours.mean() / count:.1%}", f"{ratio:.3f} ± {error:.3f}"]
                cells.append(f"{tree.mean() / grid.mean():.2f}")
            yield [*labels, f"{count:,}", *cells]

    figures = [name for n in ZONES for name in (f"Error, {n} zones", "Over grid", "PrivTree")]
    table(["Roads", "Homes", "People", *figures], lines())


def sites_trial(city, listings, run):
    """Return the true total trip to sites from stand-ins and from k-means, over the best."""
    random, network = np.random.default_rng(run), city.snapper.network
    space, spots = city.draw(listings, 10_000, random, hubs=8)
    ours = stand_ins(city, space, spots, random)
    _, candidates = city.draw(listings, CANDIDATES, random)
    centres = private_peers.k_means(city.in_square(space), EPSILON, SITES, random)
    main = np.bincount(network.component_at(spots)).argmax()
    candidates = candidates[network.component_at(candidates) == main]
    centres = city.plane.lift(city.corner + centres * city.size)
    centres = city.snapper.attach_within(centres, np.full(SITES, main))
    graph = Graph.through(network, spots, ours.spot, candidates, centres)

    def costs(origins, places):
        return cost_matrix(graph.matrix, graph.node_at(origins), graph.node_at(places))

    def choose(cost, weight):
        return least_total_cost(cost, weight, np.full(len(weight), np.inf), SITES).sites

    spots = spots[network.component_at(spots) == main]
    true = costs(spots, candidates)
    best = true[:, choose(true, np.ones(len(spots)))].min(axis=1).sum()
    private = true[:, choose(costs(ours.spot, candidates), ours.weight)].min(axis=1).sum()
    return private / best, costs(spots, centres).min(axis=1).sum() / best


def sites_table(homes, options):
    header = ["Roads", "Homes", "Private population", "diffprivlib's k-means"]
    table(header, rows_of(homes, sites_trial, options.runs, [RATIO] * 2))


def counts_trial(city, listings, run):
    """Count 10,000 people in 300 zones; then in 30, with their answers to five items."""
    random = np.random.default_rng(run)
    space, spots = city.draw(listings, 10_000, random, hubs=8)
    cells, figures = hide_cells(invent_preferences(len(spots), ITEMS, random)[0], 0.3, random), []
    for zones, asked in zip(ZONES, (0, ITEMS), strict=True):
        voronoi = city.zones(listings, zones, random)
        owner, gate = voronoi.at(spots)[0], gate_for(space, spots, cells[:, :asked], random)
        found = count_in_catchments(gate, voronoi, np.arange(zones), asked)
        figures += _judge(found.people, by_zone(owner, zones))
    yes, known = (
        np.column_stack([by_zone(owner, zones, column) for column in each.T])
        for each in (cells == 1, cells != UNKNOWN)
    )
    return *figures, *_judge(found.shares, yes / np.maximum(known, 1))


def _judge(found, true):
    inside = (found.low <= true) & (true <= found.high)
    return [np.nanmean(np.abs(found.estimate - true)), inside.mean()]


def counts_table(homes, options):
    header = ["Roads", "Homes", "Error, counts alone", "In interval", "Error, with items"]
    header += ["In interval", "Error of a share", "In interval"]
    formats = [SHORT, PERCENT, SHORT, PERCENT, PERCENT, PERCENT]
    table(header, rows_of(homes, counts_trial, options.runs, formats))


def sampler_table(_homes, _options, draws=200_000):
    """Compare our noise with OpenDP's, and with a scale 5% off to show that the test can fail."""
    import opendp.prelude as dp  # noqa: PLC0415

    dp.enable_features("contrib")
    space = dp.vector_domain(dp.atom_domain(T=int)), dp.l1_distance(T=int)

    def line(scale):
        theirs = np.array(dp.m.make_laplace(*space, scale=scale)([0] * draws))
        edges, chances = np.unique(np.quantile(theirs, np.linspace(0.001, 0.999, 50))), []
        for off in (1, 1.05):
            steps = np.full(draws, noise.exact_scale(1, 1 / Fraction(scale * off)))
            ours = noise.discrete_laplace(steps, np.random.default_rng(0).bytes)
            bins = [np.searchsorted(edges, each) for each in (ours, theirs)]
            counts = [np.bincount(each, minlength=len(edges) + 1) for each in bins]
            chances.append(f"{stats.chi2_contingency(counts).pvalue:.2g}")
        return [scale, *chances]

    table(["Scale", "p, same scale", "p, ours 5% wider"], map(line, (0.5, 1.0, 7.3, 400.0)))


TABLES = {
    "counts": counts_table,
    "zones": zones_table,
    "sites": sites_table,
    "sampler": sampler_table,
}


def main(_processing):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("roads", nargs="*")
    parser.add_argument("--listings", help="Inside Airbnb's listings, on the first of the roads")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--people", type=int, nargs="+", default=[2000, 10_000, 50_000])
    parser.add_argument("--only", nargs="+", choices=TABLES, default=list(TABLES))
    options = parser.parse_args()
    cities = {name_of(path): City.of(load_snapper(path)) for path in road_files(options.roads)}
    homes = [([name, "hubs"], city, None) for name, city in cities.items()]
    if options.listings:
        (name, _), city, _ = homes[0]
        homes.append(([name, "listings"], city, fit.read_listings(options.listings)[0]))
    for name in options.only:
        TABLES[name](homes, options)


if __name__ == "__main__":
    run_headless(main)
