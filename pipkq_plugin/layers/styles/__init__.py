"""How each kind of output looks.

A module here may define ``STYLES``, which maps the names that outputs declare to a `Style`, and
``aliases()``, which returns plain names for fields.
"""

from __future__ import annotations

from importlib import import_module
from pkgutil import iter_modules

from qgis.core import Qgis, QgsVectorLayer

from ...assets import tr
from ...core.runs.outputs import Look
from .symbols import Style

ABOVE_POLYGONS = 100

_MODULES = [import_module(f".{each.name}", __name__) for each in iter_modules(__path__)]
_STYLES: dict[str, Style] = {
    name: style for module in _MODULES for name, style in getattr(module, "STYLES", {}).items()
}


def apply_style(layer: QgsVectorLayer, style: str, look: Look = Look()) -> None:  # noqa: B008
    """Give an output its style and its fields' aliases."""
    for module in _MODULES:
        for name, alias in getattr(module, "aliases", dict)().items():
            if (index := layer.fields().indexOf(name)) >= 0:
                layer.setFieldAlias(index, alias)
    if look.cost and (index := layer.fields().indexOf("cost")) >= 0:
        layer.setFieldAlias(index, tr("Cost ({})").format(look.cost))
    if layer.isSpatial() and style:
        _STYLES[style].paint(layer, look)
        layer.triggerRepaint()


def stacking_order(style: str, geometry_type: Qgis.GeometryType) -> int:
    """Return a number that is higher for layers that belong nearer the top."""
    height = _STYLES[style].height if style else 0
    return height if geometry_type == Qgis.GeometryType.Polygon else ABOVE_POLYGONS + height
