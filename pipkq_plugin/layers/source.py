"""An input layer: what QGIS knows of it on the main thread, and its rows as a table."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any

import numpy as np
from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsExpressionContext,
    QgsFeatureRequest,
    QgsVectorLayer,
    QgsVectorLayerFeatureSource,
)

from ..core.geometry import PointGeometry
from ..core.parsing.values import quote
from ..core.progress import SILENT, Progress
from ..core.runs.parameters import Layer
from ..core.runs.runner import STAMP_PREFIX
from ..core.table import Header, Table, join_tables
from .arrow_stream import ArrowSource
from .as_text import SPREADSHEETS, TextSource, copy_extra_fields
from .completeness import QuotedFile, faults_of, missing_filter_field, recount, unknown_field
from .crs import crs_of
from .feature_loop import loop_batches
from .fields import column_of
from .labels import metadata_of
from .locations import FileTable, lasting_source, location_of, tables_in
from .osm_file import with_osm_layers

REASON_LENGTH = 160  # the end of a long message has the cause, after the query
# An expression that numbers the rows.
ROW_NUMBER = re.compile(r"\s*(\$id|@id|@row_number|\$rownum)\s*")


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


class _Snapshot:
    """A layer's rows as they are now, in a form that any thread may read."""

    def __init__(self, layer: QgsVectorLayer) -> None:
        self.provider, self.uri = layer.providerType(), layer.source()
        self.fields, self.subset = layer.fields(), layer.subsetString()
        self.features, self.arrow = QgsVectorLayerFeatureSource(layer), ArrowSource.of(layer)
        self.count = layer.featureCount()
        self.unsaved = self.count - layer.dataProvider().featureCount()


class Source:
    """Made on the main thread, as it looks at the project's layer. The rest runs on any thread."""

    def __init__(
        self,
        parameter: Layer,
        layer: QgsVectorLayer,
        transform_context: QgsCoordinateTransformContext,
        narrowing: Narrowing = Narrowing(),
    ) -> None:
        self.parameter, self.narrowing = parameter, narrowing
        self.wkb_type = layer.wkbType()
        self.location = location_of(layer)
        joined = (join.joinLayer() for join in layer.vectorJoins())
        self.joined = [location_of(each) for each in joined if each is not None]
        if layer.providerType().lower() in ("wfs", "oapif") and not layer.isModified():
            layer.dataProvider().reloadData()  # it keeps a download that failed as if it were whole
        self.shown = _Snapshot(layer)
        self._quoted = QuotedFile.of(layer)
        self._unknown = missing_filter_field(layer) or unknown_field(narrowing.expression, layer)
        self._text = TextSource.of(layer) if parameter.as_text else None
        self._header = replace(
            _header_of(parameter, layer, transform_context, lasting_source(layer, self.location)),
            coupling=self._coupling(layer),
        )
        self._as_text: QgsVectorLayer | None = None
        if layer.isModified():
            self._text = None
        elif self._text and len(layer.fields()) > len(layer.dataProvider().fields()):
            self._as_text = self._text.open()
            copy_extra_fields(layer, self._as_text)
            _ = self._rows  # joins reach into the project, so this cannot wait for another thread

    @cached_property
    def header(self) -> Header:
        """What the job may know before the rows are read."""
        if self._unknown:
            raise self.parameter.error(f"its filter names {quote(self._unknown)}, which it lacks.")
        header, count = self._header, self._rows.count
        if self.narrowing.selected is not None:
            count = len(self.narrowing.selected)
        if self.narrowing.expression or self.narrowing.limit > 0:
            count = -1
        wkt = self._text.wkt_field if self._text else ""
        names = tuple(name for name in self._rows.fields.names() if name != wkt)
        if isinstance(self.location, FileTable):
            path, own = self.location.path, self.location.table
            sheets = tables_in(path).values() if path.lower().endswith(SPREADSHEETS) else ()
            others = tuple(name for name in sheets if name.casefold() != own)
            header = replace(header, path=path, other_tables=others)
            is_whole = not self.shown.subset and self.narrowing == Narrowing()
            header = with_osm_layers(header, own, is_whole)
        # A bound method would make a cycle, and keep the file open until the next collection.
        first_row = cache(partial(_first_row, self._rows, self._text))
        return replace(header, names=names, row_count=count, first_row=first_row)

    def true_name(self, shown: str) -> str:
        """Name a column that the layer shows as ``Field2``, as GDAL did not see its header."""
        names = self.header.names
        index = self.shown.fields.indexOf(shown)
        return names[index] if shown not in names and 0 <= index < len(names) else shown

    def read(self, names: Sequence[str], progress: Progress = SILENT, most: int = -1) -> Table:
        """Read some columns and the geometry of every row, or the first `most`, or else refuse."""
        if self._quoted and (line := self._quoted.broken_line()):
            raise self.parameter.error(
                f'line {line:,} has a quote (") that does not enclose a whole cell, so rows would '
                "be lost. Close it or remove it."
            )
        rows, narrowing, header = self._rows, self.narrowing, self.header
        if most > 0 and not 0 < narrowing.limit < most:
            narrowing = replace(narrowing, limit=most)
        by_columns = rows.arrow is not None and rows.arrow.can_read(names)
        by_columns &= not narrowing.expression
        batches, kept, seen = [], 0, 0
        with _settings(self._text), faults_of(rows.provider) as faults:
            for whole in self._batches(names, by_columns):
                seen += len(whole)
                progress.at(seen / max(rows.count, seen))
                batches.append(self._selected(whole))
                kept += len(batches[-1])
                if 0 < narrowing.limit <= kept:
                    break
                self.parameter.check_rows(kept)
        was_all = narrowing.asks_for_all(rows.provider) and not 0 < narrowing.limit <= kept
        self._confirm(seen if was_all else None, faults)
        table = join_tables(batches) if batches else self._empty(names)
        if narrowing.limit > 0:
            table = table.take(slice(narrowing.limit))
        return self._with_shown_types(replace(table, crs=header.crs, header=header))

    @cached_property
    def _rows(self) -> _Snapshot:
        if self._text is None:
            return self.shown
        self._as_text = self._as_text if self._as_text is not None else self._text.open()
        if not self._as_text.isValid():
            raise self.parameter.error("the file cannot be read as text. Is it still there?")
        if self.shown.subset and self._as_text.featureCount() != self.shown.count:
            raise self.parameter.error(
                "the layer's filter picks other rows when the file is read as text. Select the "
                "rows instead, or load the file without detecting its field types."
            )
        return _Snapshot(self._as_text)

    def _coupling(self, layer: QgsVectorLayer) -> str:
        if self._text is not None and layer.isModified():
            return (
                "save or discard the edits first. The file is read again as text, so that no row "
                "can change the type of a column."
            )
        if self.narrowing.limit > 0:
            return (
                "remove the limit on the number of features, as one row would then decide whether "
                "another is read. Use a filter instead."
            )
        return ""

    def _batches(self, names: Sequence[str], by_columns: bool) -> Iterator[Table]:
        rows, request, spatial = (
            self._rows,
            self.narrowing.request(self._rows.provider),
            self.header.has_geometry,
        )
        if by_columns and rows.arrow is not None:
            return rows.arrow.batches(names, spatial)
        if self._text and self._text.wkt_field:
            names = [*names, self._text.wkt_field]
            batches = loop_batches(rows.features, rows.fields, request, names, False)
            return map(self._text.with_geometry, batches)
        return loop_batches(rows.features, rows.fields, request, names, spatial)

    def _selected(self, batch: Table) -> Table:
        selected = self.narrowing.selected
        return batch if selected is None else batch.take(np.isin(batch.ids().values, selected))

    def _confirm(self, seen: int | None, faults: list[str]) -> None:
        """Refuse a read that stopped early. `seen` is None if only some rows were asked for."""
        rows = self._rows
        if not faults and (seen is None or seen >= rows.count):
            return
        # The count may be stale or an estimate, and a web service may have failed and then retried.
        # A service that does not count says 0.
        is_final = rows.provider == "memory" or (faults and rows.provider == "ogr")
        if seen is not None and not is_final:
            with _settings(self._text), faults_of(rows.provider):
                fresh = recount(rows.provider, rows.uri)
            if fresh == seen - rows.unsaved and (fresh or not faults):
                return
        # The reason can quote a row or a count of people, so it stays out of the log for those.
        reason = " ".join(faults[0].split())[-REASON_LENGTH:] if faults else "rows are missing"
        if self.parameter.as_text:
            reason = re.sub(r"[0-9]+", "#", reason)
        raise self.parameter.error(
            f"the layer could not be read to its end ({reason}). Check its file, connection and "
            "filter."
        )

    def _empty(self, names: Sequence[str]) -> Table:
        return Table(
            [column_of(self._rows.fields[name], np.empty(0, dtype=object)) for name in names],
            PointGeometry(np.empty((0, 2))) if self.header.has_geometry else None,
            row_ids=np.empty(0, dtype=np.int64),
        )

    def _with_shown_types(self, table: Table) -> Table:
        """Let columns that were read as text be written with the number type that QGIS shows."""
        shown = {field.name(): field for field in self.shown.fields if field.isNumeric()}
        columns = [
            replace(each, native=shown.get(each.name, each.native)) for each in table.columns
        ]
        return replace(table, columns=columns)


def _first_row(rows: _Snapshot, text: TextSource | None) -> dict[str, Any]:
    """Read the file's first row, even if it has no position and so is not in a point layer."""
    features, fields = rows.features, rows.fields
    if text is not None and text.provider == "delimitedtext":
        features = text.as_table().open()
        fields = features.fields()
    with _settings(text):
        batches = loop_batches(
            features, fields, QgsFeatureRequest().setLimit(1), fields.names(), False
        )
        return {each.name: each.values[0] for batch in batches for each in batch.columns}


def _settings(text: TextSource | None) -> AbstractContextManager[None]:
    return nullcontext() if text is None else text.settings()


def _header_of(
    parameter: Layer, layer: QgsVectorLayer, context: QgsCoordinateTransformContext, source: str
) -> Header:
    fields, metadata = layer.fields(), metadata_of(layer)
    keys = [
        field.name()
        for index, field in enumerate(fields)
        if index in layer.primaryKeyAttributes()
        or (
            fields.fieldOrigin(index) == Qgis.FieldOrigin.Expression
            and ROW_NUMBER.fullmatch(layer.expressionField(index))
        )
    ]
    return Header(
        parameter=parameter.id,
        has_geometry=layer.isSpatial(),
        crs=crs_of(layer.crs(), context),
        row_numbers=tuple(keys),
        source=source,
        handle=layer.id(),
        stamp=metadata.identifier() if metadata.identifier().startswith(STAMP_PREFIX) else "",
        abstract=metadata.abstract(),
    )
