"""Networks for the engine's tests, without QGIS. Positions are metres from 0°N 0°E."""

import math

import numpy as np
import shapely

from pipkq_plugin.core.network.building import Turns, build_network
from pipkq_plugin.core.network.earth import Frame
from pipkq_plugin.core.network.nearest import nearest_places
from pipkq_plugin.core.network.places import PlacedGraph
from pipkq_plugin.core.network.segments import Roads
from pipkq_plugin.core.network.snapping import Snapper

METRES_A_DEGREE = np.array([111_319.490793, 110_574.275822])


def to_degrees(xy):
    return xy / METRES_A_DEGREE


def to_metres(lonlat):
    return lonlat * METRES_A_DEGREE


METRES = Frame(to_degrees, to_metres, 0)


def roads_of(lines, forward=1.0, backward=1.0, whole=False, frame=METRES, **more):
    part = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    forward, backward = (
        np.broadcast_to(way, len(lines)).astype(float) for way in (forward, backward)
    )
    xy = np.concatenate(lines).astype(float)
    return Roads(xy, part, part, forward, backward, whole, frame, **more)


def drawn(lines, forward=1.0, backward=1.0, whole=False, frame=METRES, **options):
    return build_network(roads_of(lines, forward, backward, whole, frame), **options)


def of_town(town, **options):
    cost = np.array([r.per_metre if r.whole is None else r.whole for r in town.roads], dtype=float)
    return drawn(
        [road.points for road in town.roads],
        np.where([road.forward for road in town.roads], cost, np.inf),
        np.where([road.backward for road in town.roads], cost, np.inf),
        town.strategy == 2,
        Frame(),
        **options,
    )


def grid(side, block=100):
    """Return each block of a square grid of streets as a line of its own."""
    start = np.argwhere(np.ones((side - 1, side))) * block
    east = np.stack([start, start + np.array([block, 0])], axis=1)
    return np.concatenate([east, east[..., ::-1]])


def attach(network, points, *limits):
    space = network.frame.to_space(np.array(points, dtype=float).reshape(-1, 2))
    return Snapper(network, *limits).attach(space)[0]


def place(network, places, origins=(), *limits):
    spots = (attach(network, points, *limits) for points in (places, origins))
    return PlacedGraph.build(network, *spots)


def trip(network, start, end, others=(), fragment_distance=100):
    """Return the cost of one trip, with `others` spliced in as origins too."""
    ranking = nearest_places(place(network, [end], [start, *others], 1000, fragment_distance), 1)
    return ranking.cost[0] if 0 in ranking.origin else math.inf


def turns(*lines, only=False):
    shapes = [shapely.LineString(line) if isinstance(line, list) else line for line in lines]
    return Turns(np.array(shapes, dtype=object), np.broadcast_to(only, len(lines)))


def shapes(*texts):
    return shapely.from_wkt(np.array(texts, dtype=object))
