"""From turns as they are drawn to walks along the network's links."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import cKDTree

from ..arrays import Bools, Geometries, Rows, Spots, norms, offsets, run_starts
from ..progress import Progress
from .costs import pair_costs
from .graph import Graph
from .lanes import Walk
from .matching import CLOSED_ROAD, NO_GEOMETRY, NO_ROAD, Matcher
from .network import Network
from .routes import walk_routes

ON_ROAD = 0.1  # metres; a middle vertex further off was drawn freehand, and means a junction
# Between two vertices of a turn, its road may be this many times as long, and some metres more.
WINDING, SLACK = 3.0, 20.0
ASTRAY = "does not follow the roads"
NO_JUNCTION = "does not pass over a junction"
WRONG_WAY = "runs against a one-way road"


@dataclass(frozen=True)
class Turns:
    """Lines from an entering road, over a junction, to a leaving road, in the roads' coordinates.

    Each turn is banned, or is the `only` one allowed.
    """

    lines: Geometries
    only: Bools


@dataclass(frozen=True)
class Waypoints:
    """The vertices of the turns that lie on roads, in order, and why the other turns do not.

    Attributes
    ----------
    is_via
        The vertex is a junction of three or more roads, and neither end of its turn.
    cuts
        The spots that must become junctions: the middles of turns that have no other.
    """

    turn: Rows
    spot: Spots
    is_via: Bools
    cuts: Spots
    unmatched: dict[int, str]


def find_waypoints(matcher: Matcher, lines: Geometries) -> Waypoints:
    """Put each vertex of each turn on its road."""
    network = matcher.network
    xy, turn = shapely.get_coordinates(lines, return_index=True)
    space = network.frame.to_space(xy)
    feet = matcher.feet(space)
    unmatched = dict.fromkeys(np.setdiff1d(np.arange(len(lines)), turn).tolist(), NO_GEOMETRY)
    unmatched.update(dict.fromkeys(turn[np.isinf(feet.gap)].tolist(), NO_ROAD))
    unmatched.update(dict.fromkeys(turn[feet.on_closed].tolist(), CLOSED_ROAD))

    is_middle = ~run_starts(turn) & ~np.roll(run_starts(turn), -1)
    nearest = np.flatnonzero(run_starts(feet.point) & ~np.isin(turn[feet.point], [*unmatched]))
    vertex, spot = feet.point[nearest], network.settle(feet.spot[nearest])
    turn, is_middle = turn[vertex], is_middle[vertex]

    junctions = network.junction_spot[network.degrees() > 2]
    if len(junctions):
        tree = cKDTree(network.space_at(junctions), balanced_tree=False, compact_nodes=False)
        gap, junction = tree.query(space[vertex], distance_upper_bound=matcher.reach)
        is_freehand = np.bincount(turn, feet.gap[vertex] > ON_ROAD)[turn] > 0
        pulled = is_middle & np.isfinite(gap) & (is_freehand | (gap <= ON_ROAD))
        spot[pulled] = junctions[junction[pulled]]
    is_via = is_middle & np.isin(spot, junctions)
    cuts = spot[is_middle & ~np.isin(turn, turn[is_via])]
    return Waypoints(turn, spot, is_via, cuts, unmatched)


def find_walks(
    network: Network, waypoints: Waypoints, progress: Progress
) -> tuple[dict[int, Walk], dict[int, str]]:
    """Return the ways that each turn takes, by row, and the reason for each turn that has none.

    A walk runs from the way into its first junction to the way out of its last, so it does not
    matter how far up and down the roads its line was drawn.
    """
    turn, unmatched = waypoints.turn, dict(waypoints.unmatched)
    graph = Graph.through(network, waypoints.spot).in_metres
    node, leg = graph.node_at(waypoints.spot), np.flatnonzero(turn[1:] == turn[:-1])
    straight = norms(graph.space_of(node[leg + 1]) - graph.space_of(node[leg]))
    longest = WINDING * straight + SLACK
    metres = pair_costs(graph, node[leg], node[leg + 1], longest.max(initial=0), progress)
    unmatched.update(dict.fromkeys(turn[leg[metres > longest]].tolist(), ASTRAY))
    leg, metres = leg[metres <= longest], metres[metres <= longest]

    steps = [np.empty((3, 0), dtype=np.int64)]
    for pairs, route, arc in walk_routes(graph, node[leg], node[leg + 1], metres, progress):
        backwards, edge = np.divmod(arc, len(graph.start))
        entry = np.where(backwards, graph.end[edge], graph.start[edge])
        way = 2 * graph.link[edge] + backwards
        steps.append(np.stack([leg[pairs[route]], way, ~network.is_inner(entry)]))
    after, way, from_junction = np.hstack(steps)
    order = np.argsort(after, kind="stable")
    # A loop leads into itself, so a way can also begin anew without changing.
    order = order[run_starts(turn[after[order]], way[order]) | (from_junction[order] > 0)]
    # The ways that begin before each waypoint, counted over all the turns.
    passed, ways = (
        offsets(np.bincount(after[order], minlength=len(turn))).tolist(),
        way[order].tolist(),
    )

    degree = network.degrees()[np.column_stack([network.tail, network.head]).ravel()]
    walks, is_open = {}, network.is_open_way()
    for first, last in pairwise([*np.flatnonzero(run_starts(turn)).tolist(), len(turn)]):
        row, inside = int(turn[first]), range(passed[first] + 1, passed[last])
        # Where no vertex was drawn on a junction, all those that the turn passes count.
        marks = [passed[n] for n in range(first, last) if waypoints.is_via[n]] or [
            *passed[first + 1 : last - 1],
            *(n for n in inside if degree[ways[n]] > 2),
        ]
        marks = [n for n in marks if n in inside]
        walk = tuple(ways[min(marks) - 1 : max(marks) + 1]) if marks else ()
        if fault := unmatched.get(row) or _fault(walk, is_open):
            unmatched[row] = fault
        else:
            walks[row] = walk
    return walks, dict(sorted(unmatched.items()))


def _fault(walk: Walk, is_open: Bools) -> str | None:
    if len(walk) < 2:
        return NO_JUNCTION
    if len(walk) > 2 and any(after == before ^ 1 for before, after in pairwise(walk)):
        return ASTRAY
    return None if all(is_open[way] for way in walk) else WRONG_WAY
