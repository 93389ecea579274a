"""From the shared parameter sets to what the engine takes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..assets import tr
from ..core.arrays import Floats, Ints
from ..core.errors import PipkqError
from ..core.grouping.groups import GroupingOptions
from ..core.network.network import NOWHERE
from ..core.network.snapping import Snapper
from ..core.pipeline import Query
from ..core.preferences.completion import CompletionOptions
from ..core.progress import Progress
from ..core.selection.select import SelectionOptions
from ..layers.crs import frame_of
from ..layers.points import Places, Points, criterion_fields, read_places
from ..layers.products import LeftOut
from ..layers.roads import RoadOptions, Strategy, read_network
from ..layers.source import Source
from ..layers.users import UserOptions, UserTable, read_users
from ..layers.values import as_text
from .run import Run

SWAP_SAMPLE = 1_000


def completion_options(run: Run) -> CompletionOptions:
    """Read stage 1's parameters."""
    return CompletionOptions(run.number("MIN_SUPPORT"), run.number("MIN_CONFIDENCE"))


def grouping_options(run: Run, *, private: bool = False) -> GroupingOptions:
    """Read stage 2's parameters."""
    enclosing = not private and run.choice("CENTRE") == 0
    return GroupingOptions(run.number("GROUP_RADIUS"), run.integer("MIN_GROUP_SIZE"), enclosing)


def selection_options(run: Run) -> SelectionOptions:
    """Read stage 3's parameters."""
    return SelectionOptions(
        run.integer("K"),
        run.integer("POOL"),
        run.number("RELAXATION"),
        max_cost(run),
        run.choice("ORDER") == 1,
    )


def max_cost(run: Run) -> float:
    """Read MAX_COST."""
    return run.number("MAX_COST") if run.given("MAX_COST") else np.inf


def user_options(run: Run) -> UserOptions:
    """Read the users' parameters."""
    return UserOptions(
        id_field=run.text("USER_ID"),
        key_field=run.text("KEY_FIELD"),
        matters_from=run.number("MATTERS_FROM") if run.given("MATTERS_FROM") else None,
        column_map={
            as_text(criterion): as_text(column) for criterion, column in run.matrix("COLUMN_MAP", 2)
        },
        x_field=run.text("X_FIELD"),
        y_field=run.text("Y_FIELD"),
        xy_crs=run.crs("XY_CRS"),
    )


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

    def snapper(self, progress: Progress) -> Snapper:
        """Build the network."""
        run = self.run
        options = RoadOptions(
            strategy=Strategy(run.choice("STRATEGY")),
            direction_field=run.text("DIRECTION_FIELD"),
            values=tuple(run.text(f"VALUE_{way}") for way in ("FORWARD", "BACKWARD", "BOTH")),
            default_direction=run.choice("DEFAULT_DIRECTION"),
            speed_field=run.text("SPEED_FIELD"),
            default_speed=run.number("DEFAULT_SPEED"),
            cost_field=run.text("COST_FIELD"),
            tolerance=run.number("TOLERANCE"),
        )
        for name, strategy in (
            ("SPEED_FIELD", Strategy.MINUTES),
            ("COST_FIELD", Strategy.COST_FIELD),
        ):
            if run.given(name) and options.strategy is not strategy:
                run.warn(f"{name} is not used, because STRATEGY measures something else.")
        network = read_network(
            self.roads, options, run.warn, progress.part(0, 1, tr("Reading the roads"))
        )
        return Snapper(network, run.number("POINT_TOLERANCE"), run.number("FRAGMENT_DISTANCE"))

    def criteria(self) -> list[str]:
        """Return the criteria's names, without reading the places."""
        return list(
            criterion_fields(
                self.run.source("POIS"),
                self.run.texts("HIGHER_FIELDS"),
                self.run.texts("LOWER_FIELDS"),
            )
        )

    def places(self, progress: Progress, *, strict: bool = True) -> Places:
        """Read the places. If `strict`, a cell that cannot be read is an error."""
        run, progress = self.run, progress.part(0, 1, tr("Reading the places"))
        places = read_places(
            run.source("POIS"),
            run.text("POI_ID"),
            run.texts("HIGHER_FIELDS"),
            run.texts("LOWER_FIELDS"),
            progress,
        )
        if strict and places.bad_cells:
            raise PipkqError(f"POIS: {places.bad_cells[0]}")
        return places

    def users(
        self, criteria: Sequence[str], progress: Progress, *, private: bool = False
    ) -> UserTable:
        """Read the users. For a private run no row is an error, and the log holds no count."""
        run, progress = self.run, progress.part(0, 1, tr("Reading the users"))
        table = read_users(
            run.source("USERS"), criteria, user_options(run), progress, private=private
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

    def attach(self, snapper: Snapper, points: Points, progress: Progress) -> tuple[Ints, Floats]:
        """Attach points to the roads: their spots, and the metres to them."""
        spots, gap = snapper.attach(points.space, progress)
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
        return spots, gap

    def attach_places(
        self, snapper: Snapper, places: Places, progress: Progress
    ) -> tuple[Ints, Floats]:
        """Attach places, of which at least one must be near the roads."""
        spots, gap = self.attach(snapper, places.points, progress)
        if (spots == NOWHERE).all():
            raise PipkqError(
                "POIS: no place is within POINT_TOLERANCE of a road. Check the layers' CRSs."
            )
        return spots, gap

    def leave_out(self, points: Points, reason: str) -> None:
        """Note points for UNMATCHED, and count them in the log."""
        if len(points.ids):
            self.left_out.append(LeftOut(points, reason))
            self.run.warn(f"{points.source.name}: {len(points.ids):,} left out ({reason}).")

    def query(
        self, progress: Progress, *, private: bool, select: bool
    ) -> tuple[Query, Places, UserTable]:
        """Read everything that a query takes. Without `select` it will stop before stage 3."""
        run, criteria = self.run, self.criteria()
        if not criteria:
            raise PipkqError(
                "HIGHER_FIELDS, LOWER_FIELDS: choose at least one criterion, or use pipkq:nearest."
            )
        table = self.users(criteria, progress.part(0, 0.2), private=private)
        places = self.places(progress.part(0.2, 0.4))
        snapper = self.snapper(progress.part(0.4, 0.9))
        spots, _ = self.attach_places(snapper, places, progress.part(0.9, 1))
        grouping, selection = (
            grouping_options(run, private=private),
            selection_options(run) if select else None,
        )
        return (
            Query(snapper, spots, places.criteria, completion_options(run), grouping, selection),
            places,
            table,
        )
