"""Where a group's centre lies (definition 12)."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import Array, Floats, Ints, mean_by, norms
from ..network.earth import Plane
from ..network.snapping import Snapper
from ..progress import SILENT, Progress
from .people import People

CIRCLE_SIDES = 64
LAST_SPOT = np.iinfo(np.int64).max


def locate_centres(
    snapper: Snapper,
    people: People,
    group: Ints,
    count: int,
    progress: Progress = SILENT,
    *,
    enclosing: bool,
) -> Ints:
    """Return the spot nearest each group's weighted mean, or its enclosing circle's centre."""
    low, high = np.full(count, LAST_SPOT, dtype=np.int64), np.zeros(count, dtype=np.int64)
    np.minimum.at(low, group, people.spot)
    np.maximum.at(high, group, people.spot)
    spread = low != high
    if spread.any():
        members = spread[group]
        people, group = people.take(members), (np.cumsum(spread) - 1)[group[members]]
        plane = Plane.at(mean_by(group, people.space, people.weight, int(spread.sum())))
        middle = plane.lift(_circles(plane, people.space, group)[0]) if enclosing else plane.origin
        component = snapper.network.component_at(low[spread])
        low[spread] = snapper.attach_within(middle, component, progress.muted)
    return low


def draw_circles(snapper: Snapper, space: Floats, group: Ints, count: int) -> Array:
    """Return a polygon round each group's smallest enclosing circle, at least 1 m in radius."""
    if not count:
        return np.empty(0, dtype=object)
    plane = Plane.at(mean_by(group, space, np.ones(len(space)), count))
    centre, radius = _circles(plane, space, group)
    radius = np.maximum(radius + 0.01, 1.0) / np.cos(np.pi / CIRCLE_SIDES)
    angle = np.linspace(0, 2 * np.pi, CIRCLE_SIDES, endpoint=False)
    rim = centre[:, None] + radius[:, None, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    lifted = plane.take(np.repeat(np.arange(count), CIRCLE_SIDES)).lift(rim.reshape(-1, 2))
    xy = snapper.network.frame.from_space(lifted, snapper.network.xy[:1])
    return shapely.polygons(xy.reshape(count, CIRCLE_SIDES, 2))


def _circles(plane: Plane, space: Floats, group: Ints) -> tuple[Floats, Floats]:
    """Return each group's smallest enclosing circle on its own plane: centre and radius."""
    flat = plane.take(group).flatten(space)
    # A line is far cheaper to build than a multipoint. Doubling gives a lone person two vertices.
    order = np.repeat(np.argsort(group, kind="stable"), 2)
    circles = shapely.minimum_bounding_circle(
        shapely.linestrings(flat[order], indices=group[order])
    )
    bounds = shapely.bounds(circles)
    centre, radius = np.nan_to_num((bounds[:, :2] + bounds[:, 2:]) / 2), np.zeros(len(bounds))
    np.maximum.at(radius, group, norms(flat - centre[group]))
    return centre, radius
