"""The Processing provider."""

from __future__ import annotations

from importlib.util import find_spec

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsMessageLog,
    QgsProcessingModelAlgorithm,
    QgsProcessingProvider,
)
from qgis.PyQt.QtGui import QIcon

from .assets import RESOURCES, icon, tr

REQUIREMENTS = {"numpy": "numpy>=1.26", "scipy": "scipy>=1.11", "shapely": "shapely>=2"}


def missing_packages() -> str:
    """Return a message with the install command if a package is missing, else nothing."""
    missing = [wanted for name, wanted in REQUIREMENTS.items() if find_spec(name) is None]
    if not missing:
        import shapely  # noqa: PLC0415 - only now known to be there

        missing = [REQUIREMENTS["shapely"]] if shapely.__version__.startswith("1.") else []
    if not missing:
        return ""
    command = "python -m pip install " + " ".join(f'"{wanted}"' for wanted in missing)
    return tr(
        "PIPKQ needs more Python packages. With QGIS's own Python, run {} and restart QGIS."
    ).format(command)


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
        return missing_packages()

    def load(self) -> bool:
        # A model finds its steps through the registry, so nothing is loaded until this is in it.
        QgsApplication.processingRegistry().providerAdded.connect(self._registered)
        return True

    def _registered(self, provider_id: str) -> None:
        if provider_id == self.id():
            QgsApplication.processingRegistry().providerAdded.disconnect(self._registered)
            self.refreshAlgorithms()

    def loadAlgorithms(self) -> None:
        if message := missing_packages():
            QgsMessageLog.logMessage(message, "PIPKQ", Qgis.MessageLevel.Critical)
            return
        from .algorithms import ALGORITHMS  # noqa: PLC0415 - needs the packages checked above

        for algorithm in ALGORITHMS:
            self.addAlgorithm(algorithm())
        for path in sorted((RESOURCES / "models").glob("*.model3")):
            model = QgsProcessingModelAlgorithm()
            if model.fromFile(str(path)):
                self.addAlgorithm(model)
