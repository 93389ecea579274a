"""Every node's nearest site, then its second nearest, and so on, with one Dijkstra a round.

Take a trip from v to the nearest site that is not yet in v's list, and its first step, to u. Either
u's list holds such a site, and the first of those is as good; or u's list is v's, and u's own next
site is the answer. So each round offers v the first kind straight from the site, and searches only
along the arcs of the second kind. No limit is guessed, so the layout and the costs do not matter.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from ..arrays import CostArray, Nodes, Rows, runs_of
from ..progress import SILENT, Progress
from .graph import arc_matrix
from .search import without_dead_ends
from .waves import nearest_sources

NO_SITE = -1


def trimmed(matrix: csr_array, starts: Nodes, sites: Nodes) -> tuple[csr_array, Nodes, Nodes]:
    """Leave out the rows that no trip from a start to a site needs, and renumber all three."""
    ends = np.concatenate([starts, sites])
    needed = np.bincount(ends, minlength=matrix.shape[0]) > 0
    matrix = without_dead_ends(matrix, ends)
    needed[matrix.indices] = True
    number, rows = np.cumsum(needed, dtype=np.int32) - 1, matrix[np.flatnonzero(needed)]
    arcs = rows.data, number.take(rows.indices), rows.indptr
    return csr_array(arcs, shape=(rows.shape[0],) * 2), number[starts], number[sites]


def next_nearest(
    matrix: csr_array, sites: Nodes, rounds: int, limit: float, progress: Progress = SILENT
) -> Iterator[tuple[Rows, CostArray]]:
    """Yield, for every row of the matrix, its next row of the distinct `sites` and the cost to it.

    Past the `limit`, or the sites that a row can reach, these are `NO_SITE` and infinite. Sites
    that tie come in no order.
    """
    size, tails, heads = matrix.shape[0], runs_of(matrix.indptr), matrix.indices.astype(np.int64)
    site, cost = np.empty((rounds, size), dtype=np.int32), np.empty((rounds, size))
    # For each arc, the first entry in its head's list that is not in its tail's, as a cell of those
    # two tables, and that site.
    entry, offered = heads.copy(), np.full(len(tails), NO_SITE, np.int32)
    inward = arc_matrix(size, heads, tails, matrix.data)
    starts, number = sites, np.full(size + len(sites) + 1, NO_SITE, dtype=np.int32)
    number[sites] = number[size:-1] = np.arange(len(sites))

    for done in range(rounds):
        least, source = nearest_sources(inward, starts, limit, progress)
        site[done], cost[done] = number.take(source[:size]), least[:size]
        yield site[done], cost[done]

        # An offer stands until its tail takes that site. An arc without one has a new entry to try.
        arcs = np.flatnonzero((offered == site[done].take(tails)) | (entry >= done * size))
        while len(arcs):
            tail, cell = tails.take(arcs), entry.take(arcs)
            offer = site.take(cell)
            known = offer == NO_SITE
            for earlier in site[: done + 1]:
                known |= earlier.take(tail) == offer
            offered[arcs] = np.where(known, NO_SITE, offer)
            arcs, cell = arcs.compress(known), cell.compress(known) + size
            entry[arcs] = cell
            arcs = arcs.compress(cell < (done + 1) * size)
        has_offer = offered != NO_SITE
        step = matrix.data + np.where(has_offer, cost.take(entry, mode="clip"), 0)
        # Row size + i stands for site i, and has an arc for each of its offers.
        leads_from = np.where(has_offer, size + offered, matrix.indices)
        inward = arc_matrix(size + len(sites), leads_from, tails, step)
        starts = size + np.arange(len(sites))
