"""Gathering each search's cheapest targets, from whichever way of searching found them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Bools, CostArray, Ints, Nodes, Rows, count_up, order_of, place_in_run
from ..progress import Progress
from .floods import Floods, flood
from .graph import Graph
from .rounds import next_nearest, trimmed
from .search import Area, Block

TIE_MARGIN = 2  # resolutions; costs that round alike are closer than this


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
