"""The engine for the QGIS console: layers in, arrays out."""

from __future__ import annotations

from typing import Any

from qgis.core import QgsProject, QgsVectorLayer

from .core.arrays import Ints
from .core.network.export import to_networkx
from .core.network.nearest import nearest_places
from .core.network.network import Network
from .core.network.places import PlacedGraph
from .core.network.snapping import Snapper
from .core.progress import SILENT
from .layers.points import read_points
from .layers.roads import RoadOptions, Strategy, read_network
from .layers.source import Source

__all__ = [
    "PlacedGraph",
    "Snapper",
    "Strategy",
    "attach_layer",
    "nearest_places",
    "network_from_layer",
    "to_networkx",
]


def network_from_layer(roads: QgsVectorLayer, **options: Any) -> Network:
    """Build a network. The options are the fields of `RoadOptions`, such as ``direction_field``."""
    return read_network(_source("ROADS", roads), RoadOptions(**options), print)


def attach_layer(snapper: Snapper, layer: QgsVectorLayer) -> tuple[Ints, Ints]:
    """Return a layer's feature ids, and the spot on the network where each feature attaches."""
    points, _ = read_points(_source(layer.name(), layer), None, [], SILENT)
    return points.fids, snapper.attach(points.space)[0]


def _source(name: str, layer: QgsVectorLayer) -> Source:
    return Source(name, layer, QgsProject.instance().transformContext())
