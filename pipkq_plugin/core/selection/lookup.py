"""Each priority's best places from any points, on the tastes of the nearest group that has it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from .. import limits
from ..arrays import Floats, Ints, Rows, Space, Spots
from ..grouping.groups import Groups
from ..network.graph import Graph
from ..network.network import NOWHERE
from ..network.places import PlacedGraph
from ..network.snapping import Snapper
from ..network.voronoi import NOBODY, Voronoi
from ..progress import SILENT, Progress
from .select import Selection, SelectionOptions, select_places


@dataclass(frozen=True)
class Lookup:
    """One question for each origin on the network and each key preference, and their answers.

    `origin` and `group` have a row a question, ordered by origin and then by the key's name. The
    origins of `selection` are questions.
    """

    origin: Rows
    group: Rows
    selection: Selection


def look_up_places(
    snapper: Snapper,
    place_spots: Spots,
    criteria: Mapping[str, Floats],
    groups: Groups,
    centres: Space,
    origin_spots: Spots,
    options: SelectionOptions,
    progress: Progress = SILENT,
) -> Lookup:
    """Answer stage 3 from each origin, as a group of radius 0 with a nearby group's tastes."""
    network, origins = snapper.network, np.flatnonzero(origin_spots != NOWHERE)
    names, keys = np.unique([chain[0] for chain in groups.chains], return_inverse=True)
    most_rows = len(origins) * len(names) * min(options.k, len(place_spots))
    limits.check(most_rows, limits.ROWS, "rows of OUTPUT", "Lower K, or use fewer origins.")
    nearest = _nearest_groups(snapper, centres, keys, origin_spots[origins], progress.part(0, 0.2))
    origin, group = np.repeat(origins, len(names)), nearest.ravel()
    placed = PlacedGraph.build(network, place_spots, origin_spots[origin])
    asked, radius, part = groups.take(group), np.zeros(len(group)), progress.part(0.2, 1)
    selection = select_places(placed, criteria, radius, asked.chains, options, part, asked.weights)
    return Lookup(origin, group, selection)


def _nearest_groups(
    snapper: Snapper, centres: Space, keys: Ints, spots: Spots, progress: Progress
) -> Rows:
    """Return (spots, keys): the nearest group by road or, where no road leads to one, by air."""
    network, count = snapper.network, int(keys.max(initial=-1)) + 1
    centre_spots, _ = snapper.attach(centres)
    on_road = centre_spots != NOWHERE
    graph = Graph.through(network, centre_spots[on_road]).in_metres
    nodes = np.where(on_road, graph.node_at(centre_spots), NOWHERE)
    nearest = np.empty((len(spots), count), dtype=np.int64)
    for key in range(count):
        progress.at(key / count)
        owner, _ = Voronoi.around(graph, np.where(keys == key, nodes, NOWHERE)).at(spots)
        own, cut_off = np.flatnonzero(keys == key), owner == NOBODY
        owner[cut_off] = own[cKDTree(centres[own]).query(network.space_at(spots[cut_off]))[1]]
        nearest[:, key] = owner
    return nearest
