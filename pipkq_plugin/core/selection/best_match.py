"""Picking each group's best matches from its candidates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..arrays import (
    Array,
    CostArray,
    Floats,
    Ints,
    Rows,
    count_up,
    expand,
    place_in_run,
)
from ..grouping.groups import Chain
from ..preferences.answers import DISTANCE
from ..progress import Progress, map_on_threads
from .candidates import Candidates, Picks
from .contest import Contest
from .crowds import Criteria, Crowd
from .listing import CONTENDERS, NONE, list_unbeaten
from .match import Matcher
from .tiers import tolerances

# A group's tastes fit each member only roughly, so it must look through more places than one
# person would to do as well by them.
WIDER_POOL = 2
CELLS_AT_ONCE = 50_000  # groups times candidates: each item's values then stay in the cache
MANY = 1000  # candidates, from which a group is worth a shortlist of its own
LISTS_AT_ONCE = 2000  # groups times k, whose shortlists are in memory together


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
        """Yield the picks of groups with few candidates by the table, and others' by shortlist."""
        sizes, done = self.batch.sizes, 0
        lengths = np.array([len(chain) for chain in self._full_chains], dtype=np.int64)
        tables = [*_alike(np.flatnonzero(sizes < MANY), lengths, sizes)]
        # A single table may be a long job, and so moves the bar itself.
        part = progress.part(0, len(tables[0]) / len(sizes)) if len(tables) == 1 else progress.muted
        listed = map_on_threads(lambda rows: self._from_table(rows, part), tables)
        for rows, picks in zip(tables, listed, strict=True):
            done += len(rows)
            progress.at(done / len(sizes))
            yield picks
        for rows, crowd in self._crowds(np.flatnonzero(sizes >= MANY)):
            for some in np.array_split(
                rows, min(len(rows) * self.k // LISTS_AT_ONCE + 1, len(rows))
            ):
                part = progress.part(done / len(sizes), (done + len(some)) / len(sizes))
                yield from self._from_crowd(some, crowd, part)
                done += len(some)

    @cached_property
    def _full_chains(self) -> list[Chain]:
        """The batch's chains. The trip always counts, so one without distance gets it last."""
        chains = (self.chains[group] for group in self.batch.groups.tolist())
        return [chain if DISTANCE in chain else (*chain, DISTANCE) for chain in chains]

    @cached_property
    def _widest_tolerance(self) -> Floats:
        """Each criterion's tolerance in any chain is at most this, its own in the last place."""
        spread = np.array([self.matcher.scales[item].spread for item in self.matcher.criteria])
        return tolerances(np.stack([spread, spread]), self.relaxation)[-1] * (1 + 1e-9)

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

    def _crowds(self, rows: Rows) -> Iterator[tuple[Rows, Crowd]]:
        """Yield rows that share their nodes and criteria, with the places worth trying.

        They come chain by chain.
        """
        batch, sets = self.batch, defaultdict[bytes, dict[Criteria, list[int]]](dict)
        for row in sorted(rows.tolist(), key=self._full_chains.__getitem__):
            nodes = np.sort(batch.node[batch.first[row] : batch.first[row + 1]]).astype(np.int64)
            chain = self._full_chains[row]
            criteria = tuple(n for n, item in enumerate(self.matcher.criteria) if item in chain)
            sets[nodes.tobytes()].setdefault(criteria, []).append(row)
        for key, by_criteria in sets.items():
            crowd = Crowd.on(batch.placed, np.frombuffer(key, dtype=np.int64), self.matcher)
            thinned = map_on_threads(partial(crowd.worth_trying, k=self.k), [*by_criteria])
            yield from zip(map(np.array, by_criteria.values()), thinned, strict=True)

    def _from_crowd(self, rows: Rows, crowd: Crowd, progress: Progress) -> Iterator[Picks]:
        """List the rows that have a closed shortlist together, and the others one by one."""
        k, tolerance = min(self.k, len(crowd.place)), self._tolerance(rows)
        closed: list[tuple[int, Rows, CostArray, Floats]] = []
        for number, row in enumerate(rows.tolist()):
            part = progress.part(number / len(rows), (number + 1) / len(rows))
            contest = self._contest(row, crowd, tolerance[:, number])
            if len(free := contest.closed_shortlist(k, self._widest_tolerance)):
                closed.append((number, crowd.place[free], contest.cost[free], contest.table(free)))
            else:
                chosen, tier = contest.winners(k, part)
                group = np.full(k, self.batch.groups[row])
                yield Picks(group, crowd.place[chosen], contest.cost[chosen], tier)
        sizes = np.array([len(each[1]) for each in closed], dtype=np.int64)
        for some in _alike(count_up(len(closed)), np.zeros_like(sizes), sizes):
            numbers, *lists = zip(*(closed[n] for n in some.tolist()), strict=True)
            place, cost, values = map(_padded, lists)
            values, slack = np.ascontiguousarray(values.swapaxes(0, 1)), tolerance[:, numbers]
            columns, tier = list_unbeaten(values, slack, k, cost.shape[1], progress.part(1, 1))
            cell, group = (
                (count_up(len(some))[:, None], columns),
                self.batch.groups[rows[[*numbers]]],
            )
            chosen = place[cell].ravel().astype(np.int64)
            yield Picks(group.repeat(k), chosen, cost[cell].ravel(), tier.ravel())

    def _contest(self, row: int, crowd: Crowd, tolerance: Floats) -> Contest:
        batch, matcher = self.batch, self.matcher
        own, group = slice(batch.first[row], batch.first[row + 1]), batch.groups[row]
        node_cost = batch.cost[own][np.argsort(batch.node[own])]
        cost = node_cost.take(crowd.at)
        by_item = {**dict(zip(matcher.criteria, crowd.values, strict=True)), DISTANCE: cost}
        match = matcher.match_one(group, crowd.merit, node_cost, crowd.at, self.reach[group])
        chain = self._full_chains[row]
        return Contest(crowd, cost, match, chain, [by_item[item] for item in chain], tolerance)


def _padded(rows: Sequence[Array]) -> Floats:
    """Stack arrays that differ in the length of their last axis. Spare cells are NaN."""
    table = np.full((len(rows), *rows[0].shape[:-1], max(row.shape[-1] for row in rows)), np.nan)
    for cells, row in zip(table, rows, strict=True):
        cells[..., : row.shape[-1]] = row
    return table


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
