"""The shipped files, and translation."""

from pathlib import Path

from qgis.PyQt.QtCore import QCoreApplication
from qgis.PyQt.QtGui import QIcon

RESOURCES = Path(__file__).resolve().parent / "resources"


def icon() -> QIcon:
    """Return the plugin's icon."""
    return QIcon(str(RESOURCES / "icon.svg"))


def tr(text: str) -> str:
    """Translate text, in the context that pylupdate gives to calls outside a class."""
    return str(QCoreApplication.translate("@default", text))
