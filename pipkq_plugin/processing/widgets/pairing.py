"""COLUMN_MAP in the dialog: a list of columns for each criterion, and a look at the first rows."""

from __future__ import annotations

import html
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from qgis.core import QgsProcessingContext
from qgis.PyQt.QtCore import Qt, QTimer
from qgis.PyQt.QtGui import QColor
from qgis.PyQt.QtWidgets import (
    QComboBox,
    QFormLayout,
    QLabel,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...assets import tr
from ...core.errors import PipkqError
from ...core.inputs import questions
from ...core.inputs.first_rows import Reading
from ...core.inputs.places import criterion_fields
from ...core.inputs.questions import COLUMN_MAP
from ...core.parsing.headers import is_unnamed, short_name
from ...core.parsing.pairing import columns_named
from ...core.parsing.values import as_text, fold
from ...core.preferences.answers import DISTANCE
from ...core.runs.messages import with_labels
from ...core.runs.request import Request
from .draft import Draft

SETTLE_MS = 150  # so that typing, or choosing a layer and then its fields, refreshes once
CELL_LENGTH = 28
FAULT_BACKGROUND, FAULT_TEXT = "#ffd9d4", "#7a1200"


class PairingPanel(QWidget):
    """Writes only what the analyst chose to COLUMN_MAP. All else is paired when the job runs."""

    def __init__(self, algorithm: Any, wrappers: Mapping[str, Any], parent: QWidget) -> None:
        super().__init__(parent)
        self._job, self._draft = algorithm.job, Draft(algorithm)
        self._wrappers = {
            name: each for name, each in wrappers.items() if self._draft.watches(name)
        }
        # Without places there are no criteria to list, and the usual table names the columns.
        self._has_lists = questions.PREFERENCE_FIELDS.id not in wrappers
        wrappers[COLUMN_MAP.id].wrappedWidget().setHidden(self._has_lists)
        self._pairs: dict[str, str] = {}
        self._listed: object = None

        self.form, self.message, self.table = QFormLayout(), _plain_label(""), QTableWidget()
        self.button = QPushButton(tr("Show how the first rows will be read"))
        self.button.setToolTip(tr("For your eyes only. It spends no privacy budget."))
        self.button.setCheckable(True)
        self.button.toggled.connect(lambda is_on: self.refresh(afresh=is_on))
        self.message.setWordWrap(True)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.verticalHeader().hide()
        self.table.hide()
        layout = QVBoxLayout(self)
        layout.setContentsMargins(12, 0, 0, 0)
        layout.addLayout(self.form)
        for widget in (self.button, self.table, self.message):
            layout.addWidget(widget)

        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self.refresh)
        for wrapper in self._wrappers.values():
            wrapper.widgetValueHasChanged.connect(self._refresh_soon)
        self._refresh_soon()

    def refresh(self, *, afresh: bool = False) -> None:
        """Show the lists and the rows for the dialog's present values."""
        message, rows = tr("Choose the criteria and the users first."), {}
        given = {name: wrapper.parameterValue() for name, wrapper in self._wrappers.items()}
        try:
            request = self._draft.request(given, afresh=afresh)
            if self._has_lists:
                self._show_lists(request)
            if request is not None:
                questions.pairing_of(request)
                rows = self._draft.first_rows(request) if self.button.isChecked() else {}
                faults = (cell.fault for cells in rows.values() for cell in cells if cell.fault)
                message = " ".join(dict.fromkeys(faults))
        except PipkqError as error:
            message = str(error)
        self.message.setText(with_labels(message, self._job))
        self.message.setVisible(bool(message))
        self._show_table(rows)

    def _show_lists(self, request: Request | None) -> None:
        """Show a list of the columns for each criterion, unless the same lists are there."""
        items, found, text, pairs = list[str](), {}, {}, self._pairs
        if request is not None:
            header, items = request.headers["USERS"], [*criterion_fields(request), DISTANCE]
            text = {name: name for name in header.names} | questions.headings_of(header)
            unmapped = replace(request, values={**request.values, COLUMN_MAP.id: []})
            given = {fold(item): as_text(column) for item, column in request[COLUMN_MAP]}
            pairs = {item: given[fold(item)] for item in items if fold(item) in given}
            if len(pairs) < len(given):  # a criterion is no longer chosen
                self._write(pairs)
                return
            # What an item would get if it were left alone. Pairing one can change another's.
            alone, now = (questions.try_pairing(each).columns for each in (unmapped, request))
            found = {item: (alone if item in pairs else now).get(item) for item in items}
        if (items, found, text) == self._listed and pairs == self._pairs:
            return
        self._listed, self._pairs = (items, found, text), pairs
        while self.form.rowCount():
            self.form.removeRow(0)
        for item in items:
            self.form.addRow(_plain_label(item), self._column_list(item, found[item], text))

    def _column_list(self, item: str, found: str | None, text: Mapping[str, str]) -> QComboBox:
        """Make one item's list. `text` has each column's heading."""
        box, shown = QComboBox(), {name: short_name(text[name], text.values()) for name in text}
        box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        if found is not None:
            box.addItem(tr("Found: {}").format(shown[found]), "")
        else:
            box.addItem(tr("Not asked") if item == DISTANCE else tr("Choose a column"), "")
        if item == DISTANCE and found is not None:
            box.addItem(tr("Not asked"), questions.NOT_ASKED)
        # A column without a name goes by its label, which its cells may repeat.
        value = {name: heading if is_unnamed(name) else name for name, heading in text.items()}
        for name, heading in text.items():
            box.addItem(shown[name], value[name])
            box.setItemData(box.count() - 1, html.escape(heading), Qt.ItemDataRole.ToolTipRole)
        if chosen := self._pairs.get(item):
            named = columns_named(chosen, text)
            chosen = value[named[0]] if len(named) == 1 else chosen
            if box.findData(chosen) < 0:
                box.addItem(chosen, chosen)
            box.setCurrentIndex(box.findData(chosen))
        box.currentIndexChanged.connect(lambda: self._pair(item, box.currentData()))
        return box

    def _pair(self, item: str, column: str) -> None:
        self._pairs = {name: each for name, each in (self._pairs | {item: column}).items() if each}
        self._write(self._pairs)

    def _write(self, pairs: Mapping[str, str]) -> None:
        cells = [cell for pair in pairs.items() for cell in pair]
        self._wrappers[COLUMN_MAP.id].setParameterValue(cells, QgsProcessingContext())
        self._refresh_soon()

    def _show_table(self, columns: Mapping[str, Sequence[Reading]]) -> None:
        table = self.table
        table.setVisible(bool(columns))
        table.setColumnCount(len(columns))
        table.setRowCount(max(map(len, columns.values()), default=0))
        table.setHorizontalHeaderLabels(list(columns))
        for column, cells in enumerate(columns.values()):
            for row, cell in enumerate(cells):
                table.setItem(row, column, _table_item(cell))
        table.resizeColumnsToContents()
        table.resizeRowsToContents()
        margins = (
            table.horizontalHeader().sizeHint().height()
            + table.horizontalScrollBar().sizeHint().height()
        )
        table.setFixedHeight(table.verticalHeader().length() + margins + 2 * table.frameWidth())

    def _refresh_soon(self, *_: object) -> None:
        self._timer.start(SETTLE_MS)


def _plain_label(text: str) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    return label


def _table_item(cell: Reading) -> QTableWidgetItem:
    written = cell.written[:CELL_LENGTH] + "…" * (len(cell.written) > CELL_LENGTH)
    is_plain = not written or fold(written) == fold(cell.meaning)
    item = QTableWidgetItem(cell.meaning if is_plain else f"{written} → {cell.meaning}")
    if cell.fault:
        item.setBackground(QColor(FAULT_BACKGROUND))
        item.setForeground(QColor(FAULT_TEXT))
    return item
