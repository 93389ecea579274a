"""Reading any layer, feature by feature."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from qgis.core import Qgis, QgsFeature, QgsFeatureRequest, QgsFields

from ..core.table import Table
from .fields import column_of, packed
from .wkb import from_wkb

FEATURES_AT_ONCE = 2_000


def loop_batches(
    features: Any,
    fields: QgsFields,
    request: QgsFeatureRequest,
    names: Sequence[str],
    with_geometry: bool,
) -> Iterator[Table]:
    """Yield the rows of a feature source. QGIS ends the loop quietly if a read fails."""
    wanted = [fields.indexOf(name) for name in names]
    whole_rows = 2 * len(wanted) > len(fields)  # then quicker than picking cells
    if not whole_rows:
        request.setSubsetOfAttributes(wanted)
    if not with_geometry:
        request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
    # The methods are looked up once, as this is the hottest loop outside the engine.
    feature, rows = QgsFeature(), features.getFeatures(request)
    fetch, fid, attributes, geometry = (
        rows.nextFeature,
        feature.id,
        feature.attributes,
        feature.geometry,
    )
    while True:
        ids, cells, shapes = [], [], []
        for _ in range(FEATURES_AT_ONCE):
            if not fetch(feature):
                break
            ids.append(fid())
            if whole_rows:
                cells += attributes()
            elif wanted:
                cells += map(feature.__getitem__, wanted)
            if with_geometry:
                shapes.append(geometry().asWkb().data())
        if not ids:
            return
        width = len(cells) // len(ids)
        columns = [
            column_of(fields.at(index), packed(fields.at(index), cells[first::width]))
            for index, first in zip(wanted, wanted if whole_rows else range(width), strict=True)
        ]
        row_ids = np.array(ids, dtype=np.int64)
        yield Table(columns, from_wkb(shapes) if with_geometry else None, row_ids=row_ids)
