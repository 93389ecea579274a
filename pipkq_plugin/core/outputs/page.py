"""PAGE: a finished map. The core says what goes on it, and QGIS lays it out."""

from __future__ import annotations

from dataclasses import dataclass

from ..reports.findings import Findings
from ..runs.outputs import FileOutput
from ..table import Table


@dataclass(frozen=True, eq=False, kw_only=True)
class PageOutput(FileOutput):
    """A printed page. Its maker returns a `Page`."""

    formats: str = "PDF files (*.pdf);;PNG files (*.png)"


PAGE = PageOutput(
    "PAGE",
    "Map page",
    "An A3 page with the map, each group's places and why, a legend, a scale, credits and the "
    "privacy caption. It shows no user, and no group of under five people. If the layers are "
    "loaded, the project gets it as a print layout too.",
    by_default=False,
)


@dataclass(frozen=True)
class Page:
    """What a page shows. The tables hold only the groups in `findings`, and their places."""

    title: str
    findings: Findings
    groups: Table
    links: Table
    places: Table
    roads: Table
    credits: str
    warning: str
