"""Picking each group's best matches from its candidates."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..arrays import CostArray, Floats, Ints, Nodes, Rows, count_up, expand, place_in_run
from ..grouping.groups import Chain
from ..preferences.answers import DISTANCE
from ..progress import Progress
from .candidates import CROWDED, Candidates, Picks
from .listing import NONE, list_unbeaten
from .match import Matcher
from .thinning import thin, thin_spots
from .tiers import tolerances

# A group's tastes fit each member only roughly, so it must look through more places than one
# person would to do as well by them.
WIDER_POOL = 2
CELLS_AT_ONCE = 50_000  # groups times candidates: each item's values then stay in the cache
MANY = 1000  # candidates, from which a group is worth a shortlist of its own
CONTENDERS = 3  # times k: the best matches tried first, and the factor by which they then grow


@dataclass(frozen=True)
class _Crowd:
    """The many places on some nodes, looked up once for all the groups that choose among them.

    `at` is the row of `nodes` that holds each place. `merit` and `values` are (criteria, places).
    """

    nodes: Nodes
    at: Rows
    place: Rows
    merit: Floats
    values: Floats
    _thinned: dict[tuple[int, ...], _Crowd] = field(default_factory=dict)

    def worth_trying(self, criteria: list[int], k: int) -> _Crowd:
        """Return the places that could be among the first k for a chain with these criteria."""
        if len(self.place) < CROWDED * len(self.nodes) or not criteria:
            return self
        if (key := tuple(criteria)) not in self._thinned:
            strength = self.merit[criteria].min(axis=0)
            kept = thin_spots(self.values[criteria], strength, self.at, k)
            merit, values = self.merit.take(kept, axis=1), self.values.take(kept, axis=1)
            self._thinned[key] = _Crowd(self.nodes, self.at[kept], self.place[kept], merit, values)
        return self._thinned[key]


@dataclass(frozen=True)
class BestMatches:
    """The ranking of one batch. `chains` and `reach` cover all groups, not only the batch's."""

    batch: Candidates
    matcher: Matcher
    chains: Sequence[Chain]
    reach: CostArray
    k: int
    relaxation: float

    def picks(self, progress: Progress) -> Iterator[Picks]:
        """Yield the picks of groups with few candidates by the table, and the others one by one."""
        sizes, done = self.batch.sizes, 0
        lengths = np.array([len(chain) for chain in self._full_chains], dtype=np.int64)
        for rows in _alike(np.flatnonzero(sizes < MANY), lengths, sizes):
            part = progress.part(done / len(sizes), (done + len(rows)) / len(sizes))
            yield self._from_table(rows, part)
            done += len(rows)
        crowd = None
        for number, row in enumerate(np.flatnonzero(sizes >= MANY).tolist(), start=done):
            own = slice(self.batch.first[row], self.batch.first[row + 1])
            order = np.argsort(self.batch.node[own])
            nodes, cost = self.batch.node[own][order], self.batch.cost[own][order]
            if crowd is None or not np.array_equal(crowd.nodes, nodes):
                crowd = self._crowd_on(nodes)
            part = progress.part(number / len(sizes), (number + 1) / len(sizes))
            chain = self._full_chains[row]
            criteria = [n for n, item in enumerate(self.matcher.criteria) if item in chain]
            yield self._from_crowd(row, crowd.worth_trying(criteria, self.k), cost, part)

    @cached_property
    def _full_chains(self) -> list[Chain]:
        """The batch's chains. The trip always counts, so one without distance gets it last."""
        chains = (self.chains[group] for group in self.batch.groups.tolist())
        return [chain if DISTANCE in chain else (*chain, DISTANCE) for chain in chains]

    def _tolerance(self, rows: Rows) -> Floats:
        """Return (items, rows), for rows of the batch whose chains are of one length."""
        scales, reach = self.matcher.scales, self.reach[self.batch.groups[rows]]
        spread = [
            [own if item == DISTANCE else scales[item].spread for item in self._full_chains[row]]
            for row, own in zip(rows.tolist(), reach.tolist(), strict=True)
        ]
        return tolerances(np.array(spread).T, self.relaxation)

    def _from_table(self, rows: Rows, progress: Progress) -> Picks:
        group, (place, cost) = self.batch.groups[rows], _table(self.batch, rows)
        match = self.matcher.match(group[:, None], place, cost, self.reach[group, None])
        order = count_up(len(rows))[:, None], np.lexsort((place, cost, -match))
        place, cost = place[order], cost[order]

        names = np.array([self._full_chains[row] for row in rows.tolist()]).T
        values = np.empty((*names.shape, place.shape[1]))
        for item in np.unique(names).tolist():
            position, row = np.nonzero(names == item)
            own = cost[row] if item == DISTANCE else self.matcher.criteria[item][place[row]]
            values[position, row] = np.where(np.isnan(own), np.inf, own)
        values[:, np.isnan(cost)] = np.nan

        tolerance, k = self._tolerance(rows), min(self.k, place.shape[1])
        columns, tier = list_unbeaten(values, tolerance, k, CONTENDERS * k, progress.part(0, 0.5))
        short = (columns != NONE).sum(axis=1) < np.minimum(self.batch.sizes[rows], k)
        if short.any():
            columns[short], tier[short] = list_unbeaten(
                values[:, short], tolerance[:, short], k, place.shape[1], progress.part(0.5, 1)
            )
        row, rank = np.nonzero(columns != NONE)
        cell = row, columns[row, rank]
        return Picks(group[row], place[cell], cost[cell], tier[row, rank])

    def _crowd_on(self, nodes: Nodes) -> _Crowd:
        at, place = self.batch.placed.places_at(nodes)
        values = np.array([each[place] for each in self.matcher.criteria.values()])
        values = np.where(np.isnan(values), np.inf, values)
        return _Crowd(nodes, at, place, self.matcher.merits(place), values)

    def _from_crowd(
        self, row: int, crowd: _Crowd, node_cost: CostArray, progress: Progress
    ) -> Picks:
        """List from a shortlist of the best matches, with whichever others could beat them."""
        group, k = self.batch.groups[row], min(self.k, len(crowd.place))
        cost, tolerance = node_cost[crowd.at], self._tolerance(np.array([row]))
        by_item = {**dict(zip(self.matcher.criteria, crowd.values, strict=True)), DISTANCE: cost}
        values = [by_item[item] for item in self._full_chains[row]]
        match = self.matcher.match_one(group, crowd.merit, node_cost, crowd.at, self.reach[group])
        kept = thin(values, k)
        match, contenders = match if len(kept) == len(match) else match[kept], k
        while True:
            contenders = min(CONTENDERS * contenders, len(kept))
            best = np.flatnonzero(match >= np.partition(match, -contenders)[-contenders])
            order = np.lexsort((crowd.place[kept[best]], cost[kept[best]], -match[best]))
            best, rivals = kept[best[order[:contenders]]], kept
            # Theorem 9: a rival is dropped at the first item that rules it out for all of them.
            for own, slack in zip(values, tolerance[:, 0], strict=True):
                rivals = rivals[own[rivals] <= own[best].max() + slack]
            shortlist = np.concatenate([best, np.setdiff1d(rivals, best, assume_unique=True)])
            table = np.array([own[shortlist] for own in values])[:, None]
            (columns,), (tier,) = list_unbeaten(table, tolerance, k, contenders, progress)
            if columns[-1] != NONE:
                chosen = shortlist[columns]
                return Picks(np.full(k, group), crowd.place[chosen], cost[chosen], tier)


def _alike(rows: Rows, length: Ints, size: Ints) -> Iterator[Rows]:
    """Split rows into tables whose chains are of one length, and whose sizes are within double."""
    length, width = length[rows], 2 ** np.ceil(np.log2(size[rows])).astype(np.int64)
    for each_length, each_width in sorted(set(zip(length.tolist(), width.tolist(), strict=True))):
        some = rows[(length == each_length) & (width == each_width)]
        yield from np.array_split(some, min(len(some) * each_width // CELLS_AT_ONCE + 1, len(some)))


def _table(batch: Candidates, rows: Rows) -> tuple[Rows, CostArray]:
    """Lay out some groups' places and costs, a row each. Spare cells cost NaN."""
    row, step = expand(np.diff(batch.first)[rows])
    pair = batch.first[rows][row] + step
    at, places = batch.placed.places_at(batch.node[pair])
    shape = len(rows), int(batch.sizes[rows].max())
    place, cost = np.zeros(shape, dtype=np.int64), np.full(shape, np.nan)
    cell = row[at], place_in_run(row[at])
    place[cell], cost[cell] = places, batch.cost[pair[at]]
    return place, cost
