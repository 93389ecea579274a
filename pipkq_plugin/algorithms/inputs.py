"""Reading a run's layers, and attaching their points to the roads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..assets import tr
from ..core.arrays import Floats, Ints
from ..core.errors import PipkqError
from ..core.network.attaching import Attacher
from ..core.network.network import NOWHERE, build_network
from ..core.network.snapping import Snapper
from ..core.pipeline import Query
from ..core.progress import Progress
from ..layers.crs import frame_of
from ..layers.places import PlaceFields, Places, read_places
from ..layers.points import Points, Watcher
from ..layers.products import LeftOut
from ..layers.roads import log_skipped, read_roads
from ..layers.source import Source
from ..layers.user_fields import UserFields
from ..layers.users import UserTable, read_users
from .options import (
    completion_options,
    grouping_options,
    road_options,
    selection_options,
    user_options,
)
from .run import Run

SWAP_SAMPLE = 1_000


@dataclass
class Inputs:
    """Reads a run's layers, and keeps the points that had to be left out."""

    run: Run
    left_out: list[LeftOut] = field(default_factory=list)

    @cached_property
    def roads(self) -> Source:
        """The road layer."""
        return self.run.source("ROADS")

    @property
    def crs(self) -> Any:
        """The roads' CRS, which the outputs take."""
        return self.roads.features.sourceCrs()

    @contextmanager
    def attacher(self, progress: Progress) -> Iterator[Attacher]:
        """Read the roads. The network is built while the block reads the other layers."""
        run, options = self.run, road_options(self.run)
        reach = run.number("POINT_TOLERANCE"), run.number("FRAGMENT_DISTANCE")
        part = progress.part(0, 1, tr("Reading the roads"))
        roads = read_roads(self.roads, options, run.warn, part)
        with Attacher(
            lambda quiet: Snapper(build_network(roads, options.tolerance, quiet), *reach), progress
        ) as attacher:
            yield attacher
            log_skipped(attacher.snapper(progress).network, run.warn)

    def snapper(self, progress: Progress) -> Snapper:
        """Build the network, with nothing to read meanwhile."""
        with self.attacher(progress.part(0, 0.65)) as attacher:
            return attacher.snapper(progress.part(0.65, 1))

    def place_fields(self) -> PlaceFields:
        """Find the places' id and criteria."""
        run = self.run
        return PlaceFields.find(
            run.source("POIS"),
            run.text("POI_ID"),
            run.texts("HIGHER_FIELDS"),
            run.texts("LOWER_FIELDS"),
        )

    def user_fields(self, criteria: Sequence[str]) -> UserFields:
        """Find the users' columns."""
        return UserFields.find(self.run.source("USERS"), criteria, user_options(self.run))

    def query_fields(self) -> tuple[PlaceFields, UserFields]:
        """Find all the columns that a query reads."""
        places = self.place_fields()
        if not places.criteria:
            raise PipkqError(
                "HIGHER_FIELDS, LOWER_FIELDS: choose at least one criterion, or use pipkq:nearest."
            )
        return places, self.user_fields(list(places.criteria))

    def places(self, fields: PlaceFields, attacher: Attacher, progress: Progress) -> Places:
        """Read the places, and begin to attach them."""
        places = read_places(
            fields, progress.part(0, 1, tr("Reading the places")), attacher.inbox("POIS")
        )
        if places.bad_cells:
            raise PipkqError(f"POIS: {places.bad_cells[0]}")
        return places

    def place_spots(
        self, places: Places, attacher: Attacher, progress: Progress
    ) -> tuple[Ints, Floats]:
        """Return each place's spot and the step to it. At least one must be near the roads."""
        spots, gap = attacher.attached("POIS", progress)
        spots, gap = spots[places.order], gap[places.order]
        self.note_strays(attacher.snapper(progress), places.points, spots)
        if (spots == NOWHERE).all():
            raise PipkqError(
                "POIS: no place is within POINT_TOLERANCE of a road. Check the layers' CRSs."
            )
        return spots, gap

    def roads_and_places(
        self, fields: PlaceFields, progress: Progress
    ) -> tuple[Snapper, Places, Ints]:
        """Build the network and read the places, with each one's spot."""
        with self.attacher(progress.part(0, 0.55)) as attacher:
            places = self.places(fields, attacher, progress.part(0.55, 0.75))
            spots, _ = self.place_spots(places, attacher, progress.part(0.75, 1))
            return attacher.snapper(progress), places, spots

    def users(
        self,
        fields: UserFields,
        progress: Progress,
        watch: Watcher | None = None,
        *,
        private: bool = False,
    ) -> UserTable:
        """Read the users. For a private run no row is an error, and the log holds no count."""
        run = self.run
        table = read_users(
            fields, progress.part(0, 1, tr("Reading the users")), watch, private=private
        )
        run.items = table.users.answers.items
        if private:
            for column in sorted({cell.column for cell in table.bad_cells}):
                run.warn(
                    f"USERS: column '{column}' has cells that cannot be read, which count as "
                    "unknown. See pipkq:checkinputs."
                )
            if len(table.without_id.ids):
                run.warn("USERS: rows without a USER_ID are left out. See pipkq:checkinputs.")
            return table
        if table.bad_cells:
            raise PipkqError(f"USERS: {table.bad_cells[0]}")
        if run.given("X_FIELD") and len(table.points.ids) and np.isnan(table.points.space).all():
            raise PipkqError(
                "X_FIELD, Y_FIELD: no row has a position. Check that they hold numbers, are not "
                "swapped, and are in XY_CRS."
            )
        if table.merged_rows:
            run.warn(
                f"USER_ID: {table.merged_rows:,} rows repeat an id, and are merged into that "
                "person's record."
            )
        self.leave_out(table.without_id, "no id")
        return table

    def note_strays(self, snapper: Snapper, points: Points, spots: Ints) -> None:
        """Leave out the points that found no road, unless their X and Y are merely swapped."""
        stray = points.take(spots == NOWHERE)
        if 2 * len(stray.ids) > len(spots):
            xy = stray.xy[:SWAP_SAMPLE, ::-1]
            swapped = frame_of(
                points.crs, points.source.transform_context, points.source.name
            ).to_space(xy)
            if 2 * (snapper.attach(swapped)[0] != NOWHERE).sum() > len(xy):
                raise PipkqError(
                    f"{points.source.name}: X and Y seem to be swapped, as the points lie on the "
                    "roads only the other way round. X_FIELD is the longitude or easting."
                )
        lost = np.isnan(stray.space[:, 0])
        self.leave_out(stray.take(lost), "no position")
        self.leave_out(stray.take(~lost), "further than POINT_TOLERANCE from a road")

    def leave_out(self, points: Points, reason: str) -> None:
        """Note points for UNMATCHED, and count them in the log."""
        if len(points.ids):
            self.left_out.append(LeftOut(points, reason))
            self.run.warn(f"{points.source.name}: {len(points.ids):,} left out ({reason}).")

    def query(
        self,
        fields: tuple[PlaceFields, UserFields],
        progress: Progress,
        *,
        private: bool,
        select: bool,
    ) -> tuple[Query, Places, UserTable, Ints]:
        """Read all that a query takes, with the users' spots. Stage 3 is run only if `select`."""
        run = self.run
        with self.attacher(progress.part(0, 0.4)) as attacher:
            places = self.places(fields[0], attacher, progress.part(0.4, 0.6))
            table = self.users(
                fields[1], progress.part(0.6, 0.9), attacher.inbox("USERS"), private=private
            )
            spots, _ = self.place_spots(places, attacher, progress.part(0.9, 0.95))
            user_spots, _ = attacher.attached("USERS", progress.part(0.95, 1))
            snapper = attacher.snapper(progress)
        grouping = grouping_options(run, private=private)
        selection = selection_options(run) if select else None
        query = Query(snapper, spots, places.criteria, completion_options(run), grouping, selection)
        return query, places, table, user_spots[table.order]
