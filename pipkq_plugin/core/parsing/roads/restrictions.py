"""The turn restrictions of an OpenStreetMap file, as lines that TURNS takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module

import numpy as np

from ...arrays import Floats, norms
from ...errors import PipkqError
from ...network.earth import lonlat_to_space
from .profiles import PROFILES, Mode

# A way as its nodes in order: each one's id, and its longitude and latitude or None if clipped off.
Node = tuple[int, tuple[float, float] | None]
Way = Sequence[Node]

ARM_METRES = 15.0  # how far a turn's line runs along the entering and the leaving road, at most


@dataclass(frozen=True)
class Restriction:
    """One banned or compulsory turn.

    `lonlat` is its line, (vertices, 2). If that is None, `fault` says why it cannot be drawn.
    """

    osm_id: int
    rule: str
    lonlat: Floats | None = None
    fault: str = ""

    @property
    def only(self) -> bool:
        """Whether this is the only turn allowed from its road."""
        return self.rule.startswith("only_")


def read_restrictions(path: str, mode: Mode) -> list[Restriction]:
    """Read the restrictions that bind a mode, but not `:conditional` ones, in the file's order."""
    try:
        osmium = import_module("osmium")
    except ImportError:
        raise PipkqError(
            "TURNS_FOUND: reading turn restrictions needs pyosmium. With QGIS's own Python, run "
            "python -m pip install osmium and restart QGIS."
        ) from None

    relations = []
    try:
        for relation in osmium.FileProcessor(path, osmium.osm.RELATION):
            if rule := binding_rule(dict(relation.tags), mode):
                members = [(each.role, each.type, each.ref) for each in relation.members]
                relations.append((relation.id, rule, members))
        wanted = {ref for *_, members in relations for _, kind, ref in members if kind == "w"}
        reader = osmium.FileProcessor(path, osmium.osm.NODE | osmium.osm.WAY).with_locations()
        reader.with_filter(osmium.filter.EntityFilter(osmium.osm.WAY))
        if all(ref > 0 for ref in wanted):  # An editor's unsaved ways have ids that it refuses.
            reader.with_filter(osmium.filter.IdFilter(wanted))
        ways = {
            way.id: [(n.ref, (n.lon, n.lat) if n.location.valid() else None) for n in way.nodes]
            for way in reader
            if way.id in wanted
        }
    except RuntimeError as error:
        raise PipkqError(f"ROADS: the turn restrictions cannot be read ({error}).") from None
    return [each for relation in relations for each in draw_relation(*relation, ways)]


def binding_rule(tags: Mapping[str, str], mode: Mode) -> str:
    """Return the rule, such as ``no_left_turn``, that a relation lays on a mode; else nothing."""
    kind, _, vehicle = tags.get("type", "").partition(":")
    keys = PROFILES[mode].access_keys[:-1]
    exempt = {word.strip() for word in tags.get("except", "").split(";")}
    if kind != "restriction" or vehicle not in ("", *keys) or not exempt.isdisjoint(keys):
        return ""
    spellings = [f"restriction:{key}" for key in keys]
    if mode is not Mode.WALK or vehicle:
        spellings.append("restriction")
    rule = next((tags[key] for key in spellings if key in tags), "")
    return rule if rule.startswith(("no_", "only_")) and not rule.endswith("_on_red") else ""


def draw_relation(
    osm_id: int, rule: str, members: list[tuple[str, str, int]], ways: Mapping[int, Way]
) -> list[Restriction]:
    """Draw a turn for each pair of `from` and `to` ways. Members are (role, "n" or "w", id)."""
    named = {
        wanted: [ways.get(ref) for role, kind, ref in members if (role, kind) == (wanted, "w")]
        for wanted in ("from", "via", "to")
    }
    via_nodes = [ref for role, kind, ref in members if (role, kind) == ("via", "n")]
    if not all(way for role in named.values() for way in role):
        return [Restriction(osm_id, rule, fault="one of its ways is not in the file")]
    starts, middles, ends = ([way for way in named[role] if way] for role in named)
    if not starts or not ends or not (via_nodes or middles):
        return [Restriction(osm_id, rule, fault="it lacks a from, via or to member")]
    lines = [_line(start, middles, via_nodes, end) for start in starts for end in ends]
    return [
        Restriction(osm_id, rule, line, "its ways do not meet end to end" * (line is None))
        for line in lines
    ]


def _line(start: Way, middles: list[Way], via_nodes: list[int], end: Way) -> Floats | None:
    """Return a point on `start`, every via node, and a point on `end`; None if they do not meet."""
    for entering in (start, start[::-1]):
        path = _through(entering[-1], middles)
        if path is None or (via_nodes and not middles and path[0][0] != via_nodes[0]):
            continue
        for leaving in (end, end[::-1]):
            if leaving[0][0] == path[-1][0] and min(len(start), len(end)) > 1:
                places = [place for _, place in (entering[-2], *path, leaving[1])]
                return None if None in places else _with_short_arms(np.array(places))
    return None


def _through(first: Node, middles: list[Way]) -> list[Node] | None:
    """Chain the via ways from a node, whatever their order and direction."""
    path, left = [first], list(middles)
    while left:
        way = next((way for way in left if path[-1][0] in (way[0][0], way[-1][0])), None)
        if way is None:
            return None
        left.remove(way)
        path += (way if way[0][0] == path[-1][0] else way[::-1])[1:]
    return path


def _with_short_arms(lonlat: Floats) -> Floats:
    """Pull both ends in along their segments, off the next vertex, which may be a junction too."""
    tips, joints = lonlat[[0, -1]], lonlat[[1, -2]]
    metres = norms(lonlat_to_space(tips) - lonlat_to_space(joints))
    share = ARM_METRES / np.maximum(metres, 2 * ARM_METRES)
    lonlat[[0, -1]] = joints + (tips - joints) * share[:, None]
    return lonlat
