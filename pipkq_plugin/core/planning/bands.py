"""The roads within reach of places, cut exactly where the cost passes each break."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from scipy.sparse.csgraph import dijkstra

from ..arrays import (
    CostArray,
    Geometries,
    Labels,
    Nodes,
    Rows,
    Spots,
    expand,
    offsets,
    run_starts,
    sorted_set,
)
from ..network.graph import Graph
from ..network.search import search
from ..network.segments import MICRONS
from ..progress import Progress


@dataclass(frozen=True)
class Reach:
    """The edges of a graph that a trip can enter within a limit, in rising order.

    `at_tail` and `at_head` are the costs on entering from that end; infinite if past the limit.
    """

    graph: Graph
    edge: Rows
    at_tail: CostArray
    at_head: CostArray

    @classmethod
    def of_all(cls, graph: Graph, starts: Nodes, limit: float) -> Reach:
        """Return the reach from whichever of the starts is cheapest."""
        bound = graph.beyond(np.array(limit))
        cost = dijkstra(graph.matrix, indices=starts, limit=bound, min_only=True)
        at_tail, at_head = (cost[rows] for rows in graph.entries)
        edge = np.flatnonzero(np.isfinite(np.minimum(at_tail, at_head)))
        return cls(graph, edge, at_tail[edge], at_head[edge])

    @classmethod
    def of_each(
        cls, graph: Graph, starts: Nodes, limit: float, progress: Progress
    ) -> Iterator[tuple[int, Reach]]:
        """Yield each row of `starts` with its own reach, neighbours one after another."""
        size, (from_tail, from_head) = graph.matrix.shape[0], graph.entries
        entry = np.concatenate([from_tail, from_head])
        edges, degree = np.argsort(entry) % len(from_tail), np.bincount(entry, minlength=size)
        first, cost = offsets(degree), np.full(size, np.inf)
        limits = graph.beyond(np.full(len(starts), limit))
        for block in search(
            graph.matrix, starts, graph.space_of(starts), limits, degree > 0, progress
        ):
            for row, costs in zip(block.rows.tolist(), block.cost, strict=True):
                progress.at()
                near = np.flatnonzero(costs < np.inf)
                nodes = block.nodes[near]
                node, step = expand(degree[nodes])
                edge = sorted_set(edges[first[nodes][node] + step])
                cost[nodes] = costs[near]
                yield row, cls(graph, edge, cost[from_tail[edge]], cost[from_head[edge]])
                cost[nodes] = np.inf

    def row_at(self, spots: Spots) -> Rows:
        """Return the row of each spot's edge, or -1 where that edge is not entered."""
        row = np.full(len(self.graph.start), -1, dtype=np.int64)
        row[self.edge] = np.arange(len(self.edge))
        return row[self.graph.edge_at(spots)]

    def cost_at(self, rows: Rows, spots: Spots) -> CostArray:
        """Return the costs at spots, each on the edge in the given row."""
        graph, edge = self.graph, self.edge[rows]
        behind, ahead = (spots - graph.start[edge]) / MICRONS, (graph.end[edge] - spots) / MICRONS
        return np.minimum(
            self.at_tail[rows] + np.where(behind > 0, graph.forward[edge], 0) * behind,
            self.at_head[rows] + np.where(ahead > 0, graph.backward[edge], 0) * ahead,
        )

    def stretches(self, breaks: CostArray) -> tuple[Labels, Spots, Spots]:
        """Return the band, start and end of stretches, ordered by band and then by spot.

        Band n holds the costs above break n - 1, up to and including break n.
        """
        graph, edge = self.graph, self.edge
        start, end = graph.start[edge], graph.end[edge]
        # Within each break, an edge is reached up to `front` and from `back` on, or as a whole.
        front = start + self._advance(self.at_tail, graph.forward[edge], breaks)
        back = end - self._advance(self.at_head, graph.backward[edge], breaks)
        # The band of a break is what it adds to the gap that the break before it left.
        gap_start, gap_end = np.vstack([start, front[:-1]]), np.vstack([end, back[:-1]])
        front = np.minimum(front, gap_end)
        starts = np.stack([gap_start, np.maximum(back, front)], axis=-1).ravel()
        ends = np.stack([front, np.where(gap_start < gap_end, gap_end, start)], axis=-1).ravel()
        kept = np.flatnonzero(starts < ends)
        band, starts, ends = kept // (2 * len(edge)), starts[kept], ends[kept]
        opens = run_starts(band)
        opens[1:] |= starts[1:] != ends[:-1]
        return band[opens], starts[opens], ends[np.roll(opens, -1)]

    def lines(self, breaks: CostArray) -> tuple[Labels, Geometries]:
        """Return the bands that hold any road, and a multiline for each."""
        band, start, end = self.stretches(breaks)
        bands, counts = np.unique(band, return_counts=True)
        if not len(bands):
            return bands, np.empty(0, dtype=object)
        xy, stretch = self.graph.network.trace(start, end)
        bounds = offsets(np.bincount(stretch)), offsets(counts)
        return bands, shapely.from_ragged_array(shapely.GeometryType.MULTILINESTRING, xy, bounds)

    def _advance(self, entry: CostArray, rate: CostArray, breaks: CostArray) -> Spots:
        """Return the micrometres travelled along each edge by each break: (breaks, edges)."""
        graph, length = self.graph, self.graph.length[self.edge]
        with np.errstate(invalid="ignore", divide="ignore"):
            metres = np.where(rate > 0, (breaks[:, None] - entry) / rate, length)
        usable = (graph.rounded(entry) <= breaks[:, None]) & np.isfinite(rate)
        return np.rint(np.where(usable, np.clip(metres, 0, length), 0) * MICRONS).astype(np.int64)
