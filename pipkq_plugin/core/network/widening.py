"""Searches that start from a guess of how far to go, and widen until they have enough."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..arrays import (
    Bools,
    CostArray,
    Metres,
    Nodes,
    Rows,
    Space,
)
from ..progress import Progress
from .graph import Graph
from .search import Block, search

# A first search goes this many times the beeline, and some metres more. Few trips need a second.
DETOUR, DOORSTEP = 1.8, 20.0
WIDENING = (1.5, 1.7, 2.0, 2.0, 2.5)  # from each try to the next; the last is repeated


@dataclass(frozen=True)
class Searches:
    """Searches on a matrix, each from a row of it that lies at `space`, and how far to try first.

    The true cost of a trip is its cost on the matrix plus its source's `base`.
    """

    matrix: csr_array
    sources: Nodes
    space: Space
    guess: CostArray
    base: CostArray


def first_guess(graph: Graph, beeline: Metres) -> CostArray:
    """Return how far to search first for a target that is some metres away as the crow flies."""
    return (beeline * DETOUR + DOORSTEP) * graph.rate


def widen(
    graph: Graph,
    searches: Searches,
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
