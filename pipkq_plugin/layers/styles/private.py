"""How private counts and stand-ins look."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsClassificationPrettyBreaks,
    QgsFillSymbol,
    QgsGradientColorRamp,
    QgsGraduatedSymbolRenderer,
    QgsPalLayerSettings,
    QgsProperty,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ...assets import tr
from ...core.runs.outputs import Look
from .symbols import INK, Style, categorise, make_symbol

PALEST, DARKEST = "#d4e6f4", "#1763a6"
CLASSES = 5
LABELLED_ZONES = 500
FAINTEST = 15  # percent: the opacity of a zone whose count may be nothing but noise
HAZE, HAZE_WIDTH = "#6a3d9a", 2.6  # millimetres


def aliases() -> dict[str, str]:
    """Return plain names for the fields of private releases."""
    return {
        "zone_id": tr("Zone"),
        "people_lo": tr("People, at least (95%)"),
        "people_hi": tr("People, at most (95%)"),
        "users_lo": tr("Users, at least (90%)"),
        "users_hi": tr("Users, at most (90%)"),
        "chain_conf": tr("Chance that the priorities are right"),
        "cell": tr("Counted cell"),
        "cell_lo": tr("People in the cell, at least (95%)"),
        "cell_hi": tr("People in the cell, at most (95%)"),
        "caution": tr("Caution"),
    }


def _counts(layer: QgsVectorLayer, _look: Look) -> None:
    """Shade by people, and fade a zone by the part of its count that noise could explain."""
    fill = QgsFillSymbol.createSimple({"outline_color": "#7d8994", "outline_width": "0.15"})
    sure = '"people_lo" / max("people", 1)'
    opacity = QgsProperty.fromExpression(f"{FAINTEST} + {100 - FAINTEST} * sqrt({sure})")
    fill.setDataDefinedProperty(QgsSymbol.Property.Opacity, opacity)
    renderer = QgsGraduatedSymbolRenderer("people")
    renderer.setSourceSymbol(fill)
    renderer.setSourceColorRamp(QgsGradientColorRamp(QColor(PALEST), QColor(DARKEST)))
    method = QgsClassificationPrettyBreaks()
    method.setLabelFormat(tr("%1 to %2 people"))
    method.setLabelPrecision(0)
    renderer.setClassificationMethod(method)
    renderer.updateClasses(layer, CLASSES)
    layer.setRenderer(renderer)

    text, labels = QgsTextFormat(), QgsPalLayerSettings()
    text.setSize(8)
    text.setColor(QColor(INK))
    text.buffer().setEnabled(True)
    text.buffer().setSize(0.6)
    labels.setFormat(text)
    labels.isExpression = True
    labels.fieldName = """if("people_lo" > 0, "people" || ' ±' || ("people_hi" - "people"), '')"""
    labels.placement, labels.fitInPolygonOnly = Qgis.LabelPlacement.Horizontal, True
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(layer.featureCount() <= LABELLED_ZONES)


def _stand_ins(layer: QgsVectorLayer, look: Look) -> None:
    """Draw a haze that deepens with the weight, as crisp dots would be taken for homes."""
    weight = layer.fields().indexOf("weight")
    mean = layer.aggregate(Qgis.Aggregate.Mean, "weight")[0] if weight >= 0 else 1
    # A little more for few points, so that a small town is not blank.
    usual = min(60_000 / max(layer.featureCount(), 1) + 3, 15)
    opacity = f'min({usual:.3g} * "weight" / {float(mean or 1):.4g}, 60)'

    def haze(colour: str) -> QgsSymbol:
        made = make_symbol(layer, colour, HAZE_WIDTH)
        made.symbolLayer(0).setStrokeColor(QColor(0, 0, 0, 0))
        made.setDataDefinedProperty(QgsSymbol.Property.Opacity, QgsProperty.fromExpression(opacity))
        return made

    if layer.fields().indexOf("key_pref") >= 0:
        categorise(layer, "key_pref", look.items, haze)
    else:
        layer.setRenderer(QgsSingleSymbolRenderer(haze(HAZE)))


STYLES = {"counts": Style(0, _counts), "stand_ins": Style(3, _stand_ins)}
