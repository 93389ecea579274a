"""pipkq:nearest: the plain k nearest places."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from .. import limits
from ..inputs import origins, places, roads
from ..inputs.names import POI_NAME, name_columns
from ..inputs.points import attach_points
from ..inputs.trips import MAX_COST, TRAVEL, K, max_cost, starts_at_place
from ..network.nearest import nearest_places
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..outputs.routes import ROUTES, routes_table
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Look, Maker, Results
from ..runs.parameters import Shape
from ..runs.request import Request
from ..table import integers, point_table, reals

OUTPUT = LayerOutput(
    "OUTPUT",
    "Nearest places",
    "A point at the place for each origin and rank.",
    shape=Shape.POINT,
    columns="origin_id, rank, poi_id, cost, entry_m, exit_m, poi_name (if the places have names)",
    style="results",
)


def check(request: Request) -> None:
    """Refuse more rows than an output may have."""
    homes, pois = (request.header(each).row_count for each in (origins.ORIGINS, places.POIS))
    rows = max(homes, 0) * min(request[K], max(pois, 0))
    limits.check(rows, limits.ROWS, "rows of OUTPUT", "Lower K, or split ORIGINS.")


def run(request: Request, progress: Progress) -> Results:
    """Search from each origin."""
    network = roads.load_network(request, progress.part(0, 0.3))
    left_out = network.left_out(progress)
    snapper, crs, from_place = network.snapper, network.crs, starts_at_place(request)
    pois, poi_spots, exit_ = places.load_places(request, snapper, left_out, progress.part(0.3, 0.4))
    homes = origins.read_origins(request)
    home_spots, entry = attach_points(snapper, homes, left_out, progress.part(0.4, 0.55))

    roads.free_memory(request, network)

    part = progress.part(0.55, 1, "Searching")
    placed = part.muted.await_call(
        lambda: PlacedGraph.build(network.network, poi_spots, home_spots)
    )
    ranking = nearest_places(
        placed, request[K], max_cost(request), from_place=from_place, progress=part
    )
    served = np.bincount(ranking.origin, minlength=len(homes)) > 0
    left_out.add(homes.take(~served & (home_spots != NOWHERE)), "no place in reach")

    columns = [
        homes.id_column("origin_id", ranking.origin),
        integers("rank", ranking.rank),
        pois.points.id_column("poi_id", ranking.place),
        reals("cost", ranking.cost),
        reals("entry_m", entry.round(3)[ranking.origin]),
        reals("exit_m", exit_[ranking.place].round(3)),
        *name_columns(request, pois, ranking.place),
    ]
    makers: dict[str, Maker] = {
        OUTPUT.id: lambda _: point_table(columns, pois.points.xy_in(crs, ranking.place), crs),
        ROUTES.id: lambda part: routes_table(
            placed, ranking, columns, crs, part, from_place=from_place
        ),
    }
    return Results(makers | unmatched_maker(left_out, crs), Look(cost=network.cost))


JOB = Job(
    id="nearest",
    group="network",
    title="K nearest places by road",
    tags="knn,nearest,closest facility,network,shortest path,route,od matrix",
    help=(
        "Finds the k places that are cheapest to reach by road from each origin.",
        "Costs are metres on the ellipsoid, minutes or your own field, whatever the CRS. Points "
        "attach to the nearest spot on a road. The steps to and from the road are reported in "
        "entry_m and exit_m, and are not part of the cost.",
        "There is no noise, so the output is as confidential as the origins.",
    ),
    parameters=(
        *roads.PARAMETERS,
        *places.PARAMETERS,
        POI_NAME,
        *origins.PARAMETERS,
        K,
        MAX_COST,
        TRAVEL,
    ),
    outputs=(OUTPUT, replace(ROUTES, columns=OUTPUT.columns), UNMATCHED),
    check=check,
    run=run,
)
