"""Loads the provider, with or without a desktop, and adds the toolbar button."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsApplication
from qgis.PyQt.QtCore import QCoreApplication, QLocale, QTranslator
from qgis.PyQt.QtWidgets import QAction

from .assets import RESOURCES, icon, tr
from .provider import PipkqProvider
from .requirements import unmet_requirement

MENU = "&PIPKQ"


class PipkqPlugin:
    """The object that QGIS keeps while the plugin is on. `iface` is None in ``qgis_process``."""

    def __init__(self, iface: Any) -> None:
        self.iface = iface
        self.provider: PipkqProvider | None = None
        self.action: QAction | None = None
        self.dialog: Any = None
        self.translator = QTranslator()
        if self.translator.load(
            QLocale(QgsApplication.locale()), "pipkq", "_", str(RESOURCES / "i18n")
        ):
            QCoreApplication.installTranslator(self.translator)

    def initProcessing(self) -> None:
        if self.provider is None:
            self.provider = PipkqProvider()
            QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()
        if message := unmet_requirement():
            self.iface.messageBar().pushCritical("PIPKQ", message)
            return
        self.action = QAction(icon(), tr("Try PIPKQ on the sample"), self.iface.mainWindow())
        self.action.setObjectName("pipkqSample")
        self.action.setToolTip(tr("Load the Helsinki sample and open the private query, filled in"))
        self.action.triggered.connect(self.open_sample)
        self.iface.addToolBarIcon(self.action)
        self.iface.addPluginToVectorMenu(MENU, self.action)

    def unload(self) -> None:
        if self.action is not None:
            self.iface.removeToolBarIcon(self.action)
            self.iface.removePluginVectorMenu(MENU, self.action)
            self.action.deleteLater()
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
        self.action = self.provider = None

    def open_sample(self) -> None:
        """Load the sample layers and show the private query's dialog, ready to run."""
        import processing  # noqa: PLC0415 - a plugin itself, which may load after this one

        from .core.sample import QUERY  # noqa: PLC0415 - needs the packages

        outputs = dict.fromkeys(("ROADS", "POIS", "USERS"), "TEMPORARY_OUTPUT")
        layers = processing.runAndLoadResults("pipkq:sampledata", outputs)
        parameters = {name: layers[name] for name in outputs}
        canvas = self.iface.mapCanvas()
        roads = canvas.project().mapLayer(layers["ROADS"])
        canvas.setExtent(canvas.mapSettings().layerExtentToOutputExtent(roads, roads.extent()))
        canvas.refresh()
        self.dialog = processing.createAlgorithmDialog("pipkq:privatequery", parameters | QUERY)
        self.dialog.show()
