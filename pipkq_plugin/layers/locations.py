"""Where a layer's rows are kept: to tell when two names mean one table, and to name a dataset."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from qgis.core import QgsDataSourceUri, QgsProcessingUtils, QgsProviderRegistry, QgsVectorLayer


@dataclass(frozen=True)
class FileTable:
    """A table in a file, by its real path. Without `table` it is the whole file."""

    path: str
    table: str = ""

    def shares_file(self, other: Location) -> bool:
        """Say whether both are in one file, under whatever names."""
        if not isinstance(other, FileTable):
            return False
        one, two = Path(self.path), Path(other.path)
        return one == two or (one.exists() and two.exists() and one.samefile(two))

    def overlaps(self, other: Location) -> bool:
        """Say whether writing this would destroy the other."""
        return (
            isinstance(other, FileTable)
            and self.shares_file(other)
            and (self.table == other.table or not (self.table and other.table))
        )


@dataclass(frozen=True)
class DatabaseTable:
    """A table on a server, or a query in its place. Any part may be left to a default."""

    database: str
    schema: str
    table: str

    @classmethod
    def of(cls, uri: QgsDataSourceUri) -> DatabaseTable:
        """Read a provider's address."""
        return cls(uri.database().casefold(), uri.schema().casefold(), uri.table().casefold())

    def overlaps(self, other: Location) -> bool:
        """Say whether writing this could destroy the other.

        One server has many names (a service, a socket, an address), so the host is not compared.
        """
        if not isinstance(other, DatabaseTable):
            return False
        pairs = ((self.database, other.database), (self.schema, other.schema))
        if any(mine and theirs and mine != theirs for mine, theirs in pairs):
            return False
        in_query = re.search(rf"(?<!\w){re.escape(self.table)}(?!\w)", other.table)
        return self.table == other.table or (other.table.startswith("(") and bool(in_query))


Location = FileTable | DatabaseTable


def uri_parts(layer: QgsVectorLayer) -> dict[str, Any]:
    """Return the parts of a layer's address."""
    return dict(QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source()))


def gdal_path(parts: dict[str, Any]) -> str:
    """Return the name by which GDAL opens a local file, perhaps in a zip; empty for no file."""
    if not parts.get("path") or not Path(parts["path"]).exists():
        return ""
    return "".join(parts.get(key) or "" for key in ("vsiPrefix", "path", "vsiSuffix"))


def tables_in(path: str) -> dict[int, str]:
    """Return the names of a file's tables, by number."""
    found = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(path)
    return {each.layerNumber(): each.name() for each in found}


def location_of(layer: QgsVectorLayer) -> Location | None:
    """Return the table that a layer reads, unless it is in memory or behind a web service."""
    parts = uri_parts(layer)
    if not gdal_path(parts):
        uri = QgsDataSourceUri(layer.source())
        if layer.providerType() == "ogr" and parts.get("layerName"):  # a database through GDAL
            schema, _, name = str(parts["layerName"]).casefold().rpartition(".")
            return DatabaseTable("", schema, name)
        return DatabaseTable.of(uri) if uri.table() and not uri.hasParam("url") else None
    path, table = real_path(parts["path"]), parts.get("layerName") or parts.get("table")
    if not table and layer.providerType() == "ogr":
        table = tables_in(gdal_path(parts)).get(parts.get("layerId") or 0)
    # A file that holds one table gives it the name by which the file was opened, perhaps a link.
    if not table or (table == Path(parts["path"]).stem and Path(path).suffix != ".gpkg"):
        table = Path(path).stem
    return FileTable(path, str(table).casefold())


def real_path(path: str) -> str:
    """Return one spelling for all the ways of naming a file. A shapefile's parts count as one."""
    real = Path(os.path.normcase(os.path.realpath(path)))
    return str(real.with_suffix(".shp") if real.suffix.lower() in (".dbf", ".shx") else real)


def lasting_source(layer: QgsVectorLayer, location: Location | None) -> str:
    """Name a layer's source without filter or credentials; empty if it does not last."""
    if isinstance(location, FileTable):
        path, table = location.path, location.table
        if Path(path).is_relative_to(real_path(QgsProcessingUtils.tempFolder())):
            return ""
        return path if table == Path(path).stem.casefold() else f"{path}|{table}"
    uri = QgsDataSourceUri(layer.source())
    if uri.hasParam("url"):
        url = urlsplit(uri.param("url"))
        return f"{layer.providerType()}:{url.hostname}{url.path}|{uri.param('typename')}"
    if uri.table() and not uri.table().startswith("("):
        server = uri.service() or f"{uri.host() or 'localhost'}:{uri.port() or 'default'}"
        return f"{layer.providerType()}:{server}/{uri.database()}/{uri.schema()}.{uri.table()}"
    return ""
