"""The output layers, made from the engine's answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ..core.arrays import Array, Bools, Floats, Ints
from ..core.errors import PipkqError
from ..core.grouping.groups import Groups
from ..core.network.areas import Areas
from ..core.network.cells import Cells
from ..core.network.nearest import Ranking
from ..core.parsing.values import fold, quote
from ..core.preferences.answers import members, pack
from ..core.preferences.completion import Completer, Preferences
from ..core.preferences.hufp import maximal_itemsets
from ..core.privacy.plan import PrivateGroups
from ..core.progress import Progress
from ..core.selection.select import Selection
from .points import Points
from .sheet import RESERVED, Column, Sheet, integers, like, point_shapes, reals, texts

Crs: TypeAlias = QgsCoordinateReferenceSystem
MEMBER_FIELDS = ("user_id", "cluster_id", "key_pref", "inferred")


@dataclass(frozen=True)
class LeftOut:
    """Some points of a layer, and why they have no answer."""

    points: Points
    reason: str


def id_column(points: Points, name: str, rows: Array) -> Column:
    """Return some points' ids, in their source type."""
    return like(points.id_field, name, points.ids[rows])


def point_sheet(style: str, columns: Sequence[Column], xy: Floats, crs: Crs) -> Sheet:
    """Make a point layer."""
    return Sheet(style, columns, point_shapes(xy), Qgis.WkbType.Point, crs)


def voronoi_lines(cells: Cells, places: Points, users: Floats | None, crs: Crs) -> Sheet:
    """Make VORONOI. `users` has a figure for every place."""
    place, *rest = _cell_columns(cells.place, cells.colour, places, users)
    columns = [place, reals("length_m", cells.length), reals("max_cost", cells.max_cost), *rest]
    return Sheet("cells", columns, cells.lines, Qgis.WkbType.MultiLineString, crs)


def voronoi_areas(areas: Areas, places: Points, users: Floats | None, crs: Crs) -> Sheet:
    """Make VORONOI_AREAS."""
    columns = _cell_columns(areas.owner, areas.colour, places, users)
    return Sheet("cells", columns, areas.polygons, Qgis.WkbType.MultiPolygon, crs)


def _cell_columns(owner: Ints, colour: Ints, places: Points, users: Floats | None) -> list[Column]:
    people = [] if users is None else [integers("users", users[owner])]
    return [id_column(places, "poi_id", owner), *people, integers("colour", colour)]


def group_columns(groups: Groups, private: PrivateGroups | None = None) -> list[Column]:
    """Return the fields of CLUSTERS and CLUSTER_AREAS."""
    columns = [
        integers("cluster_id", np.arange(1, len(groups.size) + 1)),
        integers("size", groups.size),
        texts("key_pref", (chain[0] for chain in groups.chains)),
        texts("chain", map(",".join, groups.chains)),
        reals("radius_m", groups.radius),
        reals("mean_m", groups.mean_distance),
    ]
    if private is not None:
        sizes = private.sizes
        columns += [
            integers("size_lo", sizes.low),
            integers("size_hi", sizes.high),
            reals("epsilon", private.epsilon),
        ]
    return columns


def result_columns(selection: Selection, cluster_ids: Column, places: Points) -> list[Column]:
    """Return the fields that RESULTS and ROUTES share."""
    return [
        cluster_ids.take(selection.origin),
        integers("rank", selection.rank),
        id_column(places, "poi_id", selection.place),
        integers("tier", selection.tier),
        reals("cost", selection.cost),
    ]


def results(
    selection: Selection,
    cluster_ids: Column,
    groups: Groups,
    places: Points,
    crs: Crs,
    progress: Progress,
) -> Sheet:
    """Make RESULTS, fetching the chosen places' own fields."""
    source, chosen = places.source, places.fids[selection.place]
    rows = source.read(range(len(source.fields)), None, progress, np.unique(chosen).tolist())
    order = np.argsort(rows.fids)
    row = order[np.searchsorted(rows.fids[order], chosen)]
    columns = [
        *result_columns(selection, cluster_ids, places),
        integers("size", groups.size[selection.origin]),
        reals("mean_m", groups.mean_distance[selection.origin]),
        *(like(field, field.name(), rows.columns[i][row]) for i, field in enumerate(source.fields)),
    ]
    return point_sheet("results", columns, places.xy_in(crs, selection.place), crs)


def nearest_columns(
    ranking: Ranking, origins: Points, entry: Floats, places: Points, exit_: Floats
) -> list[Column]:
    """Return the fields of the nearest places and their routes."""
    return [
        id_column(origins, "origin_id", ranking.origin),
        integers("rank", ranking.rank),
        id_column(places, "poi_id", ranking.place),
        reals("cost", ranking.cost),
        reals("entry_m", entry[ranking.origin].round(3)),
        reals("exit_m", exit_[ranking.place].round(3)),
    ]


def members_sheet(
    users: Points, preferences: Preferences, membership: Ints | None, crs: Crs
) -> Sheet:
    """Make MEMBERS or, without a membership, stage 1's output. No group is written as null."""
    items, everyone = preferences.items, np.arange(len(users.ids))
    for name in items:
        if fold(name) in MEMBER_FIELDS + RESERVED:
            raise PipkqError(
                f"USERS: the output has a field {quote(name)} of its own, so rename that criterion."
            )
    columns = [id_column(users, "user_id", everyone)]
    if membership is not None:
        columns.append(integers("cluster_id", np.where(membership < 0, np.nan, membership + 1)))
    columns += [
        texts("key_pref", (items[key] for key in preferences.key.tolist())),
        _item_lists("inferred", preferences.inferred, items),
        *(
            integers(name, preferences.matters[:, item].astype(int))
            for item, name in enumerate(items)
        ),
    ]
    return point_sheet("members", columns, users.xy_in(crs, everyone), crs)


def rules_sheet(completer: Completer, items: Sequence[str], progress: Progress) -> Sheet:
    """Make RULES: the rules that decided blanks, then the maximal itemsets."""
    rules = completer.explain(progress)
    maximal = sorted(
        maximal_itemsets(completer.frequent).items(), key=lambda pair: (-pair[1], pair[0])
    )
    blank = [0] * len(maximal)
    gap = [np.nan] * len(maximal)
    columns = [
        texts("kind", ["rule"] * len(rules) + ["maximal itemset"] * len(maximal)),
        texts("if_yes", (_names(x, items) for x in [rule.if_yes for rule in rules] + blank)),
        texts("if_no", (_names(x, items) for x in [rule.if_no for rule in rules] + blank)),
        texts(
            "items",
            (_names(x, items) for x in [rule.then for rule in rules] + [x for x, _ in maximal]),
        ),
        reals(
            "support",
            np.array([rule.support for rule in rules] + [n / completer.total for _, n in maximal]),
        ),
        reals("confidence", np.array([rule.confidence for rule in rules] + gap)),
        integers("cells", np.array([rule.cells for rule in rules] + gap)),
    ]
    return Sheet("table", columns)


def unmatched(left_out: Sequence[LeftOut], crs: Crs) -> Sheet:
    """Make UNMATCHED."""
    rows = [
        (each.points.source.name, value, each.reason)
        for each in left_out
        for value in each.points.ids.tolist()
    ]
    columns = [
        texts("layer", (row[0] for row in rows)),
        texts("source_id", (None if row[1] is None else str(row[1]) for row in rows)),
        texts("reason", (row[2] for row in rows)),
    ]
    xy = [each.points.xy_in(crs, np.arange(len(each.points.ids))) for each in left_out]
    return point_sheet("unmatched", columns, np.concatenate([np.empty((0, 2)), *xy]), crs)


def _names(itemset: int, items: Sequence[str]) -> str:
    return ",".join(items[item] for item in members(itemset))


def _item_lists(name: str, flags: Bools, items: Sequence[str]) -> Column:
    itemsets, kind = np.unique(pack(flags), return_inverse=True)
    return texts(name, (_names(itemset, items) for itemset in itemsets.tolist())).take(kind)
