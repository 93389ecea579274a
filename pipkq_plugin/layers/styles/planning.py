"""How the outputs of the planning tools look."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGradientStop,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRendererCategory,
    QgsRuleBasedRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...assets import tr
from ...core.runs.outputs import Look
from .symbols import CROWD, INK, PRIORITY_COLOURS, Style, make_symbol

NEAR, MIDDLE, FAR = "#08589e", "#4eb3d3", "#a9d98e"
# From worst served to best. Red against blue can be told apart with colour blindness.
SERVED = ("#8c0d25", "#e0603f", "#f6b98c", "#a5cde3", "#3a83bb")
NO_ANSWER = "#8b939b"
SITE = "#ffd21f"
FILL_OPACITY = 0.7  # of the whole layer, so that a base map shows through but other bands do not


def aliases() -> dict[str, str]:
    """Return plain names for the fields that the planning tools write."""
    return {
        "from_cost": tr("Cost, above"),
        "to_cost": tr("Cost, up to"),
        "reach": tr("Supply within reach"),
        "score": tr("Supply a person"),
        "people": tr("People"),
        "mean_cost": tr("Mean cost of its people"),
        "demand": tr("People within reach"),
        "site_id": tr("New site"),
        "covered": tr("Its people within the greatest cost"),
        "gain": tr("Gain over the sites before it"),
        "old_cost": tr("Cost without the new sites"),
    }


def _solid(layer: QgsVectorLayer, colour: str) -> QgsSymbol:
    """Make a symbol in full colour for any geometry."""
    if layer.geometryType() == Qgis.GeometryType.Polygon:
        layer.setOpacity(FILL_OPACITY)
        # The outline keeps a building in sight at the scale of a town.
        rim = {"outline_color": colour, "outline_width": "0.3", "joinstyle": "round"}
        return QgsFillSymbol.createSimple({"color": colour} | rim)
    if layer.geometryType() == Qgis.GeometryType.Line:
        return make_symbol(layer, colour, 0.5)
    return make_symbol(layer, colour, 1.4 if layer.featureCount() > CROWD else 2.4)


def _draw_in_order(layer: QgsVectorLayer, field: str) -> None:
    """Draw the greatest values first, so that the least lie on top."""
    clause = QgsFeatureRequest.OrderByClause(field, False)
    layer.renderer().setOrderBy(QgsFeatureRequest.OrderBy([clause]))
    layer.renderer().setOrderByEnabled(True)


def _by_rules(layer: QgsVectorLayer, classes: Sequence[tuple[str, str, str]]) -> None:
    """Paint by (expression, colour, label), and all that is left as having no answer."""
    root = QgsRuleBasedRenderer.Rule(None)
    for rule, colour, label in [*classes, ("ELSE", NO_ANSWER, tr("No way to a place"))]:
        root.appendChild(QgsRuleBasedRenderer.Rule(_solid(layer, colour), 0, 0, rule, label))
    layer.setRenderer(QgsRuleBasedRenderer(root))


def _label(layer: QgsVectorLayer, expression: str, clearance: float) -> None:
    text, labels = QgsTextFormat(), QgsPalLayerSettings()
    text.setSize(9)
    text.setForcedBold(True)
    text.setColor(QColor(INK))
    text.buffer().setEnabled(True)
    labels.setFormat(text)
    labels.fieldName, labels.isExpression, labels.dist = expression, True, clearance
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(layer.featureCount() < CROWD / 10)


def _bands(layer: QgsVectorLayer, look: Look) -> None:
    breaks, words = look.facts["breaks"], look.facts["words"]
    ramp = QgsGradientColorRamp(QColor(NEAR), QColor(FAR))
    ramp.setStops([QgsGradientStop(0.5, QColor(MIDDLE))])
    categories = [
        QgsRendererCategory(
            high,
            _solid(layer, ramp.color(number / max(len(breaks) - 1, 1)).name()),
            f"{low:,.10g} to {high:,.10g} {words.symbol} {words.manner}",
        )
        for number, (low, high) in enumerate(zip([0, *breaks], breaks, strict=False))
    ]
    layer.setRenderer(QgsCategorizedSymbolRenderer("to_cost", categories))
    _draw_in_order(layer, "to_cost")


def _ranges(field: str, edges: Sequence[float]) -> list[str]:
    """Return a rule for each range between rising edges, and one for all above the last."""
    within = [f'"{field}" > {low} AND "{field}" <= {high}' for low, high in pairwise(edges)]
    return [*within, f'"{field}" > {edges[-1]}']


def _access(layer: QgsVectorLayer, look: Look) -> None:
    """Compare the score with the average or, where no limit gave it a meaning, the cost."""
    limit, words = look.facts["limit"], look.facts["words"]
    if limit == math.inf:
        edges = [float(f"{look.facts['mean_cost'] * times:.2g}") for times in (0.5, 1, 1.5, 2)]
        rules = _ranges("cost", [-1, *edges])[::-1]
        labels = [tr("Nearest is over {}").format(words.amount(edges[-1]))]
        labels += [tr("Up to {}").format(words.amount(edge)) for edge in edges[::-1]]
    else:
        # The nudge keeps a score that equals the average, but for rounding, in one class.
        edges = [look.facts["mean_score"] * times * (1 - 1e-9) for times in (0, 0.5, 1, 1.5)]
        rules = ['"score" = 0 AND "cost" IS NOT NULL', *_ranges("score", edges)]
        labels = [
            tr("No supply within {}").format(words.amount(limit)),
            tr("Under half the average supply"),
            tr("Below average"),
            tr("Average or above"),
            tr("Over 1.5 times the average"),
        ]
    _by_rules(layer, list(zip(rules, SERVED, labels, strict=True)))


def _served(layer: QgsVectorLayer, _look: Look) -> None:
    most: Any = layer.maximumValue(layer.fields().indexOf("people"))
    shrink = 1.0 if layer.featureCount() < CROWD / 10 else 0.5
    symbol: Any = make_symbol(layer, INK, 4, "diamond")
    size = f'{shrink} * (2.5 + 4.5 * sqrt("people" / {float(most or 1)}))'
    symbol.setDataDefinedSize(QgsProperty.fromExpression(size))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    _draw_in_order(layer, "people")
    _label(layer, 'format_number("people", 0)', 2.5)


def _sites(layer: QgsVectorLayer, _look: Look) -> None:
    symbol: Any = make_symbol(layer, SITE, 8 if layer.featureCount() < CROWD / 10 else 4, "star")
    symbol.symbolLayer(0).setStrokeColor(QColor(INK))
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    _label(layer, """"rank" || ': ' || format_number("people", 0) || ' people'""", 3.5)


def _assigned(layer: QgsVectorLayer, look: Look) -> None:
    categories = [
        QgsRendererCategory(
            site,
            _solid(layer, PRIORITY_COLOURS[number % len(PRIORITY_COLOURS)]),
            tr("To new site {}").format(number + 1),
        )
        for number, site in enumerate(look.facts["sites"])
    ]
    categories.append(QgsRendererCategory(None, _solid(layer, "#c4c9ce"), tr("To no new site")))
    layer.setRenderer(QgsCategorizedSymbolRenderer("site_id", categories))


STYLES = {
    "bands": Style(2, _bands),
    "access": Style(3, _access),
    "assigned": Style(3, _assigned),
    "served": Style(5, _served),
    "sites": Style(8, _sites),
}
