"""How the first rows of a survey will be read, for the analyst to see before a run."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..parsing.values import as_text, person_id
from ..preferences.answers import NO, UNDECLARED, UNKNOWN, YES
from ..progress import SILENT
from ..runs.request import Request
from .questions import KEY_FIELD
from .users import USER_ID, USERS, read_rows

WORDS = {YES: "yes", NO: "no", UNKNOWN: "unknown"}


@dataclass(frozen=True)
class Reading:
    """One cell as it is written, and what it is taken for. `fault` says what is wrong."""

    written: str
    meaning: str
    fault: str = ""


def first_rows(request: Request) -> dict[str, list[Reading]]:
    """Read the rows that the request holds, and return them by column. Header rows are left out."""
    table, read = request[USERS], read_rows(request, SILENT)
    answers, points = read.survey.answers, read.points
    faults = {(cell.column, cell.row): cell.advice for cell in read.survey.bad_cells}
    rows = [row for row in range(len(table)) if not read.is_header[row]]

    def reading(column: str, row: int, meaning: str) -> Reading:
        value, fault = table[column].values[row], faults.get((column, row), "")
        written = "" if person_id(value) is None else as_text(value)
        return Reading(written, "unreadable" if fault else meaning, fault)

    def position(row: int) -> Reading:
        if math.isnan(points.space[row, 0]):
            return Reading("", "none", "A person without a position is in no group.")
        return Reading("", "{:.7g}, {:.7g}".format(*points.xy[row]))

    columns = {}
    if request[USER_ID]:
        ids = (person_id(points.ids.values[row]) for row in rows)
        missing = Reading("", "none", "A row without an id is left out.")
        columns["(id)"] = [Reading("", each) if each else missing for each in ids]
    for item, (name, column) in enumerate(read.pairing.columns.items()):
        columns[name] = [reading(column, row, WORDS[answers.cells[row, item]]) for row in rows]
    if key := request[KEY_FIELD]:
        names = dict(enumerate(answers.items)) | {UNDECLARED: "none given"}
        columns["(top priority)"] = [
            reading(key, row, names[answers.declared[row]]) for row in rows
        ]
    return columns | {"(position)": [position(row) for row in rows]}
