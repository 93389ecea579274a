"""Attaching points to the nearest spot on a road."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from ..arrays import Labels, Metres, Rows, Space, Spots
from ..progress import SILENT, Progress
from .earth import MEAN_RADIUS
from .index import TIE, RoadIndex
from .network import Network
from .spots import NOWHERE

ON_THE_ROAD = 1.0  # metres from its line
# With more segments than these, it pays to index only the roads round the points.
FEW_SEGMENTS, SEGMENTS_A_POINT = 300_000, 1000
FIRST_REACH, WIDENING = 300.0, 8  # metres, and their factor from one try to the next
NEAR_ENOUGH = 1.0  # metres, more than a search's allowance for ties and rounding


@dataclass(frozen=True)
class Snapper:
    """The rules by which points attach to one network. Distances are in metres."""

    network: Network
    point_tolerance: float = 1000.0
    fragment_distance: float = 100.0
    _by_component: dict[int, RoadIndex] = field(default_factory=dict, repr=False)

    def attach(self, space: Space, progress: Progress = SILENT) -> tuple[Spots, Metres]:
        """Return each point's spot and the step to it. No point affects another.

        A fragment, or a road without stopping, is taken only if it is `fragment_distance` nearer
        than any other. A point that is on a road without stopping stays there.
        """
        network, reach = self.network, self.point_tolerance
        spot, gap = self._nearest_sound(space, reach, progress)
        penalty = np.zeros(len(space))

        def consider(index: RoadIndex, rows: Rows, limit: float, extra: float) -> None:
            other, step = index.nearest(space[rows], limit, progress.part(1, 1))
            better = step + extra + TIE < (gap + penalty)[rows]
            rows = rows[better]
            spot[rows], gap[rows], penalty[rows] = other[better], step[better], extra

        if len(far := np.flatnonzero(gap > self.fragment_distance)):
            consider(
                progress.muted.await_call(lambda: network.fragment_index),
                far,
                reach,
                self.fragment_distance,
            )
        if network.no_stopping is not None:
            consider(network.through_index, far, reach, self.fragment_distance)
            consider(network.through_index, np.flatnonzero(gap), min(ON_THE_ROAD, reach), 0)
        found = spot != NOWHERE
        spot[found] = network.settle(spot[found])
        return spot, gap

    def attach_within(self, space: Space, component: Labels, progress: Progress = SILENT) -> Spots:
        """Return the nearest spot in a given component, outside fragments where it has any."""
        network = self.network
        spot, _ = self._nearest_sound(space, np.inf, progress)
        astray = (spot == NOWHERE) | (network.component_at(spot) != component)
        for label in np.unique(component[astray]).tolist():
            if label not in self._by_component:
                links = network.component == label
                sound = links & ~network.is_fragment
                self._by_component[label] = network.index_of(sound if sound.any() else links)
            rows = np.flatnonzero(astray & (component == label))
            spot[rows], _ = self._by_component[label].nearest(space[rows], np.inf)
        return network.settle(spot)

    def _nearest_sound(
        self, space: Space, limit: float, progress: Progress
    ) -> tuple[Spots, Metres]:
        """Ask the `sound_index` or, for few points on a large network, one of the roads near."""
        network, aside = self.network, progress.muted
        if (
            network.is_indexed
            or network.segment_count < SEGMENTS_A_POINT * len(space) + FEW_SEGMENTS
        ):
            return aside.await_call(lambda: network.sound_index).nearest(space, limit, progress)

        def nearest_within(reach: float, rows: Rows) -> tuple[Spots, Metres]:
            links = network.links_near(space[rows], reach + NEAR_ENOUGH) & ~network.is_fragment
            return network.index_of(links, stopping=True).nearest(space[rows], reach)

        spot, gap = np.full(len(space), NOWHERE, np.int64), np.full(len(space), np.inf)
        rows, reach = np.flatnonzero(np.isfinite(space[:, 0])), FIRST_REACH
        while len(rows):
            # Past the size of the Earth, a point that has found no road never will.
            reach = limit if reach > min(limit, MEAN_RADIUS) else reach
            spot[rows], gap[rows] = aside.await_call(partial(nearest_within, reach, rows))
            rows = rows[(spot[rows] == NOWHERE) & (reach < limit)]
            reach *= WIDENING
        return spot, gap
