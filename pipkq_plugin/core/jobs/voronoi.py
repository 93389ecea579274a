"""pipkq:voronoi: the network Voronoi diagram."""

from __future__ import annotations

import numpy as np

from ..inputs import places, roads
from ..inputs.trips import MAX_COST, TRAVEL, max_cost, starts_at_place
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..network.voronoi import Stretches, Voronoi
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..outputs.voronoi import VORONOI, VORONOI_AREAS, Partition, voronoi_makers
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Look, Results
from ..runs.request import Request


def run(request: Request, progress: Progress) -> Results:
    """Share the roads out among the places."""
    network = roads.load_network(request, progress.part(0, 0.6))
    left_out = network.left_out(progress)
    pois, spots, _ = places.load_places(request, network.snapper, left_out, progress.part(0.6, 0.8))

    def search() -> tuple[PlacedGraph, Voronoi, Stretches]:
        placed = PlacedGraph.build(network.network, spots, spots[:0])
        graph = placed.graph.reversed if starts_at_place(request) else placed.graph
        voronoi = Voronoi.around(graph, placed.place_node, progress.muted)
        return placed, voronoi, voronoi.stretches(max_cost(request))

    placed, voronoi, stretches = progress.part(0.8, 1, "Searching").await_call(search)
    roadless = (spots != NOWHERE) & (np.bincount(stretches.owner, minlength=len(spots)) == 0)
    shadowed = voronoi.owner[placed.place_node] != np.arange(len(spots))
    left_out.add(pois.points.take(roadless & shadowed), "shares its spot with a place of lower id")
    left_out.add(pois.points.take(roadless & ~shadowed), "no road in reach")

    makers = voronoi_makers(network, Partition(network.network, lambda: stretches), pois.points)
    return Results(makers | unmatched_maker(left_out, network.crs), Look(cost=network.cost))


JOB = Job(
    id="voronoi",
    group="network",
    title="Network Voronoi diagram",
    tags="voronoi,thiessen,catchment,service area,allocation,network,territory",
    help=(
        "Gives every stretch of road to the place that is cheapest to reach from it, as lines "
        "and, if you like, as areas.",
        "Roads are cut at the exact point of equal cost, and where the greatest cost is passed. "
        "Of several places on one spot, the lowest id gets the roads.",
    ),
    parameters=(*roads.PARAMETERS, *places.PARAMETERS, MAX_COST, TRAVEL),
    outputs=(VORONOI, VORONOI_AREAS, UNMATCHED),
    run=run,
)
