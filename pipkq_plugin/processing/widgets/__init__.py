"""What the plugin adds to Processing's dialog. Only the desktop imports this.

The additions sit beside the usual widgets, which keep all the values. So the history, models and
batches work as without them. A widget wrapper of our own would be neater, but QGIS 3 loses the
Python side of one that it gets from a factory.
"""

from __future__ import annotations

from typing import Any

from ...core.inputs.questions import COLUMN_MAP
from .pairing import PairingPanel
from .subjects import sort_by_subject


def dialog_for(algorithm: Any, parent: Any) -> Any:
    """Return Processing's dialog with the additions, or None to have QGIS make its own."""
    try:
        from processing.gui.AlgorithmDialog import AlgorithmDialog  # noqa: PLC0415
    except ImportError:  # QGIS 4.2 replaces it with a dockable widget
        return None
    dialog = AlgorithmDialog(algorithm, parent=parent)
    wrappers = dialog.mainWidget().wrappers
    dialog.added = {}  # nothing else keeps the Python side of these widgets alive
    if COLUMN_MAP.id in wrappers:
        table = wrappers[COLUMN_MAP.id].wrappedWidget()
        parent = table.parentWidget()
        panel = dialog.added[COLUMN_MAP.id] = PairingPanel(algorithm, wrappers, parent)
        parent.layout().insertWidget(parent.layout().indexOf(table) + 1, panel)
    sort_by_subject(algorithm.job, wrappers, dialog.added)
    return dialog
