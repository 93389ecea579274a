"""Trips between ordinary streets of an OpenStreetMap file, costed by the plugin and by OSRM."""

import numpy as np
import shapely
from osgeo import ogr

from pipkq_plugin.core.network.earth import lonlat_to_space
from pipkq_plugin.core.parsing.roads.options import MODE_NAMES
from tests.support import opened, points, rows, run

MODES = {name: int(mode) for mode, name in MODE_NAMES.items()}
ORDINARY = "highway IN ('primary', 'secondary', 'tertiary', 'unclassified', 'residential')"
ON_THE_STREET = 0.5  # metres


def street_points(pbf, count, seed):
    """Return points drawn evenly by length along ordinary streets, tunnels aside."""
    with ogr.ExceptionMgr(useExceptions=True):
        file = ogr.Open(pbf)
        file.ExecuteSQL("SET interest_layers = lines")
        layer = file.GetLayer("lines")
        layer.SetAttributeFilter(ORDINARY)
        open_air = (each for each in layer if '"tunnel"' not in (each["other_tags"] or ""))
        lines = shapely.from_wkt([each.GetGeometryRef().ExportToWkt() for each in open_air])
    random, length = np.random.default_rng(seed), shapely.length(lines)
    chosen = random.choice(lines, count, p=length / length.sum())
    along = shapely.line_interpolate_point(chosen, random.random(count), normalized=True)
    return shapely.get_coordinates(along)


def within_reach(router, lonlat):
    """Keep the points that OSRM leaves in place, and can both reach and leave.

    The others lie on stubs and islands at the extract's edge, where the two would compare only
    their ways of moving a point to another road.
    """
    lonlat = lonlat[router.moves(lonlat) < ON_THE_STREET]
    found = np.isfinite(router.table(lonlat, lonlat)[0])
    return lonlat[(found.mean(axis=0) > 0.5) & (found.mean(axis=1) > 0.5)]


def nearest(origins, places, *outputs, **parameters):
    ends = {"ORIGINS": points(*origins, crs="EPSG:4326"), "POIS": points(*places, crs="EPSG:4326")}
    return run("nearest", *outputs, **ends, K=len(places), **parameters)


def our_table(origins, places, **parameters):
    """Return (origins, places) costs, infinite where there is no route."""
    found = nearest(origins, places, "OUTPUT", **parameters)["OUTPUT"]
    table = np.full((len(origins), len(places)), np.inf)
    for origin, place, cost in rows(found, "origin_id", "poi_id", "cost"):
        table[origin - 1, place - 1] = cost
    return table


def errors(ours, theirs):
    """Return each trip's relative error; NaN for a trip of no length, or one that OSRM lacks."""
    counts = np.isfinite(theirs) & (theirs > 0)
    return np.where(counts, ours / np.where(counts, theirs, 1) - 1, np.nan)


def shapes_of(layer):
    return shapely.from_wkb([f.geometry().asWkb().data() for f in opened(layer).getFeatures()])


class Explainer:
    """Finds why the two disagree on a trip, from the shorter of their routes."""

    def __init__(self, router, **parameters):
        self.router, self.parameters = router, parameters
        made = run("preparenetwork", "OUTPUT", "DROPPED", **parameters | {"TURNS": None})
        used = rows(made["OUTPUT"], "road_id", "class", "pushed", "direction")
        dropped = rows(made["DROPPED"], "road_id", "reason")
        self.ways = [(way, None, None, reason) for way, reason in dropped]
        self.ways += [
            (way, kind, direction, "pushed" * bool(p)) for way, kind, p, direction in used
        ]
        self.lines = np.concatenate([shapes_of(made["DROPPED"]), shapes_of(made["OUTPUT"])])
        self.index = shapely.STRtree(self.lines)

    def why(self, origin, place, ours, theirs):
        """Return a cause, and the OpenStreetMap way at which it arises."""
        for end in (origin, place):
            way, _, _, reason = self._way_at(end)
            if reason:
                return f"an end lies on a street closed to us ({reason})", way
        if ours < theirs:
            route = nearest([origin], [place], "ROUTES", **self.parameters)["ROUTES"]
            xy = shapely.get_coordinates(shapes_of(route))
        else:
            xy = self.router.route(origin, place)
            xy = xy[np.append(True, np.diff(xy, axis=0).any(axis=1))]
        steps = np.linalg.norm(np.diff(lonlat_to_space(xy), axis=0), axis=1)
        middles = np.vstack([((xy[1:] + xy[:-1]) / 2)[steps > 1], place])[-999:]
        # The cause lies where the other side's cost to points along the route first jumps.
        gap = self.router.table([origin], middles)[0][0]
        gap = gap - our_table([origin], middles, **self.parameters)[0]
        gap = np.nan_to_num(gap, posinf=1e9, neginf=-1e9) * np.sign(theirs - ours)
        jump = int(np.argmax(gap >= gap[-1] / 2))
        if ours < theirs:
            way, kind, _, _ = self._way_at(middles[jump])
            return f"OSRM avoids a way that we take (highway={kind})", way
        for way, _, _, reason in map(self._way_at, middles[: jump + 1][::-1]):
            if reason:
                return f"OSRM uses a way closed to us ({reason})", way
        if len(tips := np.flatnonzero((xy[2:] == xy[:-2]).all(axis=1))):
            way = self._way_at(xy[tips[0] : tips[0] + 2].mean(axis=0))[0]
            return "OSRM turns back in a street, where we may only at a dead end", way
        way, _, direction, _ = self._way_at(middles[jump])
        if direction != "B":
            return "OSRM goes against a one-way street, or turns where we may not", way
        return "OSRM passes a gate, or turns where we may not", way

    def _way_at(self, lonlat):
        """Return the way under a point; an open one if several lie there."""
        near = self.index.query(shapely.Point(lonlat), "dwithin", 2e-6)
        return self.ways[near.max() if len(near) else self.index.nearest(shapely.Point(lonlat))]
