"""Processing's definitions of parameters and outputs, made from a job's declarations."""

from __future__ import annotations

import sys
from typing import Any

from qgis.core import (
    Qgis,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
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
from ..core.runs import parameters as kinds
from ..core.runs.outputs import FileOutput, LayerOutput, Output
from ..core.runs.parameters import Parameter, Shape

SOURCE_TYPES = {
    Shape.NONE: Qgis.ProcessingSourceType.Vector,
    Shape.POINT: Qgis.ProcessingSourceType.VectorPoint,
    Shape.LINE: Qgis.ProcessingSourceType.VectorLine,
    Shape.MULTILINE: Qgis.ProcessingSourceType.VectorLine,
    Shape.POLYGON: Qgis.ProcessingSourceType.VectorPolygon,
    Shape.MULTIPOLYGON: Qgis.ProcessingSourceType.VectorPolygon,
    Shape.ANY: Qgis.ProcessingSourceType.VectorAnyGeometry,
}
DECIMALS_SHOWN = 3


def define_parameter(parameter: Parameter[Any]) -> Any:
    """Return a parameter's definition, with its tooltip."""
    definition = _by_kind(parameter, parameter.id, tr(parameter.label))
    definition.setHelp(tr(parameter.help))
    if parameter.advanced:
        definition.setFlags(definition.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return definition


def define_output(output: Output) -> Any:
    """Return a destination parameter or, for a number, an output definition."""
    name, label = output.id, tr(output.label)
    switches = {"optional": output.optional, "createByDefault": output.by_default}
    if isinstance(output, LayerOutput):
        kind = SOURCE_TYPES[output.shape]
        definition = QgsProcessingParameterFeatureSink(name, label, kind, **switches)
    elif isinstance(output, FileOutput):
        formats = tr(output.formats)
        definition = QgsProcessingParameterFileDestination(name, label, formats, **switches)
    else:
        return QgsProcessingOutputNumber(name, label)
    definition.setHelp(tr(output.help))
    return definition


def _by_kind(parameter: Parameter[Any], name: str, label: str) -> Any:
    default, optional = parameter.default, parameter.optional
    match parameter:
        case kinds.Layer():
            types = [SOURCE_TYPES[shape] for shape in parameter.shapes]
            return QgsProcessingParameterFeatureSource(name, label, types, optional=optional)
        case kinds.Field() | kinds.Fields():
            return QgsProcessingParameterField(
                name,
                label,
                parentLayerParameterName=parameter.of,
                allowMultiple=isinstance(parameter, kinds.Fields),
                optional=optional,
            )
        case kinds.Bounded():
            return _number(parameter, name, label)
        case kinds.Choice():
            options = [tr(text) for text in parameter.options.values()]
            return QgsProcessingParameterEnum(name, label, options, defaultValue=default)
        case kinds.Flag():
            return QgsProcessingParameterBoolean(name, label, default)
        case kinds.Matrix():
            headers = [tr(text) for text in parameter.headers]
            return QgsProcessingParameterMatrix(name, label, 1, False, headers, optional=optional)
        case kinds.CrsChoice():
            return QgsProcessingParameterCrs(name, label, default)
    return QgsProcessingParameterString(name, label, default, optional=optional)


def _number(parameter: kinds.Bounded[Any], name: str, label: str) -> Any:
    types = Qgis.ProcessingNumberParameterType
    definition = QgsProcessingParameterNumber(
        name,
        label,
        types.Integer if isinstance(parameter, kinds.Integer) else types.Double,
        parameter.default,
        isinstance(parameter, kinds.OptionalNumber),
        max(parameter.least, -sys.float_info.max),
        min(parameter.most, sys.float_info.max),
    )
    definition.setMetadata({"widget_wrapper": {"decimals": DECIMALS_SHOWN}})
    return definition
