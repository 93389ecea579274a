"""All that stage 3 hands over: its layers, its findings in words, and the finished page."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import XY, Bools, Floats, Rows, count_up, in_batches, offsets, order_of
from ..geometry import LineGeometry
from ..inputs.names import CREDITS, TITLE
from ..inputs.places import POIS
from ..inputs.roads import ROADS
from ..network.earth import Plane, space_to_lonlat
from ..network.places import PlacedGraph
from ..parsing.roads.profiles import Mode
from ..parsing.values import as_text
from ..reports.findings import DISTRICTS, Finding, Findings, Pick, districts_of, largest_by_district
from ..reports.palette import colours_of
from ..runs.outputs import Look, Maker
from ..runs.request import Request
from ..table import Table, integers, point_table
from .groups import group_columns
from .page import PAGE, Page
from .results import LINKS, RESULTS, Shortlists
from .routes import ROUTES, routes_table

GROUPS_IN_A_REPORT = 200
GROUPS_ON_A_PAGE = 36  # what one table on A3 holds
PLACES_IN_A_REPORT, PLACES_ON_A_PAGE = 10, 3  # for each group
FEWEST_ON_A_PAGE = 5  # people: the centre of a smaller group is too close to being somebody's home
SURROUNDINGS = 0.6  # of the map's longer side: roads this far outside it fill a frame of any shape
# Of the roads. More would fall on the same pixels, or the same drops of ink.
VERTICES_IN_A_REPORT, VERTICES_ON_A_PAGE = 150_000, 1_000_000
OSM_CREDIT = "Roads © OpenStreetMap contributors, ODbL."


def needs_selection(request: Request) -> bool:
    """Say whether any output of stage 3 is wanted."""
    return request.wants(RESULTS.id, LINKS.id, ROUTES.id, PAGE.id, "REPORT")


@dataclass(frozen=True)
class Answer:
    """Shortlists, with what it takes to draw and describe them.

    Attributes
    ----------
    placed
        The graph whose origins are the groups.
    spans
        (groups, 2): the 95% interval of each size, for a private run.
    warning
        What a reader of the page must know first.
    """

    lists: Shortlists
    placed: PlacedGraph
    spans: Floats | None = None
    warning: str = ""

    @property
    def look(self) -> Look:
        """The priorities in item order, and the unit of the costs."""
        return Look(tuple(self.lists.groups.weights), self.lists.roads.cost)

    def makers(self) -> dict[str, Maker]:
        """Return the makers of RESULTS, LINKS, ROUTES and PAGE."""
        lists = self.lists
        return {
            RESULTS.id: lambda _: lists.results(),
            LINKS.id: lambda _: lists.links(),
            ROUTES.id: lambda part: routes_table(
                self.placed, lists.selection, lists.ranks + lists.row_notes, lists.roads.crs, part
            ),
            PAGE.id: lambda _: self.page(),
        }

    def findings(self) -> Findings:
        """Describe the groups for a report."""
        located = np.isfinite(self._centres[:, 0])
        return self._describe(self._choose(located, GROUPS_IN_A_REPORT), PLACES_IN_A_REPORT)

    def page(self) -> Page:
        """Gather what the page shows."""
        lists, crs = self.lists, self.lists.roads.crs
        fit = np.isfinite(self._centres[:, 0]) & ~(lists.groups.size < FEWEST_ON_A_PAGE)
        shown = self._choose(fit, GROUPS_ON_A_PAGE)
        rows = np.isin(lists.selection.origin, shown) & (lists.selection.rank <= PLACES_ON_A_PAGE)
        links, request = lists.links().take(rows), lists.request
        columns = [lists.ids, *group_columns(lists.groups)[1:]]
        drawn = np.concatenate([lists.groups.xy[shown], lists.place_xy[rows]])
        roads = self._roads_around(drawn, VERTICES_ON_A_PAGE)
        return Page(
            title=request[TITLE] or "The best places for each group",
            findings=self._describe(shown, PLACES_ON_A_PAGE),
            groups=point_table(columns, lists.groups.xy, crs).take(shown),
            links=links,
            places=point_table(links.columns, lists.place_xy[rows], crs),
            roads=Table([integers("road", count_up(len(roads.counts)))], roads, crs),
            credits=request[CREDITS] or self._credits(),
            warning=self.warning,
        )

    @cached_property
    def _plane(self) -> Plane:
        network = self.lists.roads.network
        space = np.concatenate([network.frame.to_space(self.lists.groups.xy), network.space[:1]])
        return Plane.at(space[np.isfinite(space[:, 0])][:1])

    @cached_property
    def _centres(self) -> XY:
        return self._flat(self.lists.groups.xy)

    @cached_property
    def _districts(self) -> Rows:
        located = np.isfinite(self._centres[:, 0])
        district = np.zeros(len(located), dtype=np.int64)
        district[located] = districts_of(self._centres[located], self.lists.groups.size[located])
        return district

    def _flat(self, xy: XY) -> XY:
        return self._plane.flatten(self.lists.roads.network.frame.to_space(xy))

    def _choose(self, among: Bools, most: int) -> Rows:
        rows = np.flatnonzero(among)
        return rows[largest_by_district(self._districts[rows], self.lists.groups.size[rows], most)]

    def _describe(self, shown: Rows, places_each: int) -> Findings:
        lists, groups = self.lists, self.lists.groups
        first = offsets(np.bincount(lists.selection.origin, minlength=len(groups.size)))
        listed = [count_up(min(first[n + 1] - first[n], places_each)) + first[n] for n in shown]
        rows = np.concatenate([shown[:0], *listed])
        picks = dict(zip(rows.tolist(), self._picks(rows), strict=True))
        described = [
            Finding(
                number=as_text(number),
                district=DISTRICTS[self._districts[n]],
                size=float(groups.size[n]),
                span=None if self.spans is None else tuple(self.spans[n]),
                chain=groups.chains[n],
                at=tuple(self._centres[n]),
                picks=[picks[row] for row in own.tolist()],
            )
            for n, number, own in zip(shown, lists.ids.values[shown].tolist(), listed, strict=True)
        ]
        drawn = np.concatenate([groups.xy[shown], lists.place_xy[rows]])
        roads = self._roads_around(drawn, VERTICES_IN_A_REPORT)
        colours = colours_of(self.look.items, (each.chain[0] for each in described))
        lon, lat = space_to_lonlat(self._plane.origin)[0].tolist()
        roads = replace(roads, xy=self._flat(roads.xy))
        return Findings(described, len(groups.size), colours, (lon, lat), roads)

    def _picks(self, rows: Rows) -> list[Pick]:
        lists = self.lists
        cells = {each.name: each.values[rows].tolist() for each in lists.ranks + lists.reasons}
        names = cells.get("poi_name", [None] * len(rows))
        spots = self._flat(lists.place_xy[rows]).tolist()
        return [
            Pick(name or f"Place {as_text(number)}", why, int(match), (x, y))
            for name, number, why, match, (x, y) in zip(
                names, cells["poi_id"], cells["why"], cells["match"], spots, strict=True
            )
        ]

    def _roads_around(self, xy: XY, most_vertices: int) -> LineGeometry:
        """Return the longest links with a vertex near some points, or anywhere without points."""
        network = self.lists.roads.network
        lines, links = LineGeometry(network.xy, np.diff(network.first)), count_up(len(network.tail))
        if len(xy):
            space = network.frame.to_space(xy)
            margin = SURROUNDINGS * float(np.ptp(space, axis=0).max()) + 500
            low, high = space.min(axis=0) - margin, space.max(axis=0) + margin

            def is_inside(rows: slice) -> Bools:
                x, y, z = ((network.space[rows] >= low) & (network.space[rows] <= high)).T
                return x & y & z

            inside = in_batches(is_inside, len(network.space))
            links = np.flatnonzero(np.logical_or.reduceat(inside, network.first[:-1]))
        longest = links[order_of((network.start - network.end)[links])]
        return lines.take(np.sort(longest[offsets(lines.counts[longest])[:-1] < most_vertices]))

    def _credits(self) -> str:
        """Repeat the copyright lines in the public layers' descriptions."""
        headers = self.lists.request.headers
        about = "\n".join(headers[each.id].abstract for each in (ROADS, POIS) if each.id in headers)
        lines = dict.fromkeys(line.strip() for line in about.splitlines() if "©" in line)
        has_tags = self.lists.roads.words.mode is not Mode.AS_DRAWN
        return " ".join(
            [*lines, OSM_CREDIT] if has_tags and "OpenStreetMap" not in about else lines
        )
