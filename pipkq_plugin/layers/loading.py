"""Naming, grouping and styling the outputs that QGIS loads after a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingLayerPostProcessorInterface,
    QgsProject,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ..assets import tr
from ..core.privacy.provenance import Privacy, is_confidential
from ..core.runs.outputs import Look
from .labels import metadata_of
from .locations import Location, location_of
from .styles import apply_style, stacking_order

_RUNS: Counter[str] = Counter()


@dataclass(frozen=True)
class Loading:
    """How one run's layers join the project.

    `people` are the project ids and locations of the raw rows behind a private run. The
    `listeners` are told of each layer, and the name of its style, once it has loaded.
    """

    group: str
    look: Look
    privacy: Privacy
    people: Collection[str | Location] = ()
    listeners: list[Callable[[QgsProject, QgsVectorLayer, str], None]] = field(default_factory=list)

    def prepare(
        self, context: QgsProcessingContext, destination: str, style: str, kind: Qgis.WkbType
    ) -> None:
        """Arrange how an output will load, if it will."""
        if not context.willLoadLayerOnCompletion(destination):
            return
        details = context.layerToLoadOnCompletionDetails(destination)
        if self.privacy is Privacy.CONFIDENTIAL and tr("confidential") not in details.name.lower():
            details.name += f" ({tr('confidential')})"
        details.forceName = True
        details.groupName = self.group
        details.layerSortKey = stacking_order(style, QgsWkbTypes.geometryType(kind))
        details.setPostProcessor(_Styler(style, self))

    def hide_people(self, project: QgsProject) -> None:
        """Untick the raw people and every confidential layer, so that the map can be published."""
        for node in project.layerTreeRoot().findLayers():
            layer = node.layer()
            if not (isinstance(layer, QgsVectorLayer) and node.itemVisibilityChecked()):
                continue
            is_people = layer.id() in self.people or location_of(layer) in self.people
            if is_people or is_confidential(metadata_of(layer).abstract()):
                node.setItemVisibilityChecked(False)


class _Styler(QgsProcessingLayerPostProcessorInterface):
    """Styles one layer. Each output has its own, so runs cannot disturb each other."""

    def __init__(self, style: str, loading: Loading) -> None:
        super().__init__()
        self._style, self._loading = style, loading
        _WAITING.add(self)

    def postProcessLayer(self, layer: Any, context: Any, _feedback: Any) -> None:
        apply_style(layer, self._style, self._loading.look)
        layer.setMetadata(metadata_of(layer))  # only the desktop's Add Layer reads a .qmd
        project = layer.project() or context.project()
        for listener in self._loading.listeners if project is not None else ():
            listener(project, layer, self._style)
        if self._loading.privacy is Privacy.PRIVATE and project is not None:
            self._loading.hide_people(project)
        _WAITING.discard(self)


# QGIS silently drops a post-processor that Python holds no reference to.
_WAITING: set[_Styler] = set()


def new_group_name(title: str, project: QgsProject | None) -> str:
    """Return a name for a run's layer group and layout that no other run has."""
    while True:
        _RUNS[title] += 1
        name = f"{title} {_RUNS[title]}"
        if project is None or not (
            project.layerTreeRoot().findGroup(name) is not None
            or project.layoutManager().layoutByName(name) is not None
        ):
            return name
