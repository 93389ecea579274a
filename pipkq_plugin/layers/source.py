"""Reading an input layer's columns and geometry."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsFields,
    QgsProcessingFeatureSource,
)
from qgis.PyQt.QtCore import QMetaType, QVariant

from ..core.arrays import Array, Ints
from ..core.errors import PipkqError
from ..core.network.earth import Frame
from ..core.parsing.values import fold, quote
from ..core.progress import SILENT, Progress
from .crs import frame_of

FEATURES_AT_ONCE = 500  # more would live long enough to set off full garbage collections


@dataclass(frozen=True)
class Rows:
    """Feature ids, the values of each field read, and batches of shapes.

    A column of nothing but floats, or of integers, is packed. Any other holds None for null.
    """

    fids: Ints
    columns: dict[int, Array]
    shapes: list[Any]


@dataclass(frozen=True)
class Source:
    """A layer, or any other feature source, under the name of its parameter."""

    name: str
    features: Any
    transform_context: QgsCoordinateTransformContext

    @cached_property
    def fields(self) -> QgsFields:
        """The layer's fields, joined and virtual ones too."""
        return self.features.fields()

    @cached_property
    def frame(self) -> Frame:
        """The layer's CRS as the engine sees it."""
        return frame_of(self.features.sourceCrs(), self.transform_context, self.name)

    @property
    def has_geometry(self) -> bool:
        """Whether the layer is more than a table."""
        return bool(self.features.wkbType() != Qgis.WkbType.NoGeometry)

    def find(self, wanted: str) -> int | None:
        """Return the field of that name, letter case and outer spaces aside."""
        names = self.fields.names()
        if wanted in names:
            return int(names.index(wanted))
        alike = [index for index, name in enumerate(names) if fold(name) == fold(wanted)]
        if len(alike) > 1:
            raise PipkqError(f"{self.name}: several columns are named {quote(wanted)}. Rename one.")
        return alike[0] if alike else None

    def field(self, wanted: str, parameter: str, way_out: str = "") -> int:
        """Return a field that must be there."""
        index = self.find(wanted)
        if index is not None:
            return index
        names = self.fields.names()
        listed = ", ".join(map(quote, names[:12])) + (", ..." if len(names) > 12 else "")
        raise PipkqError(
            f"{parameter}: {self.name} has no column {quote(wanted)}, only {listed or 'none'}. "
            f"{way_out}If these are not the column names, make the header the file's first row "
            "(no title above it), save text as UTF-8, and open a spreadsheet with HEADERS=FORCE."
        )

    def optional_field(self, wanted: str, parameter: str) -> int | None:
        """Return a field if one was named."""
        return self.field(wanted, parameter) if wanted else None

    def id_field(self, index: int | None) -> QgsField:
        """Return the definition of an id field, or of the feature id."""
        return QgsField("id", QMetaType.Type.LongLong) if index is None else self.fields.at(index)

    def read(
        self,
        fields: Sequence[int | None],
        shapes: Callable[[list[bytes]], Any] | None = None,
        progress: Progress = SILENT,
        fids: Sequence[int] | None = None,
    ) -> Rows:
        """Read some fields, and what `shapes` makes of each batch of WKB."""
        wanted = sorted({index for index in fields if index is not None})
        request = QgsFeatureRequest()
        if not self._is_most(wanted):
            request.setSubsetOfAttributes(wanted)
        if shapes is None:
            request.setFlags(request.flags() | Qgis.FeatureRequestFlag.NoGeometry)
        if fids is not None:
            request.setFilterFids(list(fids))
        total = max(self.features.featureCount() if fids is None else len(fids), 1)
        ids, parts = [np.empty(0, dtype=np.int64)], []
        columns: dict[int, list[Array]] = {index: [] for index in wanted}
        for batch_ids, cells, geometries in self._batches(request, wanted, shapes is not None):
            progress.at(len(ids) * FEATURES_AT_ONCE / total)
            ids.append(np.array(batch_ids, dtype=np.int64))
            for index, values in zip(wanted, cells, strict=True):
                columns[index].append(values)
            if shapes is not None:
                parts.append(shapes(geometries))
        return Rows(np.concatenate(ids), {i: _joined(columns.pop(i)) for i in wanted}, parts)

    def _is_most(self, wanted: list[int]) -> bool:
        """Say whether so many fields are wanted that whole rows are quicker to read."""
        return 2 * len(wanted) > len(self.fields)

    def _batches(
        self, request: QgsFeatureRequest, wanted: list[int], with_geometry: bool
    ) -> Iterator[tuple[list[int], list[Array], list[bytes]]]:
        """Yield feature ids, the wanted cells and WKB. This is the plugin's hottest loop."""
        if isinstance(self.features, QgsProcessingFeatureSource):
            skip = Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
            features = self.features.getFeatures(request, skip)
        else:
            features = self.features.getFeatures(request)
        if not features.isValid():
            raise PipkqError(f"{self.name}: the layer cannot be read.")
        feature, fetch = QgsFeature(), features.nextFeature
        fid, attributes, geometry = feature.id, feature.attributes, feature.geometry
        whole_rows = self._is_most(wanted)
        while True:
            ids, cells, geometries = [], [], []
            for _ in range(FEATURES_AT_ONCE):
                if not fetch(feature):
                    break
                ids.append(fid())
                if whole_rows:
                    cells += attributes()
                elif wanted:
                    cells += map(feature.__getitem__, wanted)
                if with_geometry:
                    geometries.append(geometry().asWkb().data())
            if not ids:
                return
            width = len(cells) // len(ids)
            columns = wanted if whole_rows else range(width)
            yield ids, [_packed(cells[first::width]) for first in columns], geometries


def _packed(values: Sequence[Any]) -> Array:
    """Return values as an array, which the garbage collector need not walk, with None for NULL."""
    kinds = set(map(type, values))
    if kinds == {float} or (kinds == {int} and max(values) < 2**63):
        return np.fromiter(values, dtype=np.int64 if int in kinds else float, count=len(values))
    if QVariant in kinds:
        values = [None if type(value) is QVariant else value for value in values]
    if kinds <= {str, QVariant, type(None)}:
        # Equal words share one object, which saves most of the memory and later lookups.
        words: dict[Any, Any] = {}
        values = list(map(words.setdefault, values, values))
    return np.fromiter(values, dtype=object, count=len(values))


def _joined(batches: list[Array]) -> Array:
    """Join a column's batches, and change no value's type."""
    if len({batch.dtype for batch in batches}) == 1:
        return np.concatenate(batches)
    return np.concatenate([np.empty(0, dtype=object), *batches])
