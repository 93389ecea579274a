"""Stage 3's layers: each group's places, and the lines and routes to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import XY
from ..geometry import LineGeometry
from ..grouping.groups import Groups
from ..inputs.names import name_columns
from ..inputs.places import LOWER_FIELDS, Places
from ..inputs.roads import RoadNetwork
from ..runs.outputs import LayerOutput
from ..runs.parameters import Shape
from ..runs.request import Request
from ..selection.reasons import give_reasons
from ..selection.select import Selection
from ..table import Column, Kind, Table, integers, point_table, reals, texts
from .groups import people_column

_RANK_COLUMNS = "rank, poi_id, tier, cost"
_REASON_COLUMNS = "match, why, poi_name (if the places have names)"
PLACE_COLUMNS = f"{_RANK_COLUMNS}, size, mean_m, {_REASON_COLUMNS}, then the place's own fields"
RESULTS = LayerOutput(
    "RESULTS",
    "Best places",
    "Each group's k best places, ranked, with the reason for each.",
    shape=Shape.POINT,
    columns="cluster_id, " + PLACE_COLUMNS.replace("match", "key_pref, match"),
    style="results",
    copies="POIS",
)
LINKS = LayerOutput(
    "LINKS",
    "Links",
    "A straight line from each group to each of its places.",
    shape=Shape.LINE,
    columns=f"cluster_id, {_RANK_COLUMNS}, key_pref, {_REASON_COLUMNS}",
    style="links",
)


@dataclass(frozen=True)
class Shortlists:
    """Groups with their ranked places, as the columns that several layers share.

    `ids` and the columns in `notes` have a row for each group, and `groups.xy` is in the roads'
    CRS. `trip` follows each cost in a reason, as "in all" does.
    """

    request: Request
    roads: RoadNetwork
    places: Places
    groups: Groups
    selection: Selection
    ids: Column
    notes: Sequence[Column] = ()
    trip: str = ""

    @cached_property
    def ranks(self) -> list[Column]:
        """``cluster_id``, ``rank``, ``poi_id``, ``tier`` and ``cost``."""
        selection = self.selection
        return [
            self.ids.take(selection.origin),
            integers("rank", selection.rank),
            self.places.points.id_column("poi_id", selection.place),
            integers("tier", selection.tier),
            reals("cost", selection.cost),
        ]

    @cached_property
    def reasons(self) -> list[Column]:
        """``key_pref``, ``match``, ``why`` and, if the places have names, ``poi_name``."""
        selection, lower = self.selection, [name.strip() for name in self.request[LOWER_FIELDS]]
        why = give_reasons(selection, self.roads.words, lower, self.trip)
        return [
            texts("key_pref", (chain[0] for chain in self.groups.chains)).take(selection.origin),
            integers("match", np.rint(100 * selection.match)),
            Column("why", why, Kind.TEXT),
            *name_columns(self.request, self.places, selection.place),
        ]

    @property
    def row_notes(self) -> list[Column]:
        """The `notes`, for each listed place."""
        return [column.take(self.selection.origin) for column in self.notes]

    @cached_property
    def place_xy(self) -> XY:
        """Where each listed place is, in the roads' CRS."""
        return self.places.points.xy_in(self.roads.crs, self.selection.place)

    def results(self) -> Table:
        """Make RESULTS."""
        group, rows = self.selection.origin, self.places.points.rows[self.selection.place]
        columns = [
            *self.ranks,
            people_column("size", self.groups.size).take(group),
            reals("mean_m", self.groups.mean_distance[group]),
            *self.reasons,
            *self.row_notes,
            *(column.take(rows) for column in self.places.table.columns),
        ]
        return point_table(columns, self.place_xy, self.roads.crs)

    def links(self) -> Table:
        """Make LINKS. A line that crosses 180 degrees goes the short way."""
        start = self.groups.xy[self.selection.origin]
        end = self.roads.network.frame.unwrap(self.place_xy, start)
        lines = LineGeometry(
            np.hstack([start, end]).reshape(-1, 2), np.full(len(start), 2, dtype=np.int64)
        )
        return Table([*self.ranks, *self.reasons, *self.row_notes], lines, self.roads.crs)
