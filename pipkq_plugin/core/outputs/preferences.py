"""Stage 1's outputs: people with their completed preferences, and the rules."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools, Floats
from ..errors import PipkqError
from ..inputs.completed import STRENGTH_PREFIX, WEIGHT
from ..inputs.points import Points
from ..parsing.values import fold, quote
from ..preferences.answers import members, pack
from ..preferences.completion import Completer, Preferences
from ..preferences.hufp import maximal_itemsets
from ..progress import Progress
from ..table import RESERVED_NAMES, Column, Crs, Table, integers, point_table, reals, texts

OWN_FIELDS = ("user_id", "cluster_id", "key_pref", "inferred", *RESERVED_NAMES)


def people_table(users: Points, preferences: Preferences, crs: Crs | None, *more: Column) -> Table:
    """Make a row for each person. The `more` columns follow the id."""
    items = preferences.items
    for name in items:
        if fold(name) in OWN_FIELDS:
            raise _name_is_taken(name)
    matters = preferences.matters.T.astype(np.int64)
    columns = [
        users.id_column("user_id"),
        *more,
        texts("key_pref", items).take(preferences.key),
        _item_lists("inferred", preferences.inferred, items),
        *map(integers, items, matters),
    ]
    return point_table(columns, users.xy_in(crs), crs)


def completed_table(users: Points, preferences: Preferences, weight: Floats | None) -> Table:
    """Make stage 1's output, which also carries what stage 2 needs of weights and ratings."""
    more = [] if weight is None else [reals(WEIGHT, weight)]
    if preferences.strength is not None:
        rated = zip(preferences.items, preferences.strength.T, strict=True)
        more += [
            reals(STRENGTH_PREFIX + item, each) for item, each in rated if np.isfinite(each).any()
        ]
    for name in {fold(each.name) for each in more} & set(map(fold, preferences.items)):
        raise _name_is_taken(name)
    return people_table(users, preferences, users.crs, *more)


def rules_table(completer: Completer, items: Sequence[str], progress: Progress) -> Table:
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
    return Table(columns)


def _name_is_taken(name: str) -> PipkqError:
    return PipkqError(
        f"USERS: the output has a field {quote(name)} of its own, so rename that criterion."
    )


def _names(itemset: int, items: Sequence[str]) -> str:
    return ",".join(items[item] for item in members(itemset))


def _item_lists(name: str, flags: Bools, items: Sequence[str]) -> Column:
    itemsets, kind = np.unique(pack(flags), return_inverse=True)
    return texts(name, (_names(itemset, items) for itemset in itemsets.tolist())).take(kind)
