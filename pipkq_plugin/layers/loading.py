"""Naming, grouping and styling the outputs that QGIS loads after a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

from qgis.core import (
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsProject,
    QgsWkbTypes,
)

from .sheet import Sheet
from .styles import apply_style, stacking_order

_RUNS: Counter[str] = Counter()


class _Styler(QgsProcessingLayerPostProcessorInterface):
    """Styles one layer. Each output has its own, so runs cannot disturb each other."""

    def __init__(self, style: str, items: Sequence[str]) -> None:
        super().__init__()
        self._style, self._items = style, items
        _WAITING.add(self)

    def postProcessLayer(self, layer: Any, _context: Any, _feedback: Any) -> None:
        apply_style(layer, self._style, self._items)
        _WAITING.discard(self)


# QGIS silently drops a post-processor that Python holds no reference to.
_WAITING: set[_Styler] = set()


def new_group_name(title: str, project: QgsProject | None) -> str:
    """Return a name for a run's layer group that no other run has."""
    while True:
        _RUNS[title] += 1
        name = f"{title} {_RUNS[title]}"
        if project is None or project.layerTreeRoot().findGroup(name) is None:
            return name


def prepare_loading(
    context: QgsProcessingContext,
    destination: str,
    sheet: Sheet,
    group: str,
    items: Sequence[str],
    suffix: str,
) -> None:
    """Arrange how an output will load, if it will."""
    if not context.willLoadLayerOnCompletion(destination):
        return
    details = context.layerToLoadOnCompletionDetails(destination)
    if suffix.strip(" ()") not in details.name.lower():
        details.name += suffix
    details.forceName = True
    details.groupName = group
    details.layerSortKey = stacking_order(
        sheet.style, QgsWkbTypes.geometryType(sheet.geometry_type)
    )
    details.setPostProcessor(_Styler(sheet.style, items))
