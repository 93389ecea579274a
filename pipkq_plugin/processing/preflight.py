"""Refusing, before any work is done, outputs that would destroy data, leak it, or fail."""

from __future__ import annotations

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from uuid import uuid4

import numpy as np
from qgis.core import (
    QgsDataSourceUri,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingUtils,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ..core.errors import PipkqError
from ..core.files import obstacle
from ..core.outputs.page import PageOutput
from ..core.privacy.provenance import Privacy, claims_privacy, is_confidential
from ..core.progress import SILENT
from ..core.runs.outputs import LayerOutput
from ..core.runs.request import Request
from ..core.runs.runner import expected_privacy
from ..core.table import Table, integers, reals, shape_table, texts
from ..layers import sinks
from ..layers.crs import wgs84
from ..layers.fields import column_of
from ..layers.labels import sharing_a_label
from ..layers.locations import FileTable, Location, real_path, tables_in
from ..layers.source import Source
from .destinations import Destination
from .writing import wkb_type_of

# Formats that hold any output, so that trying one first would only cost time.
SURE_FORMATS = (".gpkg", ".geojson", ".csv")
# A table cannot be replaced by somebody who does not own it, or while a view reads it.
IN_THE_WAY = """
SELECT NOT pg_has_role(relowner, 'USAGE') OR relkind NOT IN ('r', 'p') OR EXISTS (
    SELECT FROM pg_depend WHERE refobjid = pg_class.oid AND deptype = 'n'
        AND classid = 'pg_rewrite'::regclass
) FROM pg_class WHERE oid = to_regclass({})
"""


def check_destinations(
    destinations: Sequence[Destination], request: Request, sources: Mapping[str, Source]
) -> None:
    """Check the outputs against the inputs, each other and the places that they go to."""
    taken: list[tuple[str, Location | None]] = [
        ("the budget ledger", FileTable(real_path(str(request.ledger.path)))),
        *(
            (name, each)
            for name, source in sources.items()
            for each in (source.location, *source.joined)
        ),
    ]
    for destination in destinations:
        location, path = destination.location, destination.path
        if location is None:
            continue
        for name, other in taken:
            if other is not None and location.overlaps(other):
                raise destination.error(
                    f"this output would overwrite {name}. Choose another file or table name."
                )
        taken.append((destination.output.id, location))
        replaces = not (destination.table or destination.appends)
        if path is not None and (reason := obstacle(path, replace=replaces)):
            raise destination.error(reason)
        is_page = isinstance(destination.output, PageOutput)
        if is_page and path is not None and path.suffix.lower() not in (".pdf", ".png"):
            raise destination.error("give a file name that ends in .pdf or .png.")
        if isinstance(destination.output, LayerOutput):
            _keep_people_apart(destination, request, sources)
            _rehearse(destination, destination.output, sources)


def _keep_people_apart(
    destination: Destination, request: Request, sources: Mapping[str, Source]
) -> None:
    """Refuse to put a release and raw people in one layer or file, or under one label."""
    privacy, location = expected_privacy(request), destination.location
    if destination.appends and request.job.protects is not None:
        raise destination.error(
            "a private output cannot be appended, as the layer may hold raw people. Write a new "
            "layer."
        )
    if not isinstance(location, FileTable) or privacy is Privacy.PUBLIC:
        return
    is_private = privacy is Privacy.PRIVATE
    if is_private and (others := sharing_a_label(Path(location.path), destination.table)):
        raise destination.error(
            f"its privacy label would also show on {others[0]}. Choose another name, or a "
            "GeoPackage."
        )
    if not (destination.table and Path(location.path).exists()):
        return
    abstracts = [
        QgsVectorLayer(f"{location.path}|layername={name}", name, "ogr").metadata().abstract()
        for name in tables_in(location.path).values()
        if name.casefold() != location.table
    ]
    if not is_private:
        if privacy is Privacy.CONFIDENTIAL and any(map(claims_privacy, abstracts)):
            raise destination.error(
                "this file holds a private release, and the output is confidential. Choose "
                "another file."
            )
        return
    raw = [
        source.location for source in sources.values() if source.parameter is request.job.protects
    ]
    known = (FileTable(each.partition("|")[0]) for each in request.ledger.sources_of_people())
    if any(map(is_confidential, abstracts)) or any(
        each is not None and location.shares_file(each) for each in (*raw, *known)
    ):
        raise destination.error(
            "this file holds confidential rows, which would be published with the output. Choose "
            "another file."
        )


def _rehearse(destination: Destination, output: LayerOutput, sources: Mapping[str, Source]) -> None:
    """Write a row like the output's to a scratch file of its format, or a table beside it."""
    path = destination.path
    if destination.appends or (path is not None and path.suffix.lower() in SURE_FORMATS):
        return
    row = _typical_row(output, sources).with_unique_names(destination.reserved_names)
    try:
        if path is None:
            _rehearse_in_database(destination, output, sources, row)
            return
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            _write_and_read(str(Path(folder, path.name)), output, sources, row)
    except (QgsProcessingException, QgsProviderConnectionException, PipkqError) as error:
        reason = " ".join(str(error).split()).partition(". Is the disk")[0]
        advice = "Choose a GeoPackage." if path else "Check the schema and your rights in it."
        raise destination.error(
            f"the output cannot be written there ({reason}). {advice}"
        ) from None


def _rehearse_in_database(
    destination: Destination, output: LayerOutput, sources: Mapping[str, Source], row: Table
) -> None:
    uri, provider = QgsDataSourceUri(destination.uri), destination.provider
    metadata = QgsProviderRegistry.instance().providerMetadata(provider)
    if metadata is None:
        raise PipkqError(f"QGIS has no provider '{provider}'")
    connection = metadata.createConnection(destination.uri, {})
    if provider == "postgres":
        name = uri.quotedTablename().replace("'", "''")
        if connection.executeSql(IN_THE_WAY.format(f"'{name}'")) == [[True]]:
            raise PipkqError("it is a view, a view depends on it, or it is somebody else's")
    uri.setTable(f"pipkq_{uuid4().hex}")
    try:
        _write_and_read(f"{provider}://{uri.uri(False)}", output, sources, row)
    finally:
        if connection.tableExists(uri.schema() or "public", uri.table()):
            connection.dropVectorTable(uri.schema() or "public", uri.table())


def _write_and_read(
    scratch: str, output: LayerOutput, sources: Mapping[str, Source], row: Table
) -> None:
    context, kind = QgsProcessingContext(), wkb_type_of(output, scratch, sources)
    sink, written = QgsProcessingUtils.createFeatureSink(
        scratch, context, sinks.fields_of(row), kind, wgs84()
    )
    sinks.fill(sink, row, output.id, SILENT)
    del sink
    layer = QgsProcessingUtils.mapLayerFromString(written, context)
    kept = set() if layer is None else {name.lower() for name in layer.fields().names()}
    if not {"whole", "real", "text"} <= kept:
        raise PipkqError("that format does not keep fields")


def _typical_row(output: LayerOutput, sources: Mapping[str, Source]) -> Table:
    columns = [integers("whole", np.ones(1)), reals("real", np.ones(1)), texts("text", ["a"])]
    if output.copies in sources:
        columns += [
            column_of(each, np.full(1, None)) for each in sources[output.copies].shown.fields
        ]
    shape = sinks.example_shape(wkb_type_of(output, "", sources))
    return Table(columns) if shape is None else shape_table(columns, np.array([shape]), None)
