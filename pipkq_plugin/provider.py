"""The Processing provider."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsMessageLog,
    QgsProcessingModelAlgorithm,
    QgsProcessingProvider,
)
from qgis.PyQt.QtGui import QIcon

from .assets import RESOURCES, icon, tr
from .requirements import unmet_requirement


class PipkqProvider(QgsProcessingProvider):
    """Lists the algorithms and the example models."""

    def id(self) -> str:
        return "pipkq"

    def name(self) -> str:
        return "PIPKQ"

    def longName(self) -> str:
        return tr("PIPKQ: private nearest places by road")

    def icon(self) -> QIcon:
        return icon()

    def svgIconPath(self) -> str:
        return str(RESOURCES / "icon.svg")

    def warningMessage(self) -> str:
        return unmet_requirement()

    def load(self) -> bool:
        # A model finds its steps through the registry, so nothing is loaded until this is in it.
        QgsApplication.processingRegistry().providerAdded.connect(self._registered)
        return True

    def _registered(self, provider_id: str) -> None:
        if provider_id == self.id():
            QgsApplication.processingRegistry().providerAdded.disconnect(self._registered)
            self.refreshAlgorithms()

    def loadAlgorithms(self) -> None:
        if message := unmet_requirement():
            QgsMessageLog.logMessage(message, "PIPKQ", Qgis.MessageLevel.Critical)
            return
        from .core.jobs import JOBS  # noqa: PLC0415 - needs the packages checked above
        from .processing.algorithm import Algorithm  # noqa: PLC0415

        for job in JOBS.values():
            self.addAlgorithm(Algorithm(job))
        for path in sorted((RESOURCES / "models").glob("*.model3")):
            model = QgsProcessingModelAlgorithm()
            if model.fromFile(str(path)):
                self.addAlgorithm(model)
