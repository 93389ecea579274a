"""Making a job's outputs, writing them where they are wanted, and checking that they arrived."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial, singledispatch
from itertools import chain
from pathlib import Path
from typing import Any

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeatureSink,
    QgsLayerMetadata,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingUtils,
    QgsWkbTypes,
)

from ..core.geometry import PointGeometry
from ..core.privacy.provenance import after_appending
from ..core.progress import Progress
from ..core.runs.outputs import LayerOutput, Output, ReportOutput
from ..core.runs.parameters import Shape
from ..core.runs.runner import Outcome
from ..core.table import Table
from ..layers import sinks
from ..layers.fields import retyped
from ..layers.geopackage import fill_geopackage, is_plain
from ..layers.labels import (
    metadata_of,
    relabel_loaded,
    remove_old_label,
    sharing_a_label,
    store_metadata,
)
from ..layers.loading import Loading
from ..layers.source import Source
from ..layers.stored_styles import store_style
from .destinations import Destination

SPREADSHEET_TEXT = (".csv", ".tsv")


@dataclass(frozen=True)
class Delivery:
    """What writing any of one run's outputs takes. Steps in `later` run on the main thread."""

    algorithm: QgsProcessingAlgorithm
    context: QgsProcessingContext
    outcome: Outcome
    sources: Mapping[str, Source]
    loading: Loading
    later: list[Callable[[], object]]


def wkb_type_of(output: LayerOutput, uri: str, sources: Mapping[str, Source]) -> Qgis.WkbType:
    """Return the type of geometry that an output has at some address."""
    if output.shape is Shape.NONE and uri.lower().endswith(".shp"):
        return Qgis.WkbType.Point  # else GDAL writes the .dbf alone
    if output.shape is not Shape.ANY:
        return sinks.WKB_TYPES[output.shape]
    return QgsWkbTypes.flatType(QgsWkbTypes.linearType(sources[output.copies].wkb_type))


@singledispatch
def write(output: Output, destination: Destination, delivery: Delivery, progress: Progress) -> str:
    """Make and write one output, and return where it went. Each kind registers its own way."""
    raise NotImplementedError(output)


@write.register
def _report(
    output: ReportOutput, destination: Destination, delivery: Delivery, progress: Progress
) -> str:
    page = str(delivery.outcome.results.makers[output.id](progress))
    given = {output.id: destination.argument}
    path = str(delivery.algorithm.parameterAsFileOutput(given, output.id, delivery.context))
    try:
        Path(path).write_text(page, encoding="utf-8")
    except OSError as error:
        raise destination.error(f"the file could not be written ({error}).") from error
    return path


@write.register
def _layer(
    output: LayerOutput, destination: Destination, delivery: Delivery, progress: Progress
) -> str:
    outcome, kind = delivery.outcome, wkb_type_of(output, destination.uri, delivery.sources)
    batches = (
        _for_format(each, destination) for each in outcome.batches(output, progress.part(0, 0.5))
    )
    first = next(batches)
    is_point = QgsWkbTypes.geometryType(kind) == Qgis.GeometryType.Point
    if isinstance(first.geometry, PointGeometry) and not is_point:
        kind = Qgis.WkbType.Point  # the input that it copies was located by its X and Y columns
    if destination.path is not None and not destination.appends:
        remove_old_label(destination.path, destination.table)
    written, rows = _fill(destination, delivery, kind, first, batches, progress)
    abstract = outcome.abstract(output, first if len(first) == rows else None)
    _confirm_and_label(destination, delivery, written, rows, abstract)
    if destination.provider == "ogr" and not destination.appends:
        store_style(Path(destination.uri), written, output.style, outcome.results.look)
    delivery.loading.prepare(delivery.context, written, output.style, kind)
    return written


def _for_format(batch: Table, destination: Destination) -> Table:
    batch = replace(batch, columns=[retyped(column) for column in batch.columns])
    if destination.uri.lower().endswith(SPREADSHEET_TEXT):
        batch = sinks.without_formulas(batch)
    return batch.with_unique_names(destination.reserved_names)


def _fill(
    destination: Destination,
    delivery: Delivery,
    kind: Qgis.WkbType,
    first: Table,
    rest: Iterator[Table],
    progress: Progress,
) -> tuple[str, int]:
    """Write the batches, and return where and how many rows. The file closes on return."""
    name, rows = destination.output.id, 0
    try:
        sink, written = delivery.algorithm.parameterAsSink(
            {name: destination.argument},
            name,
            delivery.context,
            sinks.fields_of(first),
            kind,
            QgsCoordinateReferenceSystem() if first.crs is None else first.crs.native,
            QgsFeatureSink.SinkFlag.RegeneratePrimaryKey,
        )
    except QgsProcessingException as error:
        raise sinks.unwritten(name, str(error)) from error
    second = next(rest, None)
    # The maker of a stream moves the bar itself, as only it knows how much is to come.
    part = progress.part(0.5, 1) if second is None else progress.part(0, 0)
    batches = chain([first], [] if second is None else [second], rest)
    is_uniform = getattr(destination.output, "shape", Shape.ANY) is not Shape.ANY
    if destination.is_new_geopackage and is_uniform and is_plain(first):
        del sink  # it has made the table
        try:
            return str(written), fill_geopackage(written, batches, part)
        except sqlite3.Error as error:
            raise sinks.unwritten(name, str(error)) from error
    for batch in batches:
        sinks.fill(sink, batch, name, part)
        rows += len(batch)
    return str(written), rows


def _confirm_and_label(
    destination: Destination, delivery: Delivery, written: str, rows: int, abstract: str
) -> None:
    """Open a closed output again, count its rows, and describe it.

    A file is committed only when its sink is destroyed, and QGIS reports no failure at that point.
    """
    name, scratch = destination.output.id, QgsProcessingContext()
    layer: Any = delivery.context.temporaryLayerStore().mapLayer(written)
    if layer is None:
        hint = QgsProcessingUtils.LayerHint.Vector
        layer = QgsProcessingUtils.mapLayerFromString(written, scratch, True, hint)
    if rows and (layer is None or 0 <= layer.featureCount() < rows):
        raise sinks.unwritten(name, "rows are missing from it")
    if layer is None:
        return
    # A description that also covers other rows, or other files, may only gain a warning.
    path, table = destination.path, destination.table
    is_shared = destination.appends or (path is not None and sharing_a_label(path, table))
    metadata = metadata_of(layer) if is_shared else QgsLayerMetadata()
    before = metadata.abstract()
    if is_shared:
        metadata.setAbstract(after_appending(before, delivery.outcome.label))
    else:
        metadata.setAbstract(abstract)
        metadata.setIdentifier(delivery.outcome.new_stamp())
    project, location = delivery.context.project(), destination.location
    if project is not None and location is not None:
        delivery.later.append(partial(relabel_loaded, project, location, metadata))
    if metadata.abstract() or before:
        layer.setMetadata(metadata)
        provider, source = layer.providerType(), layer.source()
        del layer, scratch  # a GeoPackage that is open for reading would log errors
        store_metadata(provider, source, metadata, name)
