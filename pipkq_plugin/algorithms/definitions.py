"""Short ways to define a parameter, with its tooltip."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingParameterEnum,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMatrix,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
)

from ..assets import tr

POINTS = Qgis.ProcessingSourceType.VectorPoint
LINES = Qgis.ProcessingSourceType.VectorLine
POLYGONS = Qgis.ProcessingSourceType.VectorPolygon
TABLE = Qgis.ProcessingSourceType.Vector
ANY_GEOMETRY = Qgis.ProcessingSourceType.VectorAnyGeometry
LARGEST = sys.float_info.max


def described(definition: Any, tooltip: str) -> Any:
    """Give a parameter its tooltip."""
    definition.setHelp(tooltip)
    return definition


def advanced(*definitions: Any) -> list[Any]:
    """Move parameters to the Advanced section."""
    for definition in definitions:
        definition.setFlags(definition.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return list(definitions)


def layer(name: str, label: str, tooltip: str, *kinds: Any, optional: bool = False) -> Any:
    """Define an input layer."""
    return described(
        QgsProcessingParameterFeatureSource(name, label, list(kinds), optional=optional), tooltip
    )


def field(
    name: str,
    label: str,
    tooltip: str,
    parent: str,
    *,
    optional: bool = True,
    several: bool = False,
) -> Any:
    """Define a choice of one field, or of several."""
    definition = QgsProcessingParameterField(
        name, label, parentLayerParameterName=parent, allowMultiple=several, optional=optional
    )
    return described(definition, tooltip)


def number(
    name: str,
    label: str,
    tooltip: str,
    default: float | None,
    least: float = 0.0,
    most: float = LARGEST,
) -> Any:
    """Define a number: whole if its default is an int, and optional if it has none."""
    kinds = Qgis.ProcessingNumberParameterType
    kind = kinds.Integer if isinstance(default, int) else kinds.Double
    definition = QgsProcessingParameterNumber(
        name, label, kind, default, default is None, least, most
    )
    definition.setMetadata({"widget_wrapper": {"decimals": 3}})
    return described(definition, tooltip)


def choice(name: str, label: str, tooltip: str, options: Sequence[str], default: int = 0) -> Any:
    """Define a choice of one option."""
    return described(
        QgsProcessingParameterEnum(name, label, list(options), defaultValue=default), tooltip
    )


def text(name: str, label: str, tooltip: str, default: str | None = None) -> Any:
    """Define optional text."""
    return described(QgsProcessingParameterString(name, label, default, optional=True), tooltip)


def matrix(name: str, label: str, tooltip: str, headers: Sequence[str], *, optional: bool) -> Any:
    """Define a small table."""
    return described(
        QgsProcessingParameterMatrix(name, label, 1, False, list(headers), optional=optional),
        tooltip,
    )


def output(
    name: str, label: str, tooltip: str, kind: Any, *, default: bool = True, optional: bool = True
) -> Any:
    """Define an output layer. Without `default` it is made only on request."""
    return described(
        QgsProcessingParameterFeatureSink(
            name, label, kind, optional=optional, createByDefault=default
        ),
        tooltip,
    )


def report(label: str, tooltip: str, *, optional: bool = True) -> Any:
    """Define an HTML report."""
    definition = QgsProcessingParameterFileDestination(
        "REPORT", label, tr("HTML files (*.html)"), optional=optional
    )
    return described(definition, tooltip)
