"""What a run must learn about its layers and project while it is still on the main thread."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

from qgis.core import (
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingOutputLayerDefinition,
    QgsProperty,
)
from qgis.PyQt.QtCore import QVariant

from ..layers import datasets
from ..layers.loading import new_group_name

SPREADSHEET = re.compile(r".*\.(xlsx|xls|ods)(\|layername=[^|]*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Setting:
    """The parameters to run with, a name for the outputs' group, and facts about each input."""

    parameters: dict[str, Any]
    group: str
    files: dict[str, tuple[str, str]] = field(default_factory=dict)
    datasets: dict[str, str] = field(default_factory=dict)
    abstracts: dict[str, str] = field(default_factory=dict)

    @classmethod
    def gather(
        cls,
        algorithm: QgsProcessingAlgorithm,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
    ) -> Setting:
        """Look at the input layers and the project."""
        setting = cls(dict(parameters), new_group_name(algorithm.displayName(), context.project()))
        for definition in algorithm.parameterDefinitions():
            if definition.type() != "source":
                continue
            name, value = definition.name(), parameters.get(definition.name())
            plain = (
                value.source if isinstance(value, QgsProcessingFeatureSourceDefinition) else value
            )
            layer = algorithm.parameterAsVectorLayer(
                {name: static_value(plain, context)}, name, context
            )
            if layer is None:
                continue
            setting.files[name] = datasets.file_and_table(layer)
            setting.datasets[name] = datasets.dataset_name(layer, *setting.files[name])
            setting.abstracts[name] = layer.metadata().abstract()
            # Left to itself, GDAL finds no header in a spreadsheet whose cells are all text.
            if isinstance(value, str) and SPREADSHEET.fullmatch(value) and layer.project() is None:
                setting.parameters[name] = f"{value}|option:HEADERS=FORCE"
        return setting


def static_value(value: Any, context: QgsProcessingContext) -> Any:
    """Return what a parameter's value stands for, be it a property or an output's definition."""
    if isinstance(value, QgsProcessingOutputLayerDefinition):
        value = value.sink
    return value.value(context.expressionContext())[0] if isinstance(value, QgsProperty) else value


def is_empty(value: Any) -> bool:
    """Say whether a value is null or blank."""
    return (
        value is None
        or isinstance(value, QVariant)
        or (isinstance(value, str) and not value.strip())
    )
