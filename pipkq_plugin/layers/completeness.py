"""Making sure that a layer is read whole. A feature iterator just ends when a read fails."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from osgeo import gdal
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsDataSourceUri,
    QgsExpression,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt, QUrl

from ..core.parsing.quotes import broken_quote_line
from .as_text import TEXT_FILES, query_of
from .locations import uri_parts

USUAL_DELIMITERS = ",;\t|"
# The tabs of QGIS's message log in which each provider reports a failed read.
LOG_TABS = {
    "postgres": ("PostGIS",),
    "wfs": ("WFS",),
    "oapif": ("OAPIF", "WFS"),
    "arcgisfeatureserver": ("AFS", "ArcGIS", "ArcGIS REST"),
    "spatialite": ("SpatiaLite",),
    "mssql": ("MSSQL",),
    "oracle": ("Oracle",),
}


@contextmanager
def faults_of(provider: str) -> Iterator[list[str]]:
    """Collect the failures that GDAL, or the provider, reports meanwhile."""
    faults: list[str] = []

    def from_gdal(level: int, _number: int, message: str) -> None:
        if level >= gdal.CE_Failure:
            faults.append(message)

    def from_log(message: str, tab: str, level: Qgis.MessageLevel) -> None:
        is_fault = level in (Qgis.MessageLevel.Warning, Qgis.MessageLevel.Critical)
        if is_fault and tab in LOG_TABS.get(provider.lower(), ()):
            faults.append(message)

    log = QgsApplication.messageLog().messageReceived
    log.connect(from_log, Qt.ConnectionType.DirectConnection)
    gdal.PushErrorHandler(from_gdal)
    try:
        with gdal.ExceptionMgr(useExceptions=True):
            yield faults
    except RuntimeError as error:
        faults.append(str(error))
    finally:
        gdal.PopErrorHandler()
        log.disconnect(from_log)


def recount(provider: str, source: str) -> int:
    """Count a source's rows afresh and exactly; negative if it cannot say."""
    uri = QgsDataSourceUri(source)
    if provider == "postgres" and uri.useEstimatedMetadata():
        uri.setUseEstimatedMetadata(False)
        source = uri.uri(False)
    options = QgsVectorLayer.LayerOptions(False)
    options.skipCrsValidation = True
    layer = QgsVectorLayer(source, "recount", provider, options)
    return int(layer.featureCount()) if layer.isValid() else -1


def missing_filter_field(layer: QgsVectorLayer) -> str:
    """Return a field that the filter names and the layer lacks, where QGIS evaluates filters."""
    if layer.providerType() not in ("memory", "delimitedtext") or not layer.subsetString():
        return ""
    return unknown_field(layer.subsetString(), layer)


def unknown_field(expression: str, layer: QgsVectorLayer) -> str:
    """Return a field that an expression names and a layer lacks, which would match no row."""
    names = QgsExpression(expression).referencedColumns() - {"#!allattributes!#"}
    return min((name for name in names if layer.fields().lookupField(name) < 0), default="")


@dataclass(frozen=True)
class QuotedFile:
    """A file of delimited text with ordinary quotes, and how its reader treats them."""

    path: Path
    encoding: str
    delimiters: str
    strict: bool

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> QuotedFile | None:
        """Describe a layer's file, if it is one."""
        path, encoding = Path(uri_parts(layer).get("path") or ""), "utf-8-sig"
        if not path.is_file():
            return None
        if layer.providerType() == "ogr" and path.suffix.lower() in TEXT_FILES:
            return cls(path, encoding, USUAL_DELIMITERS, strict=False)
        if layer.providerType() != "delimitedtext":
            return None
        given = dict(query_of(layer).queryItems(QUrl.ComponentFormattingOption.FullyDecoded))
        if given.get("type", "csv") != "csv" or {given.get("quote"), given.get("escape")} - {
            '"',
            None,
        }:
            return None
        if given.get("encoding", "").upper().startswith("UTF-16"):
            encoding = given["encoding"]
        return cls(path, encoding, given.get("delimiter", ",").replace("\\t", "\t"), strict=True)

    def broken_line(self) -> int | None:
        """Return the line of a quote that would lose rows, or None."""
        text = self.path.read_text(self.encoding, errors="replace").encode()
        return broken_quote_line(text, self.delimiters.encode(), strict=self.strict)
