"""Opening a text file or spreadsheet again with nothing guessed from its rows.

QGIS and GDAL choose each column's type, the geometry type and even the header by looking at the
data, so one person's row could change how everybody else's is read.
"""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path

from osgeo import gdal
from qgis.core import Qgis, QgsGeometry, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtCore import QMetaType, QUrl, QUrlQuery

from ..core.table import Table
from .locations import uri_parts
from .wkb import from_wkb

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
TEXT_FILES = (".csv", ".tsv", ".psv", ".txt")


@dataclass(frozen=True)
class TextSource:
    """A layer's address without guesses. `wkt_field` is a column that QGIS is not to parse."""

    provider: str
    uri: str
    wkt_field: str = ""

    @classmethod
    def of(cls, layer: QgsVectorLayer) -> TextSource | None:
        """Return a layer's address as text, or None if it guesses nothing."""
        if layer.providerType() == "delimitedtext":
            return _delimited_text(layer)
        parts = uri_parts(layer)
        suffix = Path(parts.get("vsiSuffix") or parts.get("path") or "").suffix.lower()
        options = dict(each.partition("=")[::2] for each in parts.get("openOptions") or ())
        if layer.providerType() != "ogr":
            return None
        if suffix in SPREADSHEETS:
            options["FIELD_TYPES"] = "STRING"
            if options.get("HEADERS") != "DISABLE":
                options["HEADERS"] = "FORCE"
        elif not (suffix in TEXT_FILES and options.pop("AUTODETECT_TYPE", None)):
            return None
        parts["openOptions"] = [f"{name}={value}" for name, value in options.items()]
        return cls("ogr", QgsProviderRegistry.instance().encodeUri("ogr", parts))

    def open(self) -> QgsVectorLayer:
        """Open the file."""
        options = QgsVectorLayer.LayerOptions(False)
        options.skipCrsValidation = True
        with self.settings():
            return QgsVectorLayer(self.uri, "as text", self.provider, options)

    def settings(self) -> AbstractContextManager[None]:
        """Hold this thread's GDAL to the header, while it may open the file to read the rows.

        GDAL ignores the open option for the last of several XLSX sheets, and XLS has none.
        """
        is_forced = "option:HEADERS=FORCE" in self.uri
        names = {"OGR_XLSX_HEADERS": "FORCE", "OGR_XLS_HEADERS": "FORCE"} if is_forced else {}
        return gdal.config_options(names | {"OGR_XLS_FIELD_TYPES": "STRING"})

    def as_table(self) -> TextSource:
        """Return delimited text's address without the geometry and filter, which leave rows out."""
        url = QUrl.fromEncoded(self.uri.encode())
        query = QUrlQuery(url)
        for name in ("xField", "yField", "zField", "mField", "wktField", "geomType", "subset"):
            query.removeAllQueryItems(name)
        query.addQueryItem("geomType", "none")
        url.setQuery(query)
        return TextSource(self.provider, bytes(url.toEncoded()).decode())

    def with_geometry(self, table: Table) -> Table:
        """Turn the last column of a batch, which is `wkt_field`, into geometry row by row."""
        *columns, shapes = table.columns
        wkb = [QgsGeometry.fromWkt(text or "").asWkb().data() for text in shapes.values.tolist()]
        return replace(table, columns=columns, geometry=from_wkb(wkb))


def guesses_types(layer: QgsVectorLayer) -> bool:
    """Say whether a layer of a text file or spreadsheet has any column that is not text."""
    is_typed = any(field.type() != QMetaType.Type.QString for field in layer.fields())
    return is_typed and TextSource.of(layer) is not None


def copy_extra_fields(original: QgsVectorLayer, copy: QgsVectorLayer) -> None:
    """Give a layer the joins and virtual fields of another."""
    for join in original.vectorJoins():
        copy.addJoin(join)
    fields = original.fields()
    for index, field in enumerate(fields):
        if fields.fieldOrigin(index) == Qgis.FieldOrigin.Expression:
            copy.addExpressionField(original.expressionField(index), field)


def query_of(layer: QgsVectorLayer) -> QUrlQuery:
    """Return the settings of a delimited text layer."""
    return QUrlQuery(QUrl.fromEncoded(layer.source().encode()))


def _delimited_text(layer: QgsVectorLayer) -> TextSource:
    url, query = QUrl.fromEncoded(layer.source().encode()), query_of(layer)
    wkt_field = query.queryItemValue("wktField", QUrl.ComponentFormattingOption.FullyDecoded)
    for name in ("detectTypes", "field", "spatialIndex", "watchFile"):
        query.removeAllQueryItems(name)
    query.addQueryItem("detectTypes", "no")
    if wkt_field and layer.isSpatial():
        # QGIS keeps only the rows whose geometry is of the first row's type.
        query.removeAllQueryItems("wktField")
        query.removeAllQueryItems("geomType")
        query.addQueryItem("geomType", "none")
    else:
        wkt_field = ""
    url.setQuery(query)
    return TextSource("delimitedtext", bytes(url.toEncoded()).decode(), wkt_field)
