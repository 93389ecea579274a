"""How each kind of output looks. Users' values go into categories, never into expressions."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsLineSymbol,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..assets import tr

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


def aliases() -> dict[str, str]:
    """Return plain names for the fields that the plugin writes."""
    return {
        "poi_id": tr("Place"),
        "user_id": tr("User"),
        "origin_id": tr("Origin"),
        "cluster_id": tr("Group"),
        "length_m": tr("Road length (m)"),
        "max_cost": tr("Greatest cost to the place"),
        "users": tr("Users"),
        "colour": tr("Map colour"),
        "size": tr("People in the group"),
        "size_lo": tr("People, at least (95%)"),
        "size_hi": tr("People, at most (95%)"),
        "key_pref": tr("Top priority"),
        "chain": tr("Priorities in order"),
        "radius_m": tr("Radius by road (m)"),
        "mean_m": tr("Mean distance to the centre (m)"),
        "epsilon": tr("Epsilon spent"),
        "rank": tr("Rank"),
        "tier": tr("Tier (1 is unbeaten)"),
        "cost": tr("Cost by road"),
        "entry_m": tr("Origin to road (m)"),
        "exit_m": tr("Road to place (m)"),
        "inferred": tr("Items filled in"),
        "layer": tr("Layer"),
        "source_id": tr("Id in the layer"),
        "reason": tr("Reason"),
        "problem": tr("Problem"),
        "detail": tr("Detail"),
        "if_yes": tr("If these matter"),
        "if_no": tr("and these do not"),
        "cells": tr("Blanks decided"),
    }


def apply_style(layer: QgsVectorLayer, style: str, items: Sequence[str] = ()) -> None:
    """Style an output. `items` fixes each priority's colour across the layers of a run."""
    for name, alias in aliases().items():
        if (index := layer.fields().indexOf(name)) >= 0:
            layer.setFieldAlias(index, alias)
    if layer.isSpatial() and style in _STYLES:
        _STYLES[style][1](layer, items)
        layer.triggerRepaint()


def stacking_order(style: str, geometry_type: Qgis.GeometryType) -> int:
    """Return a number that is higher for layers that belong nearer the top."""
    height = _STYLES[style][0] if style in _STYLES else 0
    return height if geometry_type == Qgis.GeometryType.Polygon else 10 + height


def _symbol(layer: QgsVectorLayer, colour: str, size: float, shape: str = "circle") -> QgsSymbol:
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


def _plain(
    colour: str, size: float, shape: str = "circle"
) -> Callable[[QgsVectorLayer, Sequence[str]], None]:
    return lambda layer, _: layer.setRenderer(
        QgsSingleSymbolRenderer(_symbol(layer, colour, size, shape))
    )


def _categorise(
    layer: QgsVectorLayer, field: str, order: Sequence[str], symbol: Callable[[str], QgsSymbol]
) -> None:
    present = {str(value) for value in layer.uniqueValues(layer.fields().indexOf(field))}
    categories = [
        QgsRendererCategory(value, symbol(PRIORITY_COLOURS[number % len(PRIORITY_COLOURS)]), value)
        for number, value in enumerate([*order, *sorted(present - set(order))])
        if value in present
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))


def _cells(layer: QgsVectorLayer, _items: Sequence[str]) -> None:
    symbol = _symbol(layer, CELL_COLOURS[0], 0.45)
    fade = (
        ", 'alpha', 110" if layer.geometryType() == Qgis.GeometryType.Polygon else ", 'alpha', 255"
    )
    colours = ", ".join(f"'{colour}'" for colour in CELL_COLOURS)
    colour = f'array_get(array({colours}), "colour" % {len(CELL_COLOURS)})'
    part = symbol.symbolLayer(0)
    part.setDataDefinedProperty(
        QgsSymbolLayer.Property.StrokeColor, QgsProperty.fromExpression(colour)
    )
    part.setDataDefinedProperty(
        QgsSymbolLayer.Property.FillColor,
        QgsProperty.fromExpression(f"set_color_part({colour}{fade})"),
    )
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def _groups(layer: QgsVectorLayer, items: Sequence[str]) -> None:
    largest: Any = layer.maximumValue(layer.fields().indexOf("size"))
    size = f'2.5 + 6.5 * sqrt(coalesce("size", 0) / {int(largest or 1)})'
    shrink = 1.0 if layer.featureCount() < CROWD / 3 else 0.6

    def symbol(colour: str) -> QgsSymbol:
        made = _symbol(layer, colour, 4)
        if isinstance(made, QgsMarkerSymbol):
            made.setDataDefinedSize(QgsProperty.fromExpression(f"({size}) * {shrink}"))
            made.setOpacity(0.9)
        return made

    _categorise(layer, "key_pref", items, symbol)
    layer.renderer().setOrderBy(
        QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause("size", False)])
    )
    layer.renderer().setOrderByEnabled(True)


def _members(layer: QgsVectorLayer, items: Sequence[str]) -> None:
    _categorise(layer, "key_pref", items, lambda colour: _symbol(layer, colour, 1.3))


def _results(layer: QgsVectorLayer, items: Sequence[str]) -> None:
    crowded = layer.featureCount() > CROWD
    _plain(INK, 1.8 if crowded else 3.0, "diamond")(layer, items)
    text = QgsTextFormat()
    text.setSize(9)
    text.setForcedBold(True)
    text.setColor(QColor(INK))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.8)
    labels = QgsPalLayerSettings()
    labels.setFormat(text)
    labels.fieldName = "rank"
    labels.scaleVisibility, labels.minimumScale = crowded, 20_000
    # One label a place, so a place that several groups chose shows its best rank.
    labels.placement = Qgis.LabelPlacement.OverPoint
    labels.pointSettings().setQuadrant(Qgis.LabelQuadrantPosition.AboveRight)
    labels.xOffset, labels.yOffset = 0.8, -0.4
    labels.dataDefinedProperties().setProperty(
        QgsPalLayerSettings.Property.Priority, QgsProperty.fromExpression('10 / "rank"')
    )
    labels.obstacleSettings().setIsObstacle(False)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)


def _by(field: str) -> Callable[[QgsVectorLayer, Sequence[str]], None]:
    return lambda layer, _: _categorise(
        layer, field, (), lambda colour: _symbol(layer, colour, 3.2, "triangle")
    )


_STYLES: dict[str, tuple[int, Callable[[QgsVectorLayer, Sequence[str]], None]]] = {
    "roads": (1, _plain("#c4c9ce", 0.25)),
    "cells": (1, _cells),
    "routes": (2, _plain(INK, 0.35)),
    "people": (3, _plain("#9aa3ad", 0.9)),
    "members": (3, _members),
    "places": (4, _plain("#7a5c44", 2.0, "diamond")),
    "groups": (5, _groups),
    "results": (6, _results),
    "unmatched": (7, _by("reason")),
    "problems": (7, _by("problem")),
}
