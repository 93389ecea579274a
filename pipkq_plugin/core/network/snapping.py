"""Attaching points to the nearest spot on a road."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ..arrays import Labels, Metres, Rows, Space, Spots
from ..progress import SILENT, Progress
from .index import TIE, RoadIndex
from .network import Network
from .spots import NOWHERE

ON_THE_ROAD = 1.0  # metres from its line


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
        index = progress.muted.await_call(lambda: network.sound_index)
        spot, gap = index.nearest(space, reach, progress)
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

    def attach_within(self, space: Space, component: Labels) -> Spots:
        """Return the nearest spot in a given component, outside fragments where it has any."""
        network = self.network
        spot, _ = network.sound_index.nearest(space, np.inf)
        astray = (spot == NOWHERE) | (network.component_at(spot) != component)
        for label in np.unique(component[astray]).tolist():
            if label not in self._by_component:
                links = network.component == label
                sound = links & ~network.is_fragment
                self._by_component[label] = network.index_of(sound if sound.any() else links)
            rows = np.flatnonzero(astray & (component == label))
            spot[rows], _ = self._by_component[label].nearest(space[rows], np.inf)
        return network.settle(spot)
