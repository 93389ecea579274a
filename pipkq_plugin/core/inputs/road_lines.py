"""A road table as the lines that one mode travels, before they are joined into a network."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
import shapely

from ..arrays import XY, Geometries, Labels, Metres, Rows, offsets, run_starts, runs_of, sum_by
from ..errors import PipkqError
from ..geometry import LineGeometry, join_geometry
from ..network.building import Roads
from ..network.earth import Frame, surface_length
from ..parsing.roads import nodes
from ..parsing.roads.columns import road_usage
from ..parsing.roads.options import RoadOptions
from ..parsing.roads.profiles import PROFILES, Mode
from ..parsing.roads.usage import Usage
from ..progress import Progress
from ..table import Table, frame_of, join_values, texts


@dataclass(frozen=True)
class RoadLines:
    """The rows of ROADS, how the mode uses each, and their vertices.

    Attributes
    ----------
    xy, part, road
        For each vertex: its coordinates, its unbroken line, and its row of `table`.
    gates
        The longitude and latitude of each node that the mode cannot pass.
    """

    table: Table
    usage: Usage
    frame: Frame
    xy: XY
    part: Labels
    road: Rows
    gates: XY = field(default_factory=lambda: np.empty((0, 2)))

    def metres(self) -> Metres:
        """Return each road's length."""
        space = self.frame.to_space(self.xy)
        start = np.flatnonzero(self.part[1:] == self.part[:-1])
        steps = surface_length(space[start], space[start + 1])
        return sum_by(self.road[start], steps, len(self.table))

    def roads(self, tolerance: float) -> tuple[Roads, Geometries]:
        """Return the engine's input, and the gates that it must take as barriers.

        A gate is a gap in its road, so that the street behind it counts as a fragment. But a
        `tolerance` as wide as the gap would close it again, so then a gate is a barrier.
        """
        xy, part, road, gates = self.xy, self.part, self.road, self.xy[:0]
        if tolerance < nodes.SHORT_OF_GATE:
            xy, part, road = self._cut()
        elif len(self.gates):
            is_used = (self.usage.dropped() == "")[road]
            gates = xy[nodes.is_among(self.frame.to_lonlat(xy), self.gates) & is_used]
        usage, (forward, backward) = self.usage, self.usage.rates().T
        extras = usage.own_cost is not None, self.frame, usage.junction_delays(), usage.no_stopping
        return Roads(xy, part, road, forward, backward, *extras), shapely.points(gates)

    def shapes(self) -> Geometries:
        """Return each road as a multiline that is broken at the gates; None if it has no line."""
        xy, part, road = self._cut()
        starts = np.flatnonzero(run_starts(part))
        lines = LineGeometry(xy, np.diff(starts, append=len(part))).shapes()
        shapes, whole = np.full(len(self.table), None), ~shapely.is_missing(lines)
        if whole.any():
            shapely.multilinestrings(lines[whole], indices=road[starts][whole], out=shapes)
        return shapes

    def _cut(self) -> tuple[XY, Labels, Rows]:
        if not len(self.gates):
            return self.xy, self.part, self.road
        lonlat = self.frame.to_lonlat(self.xy)
        lonlat, part, old = nodes.cut_at_gates(lonlat, self.part, self.gates)
        return self.frame.from_lonlat(lonlat), part, self.road[old]


def read_lines(table: Table, options: RoadOptions, log: Progress) -> RoadLines:
    """Judge the roads. An OpenStreetMap file also gives its squares, gates and traffic lights."""
    frame, header = frame_of(table.crs, "ROADS"), table.header
    if options.mode in (Mode.WALK, Mode.BIKE) and header.osm_areas:
        table = _with_outlines(table, log.await_call(header.osm_areas))
    if not len(table) or table.geometry is None:
        raise PipkqError("ROADS: the layer is empty.")
    columns = {each.name: each.values for each in table.columns}
    notes: list[str] = []  # Only the run's own thread may write to the log.
    usage = log.await_call(lambda: road_usage(columns, len(table), options, notes.append))
    for note in notes:
        log.warn(note)
    xy, in_part, in_road = table.geometry.lines()
    part = runs_of(offsets(in_part)).astype(np.int32)
    road = part if in_road is in_part else runs_of(offsets(in_road)).astype(np.int32)
    lines = RoadLines(table, usage, frame, xy, part, road)
    if options.mode in PROFILES and header.osm_nodes:
        return _with_nodes(lines, log.await_call(header.osm_nodes), options.mode)
    if (usage.timetable > 0).any():
        return replace(lines, usage=usage.timed(lines.metres()))
    return lines


def _with_outlines(lines: Table, areas: Table) -> Table:
    """Add the edges of areas as rows. Their tags, which have other columns, go in `other_tags`."""
    if not len(areas) or areas.geometry is None or lines.geometry is None:
        return lines
    rings, area = shapely.get_parts(areas.geometry.shapes(), return_index=True)
    rings, areas = shapely.get_exterior_ring(rings), areas.take(area)
    outlines = LineGeometry(shapely.get_coordinates(rings), shapely.get_num_coordinates(rings))
    tags = zip(*(areas[key].values for key in ("amenity", "man_made", "other_tags")), strict=True)
    bundles = (f'"amenity"=>"{a or ""}","man_made"=>"{m or ""}",{o or ""}' for a, m, o in tags)
    known = {each.name: each.values for each in (*areas.columns, texts("other_tags", bundles))}
    blank = np.full(len(areas), None)
    return replace(
        lines,
        columns=[
            replace(each, values=join_values([each.values, known.get(each.name, blank)]))
            for each in lines.columns
        ],
        geometry=join_geometry([lines.geometry, outlines]),
        row_ids=np.concatenate([lines.ids().values, known["osm_id"].astype(np.int64)]),
    )


def _with_nodes(lines: RoadLines, table: Table, mode: Mode) -> RoadLines:
    """Note the gates, and slow each road by the waits at its signs."""
    lonlat = table.geometry.points() if table.geometry else np.empty((0, 2))
    columns = {each.name: each.values for each in table.columns}
    stops, seconds = nodes.judge_nodes(columns, len(table), mode)
    waits = nodes.waits_at_vertices(lines.frame.to_lonlat(lines.xy), lines.part, lonlat, seconds)
    usage = lines.usage.timed(lines.metres(), sum_by(lines.road, waits, len(lines.table)))
    return replace(lines, usage=usage, gates=lonlat[stops])
