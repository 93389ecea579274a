"""How the outputs of the queries and the network tools look."""

from __future__ import annotations

from qgis.core import Qgis, QgsSingleSymbolRenderer, QgsSymbolLayer, QgsVectorLayer

from ...assets import tr
from ...core.runs.outputs import Look
from .symbols import CELL_COLOURS, Painter, Style, categorise, drive, make_symbol, plain

QUIET_SHADES = ("#d9dcdf", "#b9bfc5", "#cbd0d4", "#aab1b8", "#e2e5e7")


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
        "weights": tr("Weight of each item (2 is everyone's top priority)"),
        "match": tr("Match (0 to 100)"),
        "why": tr("Why"),
        "poi_name": tr("Place name"),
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


def _cells(layer: QgsVectorLayer, look: Look) -> None:
    """Tell neighbouring cells apart: by hue, or by greys in a run whose hues are its priorities."""
    is_area = layer.geometryType() == Qgis.GeometryType.Polygon
    shades = QUIET_SHADES if look.items else CELL_COLOURS
    symbol = make_symbol(layer, shades[0], 0.25 if look.items else 0.45)
    alpha = 255 if not is_area else 45 if look.items else 110
    colours = ", ".join(f"'{colour}'" for colour in shades)
    colour = f'array_get(array({colours}), "colour" % {len(shades)})'
    part = symbol.symbolLayer(0)
    drive(part, QgsSymbolLayer.Property.StrokeColor, colour)
    drive(part, QgsSymbolLayer.Property.FillColor, f"set_color_part({colour}, 'alpha', {alpha})")
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))


def _members(layer: QgsVectorLayer, look: Look) -> None:
    categorise(layer, "key_pref", look.items, lambda colour: make_symbol(layer, colour, 1.3))


def _by(field: str) -> Painter:
    return lambda layer, _: categorise(
        layer, field, (), lambda colour: make_symbol(layer, colour, 3.2, "triangle")
    )


STYLES = {
    "roads": Style(1, plain("#c4c9ce", 0.25)),
    "cells": Style(1, _cells),
    "people": Style(3, plain("#4a5560", 0.8)),
    "members": Style(3, _members),
    "places": Style(4, plain("#7d8791", 1.8, "diamond")),
    "unmatched": Style(7, _by("reason")),
    "problems": Style(7, _by("problem")),
}
