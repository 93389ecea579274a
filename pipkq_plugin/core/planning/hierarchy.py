"""A directed graph with most of its nodes eliminated, round by round, and its costs kept.

Eliminating a node joins each arc into it to each arc out of it by a shortcut. Every cheapest path
then has an equally cheap twin that *climbs* through ever later rounds, crosses the *core* of nodes
that were never eliminated, and *descends*. The nodes of one round share no arc, so numpy can
eliminate them together, and can later descend to them together.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from ..arrays import Bools, Floats, Ints, expand, offsets, run_starts, scrambled
from ..network.graph import arc_matrix
from ..progress import SILENT, Progress

# Measured, in units of the time that a search spends on one arc.
SEARCH_A_NODE = 25
ROUND_AN_ARC = 40
# A round takes only nodes among this share with the fewest shortcuts, which keeps the core sparse.
EASIEST_SHARE = 0.5
DENSE = 6  # arcs a node, above which it pays to look for needless ones
WITNESSES = 6  # of each node's arcs, the cheapest few begin nearly all the better ways round
LARGEST_CORE = 4_000  # nodes of a core whose own cost matrix is kept, in 128 MB
SEARCHES_AT_ONCE = 100  # of the core, between two looks at Cancel
PASSES = 2  # a third pass over a round's nodes finds too few more to pay


class Arcs(NamedTuple):
    """Arcs as three columns."""

    tail: Ints
    head: Ints
    cost: Floats

    def take(self, rows: Ints | Bools) -> Arcs:
        """Return some of the arcs."""
        return Arcs(self.tail[rows], self.head[rows], self.cost[rows])


@dataclass(frozen=True)
class Hierarchy:
    """The arcs that each node had when it was eliminated, with nodes renumbered by *rank*.

    The core has the lowest ranks and the first round the highest, so climbing lowers the rank.

    Attributes
    ----------
    rank
        For each node of the original graph, its rank.
    level
        For each rank: 0 in the core, 1 for the last round, and so on.
    leaving, entering
        Row r holds the arcs out of, or into, rank r whose other end has a lower level, or is in
        the core as r is.
    across
        The core's own cost matrix, where that is cheaper than every search crossing the core.
    """

    rank: Ints
    level: Ints
    leaving: csr_array
    entering: csr_array
    across: Floats | None

    @cached_property
    def core(self) -> int:
        """The number of nodes in the core."""
        return int(np.searchsorted(self.level, 1))

    @cached_property
    def up_to_core(self) -> csr_array:
        """`leaving`, without the arcs inside the core."""
        arcs, inside = self.leaving, self.leaving.indptr[self.core]
        starts = np.maximum(arcs.indptr - inside, 0)
        return csr_array((arcs.data[inside:], arcs.indices[inside:], starts), shape=arcs.shape)

    @cached_property
    def reversed(self) -> Hierarchy:
        """The hierarchy of the graph with every arc turned round."""
        across = None if self.across is None else np.ascontiguousarray(self.across.T)
        return Hierarchy(self.rank, self.level, self.entering, self.leaving, across)


def build_hierarchy(matrix: csr_array, searches: float, progress: Progress = SILENT) -> Hierarchy:
    """Eliminate nodes for as long as that saves time over the given number of whole searches.

    `matrix` holds finite costs of zero or more, from row to column. Stored zeros are arcs, and
    parallel arcs and loops are allowed. For very few searches the core is the whole graph.
    """
    count = matrix.shape[0]
    tails = np.repeat(np.arange(count, dtype=np.int64), np.diff(matrix.indptr))
    arcs = _cheapest(Arcs(tails, matrix.indices.astype(np.int64), matrix.data))
    # `arcs` numbers the remaining nodes from 0, and `nodes` gives their original numbers.
    nodes = np.arange(count, dtype=np.int64)
    rounds: list[Ints] = []
    leaving: list[Arcs] = []
    entering: list[Arcs] = []

    def named(some: Arcs) -> Arcs:
        return Arcs(nodes[some.tail], nodes[some.head], some.cost)

    while len(arcs.tail):
        progress.at(1 - 0.85 ** len(rounds))
        chosen = _independent_nodes(arcs, len(nodes))
        saving = SEARCH_A_NODE * int(chosen.sum())
        if searches * saving < ROUND_AN_ARC * len(arcs.tail):
            break
        from_chosen, to_chosen = chosen[arcs.tail], chosen[arcs.head]
        out, into = arcs.take(from_chosen), arcs.take(to_chosen)
        joined = _join([arcs.take(~(from_chosen | to_chosen)), _shortcuts(into, out, len(nodes))])
        number = np.cumsum(~chosen, dtype=np.int64) - 1
        rest = _cheapest(Arcs(number[joined.tail], number[joined.head], joined.cost))
        if len(rest.tail) > DENSE * (len(nodes) - int(chosen.sum())):
            rest = _without_detours(rest)
        if saving < len(rest.tail) - len(arcs.tail):
            break
        rounds.append(nodes[chosen])
        leaving.append(named(out))
        entering.append(named(into))
        arcs, nodes = rest, nodes[~chosen]

    levels = [nodes, *rounds[::-1]]
    rank = np.empty(count, dtype=np.int64)
    rank[np.concatenate(levels)] = np.arange(count)
    out, into = _join([*leaving, named(arcs)]), _join([*entering, named(arcs)])
    has_table = len(nodes) <= min(searches / 2, LARGEST_CORE)
    return Hierarchy(
        rank=rank,
        level=np.repeat(np.arange(len(levels), dtype=np.int64), [len(each) for each in levels]),
        leaving=arc_matrix(count, rank[out.tail], rank[out.head], out.cost),
        entering=arc_matrix(count, rank[into.head], rank[into.tail], into.cost),
        across=_across(arcs, len(nodes), progress) if has_table else None,
    )


def _across(arcs: Arcs, count: int, progress: Progress) -> Floats:
    matrix, cost = arc_matrix(count, *arcs), np.empty((count, count))
    for rows in np.array_split(np.arange(count), count // SEARCHES_AT_ONCE + 1):
        progress.at()
        cost[rows] = dijkstra(matrix, indices=rows)
    return cost


def _join(parts: list[Arcs]) -> Arcs:
    return Arcs(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _cheapest(arcs: Arcs) -> Arcs:
    """Sort arcs by tail and head, without loops, and keep the cheapest of parallel ones."""
    key = arcs.tail << 32 | arcs.head
    order = np.argsort(key, kind="stable")  # most are in order already, which this sort exploits
    first = np.flatnonzero(run_starts(key[order]))
    kept = order[first]
    merged = Arcs(arcs.tail[kept], arcs.head[kept], np.minimum.reduceat(arcs.cost[order], first))
    return merged.take(merged.tail != merged.head)


def _independent_nodes(arcs: Arcs, count: int) -> Bools:
    """Mark nodes that need few shortcuts, no two of them neighbours (Luby's method)."""
    shortcuts = np.bincount(arcs.tail, minlength=count).astype(np.int64)
    shortcuts *= np.bincount(arcs.head, minlength=count)
    free = shortcuts <= np.quantile(shortcuts, EASIEST_SHARE)
    priority = np.minimum(shortcuts, 2**30) << 32 | scrambled(count)
    contested = free[arcs.tail] & free[arcs.head]
    tail, head = arcs.tail[contested], arcs.head[contested]
    loser = np.where(priority[tail] > priority[head], tail, head)
    winner = tail + head - loser
    chosen = np.zeros(count, dtype=bool)
    for _ in range(PASSES):
        unbeaten = free.copy()
        unbeaten[loser[free[winner]]] = False
        chosen |= unbeaten
        free &= ~unbeaten
        free[loser[unbeaten[winner]]] = False
    return chosen


def _shortcuts(into: Arcs, out: Arcs, count: int) -> Arcs:
    """Join each arc into a node to each arc out of it. `out` is sorted by tail."""
    ways_out = np.bincount(out.tail, minlength=count)
    first, step = expand(ways_out[into.head])
    second = offsets(ways_out)[into.head][first] + step
    return Arcs(into.tail[first], out.head[second], into.cost[first] + out.cost[second])


def _without_detours(arcs: Arcs) -> Arcs:
    """Drop sorted arcs that cost more than some two others, as no cheapest path uses them."""
    key, degree = arcs.tail << 32 | arcs.head, np.bincount(arcs.tail)
    first = offsets(degree)[:-1][degree > 0]
    degree = degree[degree > 0]
    untried, needless = arcs.cost.copy(), np.zeros(len(key), dtype=bool)
    for _ in range(WITNESSES):
        least = np.flatnonzero(untried == np.repeat(np.minimum.reduceat(untried, first), degree))
        least = least[run_starts(arcs.tail[least])]
        untried[least] = np.inf
        via = np.repeat(least, degree)
        wanted = arcs.head[via] << 32 | arcs.head
        onward = np.minimum(np.searchsorted(key, wanted), len(key) - 1)
        needless |= (key[onward] == wanted) & (arcs.cost[via] + arcs.cost[onward] < arcs.cost)
    return arcs.take(~needless)
