"""Storing a layer's description, and so its privacy label, where QGIS will find it again.

It goes inside a GeoPackage, into a PostGIS table's comment, and beside any other file in a ``.qmd``
of the same name.
"""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsDataSourceUri,
    QgsLayerMetadata,
    QgsProject,
    QgsProviderConnectionException,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtXml import QDomDocument

from ..core.files import SHAPEFILE_PARTS
from ..core.privacy.provenance import claims_privacy
from .locations import Location, location_of, tables_in, uri_parts
from .sinks import unwritten


def metadata_of(layer: QgsVectorLayer) -> QgsLayerMetadata:
    """Return a layer's metadata. Only the desktop loads a ``.qmd`` by itself."""
    metadata, path = QgsLayerMetadata(layer.metadata()), Path(uri_parts(layer).get("path") or "-")
    if metadata.abstract() or path.suffix.lower() == ".gpkg" or not path.is_file():
        return metadata
    document, sidecar = QDomDocument(), path.with_suffix(".qmd")
    if sidecar.is_file() and document.setContent(sidecar.read_bytes())[0]:
        metadata.readMetadataXml(document.documentElement())
    return metadata


def sharing_a_label(path: Path, table: str = "") -> list[str]:
    """Name the other layers that a file's ``.qmd`` would describe too."""
    if path.suffix.lower() == ".gpkg":
        return []
    own = {".gpkg", *(SHAPEFILE_PARTS if path.suffix.lower() == ".shp" else [path.suffix.lower()])}
    suffixes = {f".{each}" for each in QgsVectorFileWriter.supportedFormatExtensions()} - own
    files = [each.name for each in map(path.with_suffix, sorted(suffixes)) if each.is_file()]
    tables = tables_in(str(path)).values() if table and path.exists() else ()
    return [*files, *(name for name in tables if name.casefold() != table.casefold())]


def remove_old_label(path: Path, table: str) -> None:
    """Delete the ``.qmd`` of a file that is about to be replaced, so that it cannot outlive it."""
    sidecar = path.with_suffix(".qmd")
    if path.suffix.lower() == ".gpkg" or not sidecar.is_file():
        return
    if claims_privacy(sidecar.read_text("utf-8", "replace")) or not sharing_a_label(path, table):
        sidecar.unlink()


def store_metadata(provider: str, source: str, metadata: QgsLayerMetadata, output: str) -> None:
    """Save a closed layer's metadata with it."""
    registry = QgsProviderRegistry.instance()
    if provider == "postgres":
        table, text = QgsDataSourceUri(source).quotedTablename(), metadata.abstract()
        literal = "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"
        try:
            connection = registry.providerMetadata(provider).createConnection(source, {})
            connection.executeSql(f"COMMENT ON TABLE {table} IS {literal}")
        except QgsProviderConnectionException as error:
            raise unwritten(output, str(error)) from error
    elif provider in ("ogr", "spatialite"):
        parts = registry.decodeUri(provider, source)
        table = parts.get("layerName") or Path(parts["path"]).stem
        uri = registry.encodeUri("ogr", {"path": parts["path"], "layerName": table})
        saved, reason = registry.saveLayerMetadata("ogr", uri, metadata)
        if not saved:
            raise unwritten(output, reason)


def relabel_loaded(project: QgsProject, location: Location, metadata: QgsLayerMetadata) -> None:
    """Give the project's layers of a table that was just written its label, in place of the old."""
    for layer in project.mapLayers().values():
        is_labelled = isinstance(layer, QgsVectorLayer) and layer.metadata().abstract()
        if is_labelled and (shown := location_of(layer)) and location.overlaps(shown):
            layer.setMetadata(metadata)
