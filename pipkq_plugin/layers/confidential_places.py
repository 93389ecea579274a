"""Reading places whose attributes are the secret, in an order that cannot depend on it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from qgis.core import QgsWkbTypes

from ..core import limits
from ..core.arrays import Floats, Ints
from ..core.errors import PipkqError
from ..core.parsing.values import (
    BLANK_WORDS,
    as_text,
    bare_number,
    cell_numbers,
    fold,
    quote,
    yes_or_no,
)
from ..core.privacy.places import Bounds
from ..core.progress import Progress
from . import shapes
from .sheet import Sheet, like, reals
from .source import Source


@dataclass(frozen=True)
class PublicPlaces:
    """All that is public about the places, sorted. `kind` numbers the rows that look the same."""

    public: Sheet
    kind: Ints
    names: list[str]
    bounds: Bounds

    def sheet(self, noisy: Floats) -> Sheet:
        """Add the noisy values. They alone order the rows that look the same."""
        noisy = noisy[np.lexsort((*noisy.T, self.kind))]
        columns = [reals(name, values) for name, values in zip(self.names, noisy.T, strict=True)]
        return replace(self.public, columns=[*self.public.columns, *columns])


def read_confidential_places(
    source: Source,
    declared: Sequence[Sequence[Any]],
    keep: Sequence[str],
    log: Callable[[str], object],
    progress: Progress,
) -> tuple[PublicPlaces, Floats]:
    """Return the public part, and the secret values. `declared` rows are field, worst and best."""
    secret = [source.field(as_text(row[0]), "BOUNDS") for row in declared]
    kept = list(dict.fromkeys(source.field(name, "KEEP_FIELDS") for name in keep))
    names = [source.fields.at(index).name() for index in secret]
    if (row_number := source.find("fid")) in kept:
        kept.remove(row_number)
        log("KEEP_FIELDS: fid is left out, as the order of the rows could give the secret away.")
    if not secret or len(set(secret)) < len(secret):
        raise PipkqError(
            "BOUNDS: list each confidential field once, with its worst and best value."
        )
    for index in set(secret) & set(kept):
        raise PipkqError(
            f"KEEP_FIELDS: {quote(source.fields.at(index).name())} is in BOUNDS too, so it cannot "
            "be kept as it is."
        )
    worst, best = (np.array([bare_number(fold(row[n])) for row in declared]) for n in (1, 2))
    if not (np.abs(best - worst) > 0).all():
        raise PipkqError("BOUNDS: each field's worst and best must be two different numbers.")
    limits.check(len(secret), limits.ITEMS, "fields in BOUNDS", "List fewer.")
    limits.check(
        source.features.featureCount(), limits.PLACES, "places in POIS", "Filter the layer."
    )
    _ = source.frame  # a layer without a CRS is refused

    # Z and M are dropped, as either could hold a secret.
    rows = source.read(
        [*secret, *kept],
        lambda batch: (shapes.points(batch), list(map(shapes.flatten, batch))),
        progress,
    )
    if not len(rows.fids):
        raise PipkqError("POIS: the layer holds no places.")
    xy = np.nan_to_num(shapes.join_points(batch[0] for batch in rows.shapes), nan=np.inf).tolist()
    wkb = [data for batch in rows.shapes for data in batch[1]]
    looks = list(
        zip(xy, wkb, *([(v is None, str(v)) for v in rows.columns[i]] for i in kept), strict=True)
    )
    order = sorted(range(len(looks)), key=looks.__getitem__)
    kind = np.cumsum(
        [looks[row] != looks[before] for row, before in zip(order, order[:1] + order, strict=False)]
    )

    values = np.column_stack([cell_numbers(rows.columns[index], _number) for index in secret])
    for name, index, column in zip(names, secret, values.T, strict=True):
        if any(
            fold(rows.columns[index][row]) not in BLANK_WORDS
            for row in np.flatnonzero(np.isnan(column))
        ):
            log(
                f"POIS: column {quote(name)} has cells that cannot be read, which count as the "
                "worst value."
            )
    columns = [
        like(
            source.fields.at(i),
            source.fields.at(i).name(),
            rows.columns[i][order],
        )
        for i in kept
    ]
    geometry = np.fromiter((wkb[row] or None for row in order), dtype=object)
    flat_type = QgsWkbTypes.flatType(QgsWkbTypes.linearType(source.features.wkbType()))
    public = Sheet("places", columns, geometry, flat_type, source.features.sourceCrs())
    return PublicPlaces(public, kind, names, Bounds(worst, best)), values[order]


def _number(text: str) -> float:
    """Read a secret on its own, as no place's cell may change how another is read."""
    found = yes_or_no(text)
    if found is None:
        return math.nan
    # Money has no thousandths, so $1,200 is twelve hundred.
    return float(np.nanmax([found.with_point, found.with_comma])) if found.unit else found.value
