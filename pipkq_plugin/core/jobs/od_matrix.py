"""pipkq:odmatrix: the cost from every origin to every place."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np

from .. import limits
from ..arrays import count_up
from ..inputs import origins, places, roads
from ..inputs.breaks import doubt_unit
from ..inputs.points import Points, attach_points
from ..inputs.trips import MAX_COST, max_cost
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..outputs.access import costs
from ..outputs.unmatched import UNMATCHED, unmatched_maker
from ..planning.access import Assignment
from ..planning.pairs import Pairs, all_pairs, guess_near_pairs, near_pairs
from ..progress import Progress
from ..runs.job import Job
from ..runs.outputs import LayerOutput, Look, Results
from ..runs.parameters import Shape
from ..runs.request import Request
from ..table import Table

MOST_ROWS = 100_000_000

OUTPUT = LayerOutput(
    "OUTPUT",
    "Cost matrix",
    "A row for each origin and place. The cost is null where there is no way. With MAX_COST, only "
    "the pairs within it have a row.",
    shape=Shape.NONE,
    columns="origin_id, poi_id, cost",
)


def check(request: Request) -> None:
    """Refuse too many rows at once, where their number is known."""
    homes, pois = (request.header(each).row_count for each in (origins.ORIGINS, places.POIS))
    if max_cost(request) == np.inf:
        _check_rows(max(homes, 0) * max(pois, 0))


def run(request: Request, progress: Progress) -> Results:
    """Attach the points. The searches run while OUTPUT is written, a batch at a time."""
    network = roads.load_network(request, progress.part(0, 0.5))
    left_out = network.left_out(progress)
    snapper, limit = network.snapper, max_cost(request)
    doubt_unit(MAX_COST, limit, network.words, progress)
    pois, poi_spots, _ = places.load_places(request, snapper, left_out, progress.part(0.5, 0.7))
    homes = origins.read_origins(request)
    home_spots, _ = attach_points(snapper, homes, left_out, progress.part(0.7, 0.9))

    placed = PlacedGraph.build(network.network, poi_spots, home_spots)
    trips = placed.graph, placed.origin_node, placed.place_node
    count = len(homes) * len(poi_spots)
    is_sparse = count > MOST_ROWS and limit < np.inf
    _check_rows(guess_near_pairs(*trips, limit, progress.part(0.9, 1)) if is_sparse else count)
    nearest = Assignment.to_nearest(*trips).cost
    unserved = (np.isinf(nearest) | (nearest > limit)) & (home_spots != NOWHERE)
    left_out.add(homes.take(unserved), "no place in reach")

    def output(part: Progress) -> Iterator[Table]:
        pairs = near_pairs(*trips, limit, part) if is_sparse else all_pairs(*trips, part)
        if is_sparse or not count:  # there may be no batch, and the fields are still needed
            pairs = chain(pairs, [(count_up(0), count_up(0), np.empty(0))])
        return _tables(pairs, homes, pois.points, limit)

    makers = {OUTPUT.id: output, **unmatched_maker(left_out, network.crs)}
    return Results(makers, Look(cost=network.cost))


def _tables(pairs: Iterator[Pairs], homes: Points, pois: Points, limit: float) -> Iterator[Table]:
    rows = 0
    for origin, place, cost in pairs:
        kept = slice(None) if limit == np.inf else cost <= limit
        columns = [
            homes.id_column("origin_id", origin[kept]),
            pois.id_column("poi_id", place[kept]),
            costs("cost", cost[kept]),
        ]
        rows += len(columns[0].values)
        _check_rows(rows)
        yield Table(columns)


def _check_rows(count: int) -> None:
    limits.check(count, MOST_ROWS, "rows of OUTPUT", "Set a lower MAX_COST, or split ORIGINS.")


JOB = Job(
    id="odmatrix",
    group="planning",
    title="Cost matrix (origins to places)",
    tags="od matrix,origin destination,distance matrix,travel time,network,many to many",
    help=(
        "Finds the cost by road from every origin to every place, as a table.",
        f"The table is written as it is worked out, and may have {MOST_ROWS:,} rows. The steps "
        "to and from the road are not part of the cost.",
        "There is no noise, so the output is as confidential as the origins.",
    ),
    parameters=(*roads.PARAMETERS, *origins.PARAMETERS, *places.PARAMETERS, MAX_COST),
    outputs=(OUTPUT, UNMATCHED),
    check=check,
    run=run,
)
