"""Run the private query on the sample, and leave a GeoPackage, a styled project and a picture."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from qgis.core import (
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProject,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QRectF, QSize, Qt
from qgis.PyQt.QtGui import QColor, QFont, QPainter

from pipkq_plugin.core.runs.outputs import Look
from pipkq_plugin.core.sample import CREDIT, HIGHER, LOWER, QUERY
from pipkq_plugin.layers.styles import apply_style
from scripts.headless import run_headless

# Output, layer name and style, from the top of the map down.
LAYERS = [
    ("RESULTS", "Best places", "results"),
    ("CLUSTERS", "Groups", "groups"),
    ("ROUTES", "Routes", "routes"),
    ("VORONOI", "Voronoi roads", "cells"),
    ("VORONOI_AREAS", "Voronoi areas", "cells"),
]
WIDTH, MAP_WIDTH, HEIGHT = 1000, 620, 760


def main(processing: Any) -> None:
    """Run the command."""
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    package = folder / "demo.gpkg"
    package.unlink(missing_ok=True)
    sample = processing.run(
        "pipkq:sampledata", dict.fromkeys(("ROADS", "POIS", "USERS"), "memory:")
    )
    outputs = {
        name: f"ogr:dbname='{package}' table=\"{name.lower()}\" (geom)" for name, _, _ in LAYERS
    }
    processing.run(
        "pipkq:privatequery", sample | QUERY | outputs | {"REPORT": str(folder / "report.html")}
    )

    project, layers = QgsProject.instance(), []
    for name, title, style in LAYERS:
        layers.append(QgsVectorLayer(f"{package}|layername={name.lower()}", title, "ogr"))
        apply_style(layers[-1], style, Look((*HIGHER, *LOWER)))
        project.addMapLayer(layers[-1], False)
        project.layerTreeRoot().addLayer(layers[-1])
    extent = layers[3].extent()
    project.setCrs(layers[0].crs())
    project.setTitle(CREDIT)
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(extent, project.crs()))
    if not (
        project.write(str(folder / "demo.qgz"))
        and _picture(layers, extent).save(str(folder / "map.png"))
    ):
        raise OSError(f"Cannot write in {folder}")
    print(f"Wrote demo.gpkg, demo.qgz, map.png and report.html in {folder}")


def _picture(layers: list[QgsVectorLayer], extent: Any) -> Any:
    """Draw the map, with a key beside it."""
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(layers[0].crs())
    settings.setOutputSize(QSize(WIDTH, HEIGHT))
    settings.setOutputDpi(96)
    extent = extent.buffered(30)
    extent.setXMaximum(extent.xMinimum() + extent.height() * WIDTH / HEIGHT)
    settings.setExtent(extent)
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    image = job.renderedImage()

    painter = QPainter(image)
    painter.fillRect(MAP_WIDTH - 100, 0, WIDTH, HEIGHT, QColor("white"))
    left, top = MAP_WIDTH - 70, 40.0

    def write(text: str, size: int, indent: int = 0) -> None:
        nonlocal top
        font = QFont()
        font.setPixelSize(size)
        painter.setFont(font)
        box = QRectF(left + indent, top, WIDTH - left - indent - 30, HEIGHT)
        top += painter.drawText(box, Qt.TextFlag.TextWordWrap, text).height() + 14

    write("The best cafes for each group, at epsilon 1", 26)
    write("Groups, sized by their people, by top priority:", 16)
    key = [(each.symbol().clone(), each.label()) for each in layers[1].renderer().categories()]
    key += [
        (layers[n].renderer().symbol(), text)
        for n, text in ((0, "A chosen cafe, with its rank"), (2, "The route to it"))
    ]
    for symbol, label in key:
        painter.drawImage(left, int(top) - 2, symbol.asImage(QSize(24, 24)))
        write(label, 16, 34)
    write("Each coloured area holds the roads that are nearest to one cafe.", 16)
    top = HEIGHT - 60
    write(CREDIT, 12)
    painter.end()
    return image


if __name__ == "__main__":
    run_headless(main)
