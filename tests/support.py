"""Building small layers, and running algorithms on them as a script would."""

import math
from pathlib import Path

import numpy as np
import pytest
from qgis.core import (
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsVectorFileWriter,
    QgsVectorLayer,
)

from pipkq_plugin.core.sample import QUERY

ROOT = Path(__file__).resolve().parent.parent
# A transverse Mercator that is true to scale at its origin, so that small tests are plain metres.
METRES = "PROJ:+proj=tmerc +lat_0=60 +lon_0=25 +k=1 +x_0=0 +y_0=0 +datum=WGS84 +units=m +type=crs"
TYPES = {bool: "boolean", int: "long", float: "double", str: "string"}


class Log(QgsProcessingFeedback):
    def __init__(self):
        super().__init__()
        self.lines = []

    def pushInfo(self, text):
        self.lines.append(text)

    pushWarning = setProgressText = pushInfo

    def __str__(self):
        return "\n".join(self.lines)


def layer(kind, shapes, crs=METRES, **columns):
    """Make a memory layer from WKT, (x, y) or lists of those. Columns take their first type."""
    types = {
        name: next((TYPES[type(v)] for v in values if v is not None), "string")
        for name, values in columns.items()
    }
    made = QgsVectorLayer(
        f"{kind}?" + "&".join(f"field=f{n}:{t}" for n, t in enumerate(types.values())),
        "test",
        "memory",
    )
    made.dataProvider().renameAttributes(dict(enumerate(columns)))
    made.updateFields()
    made.setCrs(QgsCoordinateReferenceSystem(crs))
    features = []
    for shape, *values in zip(shapes, *columns.values(), strict=True):
        features.append(QgsFeature(made.fields()))
        features[-1].setAttributes(values)
        if shape is not None:
            features[-1].setGeometry(QgsGeometry.fromWkt(wkt(shape)))
    assert made.dataProvider().addFeatures(features)[0]
    return made


def wkt(shape):
    if isinstance(shape, str):
        return shape
    if np.ndim(shape) == 1:
        return f"Point ({float(shape[0])!r} {float(shape[1])!r})"
    return "LineString (" + ", ".join(f"{float(x)!r} {float(y)!r}" for x, y in shape) + ")"


def roads(*lines, crs=METRES, **columns):
    return layer("LineString", lines, crs, **columns)


def points(*xy, crs=METRES, **columns):
    return layer("Point", xy, crs, **columns)


def street(length=10_000):
    return roads([(0, 0), (length, 0)])


def reproject(source, crs):
    import processing  # noqa: PLC0415

    parameters = {
        "INPUT": source,
        "TARGET_CRS": QgsCoordinateReferenceSystem(crs),
        "OUTPUT": "memory:",
    }
    return processing.run("native:reprojectlayer", parameters)["OUTPUT"]


def move(xy, source, target):
    crs = QgsCoordinateReferenceSystem
    moved = QgsCoordinateTransform(
        crs(source), crs(target), QgsCoordinateTransformContext()
    ).transform(*xy)
    return moved.x(), moved.y()


def save(source, path, name=None):
    options = QgsVectorFileWriter.SaveVectorOptions()
    options.driverName = QgsVectorFileWriter.driverForExtension(path.suffix)
    options.layerName = name or path.stem
    if path.exists():
        options.actionOnExistingFile = (
            QgsVectorFileWriter.ActionOnExistingFile.CreateOrOverwriteLayer
        )
    outcome = QgsVectorFileWriter.writeAsVectorFormatV3(
        source, str(path), QgsCoordinateTransformContext(), options
    )
    assert outcome[0] == QgsVectorFileWriter.WriterError.NoError, outcome
    return f"{path}|layername={name}" if name else str(path)


def algorithm(name):
    return QgsApplication.processingRegistry().algorithmById(f"pipkq:{name}")


def output_names(name):
    """Name the outputs but PAGE, which is slow to print and has tests of its own."""
    names = [each.name() for each in algorithm(name).destinationParameterDefinitions()]
    return [name for name in names if name != "PAGE"]


def run(name, *outputs, log=None, context=None, **parameters):
    """Run an algorithm, with the named outputs in memory. ``...`` stands for all of them."""
    import processing  # noqa: PLC0415

    outputs = output_names(name) if outputs == (...,) else outputs
    parameters = dict.fromkeys(outputs, "TEMPORARY_OUTPUT") | parameters
    return processing.run(f"pipkq:{name}", parameters, feedback=log or Log(), context=context)


def refusal(name, *outputs, **parameters):
    """Return the message of a run that must fail, which is always one line."""
    with pytest.raises(QgsProcessingException) as caught:
        run(name, *(outputs or (...,)), **parameters)
    message = str(caught.value).removeprefix("Unable to execute algorithm\n").strip()
    assert "\n" not in message, message
    return message


def opened(output):
    return (
        output
        if isinstance(output, QgsVectorLayer)
        else QgsVectorLayer(str(output), "output", "ogr")
    )


def rows(output, *names):
    """Return some fields of each feature, with None for null; a lone field's values as they are."""
    found = [
        tuple(None if f[name] is None or str(f[name]) == "NULL" else f[name] for name in names)
        for f in opened(output).getFeatures()
    ]
    return [row[0] for row in found] if len(names) == 1 else found


def contents(output, digits=None):
    """Return every field but a file's own fid, and the geometry."""
    output = opened(output)
    names = [name for name in output.fields().names() if name != "fid"]
    shapes = [f.geometry().asWkt(17 if digits is None else digits) for f in output.getFeatures()]
    return names, list(zip(rows(output, *names), shapes, strict=True))


def coordinates(output):
    return [tuple(f.geometry().asPoint()) for f in opened(output).getFeatures()]


def cost(road_layer, origin, place, crs=None, **parameters):
    """Return the cost from one point to another, or infinity."""
    crs = crs or road_layer.crs()
    found = run(
        "nearest",
        "OUTPUT",
        ROADS=road_layer,
        ORIGINS=points(origin, crs=crs),
        POIS=points(place, crs=crs),
        **parameters,
    )
    return next(iter(rows(found["OUTPUT"], "cost")), math.inf)


def sample(users=600):
    """Return the parameters of a query on the sample."""
    return run("sampledata", ..., USER_COUNT=users) | QUERY
