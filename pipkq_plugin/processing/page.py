"""Writing PAGE: the file, and a print layout in the project if the run's layers are loaded."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsExpression,
    QgsLayoutExporter,
    QgsLayoutItemMap,
    QgsMapLayerStyle,
    QgsMemoryProviderUtils,
    QgsPrintLayout,
    QgsProject,
    QgsRectangle,
    QgsRuleBasedRenderer,
    QgsVectorLayer,
)

from ..core.outputs.page import Page, PageOutput
from ..core.progress import SILENT, Progress
from ..core.runs.outputs import Look
from ..core.table import Table
from ..layers import sinks
from ..layers.fields import cells_of, retyped
from ..layers.loading import Loading
from ..layers.page_layout import MAP_ID, View, lay_out_page
from ..layers.styles import apply_style, stacking_order
from .destinations import Destination
from .writing import Delivery, write

DOTS_AN_INCH = 150
MARGIN = 0.08  # of the map's extent, on each side: room for circles and names
LEAST_MARGIN = 60  # metres
SHOWN_STYLES = ("links", "groups", "results")  # never members, which are people


@write.register
def _page(
    output: PageOutput, destination: Destination, delivery: Delivery, progress: Progress
) -> str:
    page = cast("Page", delivery.outcome.results.makers[output.id](progress))
    given = {output.id: destination.argument}
    path = str(delivery.algorithm.parameterAsFileOutput(given, output.id, delivery.context))
    # Layouts belong to the main thread. By then a worker's context is gone, and must not be used.
    delivery.later.append(lambda: _finish(page, path, destination, delivery))
    return path


def _finish(page: Page, path: str, destination: Destination, delivery: Delivery) -> None:
    outcome, scratch = delivery.outcome, QgsProject()
    look, words = outcome.results.look, f"{outcome.results.about} {outcome.label.text}"
    caption = " ".join(words.split())
    layers = [
        _layer(page.groups, Qgis.WkbType.Point, "groups", look),
        _layer(page.places, Qgis.WkbType.Point, "results", look),
        _layer(page.links, Qgis.WkbType.LineString, "links", look),
        _layer(page.roads, Qgis.WkbType.LineString, "roads", look),
    ]
    scratch.addMapLayers(layers)
    scratch.setEllipsoid("EPSG:7030")
    view = _view(page)
    layout = lay_out_page(scratch, page, view, caption)
    layout.itemById(MAP_ID).setLayers(layers)
    if not _export(QgsLayoutExporter(layout), path):
        raise destination.error("the file could not be written. Is it open in another program?")
    inputs = {name: source.header.handle for name, source in delivery.sources.items()}
    kept = _ProjectLayout(page, view, caption, delivery.loading, inputs, _style_of(layers[-1]))
    delivery.loading.listeners.append(kept.take)


def _export(exporter: QgsLayoutExporter, path: str) -> bool:
    """Write the file, with none of the project's metadata, such as the user's name."""
    if Path(path).suffix.lower() == ".png":
        return bool(exporter.renderPageToImage(0, dpi=DOTS_AN_INCH).save(path))
    settings = QgsLayoutExporter.PdfExportSettings()
    settings.appendGeoreference = settings.exportMetadata = False
    settings.textRenderFormat = Qgis.TextRenderFormat.AlwaysText
    return bool(exporter.exportToPdf(path, settings) == QgsLayoutExporter.ExportResult.Success)


@dataclass
class _ProjectLayout:
    """The page as a print layout, which joins the project with the first layer that loads.

    `inputs` holds the input layers' ids in the project, by parameter.
    """

    page: Page
    view: View
    caption: str
    loading: Loading
    inputs: Mapping[str, str]
    road_style: str
    heights: dict[str, int] = field(default_factory=dict)
    styles: dict[str, str] = field(default_factory=dict)

    def take(self, project: QgsProject, layer: QgsVectorLayer, style: str) -> None:
        """Put a layer that has loaded on the map, if it belongs there."""
        if style not in SHOWN_STYLES or layer.geometryType() == Qgis.GeometryType.Polygon:
            return
        layout = (
            project.layoutManager().layoutByName(self.loading.group)
            if self.heights
            else self._start(project)
        )
        self._show(layout.itemById(MAP_ID), layer, style)

    def _start(self, project: QgsProject) -> QgsPrintLayout:
        layout = lay_out_page(project, self.page, self.view, self.caption)
        layout.setName(self.loading.group)
        item = layout.itemById(MAP_ID)
        for name, style in (("ROADS", "roads"), ("CLUSTERS", "groups")):
            if (layer := project.mapLayer(self.inputs.get(name, ""))) is not None:
                self._show(item, layer, style)
        project.layoutManager().addLayout(layout)
        return layout

    def _show(self, item: QgsLayoutItemMap, layer: QgsVectorLayer, style: str) -> None:
        self.heights[layer.id()] = stacking_order(style, layer.geometryType())
        item.setLayers(sorted([*item.layers(), layer], key=lambda each: -self.heights[each.id()]))
        if style == "roads":
            self.styles[layer.id()] = self.road_style
        elif len(self.page.groups) < self.page.findings.total:
            self.styles[layer.id()] = self._listed_only(layer, style)
        item.setKeepLayerStyles(True)
        item.setLayerStyleOverrides(self.styles)

    def _listed_only(self, layer: QgsVectorLayer, style: str) -> str:
        """Return a style that draws only the page's groups. Others may be one person's home."""
        ids = map(QgsExpression.quotedValue, cells_of(retyped(self.page.groups["cluster_id"])))
        listed = f'"cluster_id" IN ({", ".join(ids) or "NULL"})'
        copy = layer.clone()
        copy.setSubsetString(listed)
        apply_style(copy, style, self.loading.look)
        renderer = QgsRuleBasedRenderer.convertFromRenderer(copy.renderer())
        for rule in renderer.rootRule().children():
            rule.setFilterExpression(f"({rule.filterExpression()}) AND {listed}")
        copy.setRenderer(renderer)
        return _style_of(copy)


def _style_of(layer: QgsVectorLayer) -> str:
    style = QgsMapLayerStyle()
    style.readFromLayer(layer)
    return str(style.xmlData())


def _layer(table: Table, kind: Qgis.WkbType, style: str, look: Look) -> QgsVectorLayer:
    crs = QgsCoordinateReferenceSystem() if table.crs is None else table.crs.native
    table = Table([retyped(column) for column in table.columns], table.geometry, table.crs)
    layer = QgsMemoryProviderUtils.createMemoryLayer(style, sinks.fields_of(table), kind, crs)
    sinks.fill(layer.dataProvider(), table, "PAGE", SILENT)
    apply_style(layer, style, look)
    return layer


def _view(page: Page) -> View:
    """Frame the groups and their places, on a projection that is true among them."""
    lon, lat = page.findings.origin
    local = QgsCoordinateReferenceSystem.fromProj(
        f"+proj=aeqd +lat_0={lat:.5f} +lon_0={lon:.5f} +datum=WGS84 +units=m +no_defs"
    )
    extent = QgsRectangle(*page.findings.bounds)
    extent.grow(max(MARGIN * max(extent.width(), extent.height()), LEAST_MARGIN))
    return View(local, extent)
