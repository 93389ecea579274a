"""Pairing the criteria with a survey's columns, from its header and the parameters."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import PipkqError
from ..preferences.answers import DISTANCE
from .headers import list_columns, mentions, split_label
from .values import fold, quote
from .words import NEARNESS, plain


@dataclass(frozen=True)
class Pairing:
    """Each asked item's column, in item order, and the items for which none or several fit.

    `headings` holds the text that a column goes by, where a second header row gave it.
    """

    columns: dict[str, str]
    unpaired: dict[str, list[str]]
    headings: Mapping[str, str] = field(default_factory=dict)

    @property
    def items(self) -> tuple[str, ...]:
        """The items in order. Distance is last if it was not asked."""
        return tuple(dict.fromkeys([*self.columns, DISTANCE]))

    def heading(self, item: str) -> str:
        """Return the question as it was put for an item."""
        return self.headings.get(self.columns[item], self.columns[item])


def pair_columns(
    names: Sequence[str],
    criteria: Sequence[str],
    column_map: Mapping[str, str],
    *,
    taken: Collection[str] = (),
    choices: str = "",
    headings: Mapping[str, str] | None = None,
) -> Pairing:
    """Give each criterion the column that COLUMN_MAP names, or else the only one that fits it.

    Parameters
    ----------
    names
        The table's columns.
    column_map
        Criteria with a column's name or label. An empty one for distance says it was not asked.
    taken
        Columns that have another use, which only COLUMN_MAP or their exact name can pair.
    choices
        The column of ticked choices, which serves each criterion that COLUMN_MAP does not name.
    headings
        Text from a second header row, by column.
    """
    text = {name: (headings or {}).get(name, name) for name in names}
    item_of = {fold(item): item for item in (*criteria, DISTANCE)}
    for stranger in [each for each in column_map if fold(each) not in item_of]:
        raise PipkqError(
            f"COLUMN_MAP: {quote(stranger)} is not one of the criteria, which are "
            f"{', '.join(item_of.values())}. The criterion comes first, and then the column."
        )
    chosen = {item_of[fold(item)]: column for item, column in column_map.items()}
    fits = {item: columns_named(column, text) for item, column in chosen.items() if column}
    for item in item_of.values():
        if item not in fits and not (item == DISTANCE and item in chosen):
            alike = [name for name in names if fold(name) == fold(item)]
            fits[item] = [item] if item in alike else alike
            if choices and item != DISTANCE:
                fits[item] = [choices]

    used = {*taken, *(name for found in fits.values() for name in found)}
    free = {name: heading for name, heading in text.items() if name not in used}
    for test in (_is_label, _in_label):
        sought = [item for item in criteria if not fits[item] and not chosen.get(item)]
        found = {item: [name for name in free if test(free[name], item)] for item in sought}
        claims = [name for each in found.values() for name in each]
        # A column that fits two criteria is neither's, so it stands twice in the list of each.
        fits |= {
            item: [name for name in each for _ in range(claims.count(name))]
            for item, each in found.items()
        }
        free = {name: heading for name, heading in free.items() if name not in claims}
    if DISTANCE not in chosen and not fits[DISTANCE]:
        questions = {split_label(text[name])[0] for each in fits.values() for name in each} - {""}
        fits[DISTANCE] = [name for name in free if _asks_distance(free[name], questions)]

    paired = {item: found[0] for item, found in fits.items() if len(found) == 1}
    in_order = sorted(
        (i for i in item_of.values() if i in paired), key=lambda i: names.index(paired[i])
    )
    unpaired = {
        item: list(dict.fromkeys(found))
        for item, found in fits.items()
        if item not in paired and (item != DISTANCE or found or chosen.get(item))
    }
    return Pairing({item: paired[item] for item in in_order}, unpaired, headings or {})


def explain_unpaired(pairing: Pairing, names: Sequence[str], column_map: Mapping[str, str]) -> str:
    """Say, as the start of an error, why the first unpaired item has no column."""
    item, fitting = next(iter(pairing.unpaired.items()))
    shown = [pairing.headings.get(name, name) for name in names]
    wanted = {fold(criterion): column for criterion, column in column_map.items()}.get(fold(item))
    if fitting:
        listed = list_columns([pairing.headings.get(name, name) for name in fitting], shown)
        return (
            f"COLUMN_MAP: it is not clear which column is for {quote(item)}: {listed}. Pair them "
            "here."
        )
    if wanted:
        return (
            f"COLUMN_MAP: USERS has no column {quote(wanted)}, only {list_columns(shown, shown)}."
        )
    return (
        f"USERS: no column fits the criterion {quote(item)}; there are only "
        f"{list_columns(shown, shown)}. Pair it with its column in COLUMN_MAP or, if one column "
        "lists all that a person ticked, choose that as CHOICES_FIELD."
    )


def columns_named(wanted: str, text: Mapping[str, str]) -> list[str]:
    """Find the columns that a row of COLUMN_MAP names. `text` has each column's heading."""
    tests: list[Callable[[str], bool]] = [
        lambda name: name == wanted,
        lambda name: fold(name) == fold(wanted),
        lambda name: fold(text[name]) == fold(wanted),
        lambda name: _is_label(text[name], wanted),
    ]
    # The strictest test that any column passes decides.
    return next(filter(None, (list(filter(test, text)) for test in tests)), [])


def _is_label(heading: str, name: str) -> bool:
    return plain(split_label(heading)[1]) == plain(name) != ""


def _in_label(heading: str, name: str) -> bool:
    return mentions(split_label(heading)[1], name)


def _asks_distance(heading: str, questions: Collection[str]) -> bool:
    """Say whether a column is about a short trip, in the same grid as a criterion.

    Nothing misses this column if it is absent, so a mere ``distance_km`` must not be taken for it.
    """
    question, label = split_label(heading)
    return question in questions and (plain(label) in NEARNESS or mentions(label, DISTANCE))
