"""The cheapest targets of many sources, in whichever of four ways is quickest.

Floods suit targets that are close by, and plain searches those further off. Aimed ones suit targets
that are bunched. With many sources, or costs that no guess fits, all nodes rank them in rounds.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ..arrays import (
    Bools,
    CostArray,
    Ints,
    Metres,
    Nodes,
    Rows,
    Space,
    count_up,
    distinct,
    order_of,
    place_in_run,
    sorted_set,
)
from ..progress import Progress, map_on_threads
from .floods import Floods, flood
from .graph import Graph, arc_matrix, arc_tails, keep_arcs
from .rounds import next_nearest, trimmed
from .search import Area, Block
from .waves import nearest_sources
from .widening import DETOUR, DOORSTEP, Searches, first_guess, widen

AIMED_DETOUR = 1.8  # times the beeline from the nearest target to the last one wanted
WORTH_ROUNDS = 2.0  # sources a target, from which ranking the targets from everywhere is quicker
FEW_ROUNDS = 50  # with more, searches that guess well are quicker
SEARCHES_A_ROUND = 2
TIE_MARGIN = 2  # resolutions; costs that round alike are closer than this
SPARE_ROUNDS = 3  # to see past the targets that tie for the last place
MOST_RANKED = 200_000_000  # rounds times nodes, at 12 bytes each
NODES_A_TILE, FEWEST_TILES = 150_000, 4
SERVED = 0.99  # the share of the sources that a tile's margin, or a shortened guess, must serve
# Straight streets need shorter guesses. A trial shows that, and pays if so many nodes are at stake.
WORTH_A_TRIAL, TRIAL, LEAST_SHARE = 20_000_000, 60, 0.5
WORTH_AIMING = 8  # times that plain searches would together cover the network
SAMPLE = 1000  # sources and nodes from which that is estimated
USUAL_DETOUR = 1.3


@dataclass(frozen=True)
class Best:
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

    def take_floods(
        self, matrix: csr_array, starts: Nodes, pending: Rows, progress: Progress
    ) -> Rows:
        """Flood from the pending searches. Return those that this way does not settle."""
        limits = np.full(len(pending), self.graph.beyond(self.max_cost))
        floods = Floods(matrix, self.weight, starts[pending], limits, self.wanted[pending])
        is_left = np.ones(len(pending), dtype=bool)
        for found in flood(floods, TIE_MARGIN * self.graph.resolution, progress):
            # A row for each search, with its targets from the cheapest, and then spare cells.
            order = order_of(found.search)
            cell = found.search[order], place_in_run(found.search[order])
            shape = len(found.rows), int(cell[1].max(initial=0)) + 1
            end, cost = np.zeros(shape, dtype=np.int64), np.full(shape, np.inf)
            end[cell], cost[cell] = found.node[order], self.graph.rounded(found.cost[order])
            rising = count_up(len(cost))[:, None], cost.argsort(axis=1)
            done = self._take_ranked(pending[found.rows], end[rising], cost[rising], found.complete)
            is_left[found.rows[done]] = False
        return pending[is_left]

    def take_rounds(self, area: Area, rounds: int, progress: Progress) -> Rows:
        """Rank an area's targets from everywhere at once, as far as its greatest limit.

        Return the searches that this leaves short, or whose ties outlast the rounds.
        """
        limit, pending = float(area.limits.max()), area.rows
        matrix, starts, site_rows = trimmed(area.matrix, area.sources, area.targets)
        sites = np.append(area.nodes[area.targets], 0)  # the last is read for NO_SITE
        ends: list[Nodes] = []
        costs, held = [], np.zeros(len(pending), dtype=np.int64)
        for site, cost in next_nearest(matrix, site_rows, rounds, limit, progress.muted):
            progress.at(len(ends) / rounds)
            # One more round than it takes to hold enough shows whether the last place is tied.
            is_short = (held < self.wanted[pending]) & np.isfinite(cost[starts])
            ends.append(sites[site[starts]])
            costs.append(self.graph.rounded(cost[starts]))
            held += self.weight[ends[-1]]
            is_tied = (costs[-1] == costs[max(len(costs) - 2, 0)]) & np.isfinite(costs[-1])
            if not is_short.any() and is_tied.sum() * rounds <= len(site_rows):
                break
        end, cost = np.column_stack(ends), np.column_stack(costs)
        complete = cost[:, -1] if len(ends) < len(site_rows) else np.full(len(pending), np.inf)
        complete = complete + self.graph.resolution / 2
        if limit < self.graph.beyond(self.max_cost):
            complete = np.minimum(complete, limit)
        return pending[~self._take_ranked(pending, end, cost, complete)]

    def _take_ranked(self, rows: Rows, end: Nodes, cost: CostArray, complete: CostArray) -> Bools:
        """Keep the answers that are certain, from a row of rising costs for each search."""
        done, bound = self._bound(rows, cost, self.weight[end], complete)
        row, column = np.nonzero(cost <= bound)
        self.found.append((rows[row], end[row, column], cost[row, column]))
        return done

    def _bound(
        self, rows: Rows, cost: CostArray, weight: Ints, complete: CostArray
    ) -> tuple[Bools, CostArray]:
        """Say which rows of rising costs are done, and as a column the greatest cost to keep."""
        enough = np.cumsum(weight, axis=1) >= self.wanted[rows, None]
        last = np.where(enough[:, -1], cost[np.arange(len(rows)), enough.argmax(axis=1)], np.inf)
        done = self.graph.beyond(last) <= complete
        bound = np.minimum(last, min(self.max_cost, np.finfo(float).max))
        return done, np.where(done, bound, -1)[:, None]


def find_best(
    best: Best,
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
    # In searches of the whole network. Later rounds take longer, as their lists are longer.
    effort = rounds * (SEARCHES_A_ROUND + rounds / 10)
    may_rank = rounds * matrix.shape[0] <= MOST_RANKED and effort < len(sites)
    spots = int(np.ceil(min(k * len(targets) / best.weight.sum(), len(targets))))

    def area_of(rows: Rows, limit: float) -> Area:
        area = Area.of(matrix, starts[rows], space[rows], np.full(len(rows), limit), sites)
        return replace(area, rows=rows[area.rows])

    horizon = float(graph.beyond(best.max_cost))
    if may_rank and rounds <= FEW_ROUNDS and len(pending) > WORTH_ROUNDS * len(sites):
        part = progress.part(0, 0.9)
        if matrix.shape[0] < FEWEST_TILES * NODES_A_TILE:
            pending, may_rank = best.take_rounds(area_of(pending, horizon), rounds, part), False
        else:
            some = space[pending[:: len(pending) // SAMPLE + 1]]
            guess = np.quantile(first_guess(graph, _to_nth(graph, targets, some, spots)), SERVED)
            pending = _rank_by_tile(
                best, area_of(pending, min(float(guess), horizon)), rounds, part
            )
        progress = progress.part(0.9, 1)
    count, pending = len(pending), best.take_floods(matrix, starts, pending, progress)
    if not len(pending):
        return
    progress = progress.part(1 - len(pending) / count, 1)

    searches = Searches(matrix, starts, space, zeros.copy(), zeros)
    if (
        len(pending) > WORTH_AIMING
        and _plain_work(graph, targets, space[pending], spots) >= WORTH_AIMING
    ):
        searches = _aimed(graph, searches, targets, ends, spots, best.max_cost)
        pending = pending[np.isfinite(searches.base[pending])]
    else:
        beeline = _to_nth(graph, targets, space[pending], spots)
        searches.guess[pending] = first_guess(graph, beeline)
    search_for = partial(widen, graph, searches, best.weight > 0, best.max_cost, best.take_block)
    if len(pending) * spots * len(graph.node_spot) > WORTH_A_TRIAL * len(targets):
        tried, known = pending[:: len(pending) // TRIAL + 1], len(best.found)
        left = search_for(tried, progress.part(0, 0), 0)
        searches.guess[:] *= _needed_share(searches, tried, best.found[known:])
        pending = sorted_set(np.concatenate([pending[~np.isin(pending, tried)], left]))
    # Where costs have little to do with metres, guesses fail, and each search may flood the roads.
    pending = search_for(pending, progress, effort if may_rank else np.inf)
    if len(pending):
        rest = progress.part(1, 1)
        search_for(best.take_rounds(area_of(pending, horizon), rounds, rest), rest)


def _needed_share(
    searches: Searches, tried: Rows, found: list[tuple[Rows, Nodes, CostArray]]
) -> float:
    """Return the share of its guess that would have done for most of the searches in a trial."""
    needed = np.zeros(len(searches.guess))
    for rows, _, cost in found:
        np.maximum.at(needed, rows, cost - searches.base[rows])
    shares = needed[tried] / np.maximum(searches.guess[tried], np.finfo(float).eps)
    return float(np.clip(np.quantile(shares, SERVED), LEAST_SHARE, 1))


def _rank_by_tile(best: Best, whole: Area, rounds: int, progress: Progress) -> Rows:
    """Take rounds on tiles, which fit the processor's cache. Return the searches that are left."""
    aside, left, done = progress.muted, [whole.rows[:0]], 0
    tiles = aside.await_call(lambda: [*whole.tiles(NODES_A_TILE, aside)])
    ranked = map_on_threads(lambda tile: best.take_rounds(tile, rounds, aside), tiles, progress)
    for tile, rows in zip(tiles, ranked, strict=True):
        left.append(rows)
        done += len(tile.rows)
        progress.at(done / len(whole.rows))
    return np.concatenate(left)


def _to_nth(graph: Graph, targets: Nodes, points: Space, nth: int) -> Metres:
    """Estimate the beeline from points to their nth nearest target."""
    # That needs only the targets' density, so a sample does where they abound.
    stride = max(min(nth // 4, len(targets) // (20 * len(points) + 1)), nth // 50, 1)
    tree = cKDTree(graph.space_of(targets[::stride]), balanced_tree=False, compact_nodes=False)
    return tree.query(points, [max(nth // stride, 1)], workers=-1)[0][:, 0]


def _plain_work(graph: Graph, targets: Nodes, sources: Space, spots: int) -> float:
    """Estimate how many times the first plain searches would together cover the network."""
    some, count = sources[:: len(sources) // SAMPLE + 1], len(graph.node_spot)
    nodes = cKDTree(graph.space_of(count_up(count)[:: count // SAMPLE + 1]))
    radius = _to_nth(graph, targets, some, spots) * DETOUR / USUAL_DETOUR
    return len(sources) * nodes.query_ball_point(some, radius, return_length=True).mean() / nodes.n


def _aimed(
    graph: Graph, searches: Searches, targets: Nodes, ends: Nodes, spots: int, max_cost: float
) -> Searches:
    """Charge each arc only for how far it strays from the cheapest way to any target, as in A*.

    Along a trip to a target the discounts add up to the cost from the source to its nearest one, so
    no ranking changes. But a search no longer spreads round its source on the way to far targets.
    """
    matrix = searches.matrix
    tails, heads = arc_tails(matrix), matrix.indices
    is_symmetric = matrix is graph.matrix and graph.reversed is graph
    inward = matrix if is_symmetric else arc_matrix(matrix.shape[0], heads, tails, matrix.data)
    left, nearest = nearest_sources(inward, sorted_set(ends), float(graph.beyond(max_cost)))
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
