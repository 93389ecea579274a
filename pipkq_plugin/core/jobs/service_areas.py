"""pipkq:serviceareas: bands of travel cost round places."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..inputs import places, roads
from ..inputs.breaks import BREAKS, read_breaks
from ..inputs.trips import TRAVEL, starts_at_place
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..network.voronoi import NOBODY
from ..outputs.service_areas import AREAS, LINES, band_tables
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..planning.bands import Reach
from ..planning.contours import Contours
from ..planning.mesh import Mesh
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import Look, Results
from ..runs.parameters import Flag
from ..runs.request import Request
from ..table import Table

MERGE = Flag(
    "MERGE",
    "Merge the places' bands",
    "Gives one set of bands, by the cost of the nearest place. Otherwise each place has its own, "
    "and they may overlap.",
)


def run(request: Request, progress: Progress) -> Results:
    """Attach the places. The bands are drawn while they are written."""
    network = roads.load_network(request, progress.part(0, 0.7))
    left_out = network.left_out(progress)
    breaks, crs = read_breaks(request, network.words, progress), network.crs
    pois, spots, _ = places.load_places(request, network.snapper, left_out, progress.part(0.7, 0.9))

    placed = PlacedGraph.build(network.network, spots, spots[:0])
    # Searches start at the places, so trips to them run against the arrows.
    graph = placed.graph if starts_at_place(request) else placed.graph.reversed
    present = np.flatnonzero(spots != NOWHERE)
    starts = placed.place_node[present]
    merged = Reach.of_all(graph, starts, breaks[-1])

    def reaches(part: Progress) -> Iterator[tuple[int, Reach]]:
        if request[MERGE]:
            return iter([(NOBODY, merged)])
        each = Reach.of_each(graph, starts, breaks[-1], part)
        return ((int(present[row]), reach) for row, reach in each)

    def areas(part: Progress) -> Iterator[Table]:
        contours = Contours(Mesh.around(merged, breaks, part.part(0, 0.6, "Drawing")), breaks)
        return band_tables(reaches(part.part(0.6, 1)), contours.polygons, breaks, pois.points, crs)

    def lines(part: Progress) -> Iterator[Table]:
        return band_tables(reaches(part), lambda each: each.lines(breaks), breaks, pois.points, crs)

    makers = {AREAS.id: areas, LINES.id: lines, **unmatched_maker(left_out, crs)}
    facts = {"breaks": breaks.tolist(), "words": network.words}
    return Results(makers, Look(cost=network.cost, facts=facts))


JOB = Job(
    id="serviceareas",
    group="planning",
    title="Service areas (bands of travel cost)",
    tags="service area,isochrone,isodistance,catchment,drive time,walk time,network,bands",
    help=(
        "Draws who is within 5, 10 and 15 minutes of each place, or within any other costs, as "
        "areas and, if you like, as roads.",
        "The roads are cut exactly at each break. An area holds the roads of its band and the "
        "land near them, and leaves out roads that are close by but beyond reach. The bands of "
        "one place are rings, which do not overlap.",
    ),
    parameters=(*roads.PARAMETERS, *places.PARAMETERS, BREAKS, MERGE, TRAVEL),
    outputs=(AREAS, LINES, UNMATCHED),
    run=run,
)
