"""Refusing, before anything is spent, private runs whose inputs would break the guarantee."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats
from ..errors import PipkqError
from ..parsing.values import fold, quote
from ..runs.parameters import Flag, Holds, Layer
from ..table import Header
from .copies import is_copy
from .provenance import is_confidential

if TYPE_CHECKING:
    from ..runs.request import Request

ONE_ROW_EACH = Flag(
    "ONE_ROW_EACH",
    "Each person has only one row",
    "Confirms it, so that the user id may be a row number or empty. Somebody with ten rows would "
    "get ten times the epsilon.",
)
# What programs call the row numbers that they add. A copy keeps them as ordinary columns.
ROW_NUMBER_NAMES = frozenset(
    "fid ogc_fid ogr_fid objectid oid gid rowid row_id row_number rownum auto".split()
) | {"unnamed: 0", "field_1"}

PERSON_ID = "USER_ID"
COORDINATES = "X_FIELD", "Y_FIELD"


def is_row_number(header: Header, name: str) -> bool:
    """Say whether a column only numbers the rows. A copy may have added a suffix, as in fid_2."""
    plain = fold(name)
    return name in header.row_numbers or bool(
        {plain, plain.rstrip("_0123456789")} & ROW_NUMBER_NAMES
    )


def check_headers(request: Request, protected: Layer) -> None:
    """Apply the guards that need no rows."""
    header = request.header(protected)
    names = {header.handle, header.source, header.stamp}
    for other in request.headers.values():
        if other is header:
            continue
        if {other.handle, other.source, other.stamp} & (names - {""}):
            raise _as_public(other, f"is the same table as {protected.id}")
        if is_confidential(other.abstract):
            raise _as_public(other, "is known to be confidential")
    if header.coupling:
        raise protected.error(header.coupling)
    if header.find("key_pref") is not None and header.find("inferred") is not None:
        raise protected.error(
            "this table has key_pref and inferred, so it was completed from other people's "
            "answers, which would break the guarantee. Give the original table."
        )
    if protected.holds is Holds.PEOPLE and not request[ONE_ROW_EACH]:
        _check_person_id(header, request.values[PERSON_ID])


def check_rows(request: Request, protected: Layer, space: Floats) -> None:
    """Apply the guards that need the rows. `space` has the position of each protected one."""
    people = request[protected]
    if person_id := request.values.get(PERSON_ID):
        ids = people[person_id].values
        if ids.dtype.kind == "f" and (np.abs(ids) > 2**53).any():
            raise PipkqError(
                f"{PERSON_ID}: the ids are stored as real numbers, which have lost their last "
                "digits. Export the table again with the ids as text."
            )
    coordinates = [request.values.get(each, "") for each in COORDINATES]
    for layer in request.job.layers:
        is_other = layer.is_published and layer is not protected and request.has(layer)
        if is_other and is_copy(request[layer], people, space, person_id or "", coordinates):
            raise _as_public(request.header(layer), f"holds the same people as {protected.id}")


def _check_person_id(header: Header, name: str) -> None:
    if not name or is_row_number(header, name):
        fault = f"{quote(name)} only numbers the rows" if name else "no field is chosen"
        raise PipkqError(
            f"{PERSON_ID}: {fault}. The guarantee is for each person, so choose the field that "
            "tells people apart or, if nobody has several rows, set ONE_ROW_EACH."
        )


def _as_public(public: Header, fault: str) -> PipkqError:
    return PipkqError(
        f"{public.parameter}: this layer {fault}, and would be published with no noise. Choose "
        "public data."
    )
