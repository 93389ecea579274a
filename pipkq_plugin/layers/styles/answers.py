"""How groups, their links and their places look.

A hue stands for one thing in a run: a priority or, in a run that has none, a place.
"""

from __future__ import annotations

import numpy as np
from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsFontMarkerSymbolLayer,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsSymbol,
    QgsSymbolLayer,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QPointF
from qgis.PyQt.QtGui import QColor, QFont

from ...assets import tr
from ...core.arrays import XY
from ...core.reports.markers import GOLDEN_ANGLE, circle_widths, nudges
from ...core.reports.palette import INK, PRIORITY_COLOURS
from ...core.runs.outputs import Look
from .symbols import CROWD, Style, categorise, drive, make_symbol

Setting = QgsSymbolLayer.Property
NUMBERED = 150  # groups, past which circles are small and bare
MAP_SIDE = 115  # millimetres that the groups are taken to span, when circles are nudged apart
SMALL_SHIFT = 0.9  # millimetres by which each priority's small circles stand aside
LABELS_FROM = 20_000  # the scale from which a crowded layer's places are named
# One of the sixteen colours, by the first digit of a hash, as an id may be of any type.
BY_PLACE = (
    f"string_to_array('{','.join(PRIORITY_COLOURS)}')"
    "[strpos('0123456789abcdef', left(md5(to_string(\"poi_id\")), 1)) - 1]"
)


def _groups(layer: QgsVectorLayer, look: Look) -> None:
    if layer.geometryType() != Qgis.GeometryType.Point:
        categorise(layer, "key_pref", look.items, lambda colour: make_symbol(layer, colour, 0))
    elif 0 < layer.featureCount() <= NUMBERED:
        _numbered_circles(layer, look)
    else:
        _small_circles(layer, look)


def _numbered_circles(layer: QgsVectorLayer, look: Look) -> None:
    """Size circles by their people, and shift those that would hide each other."""
    features = [each for each in layer.getFeatures() if each.hasGeometry()]
    size = [each["size"] if isinstance(each["size"], int | float) else 0 for each in features]
    widths = circle_widths(np.array(size, dtype=float))
    xy = np.reshape([tuple(each.geometry().centroid().asPoint()) for each in features], (-1, 2))
    shifts = nudges(_on_paper(xy), widths)

    def looked_up(values: list[str]) -> str:
        pairs = (f"'{each.id()}', {value}" for each, value in zip(features, values, strict=True))
        return f"map_get(map({', '.join(pairs)}), to_string($id))"

    width = looked_up([f"{each:.1f}" for each in widths])
    shift = looked_up([f"array({x:.1f}, {-y:.1f})" for x, y in shifts.tolist()])

    def symbol(colour: str) -> QgsSymbol:
        made = make_symbol(layer, colour, 4.5)
        number = QgsFontMarkerSymbolLayer(QFont().family(), " ", 2.6, QColor("white"))
        number.setFontStyle("Bold")
        drive(number, Setting.Character, '"cluster_id"')
        drive(made.symbolLayer(0), Setting.Size, width)
        for part in (made.symbolLayer(0), number):
            drive(part, Setting.Offset, shift)
        made.appendSymbolLayer(number)
        return made

    categorise(layer, "key_pref", look.items, symbol)
    _draw_in_falling_order(layer, "size")
    keep_clear = QgsPalLayerSettings()  # no labels of its own, but the places' names avoid it
    keep_clear.drawLabels = False
    keep_clear.obstacleSettings().setIsObstacle(True)
    keep_clear.obstacleSettings().setFactor(2)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(keep_clear))
    layer.setLabelsEnabled(True)


def _on_paper(xy: XY) -> XY:
    return xy * MAP_SIDE / max(float(np.ptp(xy, axis=0).max()) if len(xy) else 0, 1e-12)


def _small_circles(layer: QgsVectorLayer, look: Look) -> None:
    """Groups on one spot differ in priority, so each priority is shifted its own way."""
    angles = iter(GOLDEN_ANGLE * np.arange(len(look.items) + max(layer.featureCount(), 0)))
    largest = layer.maximumValue(layer.fields().indexOf("size"))
    largest = float(largest) if isinstance(largest, int | float) and largest > 0 else 1.0

    def symbol(colour: str) -> QgsSymbol:
        made, angle = make_symbol(layer, colour, 3), next(angles)
        circle = made.symbolLayer(0)
        circle.setOffset(QPointF(SMALL_SHIFT * np.cos(angle), SMALL_SHIFT * np.sin(angle)))
        drive(circle, Setting.Size, f'1.4 + 3 * sqrt(coalesce("size", 0) / {largest:f})')
        return made

    categorise(layer, "key_pref", look.items, symbol)
    _draw_in_falling_order(layer, "size")


def _links(layer: QgsVectorLayer, look: Look) -> None:
    def symbol(colour: str) -> QgsSymbol:
        made = make_symbol(layer, colour, 0.6)
        _stress_first_choices(made, layer)
        return made

    categorise(layer, "key_pref", look.items, symbol)
    _draw_in_falling_order(layer, "rank")


def _routes(layer: QgsVectorLayer, look: Look) -> None:
    first, other = make_symbol(layer, INK, 0.45), make_symbol(layer, "#8b959e", 0.2)
    _by_rank(layer, look, first, other)


def _stress_first_choices(line: QgsSymbol, layer: QgsVectorLayer) -> None:
    """Draw rank 1 boldly, and let the others fade. In a crowd, they wait for a closer zoom."""
    is_crowded = layer.featureCount() > CROWD
    bold = 0.25 if is_crowded else 0.7
    drive(line.symbolLayer(0), Setting.StrokeWidth, f'if("rank" = 1, {bold}, 0.2)')
    far = f"@map_scale > {LABELS_FROM}" if is_crowded else "false"
    opacity = f'if("rank" = 1, 100, if({far}, 0, if("rank" <= 3, 55, 20)))'
    line.setDataDefinedProperty(QgsSymbol.Property.Opacity, QgsProperty.fromExpression(opacity))


def _results(layer: QgsVectorLayer, look: Look) -> None:
    """Mark first choices with a named, solid diamond, and the others with a hollow one."""
    is_crowded = layer.featureCount() > CROWD
    other = make_symbol(layer, "white", 1.6 if is_crowded else 2.0, "diamond")
    other.symbolLayer(0).setStrokeColor(QColor(INK))
    _by_rank(layer, look, make_symbol(layer, INK, 2.4 if is_crowded else 3.2, "diamond"), other)

    text = QgsTextFormat()
    text.setSize(8)
    text.setForcedBold(bool(look.items))
    text.setColor(QColor(INK))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.7)
    labels = QgsPalLayerSettings()
    labels.setFormat(text)
    name = '"poi_name", ' if "poi_name" in layer.fields().names() else ""
    # Beside numbered groups, a bare id would be taken for one of them.
    unnamed = "'Place ' || \"poi_id\"" if look.items else '"poi_id"'
    labels.fieldName, labels.isExpression = f"coalesce({name}{unnamed})", True
    # A place has a row for each group that chose it, and should be named once. In a crowd, where
    # picking one row takes too long, its labels all lie on one spot and hide each other.
    shown = '"rank" = 1'
    if is_crowded:
        labels.scaleVisibility, labels.minimumScale = True, LABELS_FROM
        labels.placement = Qgis.LabelPlacement.OverPoint
        labels.pointSettings().setQuadrant(Qgis.LabelQuadrantPosition.AboveRight)
        labels.xOffset, labels.yOffset = 0.8, -0.4
    else:
        firsts = {str(row["poi_id"]): row.id() for row in layer.getFeatures(shown)}
        shown = f"$id IN ({', '.join(map(str, firsts.values())) or 'NULL'})"
        labels.placement, labels.dist = Qgis.LabelPlacement.OrderedPositionsAroundPoint, 1.5
        labels.pointSettings().setMaximumDistance(6)  # to get clear of a group's circle
    labels.dataDefinedProperties().setProperty(
        QgsPalLayerSettings.Property.Show, QgsProperty.fromExpression(shown)
    )
    labels.obstacleSettings().setIsObstacle(False)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
    if "why" in layer.fields().names():
        layer.setDisplayExpression(f"{labels.fieldName} || ': ' || \"why\"")


def _by_rank(layer: QgsVectorLayer, look: Look, first: QgsSymbol, other: QgsSymbol) -> None:
    names = tr("First choice"), tr("Other choices")
    if not look.items:  # the plain nearest places: a place and the routes to it share a hue
        names = tr("Nearest, coloured by place"), tr("Next nearest")
        is_point = layer.geometryType() == Qgis.GeometryType.Point
        drive(
            first.symbolLayer(0), Setting.FillColor if is_point else Setting.StrokeColor, BY_PLACE
        )
    root = QgsRuleBasedRenderer.Rule(None)
    root.appendChild(QgsRuleBasedRenderer.Rule(first, 0, 0, '"rank" = 1', names[0]))
    root.appendChild(QgsRuleBasedRenderer.Rule(other, 0, 0, '"rank" > 1', names[1]))
    first.symbolLayer(0).setRenderingPass(1)
    layer.setRenderer(QgsRuleBasedRenderer(root))


def _draw_in_falling_order(layer: QgsVectorLayer, field: str) -> None:
    clause = QgsFeatureRequest.OrderByClause(field, False)
    layer.renderer().setOrderBy(QgsFeatureRequest.OrderBy([clause]))
    layer.renderer().setOrderByEnabled(True)


STYLES = {
    "routes": Style(2, _routes),
    "links": Style(4, _links),
    "groups": Style(6, _groups),
    "results": Style(5, _results),
}
