"""How the outputs of the queries and the network tools look."""

from __future__ import annotations

from typing import Any

from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsMarkerSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...assets import tr
from ...core.runs.outputs import Look
from .symbols import CELL_COLOURS, CROWD, INK, Painter, Style, categorise, make_symbol, plain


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
        "epsilon": tr("Part of the run's epsilon used for size and mean"),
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


def _cells(layer: QgsVectorLayer, _look: Look) -> None:
    symbol = make_symbol(layer, CELL_COLOURS[0], 0.45)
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


def _groups(layer: QgsVectorLayer, look: Look) -> None:
    largest: Any = layer.maximumValue(layer.fields().indexOf("size"))
    size = f'2.5 + 6.5 * sqrt(coalesce("size", 0) / {int(largest or 1)})'
    shrink = 1.0 if layer.featureCount() < CROWD / 3 else 0.6

    def symbol(colour: str) -> QgsSymbol:
        made = make_symbol(layer, colour, 4)
        if isinstance(made, QgsMarkerSymbol):
            made.setDataDefinedSize(QgsProperty.fromExpression(f"({size}) * {shrink}"))
            made.setOpacity(0.9)
        return made

    categorise(layer, "key_pref", look.items, symbol)
    layer.renderer().setOrderBy(
        QgsFeatureRequest.OrderBy([QgsFeatureRequest.OrderByClause("size", False)])
    )
    layer.renderer().setOrderByEnabled(True)


def _members(layer: QgsVectorLayer, look: Look) -> None:
    categorise(layer, "key_pref", look.items, lambda colour: make_symbol(layer, colour, 1.3))


def _results(layer: QgsVectorLayer, look: Look) -> None:
    crowded = layer.featureCount() > CROWD
    plain(INK, 1.8 if crowded else 3.0, "diamond")(layer, look)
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


def _by(field: str) -> Painter:
    return lambda layer, _: categorise(
        layer, field, (), lambda colour: make_symbol(layer, colour, 3.2, "triangle")
    )


STYLES = {
    "roads": Style(1, plain("#c4c9ce", 0.25)),
    "cells": Style(1, _cells),
    "routes": Style(2, plain(INK, 0.35)),
    "people": Style(3, plain("#9aa3ad", 0.9)),
    "members": Style(3, _members),
    "places": Style(4, plain("#7a5c44", 2.0, "diamond")),
    "groups": Style(5, _groups),
    "results": Style(6, _results),
    "unmatched": Style(7, _by("reason")),
    "problems": Style(7, _by("problem")),
}
