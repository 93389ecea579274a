"""Thousands of small searches side by side, each a wave that stops once it has enough.

A scipy search pays for its whole matrix. Here the nodes that searches reach share one hash table,
so each pays only for what it reaches, and needs no guess of how far to go.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Bools, CostArray, Ints, Nodes, Rows, count_up, pair_keys
from ..progress import Progress, map_on_threads
from .waves import step_from, usual_cost, without_repeats

FEWEST_SEARCHES = 200  # with fewer, the fixed cost of a step is not shared widely enough
TRIAL = 64  # searches, from which the size of the others is estimated
LARGEST_SEARCH = 700  # nodes on average; past this, scipy's searches are quicker
BATCH_NODES = 350_000  # that one batch should reach; a larger table leaves the processor's cache
ROOM = 2.0  # times the expected nodes, past which a batch is given up
MOST_STEPS = 400  # a search that takes more is one for scipy
FRONT_DEPTH, FRONT_SHARE = 0.5, 0.1  # in usual arcs, plus a share of the cost so far
MOST_LOAD = 0.7  # the share of a table's slots that may fill
EMPTY = -1
GOLDEN = 0x9E3779B97F4A7C15  # 2**64 over the golden ratio, which scatters keys that are close


@dataclass(frozen=True)
class Floods:
    """Searches from rows of a matrix, each up to a cost or until it holds the weight it wants.

    Attributes
    ----------
    weight
        For each row of the matrix. The targets are the rows that have some.
    starts, limits, wanted
        For each search.
    """

    matrix: csr_array
    weight: Ints
    starts: Nodes
    limits: CostArray
    wanted: Ints

    def take(self, rows: Rows) -> Floods:
        """Return the given searches."""
        starts, limits, wanted = self.starts[rows], self.limits[rows], self.wanted[rows]
        return replace(self, starts=starts, limits=limits, wanted=wanted)


@dataclass(frozen=True)
class Reached:
    """What a batch of searches found: all the targets up to the cost that is `complete` for each.

    Attributes
    ----------
    rows, complete
        For each search: its row in the caller's list, and that cost. It is infinite for a search
        that went to its limit, and may fall short of the wanted weight if the batch was given up.
    search, node, cost
        For each target of a search, in no order. `search` is a row of `rows`.
    visited
        The nodes that a search reached, on average; infinite if the batch was given up.
    """

    rows: Rows
    complete: CostArray
    search: Rows
    node: Nodes
    cost: CostArray
    visited: float


def flood(floods: Floods, margin: float, progress: Progress) -> Iterator[Reached]:
    """Yield batches of the searches: all, or only a few if this way does not suit them.

    Each goes `margin` past the cost at which it holds enough, to see the targets that tie.
    """
    count = len(floods.starts)
    if count < FEWEST_SEARCHES:
        return
    depth = FRONT_DEPTH * usual_cost(floods.matrix)

    def run(nodes_each: float, rows: Rows) -> Reached:
        return _Batch(floods.take(rows), nodes_each * len(rows)).run(rows, depth, margin)

    # Nodes are numbered by position, so searches in this order share what is in the cache.
    order = np.argsort(floods.starts)
    is_trial = count_up(count) % (count // TRIAL + 1) == 0
    yield (trial := run(LARGEST_SEARCH, order[is_trial]))
    if trial.visited > LARGEST_SEARCH or is_trial.all():
        return
    rest = order[~is_trial]
    batches = np.array_split(rest, int(len(rest) * trial.visited / BATCH_NODES) + 1)
    for number, reached in enumerate(map_on_threads(partial(run, ROOM * trial.visited), batches)):
        progress.at(number / len(batches))
        yield reached


class _Table:
    """The least cost so far for each pair of a search and a node, by open addressing."""

    def __init__(self, pairs: float) -> None:
        self._bits = int(pairs / MOST_LOAD).bit_length()
        self.key = np.full(2**self._bits, EMPTY, dtype=np.int64)
        self.cost = np.full(2**self._bits, np.inf)

    def slots_of(self, search: Rows, node: Nodes) -> Rows:
        """Return the slots of pairs, which may repeat, and give a free one to each new pair."""
        keys = pair_keys(search, node)
        slot = (keys.view(np.uint64) * np.uint64(GOLDEN) >> np.uint64(64 - self._bits)).view(
            np.int64
        )
        homeless = np.flatnonzero(self._refuses(slot, keys))
        while len(homeless):
            slot[homeless] = tried = (slot.take(homeless) + 1) & (len(self.key) - 1)
            homeless = homeless.compress(self._refuses(tried, keys.take(homeless)))
        return slot

    def read(self, slots: Rows) -> tuple[Rows, Nodes, CostArray]:
        """Return the search, node and cost in each slot."""
        keys = self.key.take(slots)
        return keys >> 32, keys & (2**32 - 1), self.cost.take(slots)

    def _refuses(self, slots: Rows, keys: Ints) -> Bools:
        """Put keys in their slots if those are free. Mark the keys whose slots hold another."""
        held = self.key.take(slots)
        self.key[slots] = np.where(held == EMPTY, keys, held)
        return self.key.take(slots) != keys


class _Batch:
    """Searches under way, with room for `pairs` of a search and a node."""

    def __init__(self, floods: Floods, pairs: float) -> None:
        count = len(floods.starts)
        self.floods, self.table, self.filled = floods, _Table(pairs), 0
        self.scratch = np.empty(len(self.table.key), dtype=np.int32)
        self.held = np.zeros(count)
        # Slots: of all the targets reached, and of those whose weight is not yet in `held`.
        self.targets: list[Rows] = []
        self.uncounted = count_up(0)

    def run(self, rows: Rows, depth: float, margin: float) -> Reached:
        """Move all the waves on together, until each has enough or the room is used up."""
        floods, table, count = self.floods, self.table, len(rows)
        pending = self._offer(count_up(count), floods.starts.astype(np.int64), np.zeros(count))
        complete, visited = np.zeros(count), np.inf
        for _ in range(MOST_STEPS):
            search, node, cost = table.read(pending)
            # No cost below the least that is pending can fall any more.
            least = np.full(count, np.inf)
            np.minimum.at(least, search, cost)
            complete = np.where(self.held < floods.wanted, least, complete)
            is_open = self._count_targets(least - margin)
            # A search that has enough gets NaN, so its nodes neither move nor wait.
            bound = np.where(is_open, least * (1 + FRONT_SHARE) + depth, np.nan).take(search)
            if not len(front := np.flatnonzero(cost <= bound)):
                visited = self.filled / count
                break
            row, head, offer = step_from(floods.matrix, node.take(front), cost.take(front))
            if self.filled + len(head) > MOST_LOAD * len(table.key):
                break
            lowered = self._offer(search.take(front).take(row), head, offer)
            waiting = pending.compress(cost > bound)
            pending = without_repeats(np.concatenate([waiting, lowered]), self.scratch)
        search, node, cost = table.read(np.concatenate(self.targets))
        sure = np.flatnonzero(cost < complete.take(search))
        return Reached(rows, complete, search[sure], node[sure], cost[sure], visited)

    def _offer(self, search: Rows, node: Nodes, cost: CostArray) -> Rows:
        """Enter costs that are within their limits. Return the slots whose cost fell."""
        if not (is_inside := cost <= self.floods.limits.take(search)).all():
            search, node, cost = (each.compress(is_inside) for each in (search, node, cost))
        slot = self.table.slots_of(search, node)
        before = self.table.cost.take(slot)
        better = np.flatnonzero(cost < before)
        np.minimum.at(self.table.cost, lowered := slot.take(better), cost.take(better))

        is_new = before == np.inf
        new = slot.compress(is_new & (self.floods.weight.take(node) > 0))
        self.targets.append(without_repeats(new, self.scratch))
        self.uncounted = np.concatenate([self.uncounted, self.targets[-1]])
        self.filled += int(np.count_nonzero(is_new))  # a pair that comes twice counts twice
        return lowered

    def _count_targets(self, below: CostArray) -> Bools:
        """Add the targets under each search's cost to `held`. Mark the searches that want more."""
        search, node, cost = self.table.read(self.uncounted)
        is_sure = cost < below.take(search)
        self.held += np.bincount(search, self.floods.weight.take(node) * is_sure, len(below))
        is_open = self.held < self.floods.wanted
        self.uncounted = self.uncounted.compress(~is_sure & is_open.take(search))
        return is_open
