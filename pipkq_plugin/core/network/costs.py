"""Costs to the k cheapest targets, or between given pairs, by searches that widen as needed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, dijkstra
from scipy.spatial import cKDTree

from ..arrays import (
    Bools,
    CostArray,
    Ints,
    Labels,
    Metres,
    Nodes,
    Rows,
    Space,
    components,
    count_up,
    distinct,
    expand,
    norms,
    offsets,
    pair_keys,
    place_in_run,
    sorted_set,
)
from ..progress import Progress
from .graph import Graph, arc_matrix, arc_tails, keep_arcs
from .rounds import next_nearest
from .search import Block, search

# A first search goes this many times the beeline, and some metres more. Few trips need a second.
DETOUR, DOORSTEP = 1.8, 20.0
WIDENING = (1.5, 1.7, 2.0, 2.0, 2.5)  # from each try to the next; the last is repeated
AIMED_DETOUR = 1.8
WORTH_ROUNDS = 2.0  # sources a target, from which ranking the targets from everywhere is quicker
SEARCHES_A_ROUND = 5  # of the whole network, that take as long as one round
SPARE_ROUNDS = 3  # to see past the targets that tie for the last place
MOST_RANKED = 200_000_000  # rounds times nodes, at 12 bytes each
WORTH_AIMING = 0.5  # searches that together would cover this share of the network


@dataclass(frozen=True)
class Pairs:
    """Costs from rows of a list of sources to nodes."""

    row: Rows
    node: Nodes
    cost: CostArray


@dataclass(frozen=True)
class _Searches:
    """Searches on a matrix, each from a row of it that lies at `space`, and how far to try first.

    The true cost of a trip is its cost on the matrix plus its source's `base`.
    """

    matrix: csr_array
    sources: Nodes
    space: Space
    guess: CostArray
    base: CostArray


def cheapest_targets(
    graph: Graph,
    sources: Nodes,
    weight: Ints,
    k: int,
    max_cost: float,
    progress: Progress,
    precedence: Ints | None = None,
) -> Pairs:
    """Find each source's cheapest nodes until their weights add up to `k`, in no order.

    `weight` and `precedence` have a row for each node. All nodes that tie for the last place are
    listed or, with `precedence`, at least the `k` of them for which that is least.
    """
    targets = np.flatnonzero(weight)
    if not (len(sources) and len(targets)):
        return Pairs(sources[:0], sources[:0], np.empty(0))
    # Rows that reach each other for free are one zone, with one search and one column for them all.
    matrix, zone = _merge_free(graph)
    sample, search_of = distinct(zone[sources])
    rank = count_up(len(targets)) if precedence is None else precedence[targets]
    order = np.argsort(pair_keys(zone[graph.arrival(targets)], rank))
    targets, rank = targets[order], rank[order]
    ends = zone[graph.arrival(targets)]
    within_reach = np.bincount(graph.component, weight)[graph.component[sources[sample]]]
    best = _Best(
        graph=graph,
        weight=np.bincount(ends, weight[targets], matrix.shape[0]).astype(np.int64),
        wanted=np.minimum(within_reach, k).astype(np.int64),
        max_cost=max_cost,
        rank_of=None if precedence is None else lambda zones: rank[np.searchsorted(ends, zones)],
    )

    _find(best, matrix, zone[sources[sample]], sources[sample], targets, ends, progress)
    row, end, cost = (np.concatenate(column) for column in zip(*best.found, strict=True))

    if precedence is not None:
        targets, ends = (each[place_in_run(ends) < k] for each in (targets, ends))
    pair, target = _members(ends, end, matrix.shape[0])
    pair_of, source = _members(search_of, row[pair], len(sample))
    return Pairs(source, targets[target[pair_of]], cost[pair[pair_of]])


def _find(
    best: _Best,
    matrix: csr_array,
    starts: Nodes,
    sources: Nodes,
    targets: Nodes,
    ends: Nodes,
    progress: Progress,
) -> None:
    """Fill `best` in the quickest way. `starts` and the sorted `ends` are rows of the matrix."""
    graph, sites, pending = best.graph, sorted_set(ends), np.flatnonzero(best.wanted)
    k, space, zeros = int(best.wanted.max()), graph.space_of(sources), np.zeros(len(starts))
    rounds = min(k + SPARE_ROUNDS, len(sites))
    may_rank = rounds * matrix.shape[0] <= MOST_RANKED
    if may_rank and len(pending) > WORTH_ROUNDS * len(sites):
        pending = best.take_rounds(matrix, starts, pending, sites, rounds, progress.part(0, 0.9))
        may_rank, progress = False, progress.part(0.9, 1)
    if not len(pending):
        return

    searches = _Searches(matrix, starts, space, zeros.copy(), zeros)
    spots = int(np.ceil(min(k * len(targets) / best.weight.sum(), len(targets))))
    if len(pending) * spots > WORTH_AIMING * len(targets):
        searches = _aimed(graph, searches, targets, ends, spots, best.max_cost)
        pending = pending[np.isfinite(searches.base[pending])]
    else:
        beeline = _to_nth(graph, targets, space[pending], spots)
        searches.guess[pending] = (beeline * DETOUR + DOORSTEP) * graph.rate
    widen = partial(_widen, graph, searches, best.weight > 0, best.max_cost, best.take_block)
    # Where costs have little to do with metres, guesses fail, and each search may flood the roads.
    pending = widen(pending, progress, SEARCHES_A_ROUND * rounds if may_rank else np.inf)
    if len(pending):
        rest = progress.part(1, 1)
        widen(best.take_rounds(matrix, starts, pending, sites, rounds, rest), rest)


@dataclass(frozen=True)
class _Best:
    """Gathers each search's cheapest targets, as triples of arrays: search, matrix row and cost.

    `weight` is for each row of the matrix, and `wanted` for each search. With `rank_of`, many
    targets that tie are thinned to those of least rank.
    """

    graph: Graph
    weight: Ints
    wanted: Ints
    max_cost: float
    rank_of: Callable[[Nodes], Ints] | None
    found: list[tuple[Rows, Nodes, CostArray]] = field(
        default_factory=lambda: [(count_up(0), count_up(0), np.empty(0))]
    )

    def take_block(self, block: Block, rows: Rows, complete: CostArray) -> Bools:
        """Keep the answers that are certain, given the cost up to which each row is `complete`."""
        if not len(block.nodes):
            return np.isinf(complete)
        cost, most = self.graph.rounded(block.cost), int(self.wanted[rows].max())
        count = min(most, cost.shape[1])
        near = np.argpartition(cost, count - 1, axis=1)[:, :count]
        near = np.take_along_axis(near, np.take_along_axis(cost, near, 1).argsort(axis=1), 1)
        weight = self.weight[block.nodes[near]]
        done, bound = self._bound(rows, np.take_along_axis(cost, near, 1), weight, complete)
        chosen = cost <= bound
        if self.rank_of is not None and np.count_nonzero(chosen) > 2 * most * len(rows):
            tied = np.where(cost == bound, self.rank_of(block.nodes), np.inf)
            chosen &= (cost < bound) | (tied <= np.partition(tied, most - 1)[:, most - 1, None])
        row, column = np.nonzero(chosen)
        self.found.append((rows[row], block.nodes[column], cost[row, column]))
        return done

    def take_rounds(
        self,
        matrix: csr_array,
        starts: Nodes,
        pending: Rows,
        sites: Nodes,
        rounds: int,
        progress: Progress,
    ) -> Rows:
        """Rank the sites from everywhere at once. Return the searches whose ties outlast that."""
        limit, starts = float(self.graph.beyond(self.max_cost)), starts[pending]
        ends: list[Nodes] = []
        costs, held = [], np.zeros(len(pending), dtype=np.int64)
        for site, cost in next_nearest(matrix, sites, rounds, limit):
            progress.at(len(ends) / rounds)
            # One more round than it takes to hold enough shows whether the last place is tied.
            is_short = (held < self.wanted[pending]) & np.isfinite(cost[starts])
            ends.append(sites[site[starts]])
            costs.append(self.graph.rounded(cost[starts]))
            held += self.weight[ends[-1]]
            is_tied = (costs[-1] == costs[max(len(costs) - 2, 0)]) & np.isfinite(costs[-1])
            if not is_short.any() and is_tied.sum() * rounds <= len(sites):
                break
        end, cost = np.column_stack(ends), np.column_stack(costs)
        complete = cost[:, -1] if len(ends) < len(sites) else np.full(len(pending), np.inf)
        done, bound = self._bound(
            pending, cost, self.weight[end], complete + self.graph.resolution / 2
        )
        row, column = np.nonzero(cost <= bound)
        self.found.append((pending[row], end[row, column], cost[row, column]))
        return pending[~done]

    def _bound(
        self, rows: Rows, cost: CostArray, weight: Ints, complete: CostArray
    ) -> tuple[Bools, CostArray]:
        """Say which rows of rising costs are done, and as a column the greatest cost to keep."""
        enough = np.cumsum(weight, axis=1) >= self.wanted[rows, None]
        last = np.where(enough[:, -1], cost[np.arange(len(rows)), enough.argmax(axis=1)], np.inf)
        done = self.graph.beyond(last) <= complete
        bound = np.minimum(last, min(self.max_cost, np.finfo(float).max))
        return done, np.where(done, bound, -1)[:, None]


def pair_costs(
    graph: Graph, start: Nodes, end: Nodes, max_cost: float, progress: Progress
) -> CostArray:
    """Return the cost from each start node to its end node; infinite if none within `max_cost`."""
    cost = np.full(len(start), np.inf)
    pairs = np.flatnonzero(_may_reach(graph.with_any_turn, start, end))
    pairs = pairs[np.argsort(start[pairs], kind="stable")]
    sources, first, counts = np.unique(start[pairs], return_index=True, return_counts=True)
    if not len(sources):
        return cost
    space, arrival = graph.space_of(sources), graph.arrival(end)

    def collect(block: Block, rows: Rows, _limits: CostArray) -> Bools:
        row, step = expand(counts[rows])
        pair = pairs[first[rows][row] + step]
        cost[pair] = block.cost_to(row, arrival[pair])
        return np.bincount(row, np.isinf(cost[pair])) == 0

    beeline = norms(np.repeat(space, counts, axis=0) - graph.space_of(end[pairs]))
    guess = (np.maximum.reduceat(beeline, first) * DETOUR + DOORSTEP) * graph.rate
    searches = _Searches(graph.matrix, sources, space, guess, np.zeros(len(sources)))
    is_target = np.bincount(arrival[pairs], minlength=graph.matrix.shape[0]) > 0
    _widen(graph, searches, is_target, max_cost, collect, count_up(len(sources)), progress)
    cost = graph.rounded(cost)
    return np.where(cost <= max_cost, cost, np.inf)


def _merge_free(graph: Graph) -> tuple[csr_array, Labels]:
    """Return the matrix of the zones within which all trips are free, and each row's zone."""
    matrix = graph.matrix
    if graph.forward.all() and graph.backward.all():
        return matrix, count_up(matrix.shape[0])
    tails, heads, free = arc_tails(matrix), matrix.indices, matrix.data == 0
    zone = components(matrix.shape[0], tails[free], heads[free], "strong")
    arcs = np.flatnonzero(zone[tails] != zone[heads])
    tails, heads = zone[tails[arcs]], zone[heads[arcs]]
    return arc_matrix(int(zone.max()) + 1, tails, heads, matrix.data[arcs]), zone


def _members(group: Labels, wanted: Labels, count: int) -> tuple[Rows, Rows]:
    """List the members of each wanted group: the row of `wanted`, and the row of `group`."""
    sizes = np.bincount(group, minlength=count)
    row, step = expand(sizes[wanted])
    return row, np.argsort(group, kind="stable")[offsets(sizes)[wanted[row]] + step]


def _to_nth(graph: Graph, targets: Nodes, points: Space, nth: int) -> Metres:
    """Estimate the beeline from points to their nth nearest target."""
    # That needs only the targets' density, so a sample does where they abound.
    stride = max(min(nth // 4, len(targets) // (20 * len(points) + 1)), nth // 50, 1)
    tree = cKDTree(graph.space_of(targets[::stride]), balanced_tree=False, compact_nodes=False)
    return tree.query(points, [max(nth // stride, 1)], workers=-1)[0][:, 0]


def _aimed(
    graph: Graph, searches: _Searches, targets: Nodes, ends: Nodes, spots: int, max_cost: float
) -> _Searches:
    """Charge each arc only for how far it strays from the cheapest way to any target, as in A*.

    Along a trip to a target the discounts add up to the cost from the source to its nearest one, so
    no ranking changes. But a search no longer spreads round its source on the way to far targets.
    """
    matrix = searches.matrix
    tails, heads = arc_tails(matrix), matrix.indices
    is_symmetric = matrix is graph.matrix and graph.reversed is graph
    inward = matrix if is_symmetric else arc_matrix(matrix.shape[0], heads, tails, matrix.data)
    left, _, nearest = dijkstra(
        inward, indices=ends, min_only=True, return_predecessors=True, limit=graph.beyond(max_cost)
    )
    with np.errstate(invalid="ignore"):
        extra = np.maximum(matrix.data + left[heads] - left[tails], 0)
    aimed = keep_arcs(matrix, np.isfinite(extra) & np.isfinite(left[tails]), extra)
    # The rest of a source's targets lie round its nearest one.
    sample, kind = distinct(nearest[searches.sources])
    nearest = targets[np.searchsorted(ends, nearest[searches.sources[sample]])]
    beeline = _to_nth(graph, targets, graph.space_of(nearest), spots)[kind]
    base, metres = left[searches.sources], beeline * AIMED_DETOUR + DOORSTEP * (spots > 1)
    ties = 2 * (graph.beyond(base) - np.where(np.isinf(base), 0, base))
    return replace(searches, matrix=aimed, guess=metres * graph.rate + ties, base=base)


def _may_reach(graph: Graph, start: Nodes, end: Nodes) -> Bools:
    """Rule out the pairs for which a search would cover the whole network in vain."""
    network = graph.network
    possible = graph.component[start] == graph.component[end]
    if graph.reversed is not graph:
        # Whatever a node downstream of the main roads reaches is downstream of them too.
        main = np.bincount(np.maximum(network.strong_component, 0)).argmax()
        hub = network.tail[np.argmax(network.strong_component == main)]
        downstream = np.zeros(len(graph.node_spot), dtype=bool)
        downstream[breadth_first_order(graph.matrix, hub, return_predecessors=False)] = True
        possible &= downstream[end] | ~downstream[start]
    return possible


def _widen(
    graph: Graph,
    searches: _Searches,
    is_target: Bools,
    max_cost: float,
    collect: Callable[[Block, Rows, CostArray], Bools],
    pending: Rows,
    progress: Progress,
    too_many: float = np.inf,
) -> Rows:
    """Search as far as guessed, and then further, until `collect` is content.

    `collect` gets a block, its rows of the searches, and the true cost up to which each is complete
    (infinite on a last try). Return the searches that are left if `too_many` outlast the usual
    tries.
    """
    matrix, limits, attempt = searches.matrix, searches.guess[pending], 0
    dearest = graph.beyond(
        min(max_cost, float(matrix.data.sum() + searches.base[pending].max(initial=0)))
    )
    horizon = np.maximum(dearest - searches.base, graph.resolution)
    while len(pending):
        limits = np.minimum(limits, horizon[pending])
        done = limits == horizon[pending]
        complete = np.where(done, np.inf, limits + searches.base[pending])
        part = progress.part(1 - 0.4**attempt, 1 - 0.4 ** (attempt + 1))
        sources, space = searches.sources[pending], searches.space[pending]
        for block in search(matrix, sources, space, limits, is_target, part):
            rows = pending[block.rows]
            block.cost[:] += searches.base[rows, None]
            done[block.rows] |= collect(block, rows, complete[block.rows])
        pending, limits = pending[~done], limits[~done]
        limits = limits * WIDENING[min(attempt, len(WIDENING) - 1)]
        attempt += 1
        if attempt >= len(WIDENING) and len(pending):
            if len(pending) > too_many:
                break
            # What is still missing may lie behind a penalty. Skip the costs that no arc has.
            dearer = matrix.data[matrix.data > np.median(limits)]
            limits = np.maximum(limits, np.quantile(dearer, 0.25) if len(dearer) else 0)
    return pending
