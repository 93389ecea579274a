"""How prepared roads look: colour for speed, and arrows on one-way roads."""

from __future__ import annotations

from itertools import pairwise

from qgis.core import (
    Qgis,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsRuleBasedRenderer,
    QgsVectorLayer,
)

from ...assets import tr
from ...core.runs.outputs import Look
from .symbols import INK, Style, categorise, make_symbol

SPEED = """if("direction" = 'TF', "kmh_back", "kmh_fwd")"""
# The km/h at which the colour changes, for layers whose top speed is a walker's, and so on up.
BREAKS = {8: (2, 3.5, 4.5), 28: (5, 10, 14), float("inf"): (20, 35, 50, 80)}
COLOURS = ("#e69f00", "#7fbf7b", "#3a93b8", "#2c4f9e", "#5e1a70")
ARROW_SCALE = 12_000  # Arrows would bury the roads on a map of a smaller scale.


def aliases() -> dict[str, str]:
    """Return plain names for the fields of prepared roads."""
    return {
        "kmh_fwd": tr("Speed as drawn (km/h)"),
        "kmh_back": tr("Speed the other way (km/h)"),
        "delay_s": tr("Delay at a junction (s)"),
    }


def _add_arrows(symbol: QgsLineSymbol, colour: str, angle: int, place: object) -> QgsLineSymbol:
    shape = {"name": "filled_arrowhead", "size": "2.4", "outline_style": "no"}
    arrows = QgsMarkerLineSymbolLayer(True)
    arrows.setSubSymbol(
        QgsMarkerSymbol.createSimple(shape | {"color": colour, "angle": f"{angle}"})
    )
    arrows.setPlacements(Qgis.MarkerLinePlacements(place))
    arrows.setInterval(14)
    arrows.setOffsetAlongLine(5 if place == Qgis.MarkerLinePlacement.Interval else 0)
    symbol.appendSymbolLayer(arrows)
    return symbol


def _prepared(layer: QgsVectorLayer, look: Look) -> None:
    top = max(layer.maximumValue(layer.fields().indexOf("kmh_fwd")) or 0, 0)
    breaks = next(each for most, each in BREAKS.items() if top <= most)
    rule, root = QgsRuleBasedRenderer.Rule, QgsRuleBasedRenderer.Rule(None)
    for number, (low, high) in enumerate(pairwise((0, *breaks, None))):
        span = tr("{} to {} km/h").format(low, high) if high else tr("{} km/h or more").format(low)
        test = f"coalesce({SPEED}, 0) >= {low}" + f" AND coalesce({SPEED}, 0) < {high}" * bool(high)
        symbol = make_symbol(layer, COLOURS[number], 0.3 + 0.1 * number)
        label = f"{span} {look.facts.get('manner', '')}".strip()
        root.appendChild(
            rule(symbol, filterExp=f"""{test} AND "direction" IS NOT 'N'""", label=label)
        )
    for code, angle, label in ("FT", 0, tr("One way, as drawn")), ("TF", 180, tr("One way, back")):
        symbol = _add_arrows(QgsLineSymbol(), INK, angle, Qgis.MarkerLinePlacement.Interval)
        symbol.deleteSymbolLayer(0)
        root.appendChild(rule(symbol, 0, ARROW_SCALE, f""""direction" = '{code}'""", label))
    closed = make_symbol(layer, "#d00000", 0.5)
    root.appendChild(rule(closed, filterExp=""""direction" = 'N'""", label=tr("Closed")))
    layer.setRenderer(QgsRuleBasedRenderer(root))


def _dropped(layer: QgsVectorLayer, _look: Look) -> None:
    categorise(layer, "reason", (), lambda colour: make_symbol(layer, colour, 0.3))


def _turns(layer: QgsVectorLayer, _look: Look) -> None:
    def arrow(colour: str) -> QgsLineSymbol:
        tip = Qgis.MarkerLinePlacement.LastVertex
        return _add_arrows(make_symbol(layer, colour, 0.8), colour, 0, tip)

    categorise(layer, "kind", ("no", "only"), arrow)


STYLES = {
    "dropped_roads": Style(0, _dropped),
    "prepared_roads": Style(1, _prepared),
    "turns": Style(2, _turns),
}
