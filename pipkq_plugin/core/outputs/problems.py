"""Likely faults in the inputs, as a layer and a report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..inputs.points import Points
from ..inputs.roads import RoadNetwork
from ..network import faults
from ..network.network import Network
from ..parsing.values import BadCell
from ..progress import Progress
from ..reports.page import heading, page, paragraph, table
from ..table import Crs, Table, point_table, texts
from .unmatched import ids_as_text

EXAMPLES = 10
ADVICE = {
    "fragment": (
        "Roads that touch no others. Points within FRAGMENT_DISTANCE of other roads use those."
    ),
    "one-way trap": "Roads that can be entered or left, but not both. Check their directions.",
    "near miss": ("Line ends that nearly meet a road. Snap them, or raise TOLERANCE to join them."),
    "matches no road": "Turns and barriers that have no effect. Move them onto the roads.",
    "far from a road": (
        "Points that take a long step to the road, or are left out by POINT_TOLERANCE."
    ),
    "no position": "Rows without usable geometry or coordinates. They are left out.",
    "no id": "Rows with nothing in USER_ID. They are left out.",
    "unreadable cell": "Exact runs stop at these. Private runs treat a user's cell as unknown.",
}


@dataclass(frozen=True)
class Problems:
    """Cases of one kind of problem in one layer, at `xy` in the roads' CRS."""

    kind: str
    layer: str
    ids: Sequence[str | None]
    details: Sequence[str]
    xy: Floats


def road_problems(network: Network, near: float, progress: Progress) -> list[Problems]:
    """Find fragments, one-way traps, and line ends within `near` metres of another road."""
    found = {
        "fragment": (faults.detached_fragments(network), "{:,.0f} m of road"),
        "one-way trap": (faults.one_way_traps(network), "{:,.0f} m of road"),
        "near miss": (faults.near_misses(network, near, progress), "a gap of {:.2f} m"),
    }
    return [
        Problems(
            kind,
            "ROADS",
            [None] * len(each.spot),
            [text.format(m) for m in each.metres],
            network.xy_at(each.spot),
        )
        for kind, (each, text) in found.items()
    ]


def point_problems(kind: str, points: Points, details: Sequence[str], crs: Crs | None) -> Problems:
    """Describe some points."""
    return Problems(
        kind,
        points.parameter,
        ids_as_text(points.ids),
        details,
        points.xy_in(crs),
    )


def stray_points(points: Points, gap: Floats, far: float, crs: Crs | None) -> list[Problems]:
    """Find points without a position, and those more than `far` metres from their road."""
    lost = np.isnan(points.space[:, 0])
    stray = ~lost & (gap > far)
    steps = [
        f"{m:,.0f} m from its road" if m < np.inf else "left out: past POINT_TOLERANCE"
        for m in gap[stray]
    ]
    return [
        point_problems("no position", points.take(lost), ["left out"] * int(lost.sum()), crs),
        point_problems("far from a road", points.take(stray), steps, crs),
    ]


def unreadable_cells(points: Points, cells: Sequence[BadCell], crs: Crs | None) -> Problems:
    """Describe the cells that cannot be read."""
    rows = np.array([cell.row for cell in cells], dtype=np.int64)
    return point_problems("unreadable cell", points.take(rows), [str(cell) for cell in cells], crs)


def problems_table(problems: Sequence[Problems], crs: Crs | None) -> Table:
    """Make PROBLEMS."""
    columns = [
        texts("problem", (each.kind for each in problems for _ in each.ids)),
        texts("layer", (each.layer for each in problems for _ in each.ids)),
        texts(
            "source_id",
            (value for each in problems for value in each.ids),
        ),
        texts("detail", (detail for each in problems for detail in each.details)),
    ]
    return point_table(columns, np.concatenate([each.xy for each in problems]), crs)


def problems_report(problems: Sequence[Problems], notes: Sequence[str], roads: RoadNetwork) -> str:
    """Write the page. `notes` are what reading the layers put in the log."""
    parts = [
        paragraph(
            "Confidential: this page may name users and their answers. Do not publish it.",
            "warning",
        ),
        table(
            ["Layer", "Problem", "Cases"],
            ([each.layer, each.kind, f"{len(each.ids):,}"] for each in problems),
        ),
        paragraph(f"Costs are {roads.words}."),
        *map(paragraph, notes),
    ]
    if roads.dropped:
        parts += [
            heading(f"ROADS: lines not used {roads.words.manner}"),
            paragraph("These are no faults. The output DROPPED of pipkq:preparenetwork maps them."),
            table(["Why", "Lines"], ([why, f"{count:,}"] for why, count in roads.dropped.items())),
        ]
    for each in problems:
        if each.ids:
            shown = zip(each.ids[:EXAMPLES], each.xy, each.details, strict=False)
            rows = (
                ["" if value is None else value, "" if np.isnan(x) else f"{x:.8g}, {y:.8g}", detail]
                for value, (x, y), detail in shown
            )
            parts += [
                heading(f"{each.layer}: {each.kind}"),
                paragraph(
                    ADVICE[each.kind]
                    + (f" The first {EXAMPLES} are below." if len(each.ids) > EXAMPLES else "")
                ),
                table(["Id", "Position", "Detail"], rows),
            ]
    return page("Input check (confidential)", *parts)
