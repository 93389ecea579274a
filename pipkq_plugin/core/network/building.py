"""Making one mode's network from a topology: costs, loose ends, barriers and turns."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Geometries, Spots, sorted_set
from ..errors import PipkqError
from ..progress import SILENT, Progress
from .barriers import find_closures
from .cutting import cut_at, keep_links
from .lanes import Walk, lay_lanes
from .links import string_links
from .loose_ends import join_loose_ends
from .matching import Matcher
from .network import Network
from .segments import Costs, Roads, open_segments
from .spots import LINK_GAP
from .topology import Topology
from .turns import Turns, find_walks, find_waypoints

__all__ = ["Costs", "Roads", "Turns", "build_network", "network_for"]


def build_network(
    roads: Roads,
    tolerance: float = 0.0,
    progress: Progress = SILENT,
    *,
    turns: Turns | None = None,
    barriers: Geometries | None = None,
) -> Network:
    """Find the topology of roads as read, and go on as `network_for`."""
    topology = Topology.of(roads.xy, roads.part, roads.road, roads.frame)
    costs = Costs(
        roads.forward, roads.backward, roads.whole_cost, roads.junction_delay, roads.no_stopping
    )
    part = progress.part(0.3, 1)
    return network_for(topology, costs, tolerance, part, turns=turns, barriers=barriers)


def network_for(
    topology: Topology,
    costs: Costs,
    tolerance: float = 0.0,
    progress: Progress = SILENT,
    *,
    turns: Turns | None = None,
    barriers: Geometries | None = None,
) -> Network:
    """Return the network of the roads that are open under `costs`.

    Parameters
    ----------
    tolerance
        Metres within which vertices join each other, and dead ends join lines.
    turns, barriers
        In the roads' coordinates. Barriers are points, lines or polygons. The rows that match no
        road are in the network's `unmatched_turns` and `unmatched_barriers`.
    """
    segments, skipped = open_segments(topology, costs, tolerance)
    progress.at(0.2)
    segments = join_loose_ends(segments, tolerance, whole_cost=costs.whole)
    if not len(segments.tail):
        raise PipkqError("ROADS: the layer holds no line longer than TOLERANCE.")
    progress.at(0.4)
    network = string_links(segments.with_delay(costs.junction_delay))
    network = replace(network, skipped=skipped, no_stopping=costs.no_stopping)
    nothing = np.empty(0, dtype=object)
    turns = turns or Turns(nothing, np.empty(0, dtype=bool))
    barriers = nothing if barriers is None else barriers
    if not (len(turns.lines) or len(barriers)):
        return network
    matcher = Matcher(network, topology.take(~costs.is_open[topology.road]), tolerance)
    return _restrict(matcher, turns, barriers, progress.part(0.7, 1))


def _restrict(matcher: Matcher, turns: Turns, barriers: Geometries, progress: Progress) -> Network:
    """Take out what barriers close, and lay lanes. Turns are matched before any road is gone."""
    closures = find_closures(matcher, barriers, progress.part(0, 0.4))
    waypoints = find_waypoints(matcher, turns.lines)
    whole = matcher.network
    cuts = sorted_set(np.concatenate([closures.start, closures.end, waypoints.cuts]))
    cuts = cuts[whole.is_inner(cuts)]
    network = cut_at(whole, cuts)

    def moved(spots: Spots) -> Spots:
        return spots + LINK_GAP * np.searchsorted(cuts, spots)

    walks: dict[int, Walk] = {}
    unmatched = waypoints.unmatched
    if len(waypoints.spot):
        waypoints = replace(waypoints, spot=moved(waypoints.spot))
        walks, unmatched = find_walks(network, waypoints, progress.part(0.5, 0.9))
    is_closed = closures.cover(np.sort(np.concatenate([whole.start, cuts])))
    if is_closed.all():
        raise PipkqError("BARRIERS: they close every road.")
    network = replace(
        keep_links(network, ~is_closed),
        unmatched_turns=unmatched,
        unmatched_barriers=closures.unmatched,
    )
    if not walks:
        return network
    # Closed links are numbered after all the open ones.
    link = np.argsort(np.argsort(is_closed, kind="stable")).tolist()
    walks = {
        row: tuple(2 * link[way // 2] + way % 2 for way in walk) for row, walk in walks.items()
    }
    lanes = lay_lanes(
        np.column_stack([network.tail, network.head]).ravel(),
        network.is_open_way(),
        bans=[walk for row, walk in walks.items() if not turns.only[row]],
        musts=[walk for row, walk in walks.items() if turns.only[row]],
    )
    return replace(network, lanes=lanes)
