"""A table as one point a row, and attaching such points to the roads."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ..arrays import Array, Floats, Ints
from ..errors import PipkqError
from ..network.network import NOWHERE
from ..network.snapping import Snapper
from ..parsing.values import quote
from ..progress import Progress
from ..runs.parameters import Field
from ..table import Column, Crs, Header, Table, frame_of

SWAP_SAMPLE = 1_000  # points that are tried with X and Y the other way round


@dataclass(frozen=True)
class Points:
    """Rows of an input as points: `xy` is in `crs`, and NaN (in `space` too) for no position.

    `parameter` is the input's id, and `rows` says which of its table's rows these are.
    """

    parameter: str
    crs: Crs | None
    ids: Column
    rows: Ints
    xy: Floats
    space: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Array | slice) -> Points:
        """Return the given points."""
        return replace(
            self,
            ids=self.ids.take(rows),
            rows=self.rows[rows],
            xy=self.xy[rows],
            space=self.space[rows],
        )

    def id_column(self, name: str, rows: Array | slice = slice(None)) -> Column:
        """Return some points' ids as an output's column, in their source type."""
        return self.ids.take(rows).named(name)

    def id_or_null(self, name: str, rows: Ints) -> Column:
        """Return ids as `id_column` does, with a null wherever the row is -1."""
        if (rows >= 0).all():
            return self.id_column(name, rows)
        return replace(
            self.ids, name=name, values=np.append(self.ids.values, np.full(1, None))[rows]
        )

    def xy_in(self, crs: Crs | None, rows: Array | slice = slice(None)) -> Floats:
        """Return some of the points in another CRS."""
        if crs == self.crs:
            return self.xy[rows]
        lonlat = frame_of(self.crs, self.parameter).to_lonlat(self.xy[rows])
        return frame_of(crs, self.parameter).from_lonlat(lonlat)


def of_stand_ins(column: str) -> Callable[[Header], str]:
    """Return a field's guess: this column, in a private population and in no other table."""
    return lambda header: column if {column, "cell_lo", "cell_hi"} <= set(header.names) else ""


def points_at(table: Table, id_field: str, xy: Floats, crs: Crs | None, blame: str) -> Points:
    """Give a table's rows the given positions. `blame` is the parameter that the CRS came from."""
    rows, space = np.arange(len(table), dtype=np.int64), frame_of(crs, blame).to_space(xy)
    return Points(table.header.parameter, crs, table.ids(id_field), rows, xy, space)


def read_points(table: Table, id_field: str = "") -> Points:
    """Take each row's point, or the point on surface of a larger geometry."""
    parameter = table.header.parameter
    if table.geometry is None:
        raise PipkqError(
            f"{parameter}: the layer has no geometry. Make a point layer from it first."
        )
    return points_at(table, id_field, table.geometry.points(), table.crs, parameter)


def id_order(points: Points, id_field: Field) -> Ints:
    """Return the rows that have an id, in its order. A missing or repeated id is an error."""
    ids, blank = points.ids.values, points.ids.is_blank()
    if (blank & np.isfinite(points.xy[:, 0])).any():
        raise id_field.error(f"some rows have no id. Fill them in, or leave {id_field.id} empty.")
    named = np.flatnonzero(~blank)
    try:
        order = named[np.argsort(_sortable(ids[named]), kind="stable")]
    except TypeError as error:
        raise id_field.error(
            "the ids are of mixed types. Make them all text or numbers."
        ) from error
    repeated = ids[order[1:]] == ids[order[:-1]]
    if repeated.any():
        value = ids[order[repeated.argmax()]]
        raise id_field.error(f"the id {quote(value)} is repeated. Choose a field that is unique.")
    return order


def _sortable(ids: Array) -> Array:
    """Pad ids that are whole numbers in text, as a CSV file's are, so that 9 comes before 10."""
    if ids.dtype != object or not all(isinstance(n, str) and n.isdigit() for n in ids.tolist()):
        return ids
    # The id itself follows, to keep repeats of 7 together where there is also a 07.
    width = max(map(len, ids.tolist()), default=0)
    return np.array([each.zfill(width) + each for each in ids.tolist()])


@dataclass
class LeftOut:
    """The points of a run that have no answer, each set with its reason, for UNMATCHED."""

    log: Progress
    sets: list[tuple[Points, str]] = field(default_factory=list)

    def add(self, points: Points, reason: str) -> None:
        """Keep some points, and count them in the log."""
        if len(points):
            self.sets.append((points, reason))
            self.log.warn(f"{points.parameter}: {len(points):,} left out ({reason}).")


def attach_points(
    snapper: Snapper, points: Points, left_out: LeftOut, progress: Progress
) -> tuple[Ints, Floats]:
    """Return each point's spot and the metres to it, and leave out those that find no road.

    It logs counts and may refuse the layer, so it is not for the people of a private run.
    """
    spots, step = snapper.attach(points.space, progress)
    stray = points.take(spots == NOWHERE)
    if 2 * len(stray) > len(points):
        swapped = frame_of(points.crs, points.parameter).to_space(stray.xy[:SWAP_SAMPLE, ::-1])
        if 2 * (snapper.attach(swapped)[0] != NOWHERE).sum() > len(swapped):
            raise PipkqError(
                f"{points.parameter}: X and Y seem to be swapped, as the points lie on the "
                "roads only the other way round. X is the longitude or easting."
            )
    lost = np.isnan(stray.space[:, 0])
    left_out.add(stray.take(lost), "no position")
    left_out.add(stray.take(~lost), "further than POINT_TOLERANCE from a road")
    return spots, step
