"""The stretches of road that barriers close."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Bools, Geometries, Rows, Spots, norms
from ..progress import Progress
from .loose_ends import TOUCH
from .matching import CLOSED_ROAD, NO_GEOMETRY, NO_ROAD, Matcher
from .network import Network
from .spots import MICRONS

SEGMENTS_AT_ONCE = 50_000
HALF_WIDTH = round(TOUCH * MICRONS)  # a point or a line closes this much road on either side


@dataclass(frozen=True)
class Closures:
    """Stretches that each lie in one link and may overlap, and why some barriers closed none."""

    start: Spots
    end: Spots
    unmatched: dict[int, str]

    def cover(self, spots: Spots) -> Bools:
        """Mark the spots at which a closed piece of road begins or goes on."""
        begun, ended = (np.searchsorted(np.sort(s), spots, "right") for s in (self.start, self.end))
        return begun > ended


def find_closures(matcher: Matcher, barriers: Geometries, progress: Progress) -> Closures:
    """Find where points, lines and polygons, in the roads' coordinates, touch the roads."""
    network = matcher.network
    parts, row = shapely.get_parts(shapely.make_valid(barriers), return_index=True)
    parts, whole = shapely.get_parts(parts, return_index=True)  # a collection can hold multiparts
    row = row[whole][~shapely.is_empty(parts)]
    parts = parts[~shapely.is_empty(parts)]
    is_point = shapely.get_dimensions(parts) == 0

    feet = matcher.feet(network.frame.to_space(shapely.get_coordinates(parts[is_point])))
    link = network.link_at(feet.spot)
    shape, start, end = _overlaps(network, parts[~is_point], progress)

    unmatched = dict.fromkeys(range(len(barriers)), NO_GEOMETRY)
    unmatched.update(dict.fromkeys(row.tolist(), NO_ROAD))
    unmatched.update(dict.fromkeys(row[is_point][feet.on_closed].tolist(), CLOSED_ROAD))
    for matched in np.union1d(row[is_point][feet.point], row[~is_point][shape]).tolist():
        del unmatched[matched]
    return Closures(
        np.concatenate([np.maximum(feet.spot - HALF_WIDTH, network.start[link]), start]),
        np.concatenate([np.minimum(feet.spot + HALF_WIDTH, network.end[link]), end]),
        unmatched,
    )


def _overlaps(
    network: Network, shapes: Geometries, progress: Progress
) -> tuple[Rows, Spots, Spots]:
    """List the stretches within `TOUCH` of lines and polygons: the shape, the start and the end."""
    found = [np.empty((3, 0), dtype=np.int64)]
    if len(shapes):
        vertex = network.segments().tail
        near = network.xy[vertex]
        far = network.frame.unwrap(network.xy[vertex + 1], near)
        spot, length = network.chainage[vertex], np.diff(network.chainage)[vertex]
        units_a_metre = float(np.median(norms(far - near) / length)) * MICRONS
        shapes = shapely.buffer(shapes, TOUCH * units_a_metre, quad_segs=2)
        low, high = shapely.total_bounds(shapes).reshape(2, 2)
        boxed = np.flatnonzero(
            ((np.maximum(near, far) >= low) & (np.minimum(near, far) <= high)).all(1)
        )
        for first in range(0, len(boxed), SEGMENTS_AT_ONCE):
            progress.at(first / len(boxed))
            rows = boxed[first : first + SEGMENTS_AT_ONCE]
            lines = shapely.linestrings(np.stack([near[rows], far[rows]], axis=1))
            shape, line, fractions = _fractions_inside(shapes, lines, progress)
            ends = spot[rows[line]] + np.rint(fractions * length[rows[line]]).astype(np.int64)
            found.append(np.vstack([shape, ends]))
    shape, start, end = np.hstack(found)
    return shape, start, end


def _fractions_inside(
    polygons: Geometries, lines: Geometries, progress: Progress
) -> tuple[Rows, Rows, np.ndarray]:
    """List each piece of a straight line in a polygon: both rows, and two rows of fractions."""
    polygon, line = shapely.STRtree(lines).query(polygons, "intersects")
    shapely.prepare(polygons)
    pieces = lines[line]
    crossing = np.flatnonzero(~shapely.contains_properly(polygons[polygon], pieces))
    for some in np.array_split(crossing, len(crossing) // 50 + 1):
        progress.at()  # a detailed outline takes a while for each line that crosses it
        pieces[some] = shapely.intersection(pieces[some], polygons[polygon[some]])
    pieces, pair = shapely.get_parts(pieces, return_index=True)
    long = shapely.length(pieces) > 0
    pieces, pair = pieces[long], pair[long]
    fractions = [
        shapely.line_locate_point(
            lines[line[pair]], shapely.get_point(pieces, end), normalized=True
        )
        for end in (0, -1)
    ]
    return polygon[pair], line[pair], np.sort(fractions, axis=0)
