"""The ledger's SQLite file: its two formats, and reading and writing it safely."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from ..errors import LedgerError
from .ledger_datasets import Dataset

APPLICATION_ID = 0x50504B51  # "PPKQ"
VERSION = 2
# Epsilon is decimal text, so that a hundred runs at 0.1 make exactly 10. `columns` is a JSON list.
# `origin` is the whole row of format 1 that a run came from, so that no copy of it comes in again.
RUNS_TABLE = """
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    source TEXT NOT NULL,
    columns TEXT NOT NULL,
    stamp TEXT NOT NULL,
    algorithm TEXT NOT NULL,
    epsilon TEXT NOT NULL,
    time TEXT NOT NULL,
    origin TEXT UNIQUE
)
"""
WAIT_SECONDS = 30


@dataclass(frozen=True)
class Charge:
    """One stored run. The time is in UTC."""

    dataset: Dataset
    algorithm: str
    epsilon: Decimal
    time: str
    origin: str | None = None


class LedgerFile:
    """A ledger inside a transaction. `charges` holds its runs by id, in the order recorded."""

    def __init__(self, path: Path, database: sqlite3.Connection) -> None:
        self._database = database
        application, self._version, health = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "quick_check")
        )
        if application != APPLICATION_ID or health != "ok" or self._version < 1:
            raise _damaged(path)
        if self._version > VERSION:
            raise LedgerError(f"The budget ledger {path} is from a newer PIPKQ. Upgrade PIPKQ.")
        try:
            self.charges = dict(self._format_1() if self._version == 1 else self._format_2())
            is_sound = all(0 <= each.epsilon < Decimal("inf") for each in self.charges.values())
        except (ArithmeticError, TypeError, ValueError) as error:
            raise _damaged(path) from error
        if not is_sound:
            raise _damaged(path)

    def upgrade(self) -> None:
        """Rewrite the file in the present format, if it has an older one."""
        if self._version < VERSION:
            earlier, self.charges = self.charges, {}
            self._database.execute("DROP TABLE runs")
            _start(self._database)
            for charge in earlier.values():
                self.append(charge)

    def append(self, charge: Charge) -> int:
        """Store a run, and return its id."""
        run_id, dataset = max(self.charges, default=0) + 1, charge.dataset
        known_by = dataset.name, dataset.source, json.dumps(dataset.columns), dataset.stamp
        self._database.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (run_id, *known_by, charge.algorithm, str(charge.epsilon), charge.time, charge.origin),
        )
        self.charges[run_id] = charge
        return run_id

    def replace_epsilon(self, run_id: int, epsilon: Decimal) -> None:
        """Change what a stored run is charged."""
        self._database.execute("UPDATE runs SET epsilon = ? WHERE id = ?", (str(epsilon), run_id))
        self.charges = dict(self._format_2())

    def _format_1(self) -> Iterator[tuple[int, Charge]]:
        query = "SELECT id, dataset, algorithm, epsilon, time FROM runs ORDER BY id"
        for row in self._database.execute(query).fetchall():
            run_id, text, algorithm, epsilon, time = row
            # The text was a name, a source or a stamp, and the row does not say which.
            dataset = Dataset(name=text, source=text)
            yield run_id, Charge(dataset, algorithm, Decimal(epsilon), time, json.dumps(row))

    def _format_2(self) -> Iterator[tuple[int, Charge]]:
        for row in self._database.execute("SELECT * FROM runs ORDER BY id").fetchall():
            run_id, name, source, columns, stamp, algorithm, epsilon, time, origin = row
            dataset = Dataset(name, source, tuple(json.loads(columns)), stamp)
            yield run_id, Charge(dataset, algorithm, Decimal(epsilon), time, origin)


@contextmanager
def opened(path: Path, *, to_write: bool) -> Iterator[LedgerFile]:
    """Hold a ledger for one transaction, which an error undoes. A writer makes a missing file."""
    try:
        if to_write and not path.exists():
            _create(path)
        with _connect(path) as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
            yield LedgerFile(path, database)
            database.execute("COMMIT")
    except (OSError, sqlite3.OperationalError) as error:
        raise LedgerError(
            f"The budget ledger {path} cannot be used ({error}), and no private run goes "
            "unrecorded. Check that it and its folder are writable, and that the disk has room."
        ) from error
    except sqlite3.DatabaseError as error:
        raise _damaged(path) from error


def _connect(path: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, WAIT_SECONDS, isolation_level=None))


def _create(path: Path) -> None:
    """Put a whole, empty ledger in place in one step, so that any other file is damage."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Renaming would replace a ledger that another process had just made, so creators take turns.
    # SQLite's lock on a spare file works on every file system, and ends with its process.
    with _connect(path.with_name(path.name + ".lock")) as turn:
        turn.execute("BEGIN EXCLUSIVE")
        if not path.exists():
            draft = path.with_name(path.name + ".new")
            draft.unlink(missing_ok=True)
            with _connect(draft) as database:
                _start(database)
            draft.replace(path)


def _start(database: sqlite3.Connection) -> None:
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {VERSION}")
    database.execute(RUNS_TABLE)


def _damaged(path: Path) -> LedgerError:
    return LedgerError(
        f"The budget ledger {path} is damaged. Restore it from a backup, or move it away to go on "
        "without the past runs that only it holds."
    )
