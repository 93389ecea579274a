"""What the styles share. Users' values go into categories, never into expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsProperty,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.reports.palette import INK as INK  # noqa: PLC0414
from ...core.reports.palette import PRIORITY_COLOURS as PRIORITY_COLOURS  # noqa: PLC0414
from ...core.reports.palette import colours_of
from ...core.runs.outputs import Look

CELL_COLOURS = (
    "#7fb2d6 #f2ac68 #8cc98a #c49fd1 #e58f8f #cfc266 #6cc7c2 #b89c86 #f0a6cd #9aa3ad".split()
)
CROWD = 1000  # features, past which markers shrink and labels wait for a closer zoom


Painter = Callable[[QgsVectorLayer, Look], None]


@dataclass(frozen=True)
class Style:
    """How to draw a kind of layer. A greater `height` goes above others of its geometry."""

    height: int
    paint: Painter


def make_symbol(
    layer: QgsVectorLayer, colour: str, size: float, shape: str = "circle"
) -> QgsSymbol:
    """Make a marker or line `size` millimetres across, or a pale fill."""
    if layer.geometryType() == Qgis.GeometryType.Point:
        return QgsMarkerSymbol.createSimple(
            {
                "name": shape,
                "color": colour,
                "size": str(size),
                "outline_color": "white",
                "outline_width": str(min(size / 10, 0.3)),
            }
        )
    if layer.geometryType() == Qgis.GeometryType.Line:
        return QgsLineSymbol.createSimple(
            {"color": colour, "width": str(size), "capstyle": "round"}
        )
    symbol = QgsFillSymbol.createSimple(
        {"color": colour, "outline_color": colour, "outline_width": "0.4"}
    )
    pale = QColor(colour)
    pale.setAlpha(14)  # group areas lie several deep
    symbol.setColor(pale)
    return symbol


def drive(part: QgsSymbolLayer, setting: QgsSymbolLayer.Property, expression: str) -> None:
    """Let an expression, which must hold no user's text, decide one setting of a symbol."""
    part.setDataDefinedProperty(setting, QgsProperty.fromExpression(expression))


def plain(colour: str, size: float, shape: str = "circle") -> Painter:
    """Paint every feature alike."""
    return lambda layer, _: layer.setRenderer(
        QgsSingleSymbolRenderer(make_symbol(layer, colour, size, shape))
    )


def categorise(
    layer: QgsVectorLayer, field: str, order: Sequence[str], symbol: Callable[[str], QgsSymbol]
) -> None:
    """Colour by a field, with the values in `order` first."""
    present = {str(value) for value in layer.uniqueValues(layer.fields().indexOf(field))}
    categories = [
        QgsRendererCategory(value, symbol(colour), as_plain_text(value))
        for value, colour in colours_of(order, present).items()
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))


def as_plain_text(text: str) -> str:
    """Break up ``[%``, after which a legend or a layout's label would evaluate an expression."""
    return text.replace("[%", "[\N{ZERO WIDTH SPACE}%")
