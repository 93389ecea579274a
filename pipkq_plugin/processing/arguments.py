"""Processing's loosely typed arguments, as the plain values and sources that a job takes."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
)
from qgis.PyQt.QtCore import QVariant

from ..core.runs import parameters as kinds
from ..core.runs.parameters import Parameter, Shape
from ..layers.crs import crs_of
from ..layers.osm_file import lines_of
from ..layers.snapshot import EVERY_ROW, Narrowing
from ..layers.source import Source


@dataclass(frozen=True)
class Arguments:
    """What an algorithm was called with. It may touch the project, so it is for the main thread."""

    algorithm: QgsProcessingAlgorithm
    given: Mapping[str, Any]
    context: QgsProcessingContext

    def static(self, name: str) -> Any:
        """Return what an argument stands for, be it an expression or an output; None if null."""
        return self._evaluated(self.given.get(name))

    def value(self, parameter: Parameter[Any]) -> Any:
        """Return an argument for the job to check; None for the default."""
        value = None if parameter.fixed else self.static(parameter.id)
        if isinstance(parameter, kinds.Text):
            return value
        if isinstance(parameter, kinds.CrsChoice):
            crs = QgsCoordinateReferenceSystem(parameter.default)
            crs = crs if is_blank(value) else self._as("Crs", parameter)
            if not crs.isValid():
                raise parameter.error("this is not a CRS.")
            return crs_of(crs, self.context.transformContext())
        if is_blank(value):
            return None
        match parameter:
            case kinds.Bounded() | kinds.Choice():
                return _number(value, whole=isinstance(parameter, kinds.Integer | kinds.Choice))
            case kinds.Flag():
                return self._as("Boolean", parameter)
            case kinds.Fields():
                return self._as("Strings", parameter)
            case kinds.Matrix():
                return [self._evaluated(cell) for cell in self._as("Matrix", parameter)]
        return self._as("String", parameter)

    def source(self, parameter: kinds.Layer) -> Source | None:
        """Return an input layer, or None if none was given."""
        value = self.given.get(parameter.id)
        wrapper = value if isinstance(value, QgsProcessingFeatureSourceDefinition) else None
        value = self._evaluated(value if wrapper is None else wrapper.source)
        if is_blank(value):
            return None
        given = {parameter.id: layer_address(parameter, value)}
        layer = self.algorithm.parameterAsVectorLayer(given, parameter.id, self.context)
        if layer is None or not layer.isValid():
            raise parameter.error("the layer is missing or cannot be opened.")
        narrowing = EVERY_ROW
        if wrapper is not None:
            narrowing = Narrowing(
                tuple(layer.selectedFeatureIds()) if wrapper.selectedFeaturesOnly else None,
                wrapper.filterExpression,
                wrapper.featureLimit,
                layer.createExpressionContext(),
            )
        return Source(parameter, layer, self.context.transformContext(), narrowing)

    def _evaluated(self, value: Any) -> Any:
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            value = value.sink
        if isinstance(value, QgsProperty):
            value = value.value(self.context.expressionContext())[0]
        return None if isinstance(value, QVariant) else value

    def _as(self, kind: str, parameter: Parameter[Any]) -> Any:
        return getattr(self.algorithm, f"parameterAs{kind}")(self.given, parameter.id, self.context)


def layer_address(parameter: kinds.Layer, value: Any) -> Any:
    """Return what to open for a layer's argument."""
    return lines_of(value) if parameter.shapes == (Shape.LINE,) else value


def is_blank(value: Any) -> bool:
    """Say whether a value is null, or text of nothing but spaces."""
    return value is None or (isinstance(value, str) and not value.strip())


def _number(value: Any, *, whole: bool) -> Any:
    """Read a number that may come as text, and round it as Processing does. Else leave it be."""
    with suppress(TypeError, ValueError, OverflowError):
        return math.floor(float(value) + 0.5) if whole else float(value)
    return value
