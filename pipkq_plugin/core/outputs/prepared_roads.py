"""The roads as one mode sees them, the lines that it does not use, and a file's turn bans."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ..arrays import Geometries
from ..inputs.closures import KIND
from ..inputs.road_lines import RoadLines
from ..parsing.roads.options import MODE_NAMES
from ..parsing.roads.prepared import PREPARED, is_prepared
from ..parsing.roads.restrictions import Restriction
from ..parsing.roads.tags import plain_name
from ..table import Column, Crs, Kind, Table, frame_of, integers, reals, shape_table, texts

PREPARED_COLUMNS = f"road_id, {', '.join(PREPARED)}, then the roads' own fields"
DIRECTIONS = np.array(["N", "FT", "TF", "B"], dtype=object)  # by forward + 2 * backward


def prepared_table(lines: RoadLines, shapes: Geometries) -> Table:
    """List the open roads, given a shape for each row. `read_prepared` reads them back."""
    usage, count = lines.usage, len(lines.table)
    mode, direction, forward, backward, delay, pushed, no_stop, road_class = PREPARED
    columns = [
        texts(mode, [MODE_NAMES[usage.words.mode]] * count),
        texts(direction, DIRECTIONS[usage.is_open @ np.array([1, 2])]),
        reals(forward, usage.kmh[:, 0].round(6)),
        reals(backward, usage.kmh[:, 1].round(6)),
        reals(delay, usage.delay),
        integers(pushed, usage.pushed.astype(np.int64)),
        integers(no_stop, usage.no_stopping.astype(np.int64)),
        texts(road_class, (each or None for each in usage.road_class)),
    ]
    is_kept = usage.is_open.any(axis=1) & (shapely.length(shapes) > 0)
    return _with_own_fields(lines, columns, shapes).take(is_kept)


def dropped_table(lines: RoadLines) -> Table:
    """List the lines that the mode may not use, with the reason."""
    reason = lines.usage.reason
    return _with_own_fields(lines, [texts("reason", reason)], lines.shapes()).take(reason != "")


def turns_table(turns: Sequence[Restriction], crs: Crs | None) -> Table:
    """List the restrictions that could be drawn, as TURNS takes them."""
    drawn, frame = [each for each in turns if each.lonlat is not None], frame_of(crs, "ROADS")
    lines = np.fromiter((shapely.LineString(each.lonlat) for each in drawn), dtype=object)
    columns = [
        texts(KIND, ("only" if each.only else "no" for each in drawn)),
        texts("rule", (each.rule for each in drawn)),
        Column("osm_id", np.array([each.osm_id for each in drawn], dtype=np.int64), Kind.LONG),
    ]
    return shape_table(columns, shapely.transform(lines, frame.from_lonlat), crs)


def _with_own_fields(lines: RoadLines, columns: list[Column], shapes: Geometries) -> Table:
    """Put the id before our columns and the layer's own after, less those of an earlier run."""
    table = lines.table
    stale = {"road_id", *PREPARED} if is_prepared(table.header.names) else set()
    stale |= set(map(plain_name, table.header.row_numbers)) & {"fid"}
    own = [each for each in table.columns if plain_name(each.name) not in stale]
    return shape_table([table.ids().named("road_id"), *columns, *own], shapes, table.crs)
