"""An input layer: what QGIS knows of it on the main thread, and its rows as a table."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from qgis.core import (
    Qgis,
    QgsCoordinateTransformContext,
    QgsVectorLayer,
)

from ..core.geometry import count_segments
from ..core.parsing.values import quote
from ..core.progress import SILENT, Progress
from ..core.runs.parameters import Layer
from ..core.runs.runner import STAMP_PREFIX
from ..core.table import Header, Table
from .as_text import SPREADSHEETS, TextSource, copy_extra_fields, guesses_types
from .completeness import QuotedFile, missing_filter_field, unknown_field
from .crs import crs_of
from .labels import metadata_of
from .locations import FileTable, lasting_source, location_of, tables_in
from .osm_file import with_osm_layers
from .snapshot import EVERY_ROW, Narrowing, ShortReadError, Snapshot

# An expression that numbers the rows.
ROW_NUMBER = re.compile(r"\s*(\$id|@id|@row_number|\$rownum)\s*")


class Source:
    """Made on the main thread, as it looks at the project's layer. The rest runs on any thread."""

    def __init__(
        self,
        parameter: Layer,
        layer: QgsVectorLayer,
        transform_context: QgsCoordinateTransformContext,
        narrowing: Narrowing = EVERY_ROW,
    ) -> None:
        self.parameter, self.narrowing = parameter, narrowing
        self.wkb_type = layer.wkbType()
        self.location = location_of(layer)
        joined = (join.joinLayer() for join in layer.vectorJoins())
        self.joined = [location_of(each) for each in joined if each is not None]
        if layer.providerType().lower() in ("wfs", "oapif") and not layer.isModified():
            layer.dataProvider().reloadData()  # it keeps a download that failed as if it were whole
        self.shown = Snapshot(layer)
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
        if isinstance(self.location, FileTable):
            path, own = self.location.path, self.location.table
            sheets = tables_in(path).values() if path.lower().endswith(SPREADSHEETS) else ()
            others = tuple(name for name in sheets if name.casefold() != own)
            header = replace(header, path=path, other_tables=others)
            is_whole = not self.shown.subset and self.narrowing == EVERY_ROW
            header = with_osm_layers(header, own, is_whole)
        rows = self._rows
        return replace(header, names=rows.names, row_count=count, first_row=cache(rows.first_row))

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
        narrowing, header = self.narrowing, self.header
        if most > 0 and not 0 < narrowing.limit < most:
            narrowing = replace(narrowing, limit=most)

        rows = segments = 0

        def watch(batch: Table) -> None:
            nonlocal rows, segments
            rows += len(batch)
            if self.parameter.most_segments() < math.inf and batch.geometry is not None:
                segments += count_segments(batch.geometry)
            progress.at(rows / max(header.row_count, rows, 1))
            self.parameter.check_rows(rows)
            self.parameter.check_segments(segments)

        try:
            table = self._rows.read(names, narrowing, watch, progress.muted)
        except ShortReadError as error:
            # The reason may count or number people, and a private run's log must not.
            reason = re.sub(r"[0-9]+", "#", str(error)) if self.parameter.as_text else error
            raise self.parameter.error(
                f"the layer could not be read to its end ({reason}). Check its file, connection "
                "and filter."
            ) from None
        return self._with_shown_types(replace(table, crs=header.crs, header=header))

    @cached_property
    def _rows(self) -> Snapshot:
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
        return Snapshot(self._as_text, self._text)

    def _coupling(self, layer: QgsVectorLayer) -> str:
        if self._text is not None and layer.isModified():
            return (
                "save or discard the edits first. The file is read again as text, so that no row "
                "can change the type of a column."
            )
        for joined in (join.joinLayer() for join in layer.vectorJoins()):
            if joined is not None and guesses_types(joined):
                return (
                    f"the types of the joined layer {quote(joined.name())} were guessed from its "
                    "rows. Load it without detecting field types, or from a GeoPackage."
                )
        if self.narrowing.limit > 0:
            return (
                "remove the limit on the number of features, as one row would then decide whether "
                "another is read. Use a filter instead."
            )
        return ""

    def _with_shown_types(self, table: Table) -> Table:
        """Let columns that were read as text be written with the number type that QGIS shows."""
        shown = {field.name(): field for field in self.shown.fields if field.isNumeric()}
        columns = [
            replace(each, native=shown.get(each.name, each.native)) for each in table.columns
        ]
        return replace(table, columns=columns)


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
