"""Likely faults in a road network, each marked at one spot."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints, components, least_by, sum_by
from ..progress import Progress
from .costs import pair_costs
from .graph import Graph
from .network import Network
from .spots import MICRONS

BEHIND = 4.0  # a gap is a near miss if the way round is this many times the search distance


@dataclass(frozen=True)
class Faults:
    """Spots, each with a measure in metres."""

    spot: Ints
    metres: Floats


def detached_fragments(network: Network) -> Faults:
    """Mark each group of roads that is too small to count and touches no other, with its length."""
    return _mark(network, _is_detached(network))


def one_way_traps(network: Network) -> Faults:
    """Mark roads that touch the rest but cannot be both entered and left, with their length."""
    return _mark(network, network.is_fragment & ~_is_detached(network))


def near_misses(network: Network, distance: float, progress: Progress) -> Faults:
    """Mark dead ends within `distance` metres of a road that is a long way round, with the gap."""
    ends = network.junction_spot[network.degrees() == 1]
    if not len(ends):
        return Faults(ends, np.empty(0))
    end, spot, gap = network.index_of().within(network.space_at(ends), distance)
    spot = network.settle(spot)
    graph = Graph.through(network, spot).in_metres
    way_round = pair_costs(
        graph, graph.node_at(ends[end]), graph.node_at(spot), BEHIND * distance, progress
    )
    missed = np.flatnonzero(np.isinf(way_round))
    closest = missed[least_by(end[missed], gap[missed])]
    return Faults(ends[end[closest]], gap[closest])


def _is_detached(network: Network) -> Bools:
    """Mark the links of components that hold only fragments, unless they are all there is."""
    length = sum_by(network.component, network.end - network.start, network.junction_count)
    sound = np.bincount(network.component, ~network.is_fragment, network.junction_count) > 0
    return (~sound & (length < length.max()))[network.component]


def _mark(network: Network, chosen: Bools) -> Faults:
    tail, start, end = network.tail[chosen], network.start[chosen], network.end[chosen]
    label = components(network.junction_count, tail, network.head[chosen])[tail]
    longest = least_by(label, start - end)
    length = sum_by(label, end - start, network.junction_count)[label[longest]]
    return Faults((start[longest] + end[longest]) // 2, length / MICRONS)
