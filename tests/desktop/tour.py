"""Runs inside the desktop: the toolbar button, dialogs, a model and a batch."""

import json
import threading

import processing
from driver import SEEN, click_run, describe_groups, pause, screenshot, start, visible_layers
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from qgis.core import QgsApplication, QgsProcessingOutputLayerDefinition, QgsProject
from qgis.PyQt.QtWidgets import QAction, QDockWidget, QTextEdit
from qgis.utils import iface, plugins

from pipkq_plugin.assets import RESOURCES
from pipkq_plugin.core.jobs import JOBS
from pipkq_plugin.core.sample import QUERY
from pipkq_plugin.processing.call import Call

project, window = QgsProject.instance(), iface.mainWindow()


def watch_threads():
    execute, SEEN["on main thread"] = Call.execute, []

    def spy(call, *arguments):
        SEEN["on main thread"].append(
            [call.job.id, threading.current_thread() is threading.main_thread()]
        )
        return execute(call, *arguments)

    Call.execute = spy


def run_dialog(name, parameters, outputs, picture):
    """Run an algorithm from its dialog, and photograph the dialog and then the new layers alone."""
    for group in project.layerTreeRoot().findGroups():
        keep = group.name().startswith("Sample")
        group.setItemVisibilityChecked(keep)
        group.setExpanded(False)
    loaded = {
        output: QgsProcessingOutputLayerDefinition("TEMPORARY_OUTPUT", project)
        for output in outputs
    }
    dialog = processing.createAlgorithmDialog(f"pipkq:{name}", parameters | loaded)
    dialog.resize(900, 760)
    dialog.show()
    screenshot(dialog, f"dialog-{picture}")
    click_run(dialog)
    SEEN.setdefault("logs", {})[picture] = dialog.findChild(QTextEdit, "txtLog").toPlainText()
    results = dialog.results()
    dialog.close()
    window.findChild(QDockWidget, "ResultsViewer").hide()
    screenshot(window, f"map-{picture}")
    return results


def main():
    window.resize(1300, 860)
    window.findChild(QDockWidget, "Browser").hide()
    watch_threads()
    window.findChild(QAction, "pipkqSample").trigger()
    dialog = plugins["pipkq_plugin"].dialog
    dialog.resize(900, 760)
    screenshot(dialog, "dialog-privatequery")
    screenshot(window, "map-sample")
    click_run(dialog)
    screenshot(dialog, "log-privatequery")
    SEEN["report"] = dialog.results()["REPORT"]
    dialog.close()
    window.findChild(QDockWidget, "ResultsViewer").hide()
    screenshot(window, "map-privatequery")
    SEEN["visible after a private run"] = visible_layers()

    names = {
        "ROADS": "Helsinki roads",
        "POIS": "Cafes (invented ratings)",
        "USERS": "Invented users",
    }
    inputs = {name: project.mapLayersByName(title)[0] for name, title in names.items()} | QUERY
    fields = {"PREFERENCE_FIELDS": [*QUERY["HIGHER_FIELDS"], *QUERY["LOWER_FIELDS"]]}
    run_dialog(
        "exactquery",
        inputs | {"MIN_GROUP_SIZE": 60, "PAGE": "TEMPORARY_OUTPUT"},
        ["CLUSTER_AREAS", "ROUTES"],
        "exactquery",
    )
    SEEN["layouts"] = {
        layout.name(): [layer.name() for layer in layout.itemById("Map").layers()]
        for layout in project.layoutManager().layouts()
    }
    for name in ("Group areas", "Routes"):
        (layer,) = project.mapLayersByName(f"{name} (confidential)")
        project.layerTreeRoot().findLayer(layer).setItemVisibilityChecked(False)
    screenshot(window, "map-exactquery")
    run_dialog("Three stages (confidential)", inputs | fields, [], "model")
    run_dialog("voronoi", inputs, ["VORONOI_AREAS"], "voronoi")
    run_dialog("nearest", inputs | {"ORIGINS": inputs["USERS"], "K": 1}, ["ROUTES"], "nearest")
    wards = {"CLUSTERS": project.mapLayersByName("Groups")[0], "ORIGINS": inputs["POIS"]}
    run_dialog("bestplaces", inputs | wards, [], "bestplaces")
    run_dialog("checkinputs", inputs | {"DIRECTION_FIELD": "oneway"}, [], "checkinputs")
    run_dialog("privatequery", inputs | {"EPSILON": 11}, [], "refused")

    batch = BatchAlgorithmDialog(
        QgsApplication.processingRegistry().createAlgorithmById("pipkq:privatequery"), window
    )
    batch.resize(1200, 500)
    batch.show()
    batch.mainWidget().load_batch_file_3_40_version(
        json.loads((RESOURCES / "models/three_epsilons.batch").read_text())
    )
    batch.mainWidget().checkLoadLayersOnCompletion.setChecked(True)
    screenshot(batch, "dialog-batch")
    click_run(batch)
    screenshot(batch, "log-batch")
    batch.close()
    SEEN["groups"] = describe_groups()

    for kind in JOBS.values():
        if kind.id not in (*SEEN["logs"], "privatequery"):
            dialog = processing.createAlgorithmDialog(f"pipkq:{kind.id}")
            dialog.resize(900, 760)
            dialog.show()
            screenshot(dialog, f"dialog-{kind.id}")
            dialog.close()
    plugins["pipkq_plugin"].unload()
    pause(0.1)
    SEEN["unloaded"] = QgsApplication.processingRegistry().providerById("pipkq") is None


start(main)
