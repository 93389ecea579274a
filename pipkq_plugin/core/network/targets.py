"""The cheapest targets of many sources, in whichever of four ways is quickest.

Floods suit targets that are close by, and plain searches those further off. Aimed ones suit targets
that are bunched. With many sources, or costs that no guess fits, all nodes rank them in rounds.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.sparse import csr_array
from scipy.spatial import cKDTree

from ..arrays import (
    CostArray,
    Metres,
    Nodes,
    Rows,
    Space,
    count_up,
    distinct,
    sorted_set,
)
from ..progress import Progress, map_on_threads
from .best import Best
from .graph import Graph, arc_matrix, arc_tails, keep_arcs
from .search import Area
from .waves import nearest_sources
from .widening import DETOUR, DOORSTEP, Searches, first_guess, widen

AIMED_DETOUR = 1.8  # times the beeline from the nearest target to the last one wanted
WORTH_ROUNDS = 2.0  # sources a target, from which ranking the targets from everywhere is quicker
FEW_ROUNDS = 50  # with more, searches that guess well are quicker
SEARCHES_A_ROUND = 2
SPARE_ROUNDS = 3  # to see past the targets that tie for the last place
MOST_RANKED = 200_000_000  # rounds times nodes, at 12 bytes each
NODES_A_TILE, FEWEST_TILES = 150_000, 4
TARGETS_A_ROUND = 50  # in a tile; with fewer, its margin is larger than the tile itself
SERVED = 0.99  # the share of the sources that a tile's margin, or a shortened guess, must serve
# Straight streets need shorter guesses. A trial shows that, and pays if so many nodes are at stake.
WORTH_A_TRIAL, TRIAL, LEAST_SHARE = 20_000_000, 60, 0.5
WORTH_AIMING = 8  # times that plain searches would together cover the network
SAMPLE = 1000  # sources and nodes from which that is estimated
USUAL_DETOUR = 1.3


@dataclass(frozen=True)
class Quest:
    """Searches on a matrix that are to fill `best`.

    Attributes
    ----------
    starts, space
        For each search: its row of the matrix, and where that lies.
    targets, ends
        For each target: its node of the graph, and its row of the matrix. The rows are sorted.
    """

    best: Best
    matrix: csr_array
    starts: Nodes
    space: Space
    targets: Nodes
    ends: Nodes

    def settle(self, progress: Progress) -> None:
        """Settle every search, each in the quickest way that suits it."""
        pending, size = np.flatnonzero(self.best.wanted), self.matrix.shape[0]
        may_rank = self._rounds * size <= MOST_RANKED and self._effort < len(self._sites)
        is_busy = len(pending) > WORTH_ROUNDS * len(self._sites)
        if may_rank and is_busy and self._rounds <= FEW_ROUNDS:
            if size < FEWEST_TILES * self._tile_nodes:
                pending, may_rank = self._rank(pending, progress.part(0, 0.9)), False
            else:
                pending = self._rank_by_tile(pending, progress.part(0, 0.9))
            progress = progress.part(0.9, 1)
        count = len(pending)
        if len(pending := self.best.take_floods(self.matrix, self.starts, pending, progress)):
            self._search(pending, may_rank, progress.part(1 - len(pending) / count, 1))

    @cached_property
    def _sites(self) -> Nodes:
        return sorted_set(self.ends)

    @cached_property
    def _rounds(self) -> int:
        return min(int(self.best.wanted.max()) + SPARE_ROUNDS, len(self._sites))

    @property
    def _tile_nodes(self) -> int:
        nodes_a_target = self.matrix.shape[0] / len(self._sites)
        return max(NODES_A_TILE, int(TARGETS_A_ROUND * self._rounds * nodes_a_target))

    @property
    def _effort(self) -> float:
        """That of the rounds, in searches of the whole network. Later ones have longer lists."""
        return self._rounds * (SEARCHES_A_ROUND + self._rounds / 10)

    @cached_property
    def _spots(self) -> int:
        """How many of the targets a search must find, if they have the mean weight."""
        share = int(self.best.wanted.max()) / int(self.best.weight.sum())
        return int(np.ceil(min(share, 1) * len(self.targets)))

    def _first_guess(self, rows: Rows) -> CostArray:
        graph = self.best.graph
        return first_guess(graph, _to_nth(graph, self.targets, self.space[rows], self._spots))

    def _area(self, rows: Rows, limit: float) -> Area:
        limits = np.full(len(rows), min(limit, float(self.best.graph.beyond(self.best.max_cost))))
        area = Area.of(self.matrix, self.starts[rows], self.space[rows], limits, self._sites)
        return replace(area, rows=rows[area.rows])

    def _rank(self, pending: Rows, progress: Progress) -> Rows:
        """Take rounds on the whole matrix. Return the searches that are left."""
        return self.best.take_rounds(self._area(pending, np.inf), self._rounds, progress)

    def _rank_by_tile(self, pending: Rows, progress: Progress) -> Rows:
        """Take rounds on tiles, which fit the processor's cache. Return the searches left."""
        margin = np.quantile(self._first_guess(pending[:: len(pending) // SAMPLE + 1]), SERVED)
        aside, left, done = progress.muted, [pending[:0]], 0
        tiles = aside.await_call(
            lambda: [*self._area(pending, float(margin)).tiles(self._tile_nodes, aside)]
        )
        rank = partial(self.best.take_rounds, rounds=self._rounds, progress=aside)
        for tile, rows in zip(tiles, map_on_threads(rank, tiles, progress), strict=True):
            left.append(rows)
            done += len(tile.rows)
            progress.at(done / len(pending))
        return np.concatenate(left)

    def _guesses(self, pending: Rows) -> Searches:
        """Return plain or aimed searches, with a guess of how far to go for those pending."""
        graph, zeros = self.best.graph, np.zeros(len(self.starts))
        searches = Searches(self.matrix, self.starts, self.space, zeros.copy(), zeros)
        if (
            len(pending) > WORTH_AIMING
            and _plain_work(graph, self.targets, self.space[pending], self._spots) >= WORTH_AIMING
        ):
            return _aimed(graph, searches, self.targets, self.ends, self._spots, self.best.max_cost)
        searches.guess[pending] = self._first_guess(pending)
        return searches

    def _search(self, pending: Rows, may_rank: bool, progress: Progress) -> None:
        """Settle searches with scipy, from a guess of how far to go."""
        best, searches = self.best, progress.muted.await_call(partial(self._guesses, pending))
        graph, pending = best.graph, pending[np.isfinite(searches.base[pending])]
        search_for = partial(
            widen, graph, searches, best.weight > 0, best.max_cost, best.take_block
        )
        if len(pending) * self._spots * len(graph.node_spot) > WORTH_A_TRIAL * len(self.targets):
            tried, known = pending[:: len(pending) // TRIAL + 1], len(best.found)
            left = search_for(tried, progress.part(0, 0), 0)
            searches.guess[:] *= _needed_share(searches, tried, best.found[known:])
            pending = sorted_set(np.concatenate([pending[~np.isin(pending, tried)], left]))
        # Where costs have little to do with metres, guesses fail, and each search may go anywhere.
        if len(pending := search_for(pending, progress, self._effort if may_rank else np.inf)):
            rest = progress.part(1, 1)
            search_for(self._rank(pending, rest), rest)


def _needed_share(
    searches: Searches, tried: Rows, found: list[tuple[Rows, Nodes, CostArray]]
) -> float:
    """Return the share of its guess that would have done for most of the searches in a trial."""
    needed = np.zeros(len(searches.guess))
    for rows, _, cost in found:
        np.maximum.at(needed, rows, cost - searches.base[rows])
    shares = needed[tried] / np.maximum(searches.guess[tried], np.finfo(float).eps)
    return float(np.clip(np.quantile(shares, SERVED), LEAST_SHARE, 1))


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
