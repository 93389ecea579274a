"""Naming the dataset whose budget a run spends, and finding the ledger."""

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import urlsplit

from qgis.core import (
    QgsApplication,
    QgsDataSourceUri,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ..core.privacy.ledger import Ledger

STAMP = "pipkq-sample-"


def profile_ledger() -> Ledger:
    """Return the ledger of the QGIS profile in use."""
    return Ledger(Path(QgsApplication.qgisSettingsDirPath(), "pipkq", "ledger.sqlite"))


def file_and_table(layer: QgsVectorLayer) -> tuple[str, str]:
    """Return the real path of a layer's file and the table in it, or nothing if it has no file."""
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    if not parts.get("path") or not Path(parts["path"]).exists():
        return "", ""
    path, table = real_path(parts["path"]), parts.get("layerName") or parts.get("table")
    if not table and layer.providerType() == "ogr":
        whole = "".join(parts.get(key) or "" for key in ("vsiPrefix", "path", "vsiSuffix"))
        found = QgsProviderRegistry.instance().providerMetadata("ogr").querySublayers(whole)
        names = {each.layerNumber(): each.name() for each in found}
        table = names.get(parts.get("layerId") or 0)
    # A file that holds one table gives it the name by which the file was opened, perhaps a link.
    if not table or (table == Path(parts["path"]).stem and Path(path).suffix != ".gpkg"):
        table = Path(path).stem
    return path, str(table).casefold()


def real_path(path: str) -> str:
    """Return one spelling for all the ways of naming a file. A shapefile's parts count as one."""
    real = Path(os.path.normcase(os.path.realpath(path)))
    return str(real.with_suffix(".shp") if real.suffix.lower() in (".dbf", ".shx") else real)


def dataset_name(layer: QgsVectorLayer, path: str, table: str) -> str:
    """Return a layer's lasting source without filter or credentials, or nothing if it has none."""
    identifier = str(layer.metadata().identifier())
    if identifier.startswith(STAMP):
        return identifier
    if path:
        if Path(path).is_relative_to(real_path(QgsProcessingUtils.tempFolder())):
            return ""
        return path if table == Path(path).stem.casefold() else f"{path}|{table}"
    uri = QgsDataSourceUri(layer.source())
    if uri.table() and not uri.table().startswith("("):
        server = uri.service() or f"{uri.host() or 'localhost'}:{uri.port() or 'default'}"
        return f"{layer.providerType()}:{server}/{uri.database()}/{uri.schema()}.{uri.table()}"
    if uri.hasParam("url"):
        url = urlsplit(uri.param("url"))
        return f"{layer.providerType()}:{url.hostname}{url.path}|{uri.param('typename')}"
    return ""
