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
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ...core.runs.outputs import Look

# Okabe and Ito's colours for people with colour blindness, then more for up to 16 items.
PRIORITY_COLOURS = (
    "#d55e00 #0072b2 #009e73 #cc79a7 #e69f00 #56b4e9 #f0e442 #555555 "
    "#882255 #44aa99 #999933 #332288 #aa4499 #661100 #88ccee #117733"
).split()
CELL_COLOURS = (
    "#7fb2d6 #f2ac68 #8cc98a #c49fd1 #e58f8f #cfc266 #6cc7c2 #b89c86 #f0a6cd #9aa3ad".split()
)
INK = "#22303c"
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
        QgsRendererCategory(value, symbol(PRIORITY_COLOURS[number % len(PRIORITY_COLOURS)]), value)
        for number, value in enumerate([*order, *sorted(present - set(order))])
        if value in present
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
