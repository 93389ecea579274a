"""Helpers for scripts that run inside the QGIS desktop."""

import json
import os
import time
import traceback
from pathlib import Path

from qgis.core import QgsProject, QgsRenderContext
from qgis.PyQt.QtCore import QEventLoop, QTimer
from qgis.utils import iface

SETTINGS = json.loads(os.environ.get("TOUR", "{}"))
SEEN = {}


def start(main):
    """Run `main` once QGIS is idle, save what it saw, and end QGIS."""

    def guarded():
        try:
            main()
        except Exception:
            SEEN["error"] = traceback.format_exc()
        Path(SETTINGS["folder"], "seen.json").write_text(json.dumps(SEEN))
        os._exit(0)

    QTimer.singleShot(300, guarded)


def pause(seconds):
    loop = QEventLoop()
    QTimer.singleShot(int(seconds * 1000), loop.quit)
    loop.exec()


def wait_until(condition, seconds=200):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(condition)
        pause(0.02)


def click_run(dialog):
    dialog.runButton().click()
    pause(0.02)
    wait_until(dialog.runButton().isEnabled)


def screenshot(widget, name):
    pause(0.3)
    wait_until(lambda: not iface.mapCanvas().isDrawing())
    widget.grab().save(str(Path(SETTINGS["folder"], f"{name}.png")))


def describe_groups():
    """Return each layer group's layers, top first, with how they are drawn."""
    return {
        group.name(): [describe(node.layer()) for node in group.findLayers()]
        for group in QgsProject.instance().layerTreeRoot().findGroups()
    }


def visible_layers():
    return [layer.name() for layer in QgsProject.instance().layerTreeRoot().checkedLayers()]


def describe(layer):
    renderer = layer.renderer()
    categories = renderer.categories() if hasattr(renderer, "categories") else []
    symbols = renderer.symbols(QgsRenderContext()) if renderer else []
    return {
        "name": layer.name(),
        "rows": layer.featureCount(),
        "by": renderer.classAttribute() if categories else None,
        "colours": {str(each.value()): each.symbol().color().name() for each in categories},
        "varies": any(symbol.hasDataDefinedProperties() for symbol in symbols),
        "label": layer.labeling().settings().fieldName or None if layer.labelsEnabled() else None,
        "aliases": {field.name(): field.alias() for field in layer.fields()},
        "abstract": layer.metadata().abstract(),
    }
