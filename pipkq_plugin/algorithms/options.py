"""From the shared parameter sets to the options that the engine takes."""

from __future__ import annotations

import numpy as np

from ..core.grouping.groups import GroupingOptions
from ..core.parsing.values import as_text
from ..core.preferences.completion import CompletionOptions
from ..core.selection.select import SelectionOptions
from ..layers.roads import RoadOptions, Strategy
from ..layers.user_fields import UserOptions
from .run import Run


def road_options(run: Run) -> RoadOptions:
    """Read the network parameters."""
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
    return options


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
