"""Runs inside the desktop: pairing a survey's columns in the dialog, a batch and the modeler."""

import gc
import sys
import traceback

import processing
from driver import SEEN, SETTINGS, click_run, pause, screenshot, start
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from processing.modeler.ModelerParametersDialog import ModelerParametersDialog
from qgis.core import QgsApplication, QgsProcessingModelAlgorithm, QgsProcessingModelChildAlgorithm
from qgis.core import QgsProcessingModelChildParameterSource as Source
from qgis.PyQt.QtWidgets import QComboBox, QGroupBox, QLabel, QScrollArea, QTextEdit
from qgis.utils import iface

from pipkq_plugin.processing.widgets.pairing import PairingPanel

PARAMETERS, PAIRS = SETTINGS["parameters"], ["price", "Cost"]


def algorithm():
    return QgsApplication.processingRegistry().createAlgorithmById("pipkq:privatequery")


def opened(name, parameters):
    dialog = processing.createAlgorithmDialog(f"pipkq:{name}", parameters)
    dialog.resize(1150, 950)
    dialog.show()
    gc.collect()
    pause(0.5)
    return dialog, dialog.findChild(PairingPanel)


def table_of(panel):
    table, columns = panel.table, range(panel.table.columnCount())
    return {
        table.horizontalHeaderItem(column).text(): [
            table.item(row, column).text() for row in range(table.rowCount())
        ]
        for column in columns
    }


def in_the_dialog():
    dialog, panel = opened("privatequery", PARAMETERS)
    boxes = panel.findChildren(QComboBox)
    SEEN["lists"], SEEN["message"] = [box.currentText() for box in boxes], panel.message.text()
    for box in boxes:
        if box.currentText() == "Choose a column":
            box.setCurrentIndex(next(n for n in range(box.count()) if "Cost" in box.itemText(n)))
    panel.button.click()
    pause(0.5)
    SEEN["rows"], SEEN["advice"] = table_of(panel), panel.message.text()
    SEEN["value"] = dialog.createProcessingParameters()["COLUMN_MAP"]
    area = dialog.mainWidget().findChild(QScrollArea)
    area.ensureWidgetVisible(panel, 0, 250)
    screenshot(dialog, "dialog-survey")
    advanced = dialog.mainWidget().findChild(QGroupBox, "grpAdvanced")
    advanced.setProperty("collapsed", False)
    pause(0.3)
    subjects = {box.title(): box for box in advanced.findChildren(QGroupBox)}
    subjects["What the answers mean"].setProperty("collapsed", False)
    SEEN["subjects"] = {
        title: [label.text() for label in box.findChildren(QLabel) if label.isVisible()]
        for title, box in subjects.items()
    }
    screenshot(advanced, "dialog-advanced")
    advanced.setProperty("collapsed", True)
    click_run(dialog)
    SEEN["spent"] = dialog.results().get("EPSILON_TOTAL")
    SEEN["log"] = dialog.findChild(QTextEdit, "txtLog").toPlainText()
    dialog.close()

    dialog, panel = opened("exactquery", PARAMETERS | {"COLUMN_MAP": PAIRS})
    SEEN["restored"] = [box.currentText() for box in panel.findChildren(QComboBox)]
    dialog.close()

    chosen = {"USERS": PARAMETERS["USERS"], "PREFERENCE_FIELDS": SETTINGS["columns"]}
    dialog, panel = opened("completepreferences", chosen)
    panel.button.click()
    pause(0.5)
    SEEN["named"] = list(table_of(panel))
    screenshot(dialog, "dialog-survey-stage")
    dialog.close()


def in_other_dialogs():
    SEEN["others"] = {}
    for name in ("meetingplace", "previewprivacy", "checkinputs", "privatecounts"):
        chosen = {"COLUMN_MAP": PAIRS, "PREFERENCE_FIELDS": SETTINGS["columns"]}
        dialog, panel = opened(name, PARAMETERS | chosen)
        panel.button.click()
        SEEN["others"][name] = table_of(panel)["price"][0]
        dialog.close()


def in_a_batch():
    batch = BatchAlgorithmDialog(algorithm(), iface.mainWindow())
    batch.show()
    panel = batch.mainWidget()
    wrapper = next(w for w in panel.wrappers[0] if w.parameterDefinition().name() == "COLUMN_MAP")
    wrapper.setParameterValue(PAIRS, panel.processing_context)
    SEEN["batch"] = wrapper.parameterValue()
    batch.close()


def in_the_modeler():
    model, child = QgsProcessingModelAlgorithm(), QgsProcessingModelChildAlgorithm(algorithm().id())
    child.addParameterSources("COLUMN_MAP", [Source.fromStaticValue(PAIRS)])
    dialog = ModelerParametersDialog(algorithm(), model, model.addChildAlgorithm(child))
    dialog.show()
    pause(0.3)
    SEEN["modeler"] = dialog.createAlgorithm().parameterSources()["COLUMN_MAP"][0].staticValue()
    dialog.close()


def note_error(*error):
    """Stand in for the window in which QGIS would show a widget's error, and wait."""
    SEEN.setdefault("error", "".join(traceback.format_exception(*error)))


def main():
    sys.excepthook = note_error
    in_the_dialog()
    in_other_dialogs()
    in_a_batch()
    in_the_modeler()


start(main)
