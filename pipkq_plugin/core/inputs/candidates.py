"""Where a new place could go: the analyst's own candidates, or else junctions."""

from __future__ import annotations

from .. import limits
from ..arrays import Spots, count_up, sorted_set
from ..network.network import NOWHERE
from ..planning.junctions import offer_junctions
from ..progress import Progress
from ..runs.parameters import Field, Integer, Layer, Parameters, Shape
from ..runs.request import Request
from ..table import integers
from .coordinates import Coordinates
from .demand import Demand
from .points import LeftOut, Points, attach_points, id_order, read_points
from .roads import RoadNetwork

MOST_PAIRS = 300_000_000  # of origins and candidates; two copies of their costs then take 2.4 GB
JUNCTIONS = 2_000  # across a city, these lie a few hundred metres apart
JUNCTIONS_A_SITE = 4  # so that many sites still leave a choice

XY = Coordinates.of("CANDIDATES", "CANDIDATE_", "Candidates'")
CANDIDATES = Layer(
    "CANDIDATES",
    "Candidate sites",
    f"Points or polygons where a place could open. Without them the junctions are offered; of "
    f"more than {JUNCTIONS:,}, that many spread over where the people live.",
    shapes=(Shape.POINT, Shape.POLYGON, Shape.NONE),
    optional=True,
    most_rows=lambda: limits.PLACES,
    is_published=True,
    locate=XY.locate_public,
)
CANDIDATE_ID = Field(
    "CANDIDATE_ID",
    "Candidate id",
    "A unique field. The feature id is used without it.",
    of="CANDIDATES",
    advanced=True,
)
PARAMETERS: Parameters = (CANDIDATES, CANDIDATE_ID, *XY.parameters)
COUNT = Integer(
    "COUNT",
    "Number of new places",
    "The existing places stay open, and are not counted.",
    default=1,
    least=1,
    most=limits.K,
)


def load_candidates(
    request: Request, roads: RoadNetwork, demand: Demand, left_out: LeftOut, progress: Progress
) -> tuple[Points, Spots]:
    """Return at least COUNT candidates that are on the roads, in the order of their ids."""
    counted = (demand.spots != NOWHERE) & (demand.people > 0)
    homes, count = len(sorted_set(demand.spots[counted])), request[COUNT]
    if request.has(CANDIDATES):
        points = read_points(request[CANDIDATES], request[CANDIDATE_ID])
        points = points.take(id_order(points, CANDIDATE_ID))
        spots, _ = attach_points(roads.snapper, points, left_out, progress)
        points, spots = points.take(spots != NOWHERE), spots[spots != NOWHERE]
        offered = "CANDIDATES within POINT_TOLERANCE of a road"
    else:
        most = max(min(JUNCTIONS, MOST_PAIRS // homes), JUNCTIONS_A_SITE * count)
        network, space = roads.network, demand.points.space[counted]
        spots = offer_junctions(network, space, demand.people[counted], most)
        rows, xy = count_up(len(spots)), network.xy_at(spots)
        ids = integers("id", rows + 1)
        points = Points(CANDIDATES.id, roads.crs, ids, rows, xy, network.space_at(spots))
        offered = "junctions to choose from"
        progress.info(f"There are no CANDIDATES, so {len(spots):,} junctions are offered.")
    if count > len(spots):
        raise COUNT.error(f"{count:,} is more than the {len(spots):,} {offered}.")
    way_out = "Use fewer CANDIDATES, or add ORIGINS up by block and give WEIGHT_FIELD."
    limits.check(homes * len(spots), MOST_PAIRS, "pairs of origins and candidates", way_out)
    return points, spots
