"""The finished page as a print layout. Lengths are millimetres on A3, from the top left."""

from __future__ import annotations

from dataclasses import dataclass

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsLayoutFrame,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemManualTable,
    QgsLayoutItemMap,
    QgsLayoutItemPage,
    QgsLayoutItemScaleBar,
    QgsLayoutItemShape,
    QgsLayoutTable,
    QgsPrintLayout,
    QgsProject,
    QgsRectangle,
    QgsTableCell,
    QgsTextFormat,
)
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor

from ..core.outputs.page import Page
from ..core.reports.findings import Finding, Findings
from ..core.reports.palette import INK
from .styles.symbols import as_plain_text

TITLE = QRectF(12, 8, 396, 13)
SUBTITLE = QRectF(12, 21, 396, 7)
MAP = QRectF(12, 30, 218, 224)
LEGEND = QRectF(12, 256, 218, 19)
TABLE = QRectF(235, 30, 173, 242)
CAPTION = QRectF(12, 276, 396, 16)
MAP_ID = "Map"
COLUMNS = {"Area": 21, "No.": 7, "People": 19, "Cares about": 27, "Best place, and why": 87}
TABLE_SIZES = (9, 8, 7.5, 7, 6.5, 6, 5.5, 5, 4.5, 4)  # points: the largest that fits is used
LONGEST_NAME = 40  # letters
PALE, BAND = "#5d6873", "#f1f3f5"


@dataclass(frozen=True)
class View:
    """What the map shows: an extent in a CRS that has north at the top."""

    crs: QgsCoordinateReferenceSystem
    extent: QgsRectangle


def lay_out_page(project: QgsProject, page: Page, view: View, caption: str) -> QgsPrintLayout:
    """Return the layout. Its map, the item `MAP_ID`, is locked to its layers and has none yet."""
    layout = QgsPrintLayout(project)
    layout.initializeDefaults()
    layout.pageCollection().page(0).setPageSize("A3", QgsLayoutItemPage.Orientation.Landscape)
    _label(layout, TITLE, page.title, 24, bold=True)
    how = (
        "Each circle is a group of neighbours with one top priority. Find its number in the table."
    )
    subtitle = page.warning or f"{how} {page.findings.coverage}"
    _label(layout, SUBTITLE, subtitle, 11, "#b03000" if page.warning else PALE)
    _scale_bar(layout, _map(layout, view))
    _legend(layout, page.findings)
    _table(layout, page.findings)
    _label(layout, CAPTION, f"{caption}\n{page.credits} Made with PIPKQ.".replace("\n ", "\n"), 8)
    return layout


def _map(layout: QgsPrintLayout, view: View) -> QgsLayoutItemMap:
    item = QgsLayoutItemMap(layout)
    item.setId(MAP_ID)
    _place(layout, item, MAP)
    item.setCrs(view.crs)
    item.zoomToExtent(view.extent)
    item.setKeepLayerSet(True)
    item.setFrameEnabled(True)
    item.setFrameStrokeColor(QColor("#aab1b8"))
    layout.setReferenceMap(item)
    _label(layout, QRectF(MAP.right() - 12, MAP.top() + 2, 11, 7), "N ↑", 11, bold=True)
    return item


def _scale_bar(layout: QgsPrintLayout, map_item: QgsLayoutItemMap) -> None:
    bar = QgsLayoutItemScaleBar(layout)
    bar.setLinkedMap(map_item)
    bar.setStyle("Line Ticks Up")
    is_wide = map_item.scale() * MAP.width() / 1000 > 5000  # metres across
    bar.setUnits(Qgis.DistanceUnit.Kilometers if is_wide else Qgis.DistanceUnit.Meters)
    bar.setUnitLabel("km" if is_wide else "m")
    bar.setNumberOfSegmentsLeft(0)
    bar.setMinimumBarWidth(30)
    bar.setMaximumBarWidth(60)
    bar.setSegmentSizeMode(Qgis.ScaleBarSegmentSizeMode.FitWidth)
    bar.setHeight(1.5)
    bar.setLabelBarSpace(1)
    bar.setTextFormat(_format(8))
    bar.setBackgroundEnabled(True)
    _place(layout, bar, QRectF(MAP.left() + 3, MAP.bottom() - 11, 60, 8))
    bar.resizeToMinimumWidth()


def _legend(layout: QgsPrintLayout, findings: Findings) -> None:
    """Draw the key from the findings, so that it does not depend on which layers are loaded."""
    _label(layout, QRectF(LEGEND.left(), LEGEND.top(), 30, 5), "Top priority:", 9, bold=True)
    across = 5 if max(map(len, findings.colours), default=0) < 18 else 4
    step, pitch = (LEGEND.width() - 26) / across, 4.3
    for number, (item, colour) in enumerate(findings.colours.items()):
        x, y = (
            LEGEND.left() + 26 + step * (number % across),
            LEGEND.top() + pitch * (number // across),
        )
        dot = QgsLayoutItemShape(layout)
        dot.setShapeType(QgsLayoutItemShape.Shape.Ellipse)
        dot.setSymbol(QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"}))
        _place(layout, dot, QRectF(x, y + 0.2, 3.6, 3.6))
        _label(layout, QRectF(x + 5, y, step - 5, pitch), _short(item, 26), 9)
    top = LEGEND.top() + pitch * -(-len(findings.colours) // across) + 1.5
    key = (
        "◆ A group's first choice, at the end of its bold line.    ◇ Its next choices.    "
        "A larger circle has more people."
    )
    _label(layout, QRectF(LEGEND.left(), top, LEGEND.width(), 5), key, 9)


def _table(layout: QgsPrintLayout, findings: Findings) -> None:
    table = QgsLayoutItemManualTable.create(layout)
    layout.addMultiFrame(table)
    frame = QgsLayoutFrame(layout, table)
    frame.attemptSetSceneRect(TABLE)
    table.addFrame(frame)
    has_spans = any(group.span for group in findings.groups)
    names = {"People": "People\n(95%)"} if has_spans else {}
    rows = [[_cell(names.get(name, name), bold=True) for name in COLUMNS]]
    districts = list(dict.fromkeys(group.district for group in findings.groups))
    for number, group in enumerate(findings.groups):
        opens = number == 0 or findings.groups[number - 1].district != group.district
        band = "white" if districts.index(group.district) % 2 else BAND
        rows.append(
            [
                _cell(group.district if opens else "", band, bold=True),
                _cell(group.number, findings.colours[group.chain[0]], bold=True, ink="white"),
                _cell(group.people.replace(" (", "\n(").replace(" to ", "\N{EN DASH}"), band),
                _cell(", ".join(group.chain[:4]), band),
                _cell(_advice(group), band),
            ]
        )
    table.setColumnWidths([*COLUMNS.values()])
    table.setWrapBehavior(QgsLayoutTable.WrapBehavior.WrapText)
    table.setVerticalGrid(False)
    table.setGridColor(QColor("#d3d7db"))
    table.setGridStrokeWidth(0.15)
    for size in TABLE_SIZES:
        for cell in (cell for row in rows for cell in row):
            text = cell.textFormat()
            text.setSize(size)
            cell.setTextFormat(text)
        table.setCellMargin(min(size / 10 - 0.2, 1.0))
        table.setTableContents(rows)
        if table.totalSize().height() <= TABLE.height():
            break


def _advice(group: Finding) -> str:
    if not group.picks:
        return "No place is in reach."
    first, *others = (_short(pick.name, LONGEST_NAME) for pick in group.picks)
    then = f"  (then {', '.join(others)})" if others else ""
    return f"◆ {first}{then}\n{_unbroken_trip(group.picks[0].why)}"


def _unbroken_trip(why: str) -> str:
    merits, mark, trip = why.rpartition("; ")
    return merits + mark + trip.replace(" ", "\N{NO-BREAK SPACE}")


def _cell(text: str, fill: str = "white", *, bold: bool = False, ink: str = INK) -> QgsTableCell:
    cell = QgsTableCell(text)
    cell.setTextFormat(_format(8, ink, bold=bold))
    cell.setBackgroundColor(QColor(fill))
    if ink != INK:
        cell.setHorizontalAlignment(Qt.AlignmentFlag.AlignHCenter)
    return cell


def _label(
    layout: QgsPrintLayout,
    box: QRectF,
    text: str,
    size: float,
    ink: str = INK,
    *,
    bold: bool = False,
) -> None:
    label = QgsLayoutItemLabel(layout)
    label.setText(as_plain_text(text))
    label.setTextFormat(_format(size, ink, bold=bold))
    label.setHAlign(Qt.AlignmentFlag.AlignLeft)
    _place(layout, label, box)


def _format(size: float, ink: str = INK, *, bold: bool = False) -> QgsTextFormat:
    text = QgsTextFormat()
    text.setSize(size)
    text.setColor(QColor(ink))
    text.setForcedBold(bold)
    return text


def _place(layout: QgsPrintLayout, item: QgsLayoutItem, box: QRectF) -> None:
    layout.addLayoutItem(item)
    item.attemptSetSceneRect(box)


def _short(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"
