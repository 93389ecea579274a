"""Saving an output's style and aliases with it, so that it looks the same wherever it is opened."""

from __future__ import annotations

from pathlib import Path

from qgis.core import QgsMapLayer, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from ..core.runs.outputs import Look
from .labels import sharing_a_label
from .styles import apply_style

Category = QgsMapLayer.StyleCategory
# Not the metadata: a privacy label must not travel with a style, or come back from an old one.
STORED = Category.LayerConfiguration | Category.Symbology | Category.Labeling | Category.Fields


def store_style(path: Path, source: str, style: str, look: Look) -> None:
    """Make a style the default of the file layer at `source`: in a GeoPackage, or as a ``.qml``.

    A ``.qml`` serves every file of its name, so none is written where it would restyle another.
    """
    if sharing_a_label(path):
        return
    layer = QgsVectorLayer(source, path.stem, "ogr", QgsVectorLayer.LayerOptions(False))
    if not layer.isValid():
        return
    apply_style(layer, style, look)
    # A style that reads features leaves the file open in QGIS's pool until an event loop runs, and
    # a script has none. Reloading closes it.
    layer.reload()
    if path.suffix.lower() != ".gpkg":
        layer.saveNamedStyle(str(path.with_suffix(".qml")), STORED)
        return
    document, source = QDomDocument(), layer.source()
    layer.exportNamedStyle(document, categories=STORED)
    del layer  # a GeoPackage that is open for reading would log errors
    provider = QgsProviderRegistry.instance().providerMetadata("ogr")
    provider.saveStyle(source, document.toString(), "", "PIPKQ", "", "", True, "")
