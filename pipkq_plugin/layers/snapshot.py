"""A layer's rows as they are now, in a form that any thread may read, whole or not at all."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from qgis.core import (
    QgsExpressionContext,
    QgsFeatureRequest,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)

from ..core.errors import PipkqError
from ..core.geometry import PointGeometry
from ..core.progress import Progress
from ..core.table import Table, join_tables
from .arrow_stream import ArrowSource
from .as_text import TextSource
from .completeness import faults_of, recount
from .feature_loop import loop_batches
from .fields import column_of

REASON_LENGTH = 160  # the end of a long message has the cause, after the query


class ShortReadError(PipkqError):
    """A read ended early. The message is only the reason."""


@dataclass(frozen=True)
class Narrowing:
    """Which rows Processing asks for: the selected ids, an expression, and a limit if above 0."""

    selected: tuple[int, ...] | None = None
    expression: str = ""
    limit: int = -1
    scope: QgsExpressionContext | None = None

    def asks_for_all(self, provider: str) -> bool:
        """Say whether `request` brings every row. By id, a file gives rows that it filters out."""
        return not self.expression and (self.selected is None or provider == "ogr")

    def request(self, provider: str) -> QgsFeatureRequest:
        """Return a request for at least these rows."""
        request = QgsFeatureRequest()
        if self.expression:
            request.setFilterExpression(self.expression)
            request.setExpressionContext(self.scope or QgsExpressionContext())
        elif not self.asks_for_all(provider):
            request.setFilterFids(list(self.selected or ()))
        return request

    def keep_selected(self, batch: Table) -> Table:
        """Drop the rows that `request` brought and that are not selected."""
        if self.selected is None:
            return batch
        return batch.take(np.isin(batch.ids().values, self.selected))


EVERY_ROW = Narrowing()


class Snapshot:
    """`text` is how the layer was opened, if that was as text. The layer must outlive this."""

    def __init__(self, layer: QgsVectorLayer, text: TextSource | None = None) -> None:
        self.provider, self.uri, self.text = layer.providerType(), layer.source(), text
        self.fields, self.subset = layer.fields(), layer.subsetString()
        self.features, self.arrow = QgsVectorLayerFeatureSource(layer), ArrowSource.of(layer)
        self.count = layer.featureCount()
        self._unsaved = self.count - layer.dataProvider().featureCount()
        self._wkt_field = text.wkt_field if text else ""
        self._is_spatial = layer.isSpatial() or bool(self._wkt_field)

    @property
    def names(self) -> tuple[str, ...]:
        """The columns, but for one that holds the geometry as text."""
        return tuple(name for name in self.fields.names() if name != self._wkt_field)

    def read(
        self,
        names: Sequence[str],
        narrowing: Narrowing,
        watch: Callable[[Table], object],
        progress: Progress,
    ) -> Table:
        """Read some columns and the geometry. `watch` is shown each batch that is kept."""
        batches, kept, seen, limit = [], 0, 0, narrowing.limit
        with self._settings(), faults_of(self.provider) as faults:
            for batch in self._batches(names, narrowing):
                seen += len(batch)
                batches.append(narrowing.keep_selected(batch))
                kept += len(batches[-1])
                if 0 < limit <= kept:
                    break
                watch(batches[-1])
        was_all = narrowing.asks_for_all(self.provider) and not 0 < limit <= kept
        is_whole = self._is_whole(seen, faults) if was_all else not faults
        if not is_whole:
            reason = " ".join(faults[0].split())[-REASON_LENGTH:] if faults else "rows are missing"
            raise ShortReadError(reason)
        table = progress.await_call(partial(join_tables, batches or [self._empty(names)]))
        return table.take(slice(limit)) if limit > 0 else table

    def first_row(self) -> dict[str, Any]:
        """Read the file's first row, even if it has no position and so is not in a point layer."""
        features, fields = self.features, self.fields
        if self.text is not None and self.provider == "delimitedtext":
            features = self.text.as_table().open()
            fields = features.fields()
        with self._settings():
            request = QgsFeatureRequest().setLimit(1)
            batches = loop_batches(features, fields, request, fields.names(), False)
            return {each.name: each.values[0] for batch in batches for each in batch.columns}

    def _settings(self) -> AbstractContextManager[None]:
        return nullcontext() if self.text is None else self.text.settings()

    def _batches(self, names: Sequence[str], narrowing: Narrowing) -> Iterator[Table]:
        if self.arrow is not None and self.arrow.can_read(names) and not narrowing.expression:
            return self.arrow.batches(names, self._is_spatial)
        loop = partial(loop_batches, self.features, self.fields, narrowing.request(self.provider))
        if self.text is not None and self._wkt_field:
            return map(self.text.with_geometry, loop([*names, self._wkt_field], False))
        return loop(names, self._is_spatial)

    def _is_whole(self, seen: int, faults: list[str]) -> bool:
        """Say whether a read of every row got them all."""
        if not faults and seen >= self.count:
            return True
        if self.provider == "memory" or (faults and self.provider == "ogr"):
            return False
        # The count may be stale or an estimate, and a web service may have failed and then retried.
        with self._settings(), faults_of(self.provider):
            fresh = recount(self.provider, self.uri)
        # A service that does not count says 0.
        return fresh == seen - self._unsaved and (fresh > 0 or not faults)

    def _empty(self, names: Sequence[str]) -> Table:
        return Table(
            [column_of(self.fields[name], np.empty(0, dtype=object)) for name in names],
            PointGeometry(np.empty((0, 2))) if self._is_spatial else None,
            row_ids=np.empty(0, dtype=np.int64),
        )
