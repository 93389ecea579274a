"""The analyst's own polygons: which of them count a person, and what their overlaps cost."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Array, Bools, Floats, Ints, components
from ..errors import PipkqError
from ..network.earth import Frame, space_to_lonlat
from ..progress import Progress

SLIVER = 0.005  # of the smaller zone's area: an overlap up to this is a fault of drawing
MOST_LAYERS = 16
NEAR = 10.0  # degrees: a person further than this from the zones' middle and edges is misplaced


@dataclass(frozen=True)
class Zones:
    """Public polygons in degrees, dealt into layers in which none overlap.

    A person counts in at most one zone of each layer, the first that holds them, so a shared border
    or a sliver counts nobody twice. They count in one cluster only: in `depth` zones at most.

    Attributes
    ----------
    layer, cluster
        For each zone: its layer, and its cluster of zones that are chained by overlaps.
    depth
        For each zone, the layers that its cluster uses.
    """

    polygons: Array
    layer: Ints
    cluster: Ints
    depth: Ints

    @classmethod
    def of(cls, polygons: Array, progress: Progress) -> Zones:
        """Deal valid polygons into layers, each to the first in which it overlaps no other."""
        count, area = len(polygons), shapely.area(polygons)
        tree, layer = shapely.STRtree(polygons), np.zeros(count, dtype=np.int64)
        overlapped = []
        for zone, polygon in enumerate(polygons):
            progress.at(zone / count)
            others = tree.query(polygon).astype(np.int64)
            others = others[others < zone]
            shared = shapely.area(shapely.intersection(polygon, polygons[others]))
            overlapped.append(others[shared > SLIVER * np.minimum(area[zone], area[others])])
            taken = set(layer[overlapped[-1]].tolist())
            layer[zone] = min(set(range(len(taken) + 1)) - taken)
            if layer[zone] >= MOST_LAYERS:
                raise PipkqError(
                    f"ZONES: they overlap more than {MOST_LAYERS} deep, and the noise grows with "
                    "the depth. Use zones that overlap less, or pipkq:privatepopulation."
                )
        later = np.repeat(np.arange(count), [len(each) for each in overlapped])
        cluster = components(count, later, np.concatenate(overlapped))
        depth = np.zeros(count, dtype=np.int64)
        np.maximum.at(depth, cluster, layer + 1)
        return cls(polygons, layer, cluster, depth[cluster])

    def locate(self, space: Floats, progress: Progress) -> tuple[Ints, Bools]:
        """Return each person's zone in each layer, or -1, and whether they are anywhere near.

        `space` is (people, 3), with NaN for no position. No person affects another.
        """
        west, south, east, north = shapely.total_bounds(self.polygons)
        middle = np.array([[(west + east) / 2, (south + north) / 2]])
        lonlat = Frame().unwrap(space_to_lonlat(space), middle)
        near = (np.abs(lonlat - middle) <= (east, north) - middle + NEAR).all(axis=1)
        order = np.flatnonzero(near)[np.argsort(lonlat[near, 0])]
        x, y = np.ascontiguousarray(lonlat[order].T)
        found = np.full((len(space), self.depth.max()), -1, dtype=np.int32)
        joined = np.full(len(space), -1, dtype=np.int64)
        shapely.prepare(self.polygons)
        for zone, (left, bottom, right, top) in enumerate(shapely.bounds(self.polygons).tolist()):
            progress.at(zone / len(self.polygons))
            first, last = np.searchsorted(x, left), np.searchsorted(x, right, side="right")
            rows = first + np.flatnonzero((y[first:last] >= bottom) & (y[first:last] <= top))
            inside = order[rows[shapely.intersects_xy(self.polygons[zone], x[rows], y[rows])]]
            layer, cluster = self.layer[zone], self.cluster[zone]
            free = (found[inside, layer] < 0) & np.isin(joined[inside], (-1, cluster))
            found[inside[free], layer], joined[inside[free]] = zone, cluster
        return found, near
