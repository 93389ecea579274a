"""Cutting a network's links in two, and taking links out."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Bools, Ints, Nodes, Spots, count_up, offsets
from .network import Network
from .spots import LINK_GAP


def cut_at(network: Network, spots: Spots) -> Network:
    """Make junctions of sorted, inner spots. Each moves all later spots up by `LINK_GAP`."""
    link, junction = network.link_at(spots), network.junction_count + count_up(len(spots))
    start, end = np.insert(network.start, link + 1, spots), np.insert(network.end, link, spots)
    old = np.insert(count_up(len(network.tail)), link, link)
    piece, vertex, first = network.vertices_of(start, end)
    xy, space, chainage = network.xy[vertex], network.space[vertex], network.chainage[vertex]
    second = link + 1 + count_up(len(spots))  # the piece that starts at each cut
    for ends in (first[second] - 1, first[second]):
        xy[ends], chainage[ends] = network.xy_at(spots), spots
        space[ends] = network.frame.to_space(xy[ends])
    return replace(
        network,
        xy=xy,
        space=space,
        chainage=chainage + LINK_GAP * (piece - old[piece]),
        road=network.road[vertex],
        first=first,
        tail=np.insert(network.tail, link + 1, junction),
        head=np.insert(network.head, link, junction),
        forward=network.forward[old],
        backward=network.backward[old],
        was_fragment=network.is_fragment[old],
    )


def keep_links(network: Network, links: Bools) -> Network:
    """Keep the marked links, at the spots that they have."""
    counts = np.diff(network.first)
    kept = np.repeat(links, counts)
    tail, head = number_junctions(network.tail[links], network.head[links])
    return replace(
        network,
        xy=network.xy[kept],
        space=network.space[kept],
        chainage=network.chainage[kept],
        road=network.road[kept],
        first=offsets(counts[links]),
        tail=tail,
        head=head,
        forward=network.forward[links],
        backward=network.backward[links],
        was_fragment=network.is_fragment[links],
    )


def number_junctions(tail: Ints, head: Ints) -> tuple[Nodes, Nodes]:
    """Renumber the ends of links from 0, in the order that they have."""
    number = np.cumsum(np.bincount(np.concatenate([tail, head])) > 0, dtype=np.int64) - 1
    return number[tail], number[head]
