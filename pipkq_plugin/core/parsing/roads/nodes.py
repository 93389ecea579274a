"""Bollards, locked gates and traffic lights, which OpenStreetMap maps as nodes of a road."""

from __future__ import annotations

import numpy as np

from ...arrays import Bools, Floats, Ints, expand, norms, run_starts
from ...network.earth import lonlat_to_space
from . import osm_rules
from .profiles import PROFILES, Mode
from .tags import Columns, distinct_tags

# How far each road stops short of a gate, in metres: too little to change a cost that matters,
# and enough that the two ends are not taken for loose ends and joined again.
SHORT_OF_GATE = 0.05
_OSM_GRID = 1e7  # OpenStreetMap stores degrees to seven decimals.


def judge_nodes(columns: Columns, count: int, mode: Mode) -> tuple[Bools, Floats]:
    """Say from their tags which nodes a mode cannot pass, and the seconds that it loses at each."""
    sets, kind = distinct_tags(columns, osm_rules.KEYS, count)
    profile = PROFILES[mode]
    stops = np.array([osm_rules.stops(tags, profile) for tags in sets], dtype=bool)
    seconds = np.array([profile.sign_seconds.get(tags.get("highway", ""), 0.0) for tags in sets])
    return stops[kind], seconds[kind].astype(float)


def waits_at_vertices(lonlat: Floats, part: Ints, nodes: Floats, seconds: Floats) -> Floats:
    """Return the seconds lost at each vertex, given (nodes, 2) degrees and the wait at each.

    A line's end takes half, as the line that carries on from there takes the other half.
    """
    if not len(nodes):
        return np.zeros(len(lonlat))
    keys, first = np.unique(_node_key(nodes), return_index=True)
    vertex_keys = _node_key(lonlat)
    at = np.minimum(np.searchsorted(keys, vertex_keys), len(keys) - 1)
    starts = run_starts(part)
    share = np.where(starts | np.roll(starts, -1), 0.5, 1.0)
    return np.where(keys[at] == vertex_keys, seconds[first[at]] * share, 0.0)


def cut_at_gates(lonlat: Floats, part: Ints, gates: Floats) -> tuple[Floats, Ints, Ints]:
    """Break lines at each vertex that is a gate, leaving a small gap.

    Takes (vertices, 2) degrees, each vertex's part, and (gates, 2) degrees. Returns the new
    vertices, their new parts, and the old vertex that each came from.
    """
    is_gate = is_among(lonlat, gates)
    starts = run_starts(part)
    ends = np.roll(starts, -1)
    # A gate inside a line becomes two vertices: the end of one part and the start of the next.
    old, copy = expand(1 + (is_gate & ~starts & ~ends).astype(np.int64))
    leaves = starts[old] | (copy == 1)
    moved = np.flatnonzero(is_gate[old] & ~(starts & ends)[old])
    here, towards = lonlat[old[moved]], lonlat[old[moved] + np.where(leaves[moved], 1, -1)]
    metres = norms(lonlat_to_space(towards) - lonlat_to_space(here))
    share = SHORT_OF_GATE / np.maximum(metres, 3 * SHORT_OF_GATE)
    cut = lonlat[old]
    cut[moved] += (towards - here) * share[:, None]
    return cut, np.cumsum(leaves, dtype=np.int64) - 1, old


def is_among(lonlat: Floats, nodes: Floats) -> Bools:
    """Mark the vertices that are one of the nodes. Both are rows of degrees."""
    return np.isin(_node_key(lonlat), _node_key(nodes))


def _node_key(lonlat: Floats) -> Ints:
    lon, lat = np.rint(lonlat.T * _OSM_GRID).astype(np.int64)
    return lon * 2**31 + lat
