"""The one problem that both goals come down to, laid out for quick sums over all candidates.

Choose `count` candidates S to minimise the sum over demands i of

    weight[i] * min(ceiling[i], min(cost[i, j] for j in S)).

A demand's *ceiling* is what it pays if no new site helps it. Every step of the solver asks which
candidates cost a demand less than some *level*, and few do. So demands with like costs share a
block, and a block lists its candidates cheapest first: only the head of each list is ever read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from ...arrays import Floats, Ints
from ...progress import Progress

BLOCK = 512  # demands; the head of a block's list then stays in the processor's cache
LANDMARKS = 8  # candidates whose costs serve as a demand's coordinates


@dataclass(frozen=True)
class Problem:
    """Demands in blocks of equal size, the last filled up with demands of no weight.

    Attributes
    ----------
    cost
        Shaped (blocks, candidates, demands a block), and never above the ceiling.
    listed, position
        Shaped (blocks, candidates): the candidate at each position of a list, and the reverse.
    cheapest
        For each position, its least cost that is under a ceiling; rising, and infinite for none.
    weight, ceiling
        For each demand, block after block.
    """

    cost: Floats
    listed: Ints
    position: Ints
    cheapest: Floats
    weight: Floats
    ceiling: Floats

    @classmethod
    def of(
        cls,
        cost: Floats,
        weight: Floats,
        ceiling: Floats,
        progress: Progress,
        price: Callable[[Floats], Floats] = np.asarray,
    ) -> Problem:
        """Lay out a (demands, candidates) matrix, in its own precision, as `price` converts it."""
        demands, candidates = cost.shape
        landmarks = cost[:, :: -(-candidates // LANDMARKS)]
        order = cKDTree(np.where(np.isfinite(landmarks), landmarks, -1)).indices
        blocks = -(-demands // BLOCK)
        size = -(-demands // blocks)
        order = np.pad(order, (0, blocks * size - demands), mode="edge")
        weight, ceiling = weight[order], ceiling[order].astype(cost.dtype)
        weight[demands:] = 0
        table = np.empty((blocks, candidates, size), dtype=cost.dtype)
        listed = np.empty((blocks, candidates), dtype=np.int64)
        cheapest = np.empty((blocks, candidates))
        for block, (rows, top) in enumerate(
            zip(order.reshape(blocks, size), ceiling.reshape(blocks, size, 1), strict=True)
        ):
            progress.at(block / blocks)
            part = np.minimum(price(cost[rows]), top)
            least = np.where(part < top, part, np.inf).min(axis=0)
            listed[block] = np.argsort(least, kind="stable")
            cheapest[block], table[block] = least[listed[block]], part.T[listed[block]]
        return cls(table, listed, np.argsort(listed), cheapest, weight, ceiling.astype(np.float64))

    @property
    def candidates(self) -> int:
        """The number of candidates."""
        return self.listed.shape[1]

    def columns(self, sites: Ints) -> Floats:
        """Return the costs of some candidates, shaped (sites, demands)."""
        found = self.cost[np.arange(len(self.cost)), self.position[:, sites].T]
        return found.reshape(len(sites), len(self.weight))

    def paid(self, sites: Ints) -> Floats:
        """Return what each demand pays, for each unit of its weight, with these sites open."""
        return np.minimum(self.columns(sites).min(axis=0, initial=np.inf), self.ceiling)

    def weigh(self, values: Floats) -> float:
        """Return the weighted sum of a value for each demand."""
        return float(np.einsum("i,i", self.weight, values))

    def total(self, sites: Ints) -> float:
        """Return the sum that is to be minimised."""
        return self.weigh(self.paid(sites))

    def below(self, level: Floats) -> Iterator[tuple[slice, Ints, Floats]]:
        """Yield each block's demands, the candidates that may be under their level, and the costs.

        No level may be above its ceiling. The costs are shaped (candidates, demands).
        """
        blocks, _, size = self.cost.shape
        counts = (self.cheapest < level.reshape(blocks, size).max(axis=1)[:, None]).sum(axis=1)
        for block, count in enumerate(counts.tolist()):
            if count:
                rows = slice(block * size, (block + 1) * size)
                yield rows, self.listed[block, :count], self.cost[block, :count]

    def savings(self, level: Floats, *, precise: bool = False) -> Floats:
        """Return what each candidate alone would save demands that now pay `level`.

        The sums are in the matrix's own precision, or in double precision if `precise`.
        """
        kind = np.float64 if precise else self.cost.dtype
        level, weight = level.astype(kind), self.weight.astype(kind)
        saved = np.zeros(self.candidates)
        for rows, candidates, cost in self.below(level):
            under = np.minimum(cost, level[rows])
            under -= level[rows]
            # Not a matrix product: BLAS starts threads, which crawl on a busy machine.
            saved[candidates] -= np.einsum("ji,i->j", under, weight[rows])
        return saved
