"""The findings as the first section of a report: headlines, a small map and a table."""

from __future__ import annotations

from html import escape

import numpy as np

from ..arrays import XY, expand, run_starts
from .findings import Finding, Findings
from .markers import circle_widths, nudges
from .page import bullets, heading, paragraph
from .palette import INK, ROAD

WIDTH, HEIGHT, MARGIN = 720, 520, 36  # pixels
PIXELS_A_MILLIMETRE = 3.4
MOST_ROAD_POINTS = 30_000  # which keeps the report under about half a megabyte
NUMBERED = 60  # groups, past which the circles are drawn small and bare
LETTER_WIDTH, LINE_HEIGHT = 7.2, 12  # pixels that a place's name is taken to need


def findings_section(findings: Findings) -> str:
    """Return the HTML."""
    if not findings.groups:
        return heading("Findings") + paragraph("There are no groups.")
    return "\n".join(
        [
            heading("Findings"),
            bullets(*findings.headlines()),
            _map(findings),
            paragraph(
                "Areas are compass directions from the middle of all the groups. A match runs from "
                "0 to 100: how good the place is on what the group cares about, less a discount "
                f"for the trip from the group's centre. {findings.coverage}".strip()
            ),
            "<table><tr><th>Group</th><th>Area</th><th>People</th><th>Cares about</th>"
            "<th>Best places, and why</th></tr>",
            *(_row(group, findings.colours[group.chain[0]]) for group in findings.groups),
            "</table>",
        ]
    )


def _row(group: Finding, colour: str) -> str:
    picks = "".join(
        f"<li><b>{escape(pick.name)}</b> (match {pick.match}). {escape(pick.why)}.</li>"
        for pick in group.picks
    )
    cells = (
        f'<span style="color:{colour}">●</span>&nbsp;{escape(group.number)}',
        group.district,
        group.people,
        ", ".join([f"<b>{escape(group.chain[0])}</b>", *map(escape, group.chain[1:])]),
        f'<ol style="margin:0;padding-left:1.4em">{picks}</ol>' if picks else "None is in reach.",
    )
    return '<tr style="vertical-align:top">' + "".join(f"<td>{c}</td>" for c in cells) + "</tr>"


def _map(findings: Findings) -> str:
    """Draw the roads, the groups, and a line from each to its first choice."""
    groups = findings.groups
    firsts = {group.picks[0].at: group.picks[0].name for group in groups if group.picks}
    shown = np.array([*(group.at for group in groups), *firsts])
    middle, extent = (shown.min(axis=0) + shown.max(axis=0)) / 2, np.ptp(shown, axis=0)
    scale = min((np.array([WIDTH, HEIGHT]) - 2 * MARGIN) / np.maximum(extent, 200))

    def pixels(flat: XY | tuple[float, float]) -> XY:
        return (flat - middle) * (scale, -scale) + (WIDTH / 2, HEIGHT / 2)

    is_numbered = len(groups) <= NUMBERED
    widths = circle_widths(np.array([group.size for group in groups]))
    widths *= PIXELS_A_MILLIMETRE if is_numbered else PIXELS_A_MILLIMETRE / 2
    centres = pixels(shown[: len(groups)])
    centres += nudges(centres, widths)
    links, circles = [], []
    for group, (x, y), width in zip(groups, centres.tolist(), widths.tolist(), strict=True):
        colour = findings.colours[group.chain[0]]
        for to_x, to_y in (pixels(pick.at) for pick in group.picks[:1]):
            links.append(f'<path d="M{x:.0f} {y:.0f}L{to_x:.0f} {to_y:.0f}" stroke="{colour}"/>')
        circles.append(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{width / 2:.1f}" fill="{colour}"/>')
        if is_numbered:
            circles.append(
                f'<text x="{x:.0f}" y="{y + 4:.0f}" text-anchor="middle" fill="white" '
                f'stroke="none">{escape(group.number)}</text>'
            )
    places = pixels(np.reshape([*firsts], (-1, 2)))
    key = " ".join(
        f'<span style="color:{colour}">●</span>&nbsp;{escape(item)}'
        for item, colour in findings.colours.items()
    )
    return (
        f"<figure><figcaption>Groups by top priority ({key}), each joined to its first choice (◆)"
        f'</figcaption><svg role="img" width="{WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {WIDTH} {HEIGHT}" font-size="11" font-weight="600">'
        f"{_roads(pixels(findings.roads.xy), findings.roads.counts)}"
        f'<g stroke-width="2">{"".join(links)}</g><g stroke="white">{"".join(circles)}</g>'
        f"{_places(places, [*firsts.values()], centres, widths)}</svg></figure>"
    )


def _roads(xy: XY, counts: np.ndarray) -> str:
    """Draw lines to the nearest pixel, the longest first until there are points enough."""
    line, grid = expand(counts)[0], np.rint(xy).astype(np.int64)
    moves = run_starts(line, *grid.T)
    line, grid = line[moves], grid[moves]
    points = np.bincount(line, minlength=len(counts))
    in_view = ((grid >= 0) & (grid <= (WIDTH, HEIGHT))).all(axis=1)
    counted = (np.diff(line) == 0) & (in_view[1:] | in_view[:-1])
    length = np.bincount(line[1:], np.abs(np.diff(grid, axis=0)).sum(axis=1) * counted)
    longest = np.argsort(-length, kind="stable")
    drawn = longest[(np.cumsum(points[longest]) <= MOST_ROAD_POINTS) & (length[longest] > 0)]
    kept = np.isin(line, drawn)
    steps = zip(run_starts(line[kept]).tolist(), grid[kept].tolist(), strict=True)
    path = "".join(f"{'M' if starts else ' '}{x} {y}" for starts, (x, y) in steps)
    return f'<path d="{path}" fill="none" stroke="{ROAD}" stroke-width="0.8"/>'


def _places(xy: XY, names: list[str], circles: XY, widths: np.ndarray) -> str:
    """Draw a diamond for each place, and its name on whichever side is still free, if one is."""
    taken = np.hstack([circles - widths[:, None] / 2, circles + widths[:, None] / 2])
    parts = []
    for (x, y), name in zip(xy.tolist(), names, strict=True):
        parts.append(f'<path d="M{x:.0f} {y - 6:.0f}l6 6-6 6-6-6z"/>')
        wide, tall = LETTER_WIDTH * len(name), LINE_HEIGHT
        sides = (7, -tall / 2), (-7 - wide, -tall / 2), (-wide / 2, -7 - tall), (-wide / 2, 7)
        for left, top in ((x + across, y + down) for across, down in sides):
            box = np.array([left, top, left + wide, top + tall])
            hidden = ((box[:2] < taken[:, 2:]) & (box[2:] > taken[:, :2])).all(axis=1).any()
            if not hidden and 0 <= left <= WIDTH - wide:
                taken = np.vstack([taken, box])
                at = f'x="{left:.0f}" y="{top + 10:.0f}"'
                parts.append(f'<text {at} stroke-width="3">{escape(name)}</text>')
                break
    return f'<g fill="{INK}" stroke="white" paint-order="stroke">{"".join(parts)}</g>'
