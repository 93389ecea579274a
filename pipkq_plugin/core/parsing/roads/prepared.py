"""Reading back the roads that `preparenetwork` wrote."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...errors import PipkqError
from ..values import quote
from .directions import DEFAULT_VALUES, UNSAID, read_directions
from .options import MODE_NAMES, RoadOptions
from .own_fields import read_numbers, read_speeds
from .profiles import Mode
from .tags import (
    Columns,
    column,
    distinct_cells,
    plain_name,
)
from .usage import Log, Usage, open_ways, uniform_usage

# A layer that `preparenetwork` wrote is known by the first four of its columns.
PREPARED = ("mode", "direction", "kmh_fwd", "kmh_back", "delay_s", "pushed", "no_stop", "class")


def is_prepared(names: Collection[str]) -> bool:
    """Say whether these are the columns of a layer that `preparenetwork` wrote."""
    return set(PREPARED[:4]) <= set(map(plain_name, names))


def read_prepared(columns: Columns, count: int, options: RoadOptions, log: Log) -> Usage:
    """Return the stored usage. A line drawn since has blank cells, and takes the defaults."""
    mode, direction, forward, backward, delay, pushed, no_stop, classes = (
        np.full(count, None) if (found := column(columns, name)) is None else found
        for name in PREPARED
    )
    said = set(distinct_cells(mode)[0]) - {""}
    modes = [each for each, name in MODE_NAMES.items() if {name} == said]
    if not modes:
        raise PipkqError(
            "ROADS: prepared roads need one mode in their column 'mode', and this holds "
            f"{quote(', '.join(sorted(said)))}."
        )
    if options.mode not in (Mode.AUTOMATIC, modes[0]):
        raise PipkqError(
            f"MODE: these roads were prepared for the mode '{MODE_NAMES[modes[0]]}'. Leave the "
            f"mode automatic, or give the original roads for '{MODE_NAMES[options.mode]}'."
        )
    usage = uniform_usage(count, modes[0], options)
    kmh = np.column_stack([read_speeds(forward), read_speeds(backward)])
    seconds = read_numbers(delay, "delay_s", "ROADS")
    usage = replace(
        usage,
        kmh=np.where(kmh > 0, kmh, usage.kmh),
        delay=np.where(seconds >= 0, seconds, usage.delay),
        pushed=read_numbers(pushed, "pushed", "ROADS") > 0,
        no_stopping=read_numbers(no_stop, "no_stop", "ROADS") > 0,
        road_class=np.where(classes.astype(bool), classes.astype(object), ""),
    )
    # The column is ours, so N means closed even where no FT or TF is left beside it.
    way = read_directions(direction, DEFAULT_VALUES, log, n_is_closed=True)
    is_open = np.where((way == UNSAID)[:, None], usage.is_open, open_ways(way))
    return usage.closing(is_open, "direction is N")
