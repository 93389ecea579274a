"""Inserting columns of values into SQLite."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from typing import Any

from ..core.arrays import Array
from ..core.progress import Progress

VALUES_A_STATEMENT = 999  # the most that any build of SQLite allows
STATEMENTS_AT_ONCE = 100


def on_table(template: str, name: str) -> str:
    """Put a name, which SQL cannot take as a parameter, in quotes where a statement has ``{}``."""
    return template.format('"' + name.replace('"', '""') + '"')


def insert(
    database: sqlite3.Connection,
    table: str,
    columns: Sequence[Array | list[Any]],
    progress: Progress,
) -> None:
    """Add rows that fill every column of a table. SQLite stores NaN as null.

    Each statement takes many rows, which halves the time that one a statement would take.
    """
    width, count = len(columns), len(columns[0])
    rows = max(VALUES_A_STATEMENT // width, 1)

    def statement(rows: int) -> str:
        marks = ",".join(["(" + ",".join("?" * width) + ")"] * rows)
        return on_table("INSERT INTO {} VALUES ", table) + marks

    for first in range(0, count, rows * STATEMENTS_AT_ONCE):
        progress.at(first / count)
        parts = [column[first : first + rows * STATEMENTS_AT_ONCE] for column in columns]
        values: list[Any] = [None] * (width * len(parts[0]))
        for number, part in enumerate(parts):
            values[number::width] = part if isinstance(part, list) else part.tolist()
        size = rows * width
        whole = len(values) // size * size
        database.executemany(statement(rows), (values[n : n + size] for n in range(0, whole, size)))
        if whole < len(values):
            database.execute(statement((len(values) - whole) // width), values[whole:])
