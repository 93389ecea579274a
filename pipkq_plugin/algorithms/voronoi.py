"""pipkq:voronoi."""

from __future__ import annotations

import numpy as np

from ..assets import tr
from ..core.network.network import NOWHERE
from ..core.network.places import PlacedGraph
from ..core.network.voronoi import Voronoi
from ..layers import products
from . import parameters
from .base import Algorithm, Definition
from .inputs import Inputs
from .options import max_cost
from .outputs import voronoi_layers
from .run import Run


class NetworkVoronoi(Algorithm):
    """The network Voronoi diagram."""

    ID, GROUP = "voronoi", "network"

    def displayName(self) -> str:
        return tr("Network Voronoi diagram")

    def keywords(self) -> str:
        return tr("voronoi,thiessen,catchment,service area,allocation,network,territory")

    def paragraphs(self) -> list[str]:
        return [
            tr(
                "Gives every stretch of road to the place that is cheapest to reach from it, as "
                "lines and, if you like, as areas."
            ),
            tr(
                "Roads are cut at the exact point of equal cost, and where the greatest cost is "
                "passed. Of several places on one spot, the lowest id gets the roads."
            ),
        ]

    def definitions(self) -> list[Definition]:
        return [
            *parameters.network(),
            *parameters.places(),
            parameters.max_cost(),
            parameters.travel(),
            *parameters.outputs("VORONOI", "VORONOI_AREAS", "UNMATCHED"),
        ]

    def execute(self, run: Run) -> None:
        before_writing = 0.15 if run.wants("VORONOI_AREAS") else 0.65
        inputs, progress = Inputs(run), run.progress.part(0, before_writing)
        fields, crs = inputs.place_fields(), inputs.crs
        snapper, places, spots = inputs.roads_and_places(fields, progress.part(0, 0.9))

        progress.part(0.9, 1, tr("Searching"))
        placed = PlacedGraph.build(snapper.network, spots, spots[:0])
        graph = placed.graph.reversed if run.choice("TRAVEL") == 1 else placed.graph
        voronoi = Voronoi.around(graph, placed.place_node)
        stretches = voronoi.stretches(max_cost(run))
        roadless = (spots != NOWHERE) & (np.bincount(stretches.owner, minlength=len(spots)) == 0)
        shadowed = voronoi.owner[placed.place_node] != np.arange(len(spots))
        inputs.leave_out(
            places.points.take(roadless & shadowed), "shares its spot with a place of lower id"
        )
        inputs.leave_out(places.points.take(roadless & ~shadowed), "no road in reach")

        layers = voronoi_layers(snapper.network, lambda: stretches, places.points, crs)
        layers["UNMATCHED"] = lambda _: products.unmatched(inputs.left_out, crs)
        run.write(layers, run.progress.part(before_writing, 1))
