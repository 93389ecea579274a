"""Run the private query on the sample, and leave a GeoPackage, a project, a page and a report."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

from qgis.core import QgsProject, QgsReferencedRectangle, QgsVectorLayer

from pipkq_plugin.core.sample import CREDIT, QUERY
from scripts.headless import run_headless

# Each output's name in the project, from the top of the map down.
LAYERS = {
    "CLUSTERS": "Groups",
    "RESULTS": "Best places",
    "LINKS": "Links",
    "VORONOI": "Voronoi roads",
}
TITLE = "The best cafes for each group in central Helsinki"


def main(processing: Any) -> None:
    """Run the command."""
    folder = Path(sys.argv[1]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    package = folder / "demo.gpkg"
    package.unlink(missing_ok=True)
    sample = processing.run(
        "pipkq:sampledata", dict.fromkeys(("ROADS", "POIS", "USERS"), "memory:")
    )
    tables = {name: f"{package}|layername={name.lower()}" for name in LAYERS}
    files = {"REPORT": str(folder / "report.html"), "PAGE": str(folder / "map.png")}
    processing.run("pipkq:privatequery", sample | QUERY | tables | files | {"TITLE": TITLE})

    project = QgsProject.instance()
    for name, title in LAYERS.items():
        layer = QgsVectorLayer(tables[name], title, "ogr")  # which brings its stored style
        project.addMapLayer(layer, False)
        project.layerTreeRoot().addLayer(layer)
    project.setCrs(layer.crs())
    project.setTitle(CREDIT)
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(layer.extent(), layer.crs()))
    if not project.write(str(folder / "demo.qgz")):
        raise OSError(f"Cannot write in {folder}")
    print(f"Wrote demo.gpkg, demo.qgz, map.png and report.html in {folder}")


if __name__ == "__main__":
    run_headless(main)
