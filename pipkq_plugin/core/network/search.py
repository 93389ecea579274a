"""Many bounded searches at once, each on little more of the graph than it needs.

A scipy search pays for the whole matrix even when it is bounded. So the sources are split into
neighbourhoods, again and again, and each is handed the subgraph that its searches can reach.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from ..arrays import Bools, CostArray, Ints, Nodes, Rows, Space, count_up, in_batches
from ..progress import Progress
from .graph import arc_matrix, arc_tails, keep_arcs

FAN_OUT = 16  # most parts in one split; each costs a pass over the whole area
SMALL_WORK = 500_000  # searches times nodes below which a split no longer pays
FEW_SEARCHES = 64  # a split costs about as much as this many searches' unused columns
LARGEST_BLOCK = 8_000_000  # costs held at once
WORTH_SPLITTING = 0.7  # of the work; a split that leaves more does not pay for itself
MOST_OVERLAP = 2.0  # times an area's nodes that its tiles may hold together
ROUNDING = 1e-9  # of a limit; a search goes this much further, for the error in its sums
MANY_WAYS, NO_WAY = -1, -2


@dataclass(frozen=True)
class Block:
    """The costs from some sources (`rows` of the caller's list) to the target `nodes` near them.

    A cost is infinite past its source's limit. When paths are asked for, `previous` holds the
    column before each column on the way from the source.
    """

    rows: Rows
    nodes: Nodes
    cost: CostArray
    previous: Rows | None = None

    def cost_to(self, row: Rows, node: Nodes) -> CostArray:
        """Return the cost from each row to a node; infinite for one that is not in the block."""
        if not len(self.nodes):
            return np.full(len(row), np.inf)
        column = np.minimum(np.searchsorted(self.nodes, node), len(self.nodes) - 1)
        return np.where(self.nodes[column] == node, self.cost[row, column], np.inf)


@dataclass(frozen=True)
class Area:
    """A subgraph, with the sources whose searches stay inside it.

    `nodes` and `rows` are the caller's numbers for its nodes and sources. `targets` and `sources`
    are rows of its own matrix.
    """

    matrix: csr_array
    nodes: Nodes
    targets: Nodes
    rows: Rows
    sources: Nodes
    limits: CostArray

    @classmethod
    def of(
        cls, matrix: csr_array, sources: Nodes, space: Space, limits: CostArray, targets: Nodes
    ) -> Area:
        """Return the whole graph as an area, with its sources in spatial order."""
        rows = cKDTree(space, leafsize=4).indices
        return cls(matrix, count_up(matrix.shape[0]), targets, rows, sources[rows], limits[rows])

    def tiles(self, nodes: int, progress: Progress) -> Iterator[Area]:
        """Yield parts of about so many nodes, or larger ones where the searches go too far."""
        fan_out = min(FAN_OUT, round(len(self.nodes) / nodes), len(self.rows))
        parts = _split(self, fan_out, progress) if fan_out > 1 else []
        if not parts or sum(len(part.nodes) for part in parts) > MOST_OVERLAP * len(self.nodes):
            yield self
            return
        while parts:
            part = parts.pop()
            is_smaller = len(part.nodes) < WORTH_SPLITTING * len(self.nodes)
            yield from part.tiles(nodes, progress) if is_smaller else [part]

    @property
    def work(self) -> int:
        """The cells that its searches fill, starting from whichever side has fewer."""
        return min(len(self.rows), len(self.targets)) * len(self.nodes)


def search(
    matrix: csr_array,
    sources: Nodes,
    space: Space,
    limits: CostArray,
    is_target: Bools | None,
    progress: Progress,
) -> Iterator[Block]:
    """Yield every source's costs up to its finite limit, in blocks.

    `space` says roughly where each source is. Without `is_target`, every node is a target and the
    blocks hold paths too.
    """
    if not len(sources):
        return
    targets = count_up(matrix.shape[0]) if is_target is None else np.flatnonzero(is_target)
    whole = Area.of(matrix, sources, space, limits, targets)
    areas, done = [whole], 0
    while areas:
        area = areas.pop()
        progress.at(done / len(sources))
        from_targets = (
            is_target is not None
            and 2 * len(area.targets) < len(area.rows)
            and len(area.targets) * len(area.rows) <= LARGEST_BLOCK
        )
        if area.work > SMALL_WORK and (len(area.rows) > FEW_SEARCHES or area is whole):
            split = partial(_split, area, _fan_out(area), progress.muted)
            parts = progress.muted.await_call(split) if area is whole else split()
            if not from_targets or sum(part.work for part in parts) < WORTH_SPLITTING * area.work:
                areas.extend(parts)
                continue
        if from_targets:
            blocks: Iterator[Block] = iter([_search_back(area, progress)])
        else:
            blocks = _search_out(area, with_paths=is_target is None)
        for block in blocks:
            block.cost[block.cost > limits[block.rows, None]] = np.inf
            done += len(block.rows)
            progress.at(done / len(sources))
            yield block


def with_roots(matrix: csr_array, counts: Ints, heads: Nodes, costs: CostArray) -> csr_array:
    """Append a node for each count, with that many of the given arcs leaving it."""
    size = matrix.shape[0] + len(counts)
    return csr_array(
        (
            np.concatenate([matrix.data, costs]),
            np.concatenate([matrix.indices, heads], dtype=np.int32),
            np.concatenate([matrix.indptr, matrix.nnz + np.cumsum(counts)], dtype=np.int32),
        ),
        shape=(size, size),
    )


def _fan_out(area: Area) -> int:
    """Return the number of parts into which it pays to split an area's searches."""
    # Halving the sources cuts each area by less than half, so work falls by about 2**1.5 a halving.
    worthwhile = 2 ** int(np.log2(area.work / SMALL_WORK) / 1.5 + 1)
    return min(FAN_OUT, worthwhile, -(-len(area.rows) // FEW_SEARCHES))


def _split(area: Area, fan_out: int, progress: Progress) -> list[Area]:
    """Share the sources, which are in spatial order, among areas that hold all they can reach."""
    shares = np.array_split(np.arange(len(area.rows)), fan_out)
    matrix = without_dead_ends(area.matrix, area.targets) if fan_out > 2 else area.matrix
    progress.at()
    # Each share gets a root with an arc to each of its sources. A source with a shorter limit
    # starts later, so one search from the root finds the union of their reaches.
    size, limit = matrix.shape[0], area.limits.max()
    counts = np.array([len(share) for share in shares])
    rooted = with_roots(matrix, counts, area.sources, limit - area.limits)
    parts = []
    for root, share in enumerate(shares, start=size):
        progress.at()
        cost = dijkstra(rooted, indices=root, limit=limit * (1 + ROUNDING))
        parts.append(_part_of(area, matrix, np.isfinite(cost[: len(area.nodes)]), share))
    return parts


def without_dead_ends(matrix: csr_array, targets: Nodes) -> csr_array:
    """Drop the arcs into nodes that are no target, and that lead nowhere or only back."""
    exits = np.diff(matrix.indptr)
    only_way = np.full(len(exits), MANY_WAYS, dtype=np.int32)
    only_way[exits == 1] = matrix.indices[matrix.indptr[:-1][exits == 1]]
    only_way[exits == 0] = NO_WAY
    only_way[targets] = MANY_WAYS
    onward = in_batches(lambda arcs: only_way.take(matrix.indices[arcs]), matrix.nnz)
    return keep_arcs(matrix, (onward != NO_WAY) & (onward != arc_tails(matrix)), matrix.data)


def _part_of(area: Area, matrix: csr_array, inside: Bools, share: Rows) -> Area:
    """Return the area of the marked nodes and of a share of the sources."""
    kept = np.flatnonzero(inside)
    # Arcs that leave the part all lead to one last node, which is quicker than dropping them.
    number = np.full(matrix.shape[0], len(kept), dtype=np.int32)
    number[kept] = np.arange(len(kept))
    rows = matrix[kept]
    first = np.concatenate([rows.indptr, rows.indptr[-1:]])
    return Area(
        csr_array((rows.data, number.take(rows.indices), first), shape=(len(kept) + 1,) * 2),
        area.nodes[kept],
        number[area.targets[inside[area.targets]]],
        area.rows[share],
        number[area.sources[share]],
        area.limits[share],
    )


def _search_out(area: Area, *, with_paths: bool) -> Iterator[Block]:
    size, limit = area.matrix.shape[0], area.limits.max() * (1 + ROUNDING)
    # A late start holds each search to its own limit. One far later would round its costs away.
    late = np.minimum(area.limits.max() - area.limits, 100 * area.limits)
    rooted = with_roots(area.matrix, np.ones(len(late), dtype=np.int64), area.sources, late)
    step = max(1, 2 * SMALL_WORK // size)
    for first in range(0, len(area.rows), step):
        some = np.arange(first, min(first + step, len(area.rows)))
        found = dijkstra(rooted, indices=size + some, limit=limit, return_predecessors=with_paths)
        cost, previous = found if with_paths else (found, None)
        if previous is not None:
            previous[previous >= size] = -1
        cost = cost.take(area.targets, axis=1) - late[some, None]
        yield Block(area.rows[some], area.nodes[area.targets], cost, previous)


def _search_back(area: Area, progress: Progress) -> Block:
    """Search from the targets against the arcs, where they are far fewer than the sources.

    Arcs are reweighted as in A*, by the earliest that any source gets to each node. That keeps each
    search to the nodes from which some source could still reach the target within its limit.
    """
    size, limit = area.matrix.shape[0], area.limits.max()
    rooted = with_roots(area.matrix, np.array([len(area.rows)]), area.sources, limit - area.limits)
    earliest = np.minimum(dijkstra(rooted, indices=size, limit=limit)[:size], limit)
    tails, heads = arc_tails(area.matrix), area.matrix.indices
    extra = np.maximum(area.matrix.data + (earliest[tails] - earliest[heads]), 0)
    against, spare = arc_matrix(size, heads, tails, extra), limit - earliest[area.targets]

    cost = np.empty((len(area.targets), len(area.rows)))
    step, order = max(1, SMALL_WORK // size), np.argsort(spare)
    for first in range(0, len(order), step):
        progress.at()
        some = order[first : first + step]
        found = dijkstra(
            against, indices=area.targets[some], limit=spare[some].max() + limit * ROUNDING
        )
        cost[some] = found[:, area.sources] + (
            earliest[area.targets[some], None] - earliest[area.sources]
        )
    return Block(area.rows, area.nodes[area.targets], np.abs(cost.T, order="C"))
