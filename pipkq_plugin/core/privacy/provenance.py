"""Privacy labels. A layer is confidential unless it can be proved to be private or public.

A label is text in the layer's description, as that is what every format and reader keeps. Anyone
can edit or append to a labelled layer, so a private label that is to be inherited ends with a
fingerprint of the rows that it was written for.
"""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

import numpy as np
import shapely

from ..arrays import Array
from ..geometry import PointGeometry
from ..parsing.values import as_numbers, cell_numbers, map_distinct
from ..runs.parameters import Holds
from ..table import Table

if TYPE_CHECKING:
    from ..runs.request import Request

# Past this, one person can move a result by a factor of over 20,000, and groups of a few people
# form. The arithmetic still holds, but nobody should read it as protection.
WEAKEST_EPSILON = 10.0

CONFIDENTIAL_MARK = "Confidential:"
PRIVATE_MARK = "PIPKQ label: private"
_CONFIDENTIAL = (
    f"{CONFIDENTIAL_MARK} worked out from real people, with no noise. Do not publish it."
)
_FINGERPRINT = re.compile(rf"{PRIVATE_MARK}, rows ([0-9a-f]+)\.")
_FORMAT_1 = "These layers were made with differential privacy, at epsilon = "


class Privacy(Enum):
    """What may be done with a layer. `UNPROVED` is as confidential as an unlabelled input."""

    PUBLIC = auto()
    PRIVATE = auto()
    UNPROVED = auto()
    CONFIDENTIAL = auto()


@dataclass(frozen=True)
class Label:
    """A layer's privacy, and the words that explain it."""

    privacy: Privacy
    text: str = ""

    def abstract(self, rows: Table | None = None) -> str:
        """Return the label as it is stored, with a fingerprint of `rows` if it is private."""
        if self.privacy is not Privacy.PRIVATE:
            return self.text
        mark = PRIVATE_MARK if rows is None else f"{PRIVATE_MARK}, rows {fingerprint(rows)}"
        return f"{self.text}\n\n{mark}.".lstrip()


def claims_privacy(abstract: str) -> bool:
    """Say whether a description calls its layer private, rightly or not."""
    return not is_confidential(abstract) and (PRIVATE_MARK in abstract or _FORMAT_1 in abstract)


def is_confidential(abstract: str) -> bool:
    """Say whether a description carries the confidential mark."""
    return any(line.startswith(CONFIDENTIAL_MARK) for line in abstract.splitlines())


def released_label(epsilon: float) -> Label:
    """Label the outputs of a run that spent epsilon. The job's own words state the guarantee."""
    if epsilon <= WEAKEST_EPSILON:
        return Label(Privacy.PRIVATE)
    return Label(Privacy.CONFIDENTIAL, too_weak(epsilon))


def too_weak(epsilon: float) -> str:
    """Return the warning that stands in for the guarantee past `WEAKEST_EPSILON`."""
    return (
        f"{CONFIDENTIAL_MARK} at epsilon = {epsilon:g} the noise is too small to protect anybody, "
        "and one person's home or answers may show. Do not publish it."
    )


def inherited_label(request: Request, tables: Mapping[str, Table] | None = None) -> Label:
    """Label the outputs of a run that spends nothing. Without `tables`, claims are believed."""
    if any(is_confidential(header.abstract) for header in request.headers.values()):
        return Label(Privacy.CONFIDENTIAL, _CONFIDENTIAL)
    people = [
        layer
        for layer in request.job.layers
        if layer.holds is not Holds.PUBLIC_DATA and layer.id in request.headers
    ]
    if not people:
        return Label(Privacy.PUBLIC)
    unproved = [
        layer
        for layer in people
        if not claims_privacy(request.header(layer).abstract)
        or (tables is not None and not _is_untouched(tables[layer.id]))
    ]
    if not unproved:
        stated = (request.header(layer).abstract.partition(PRIVATE_MARK)[0] for layer in people)
        text = "Made from a private release, with no further epsilon spent. " + " ".join(stated)
        return Label(Privacy.PRIVATE, text.strip())
    if any(
        layer.holds is Holds.PEOPLE or claims_privacy(request.header(layer).abstract)
        for layer in unproved
    ):
        return Label(Privacy.CONFIDENTIAL, _CONFIDENTIAL)
    names = " and ".join(layer.label.lower() for layer in unproved)
    return Label(
        Privacy.UNPROVED, f"No noise was added, so this is as confidential as its {names}."
    )


def after_appending(abstract: str, added: Label) -> str:
    """Return a layer's description once a run has added rows to those that it had."""
    kept = "" if claims_privacy(abstract) else abstract
    warns = added.privacy in (Privacy.CONFIDENTIAL, Privacy.UNPROVED) and added.text not in kept
    return f"{kept}\n\n{added.text}".strip() if warns else kept


def fingerprint(table: Table) -> str:
    """Sum up a table's cells and positions, whatever the order of its rows.

    Numbers count to seven digits and names not at all, so that it outlasts being written to a
    shapefile or GeoJSON. The source's own row numbers are left out, as a file adds them.
    """
    parts = [
        _codes(column.values)
        for column in table.columns
        if column.name not in table.header.row_numbers
    ]
    if isinstance(table.geometry, PointGeometry):
        parts += map(_codes, np.tile(table.geometry.xy, 2).T)
    elif table.geometry is not None:
        parts += map(_codes, shapely.bounds(table.geometry.shapes()).T)
    rows = np.column_stack(parts)[np.lexsort(parts)]
    return hashlib.sha256(rows.astype("<u4").tobytes()).hexdigest()[:16]


def _codes(values: Array) -> Array:
    """Give each cell 32 bits, with null and empty text as 0."""
    numbers = as_numbers(values)
    if numbers is None:
        return np.array(map_distinct(values, lambda text: zlib.crc32(text.encode())), np.uint32)
    with np.errstate(over="ignore"):
        bits = (numbers + 0.0).astype(np.float32).view(np.uint32)  # adding 0 turns -0 into 0
    return np.where(np.isnan(numbers), np.uint32(0), ~bits)


def _is_untouched(table: Table) -> bool:
    """Say whether a layer that claims to be private still holds just the released rows."""
    if found := _FINGERPRINT.search(table.header.abstract):
        return found[1] == fingerprint(table)
    # Format 1 of CLUSTERS has no fingerprint. A row that a private run wrote has an epsilon.
    epsilon = table.header.find("epsilon")
    if PRIVATE_MARK in table.header.abstract or epsilon is None:
        return False
    spent = cell_numbers(table[epsilon].values)
    return bool(((spent > 0) & (spent <= WEAKEST_EPSILON / 4)).all())
