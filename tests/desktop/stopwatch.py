"""Runs inside the desktop: times dialogs, the window's longest freeze, and Cancel."""

import itertools
import time

import processing
from driver import SEEN, SETTINGS, click_run, pause, start, wait_until
from qgis.core import QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QProgressBar
from qgis.utils import iface


def longest_gap(times):
    return max(after - before for before, after in itertools.pairwise(times))


def measure(name, parameters, cancel_at):
    dialog = processing.createAlgorithmDialog(f"pipkq:{name}", parameters)
    dialog.show()
    pause(0.5)
    bar, timer = dialog.findChild(QProgressBar, "progressBar"), QTimer()
    ticks, moves = [time.monotonic()], [time.monotonic()]
    timer.timeout.connect(lambda: ticks.append(time.monotonic()))
    bar.valueChanged.connect(lambda _: moves.append(time.monotonic()))
    timer.start(20)
    click_run(dialog)
    timer.stop()
    assert dialog.results(), name
    seen = {
        "seconds": time.monotonic() - ticks[0],
        "freeze": longest_gap(ticks),
        "still": longest_gap(moves),
        "cancel": 0,
    }
    for share in cancel_at:
        QgsProject.instance().removeAllMapLayers()
        dialog.showParameters()
        dialog.runButton().click()
        pause(share * seen["seconds"])
        clicked = time.monotonic()
        dialog.cancelButton().click()
        wait_until(dialog.runButton().isEnabled)
        seen["cancel"] = max(seen["cancel"], time.monotonic() - clicked)
    dialog.close()
    QgsProject.instance().removeAllMapLayers()
    return seen


def main():
    iface.mapCanvas().setRenderFlag(False)
    SEEN["runs"] = [measure(*job) for job in SETTINGS["jobs"]]


start(main)
