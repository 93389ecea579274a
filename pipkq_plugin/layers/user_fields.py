"""Finding the columns of the user-preference table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from qgis.core import QgsCoordinateReferenceSystem

from ..core import limits
from ..core.errors import PipkqError
from ..core.parsing.values import fold, quote
from ..core.preferences.answers import DISTANCE
from .crs import wgs84
from .source import Source


@dataclass(frozen=True)
class UserOptions:
    """The users' parameters. `column_map` pairs criteria with columns of other names."""

    id_field: str = ""
    key_field: str = ""
    matters_from: float | None = None
    column_map: Mapping[str, str] = field(default_factory=dict)
    x_field: str = ""
    y_field: str = ""
    xy_crs: QgsCoordinateReferenceSystem = field(default_factory=wgs84)


@dataclass(frozen=True)
class UserFields:
    """A table of users and its fields. `columns` has each asked item's, and `axes` X and Y."""

    source: Source
    options: UserOptions
    id_index: int | None
    key_index: int | None
    columns: dict[str, int]
    axes: tuple[int, int] | None

    @classmethod
    def find(cls, source: Source, criteria: Sequence[str], options: UserOptions) -> UserFields:
        """Check all that can be checked without reading a row."""
        id_index = source.optional_field(options.id_field, "USER_ID")
        key_index = source.optional_field(options.key_field, "KEY_FIELD")
        columns = _item_columns(source, criteria, options.column_map)
        if source.features.featureCount() > limits.USERS:
            raise PipkqError(
                f"USERS: the table has more rows than the limit of {limits.USERS:,}. Split it by "
                "area."
            )
        return cls(source, options, id_index, key_index, columns, _axes(source, options))


def _axes(source: Source, options: UserOptions) -> tuple[int, int] | None:
    if source.has_geometry and not (options.x_field or options.y_field):
        return None
    if not (options.x_field and options.y_field):
        raise PipkqError(
            "X_FIELD, Y_FIELD: choose both, as USERS is a table without geometry or one of them "
            "is set."
        )
    return source.field(options.x_field, "X_FIELD"), source.field(options.y_field, "Y_FIELD")


def _item_columns(
    source: Source, criteria: Sequence[str], column_map: Mapping[str, str]
) -> dict[str, int]:
    """Return each asked item's column, in the order of the table."""
    known = {fold(name) for name in (*criteria, DISTANCE)}
    mapped = {fold(criterion): column for criterion, column in column_map.items()}
    for stranger in mapped.keys() - known:
        raise PipkqError(f"COLUMN_MAP: {quote(stranger)} is not one of the criteria.")
    way_out = "Each criterion needs a column of its name, or a row in COLUMN_MAP. "
    columns = {}
    for name in (*criteria, DISTANCE):
        if fold(name) in mapped:
            columns[name] = source.field(mapped[fold(name)], "COLUMN_MAP")
        elif name != DISTANCE or source.find(name) is not None:
            columns[name] = source.field(name, "USERS", way_out)
    return dict(sorted(columns.items(), key=lambda pair: pair[1]))
