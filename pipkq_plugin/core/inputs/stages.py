"""The layers that one stage hands to the next."""

from __future__ import annotations

import numpy as np

from .. import limits
from ..arrays import Floats
from ..errors import PipkqError
from ..grouping.groups import Chain, Groups
from ..grouping.stored_weights import weights_from_text
from ..parsing.values import cell_numbers, fold, map_distinct, quote
from ..preferences.answers import DISTANCE
from ..runs.parameters import Holds, Layer, Shape
from ..runs.request import Request
from ..table import Column
from .places import criterion_fields
from .points import Points, read_points

CLUSTERS = Layer(
    "CLUSTERS",
    "Groups",
    "The groups from either query, or from 'Group users'.",
    shapes=(Shape.POINT,),
    holds=Holds.PEOPLE,
    most_rows=lambda: limits.USERS,
    more_columns=lambda request: request.headers["CLUSTERS"].names,
)


def read_clusters(request: Request) -> tuple[Points, Groups]:
    """Read groups whose chains hold only the request's criteria and distance, in row order."""
    table, way_out = request[CLUSTERS], "Use the groups that pipkq:clusterusers or a query wrote. "
    ids, chain, radius = (
        table.header.require(name, "CLUSTERS", way_out)
        for name in ("cluster_id", "chain", "radius_m")
    )
    known = {fold(name): name for name in (*criterion_fields(request), DISTANCE)}

    def items_of(text: str) -> Chain:
        names = [name.strip() for name in text.split(",") if name.strip()]
        for name in names:
            if name not in known:
                raise PipkqError(
                    f"HIGHER_FIELDS, LOWER_FIELDS: the groups care about {quote(name)}, so add it "
                    "to one of them."
                )
        return tuple(known[name] for name in dict.fromkeys(names))

    chains, metres = map_distinct(table[chain].values, items_of), cell_numbers(table[radius].values)
    if not (all(chains) and (metres >= 0).all()):
        raise CLUSTERS.error("every group needs a chain, and a radius_m of 0 or more.")
    size, mean = (
        np.full(len(table), np.nan) if name is None else cell_numbers(table[name].values)
        for name in map(table.header.find, ("size", "mean_m"))
    )
    stored = table.header.find("weights")  # format 1 has none
    cells = np.full(len(table), None) if stored is None else table[stored].values
    points, weights = read_points(table, ids), weights_from_text(cells, chains, known)
    return points, Groups(points.xy, size, chains, metres, mean, weights)


def size_spans(request: Request) -> Floats | None:
    """Return (groups, 2): the interval of each group's size, if CLUSTERS has them."""
    table = request[CLUSTERS]
    names = [name for name in map(table.header.find, ("size_lo", "size_hi")) if name is not None]
    return (
        np.column_stack([cell_numbers(table[n].values) for n in names]) if len(names) == 2 else None
    )


def group_notes(request: Request) -> list[Column]:
    """Return ``caution``, by which a private release doubts its own figures, if there is one."""
    table = request[CLUSTERS]
    name = table.header.find("caution")
    return [] if name is None else [table[name].named("caution")]
