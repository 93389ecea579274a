"""Reading the layers that one stage hands to the next."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ..core import limits
from ..core.errors import PipkqError
from ..core.grouping.groups import Chain, Groups
from ..core.parsing.values import cell_numbers, fold, map_distinct, quote
from ..core.preferences.answers import DISTANCE
from ..core.preferences.completion import Preferences
from ..core.progress import Progress
from .points import Points, read_points
from .source import Source

SHAPEFILE_ADVICE = (
    "Shapefiles cut names to 10 letters, so save each stage's output as a GeoPackage."
)


@dataclass(frozen=True)
class Clusters:
    """A CLUSTERS layer, in the order of its rows. It is private if a private run wrote it."""

    points: Points
    groups: Groups
    private: bool


def is_completed(source: Source) -> bool:
    """Say whether a table is stage 1's output."""
    return source.find("key_pref") is not None and source.find("inferred") is not None


def read_completed(source: Source, progress: Progress) -> tuple[Points, Preferences]:
    """Read stage 1's output, whose items are the columns after ``inferred``."""
    way_out = "Use the output of pipkq:completepreferences. "
    key, inferred = (source.field(name, "USERS", way_out) for name in ("key_pref", "inferred"))
    source.field(DISTANCE, "USERS", way_out)
    columns = range(inferred + 1, len(source.fields))
    limits.check(len(columns), limits.ITEMS, "columns after 'inferred' in USERS", way_out)
    limits.check(source.features.featureCount(), limits.USERS, "rows in USERS", "Split it by area.")
    items = tuple(
        DISTANCE if i == source.find(DISTANCE) else source.fields.at(i).name() for i in columns
    )
    points, rows = read_points(source, source.find("user_id"), [key, inferred, *columns], progress)

    number = {fold(name): item for item, name in enumerate(items)}
    keys = np.array(
        map_distinct(rows.columns[key], lambda text: number.get(text, -1)), dtype=np.int64
    )
    if (keys < 0).any():
        value = rows.columns[key][keys.argmin()]
        raise PipkqError(
            f"USERS: key_pref {quote(value)} names no column after 'inferred'. {SHAPEFILE_ADVICE}"
        )
    cells = np.column_stack([cell_numbers(rows.columns[index]) for index in columns])
    for item in np.flatnonzero(~np.isin(cells, (0, 1)).all(axis=0)).tolist():
        raise PipkqError(
            f"USERS: column {quote(items[item])} comes after 'inferred', so it must hold only 0 "
            "and 1."
        )
    filled = map_distinct(
        rows.columns[inferred], lambda text: [name in text.split(",") for name in number]
    )
    return points, Preferences(
        items, cells == 1, np.array(filled, dtype=bool).reshape(cells.shape), keys
    )


def read_clusters(source: Source, criteria: Collection[str], progress: Progress) -> Clusters:
    """Read a CLUSTERS layer whose chains hold only the given criteria and distance."""
    way_out = "Use the groups that pipkq:clusterusers or a query wrote. "
    ids, chain, radius = (
        source.field(name, "CLUSTERS", way_out) for name in ("cluster_id", "chain", "radius_m")
    )
    optional = source.find("size"), source.find("mean_m")
    points, rows = read_points(source, ids, [chain, radius, *optional], progress)
    known = {fold(name): name for name in (*criteria, DISTANCE)}

    def items_of(text: str) -> Chain:
        names = [name.strip() for name in text.split(",") if name.strip()]
        for name in names:
            if name not in known:
                raise PipkqError(
                    f"HIGHER_FIELDS, LOWER_FIELDS: the groups care about {quote(name)}, so add it "
                    "to one of them."
                )
        return tuple(known[name] for name in dict.fromkeys(names))

    chains, metres = map_distinct(rows.columns[chain], items_of), cell_numbers(rows.columns[radius])
    if not (all(chains) and (metres >= 0).all()):
        raise PipkqError("CLUSTERS: every group needs a chain, and a radius_m of 0 or more.")
    size, mean = (
        np.full(len(metres), np.nan) if i is None else cell_numbers(rows.columns[i])
        for i in optional
    )
    return Clusters(
        points, Groups(points.xy, size, chains, metres, mean), source.find("epsilon") is not None
    )
