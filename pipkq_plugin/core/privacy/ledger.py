"""The record of what each dataset has spent, in an SQLite file."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from decimal import Decimal, InvalidOperation
from pathlib import Path

from ..errors import LedgerError

APPLICATION_ID = 0x50504B51  # "PPKQ"
VERSION = 1
# Epsilon is decimal text, so that a hundred runs at 0.1 make exactly 10.
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    dataset TEXT NOT NULL,
    algorithm TEXT NOT NULL,
    epsilon TEXT NOT NULL,
    time TEXT NOT NULL
);
"""
WAIT_SECONDS = 30


@dataclass(frozen=True)
class Entry:
    """One run, with its dataset's total up to and including it. The time is in UTC."""

    dataset: str
    algorithm: str
    epsilon: Decimal
    total: Decimal
    time: str


@dataclass(frozen=True)
class Ledger:
    """A ledger that is safe across processes and crashes, and never starts again by itself."""

    path: Path

    def entries(self) -> list[Entry]:
        """List every run, oldest first."""
        if not self.path.exists():
            return []
        with self._transaction("BEGIN") as database:
            return self._read(database)

    def check(self, dataset: str, epsilon: float, cap: float) -> None:
        """Refuse early a run that `debit` would refuse."""
        _new_total(self.entries(), dataset, epsilon, cap)

    def debit(self, dataset: str, algorithm: str, epsilon: float, cap: float) -> float:
        """Record a run for good and return the dataset's total, unless that would pass the cap."""
        with self._transaction("BEGIN IMMEDIATE") as database:
            total = _new_total(self._read(database), dataset, epsilon, cap)
            now = datetime.now(timezone.utc).isoformat(timespec="seconds")
            database.execute(
                "INSERT INTO runs (dataset, algorithm, epsilon, time) VALUES (?, ?, ?, ?)",
                (dataset, algorithm, str(epsilon), now),
            )
        return float(total)

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            if not self.path.exists():
                self._create()
            with closing(
                sqlite3.connect(self.path, WAIT_SECONDS, isolation_level=None)
            ) as database:
                database.execute("PRAGMA synchronous = EXTRA")
                database.execute(begin)
                yield database
                database.execute("COMMIT")
        except (OSError, sqlite3.OperationalError) as error:
            raise LedgerError(
                f"The budget ledger {self.path} cannot be used ({error}), and no private run goes "
                "unrecorded. Check that the QGIS profile is writable and has room."
            ) from error
        except (sqlite3.DatabaseError, InvalidOperation) as error:
            raise self._damaged() from error

    def _create(self) -> None:
        """Put a whole, empty ledger in place in one step, so that any other file is damage."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path.parent) as folder:
            draft = Path(folder, self.path.name)
            with closing(sqlite3.connect(draft)) as database:
                database.executescript(f"BEGIN; {SCHEMA} COMMIT;")
            with suppress(FileExistsError):
                os.link(draft, self.path)

    def _read(self, database: sqlite3.Connection) -> list[Entry]:
        application, version, health = (
            database.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("application_id", "user_version", "quick_check")
        )
        if application != APPLICATION_ID or health != "ok":
            raise self._damaged()
        if version > VERSION:
            raise LedgerError(
                f"The budget ledger {self.path} is from a newer PIPKQ. Upgrade PIPKQ."
            )
        entries, totals = [], dict[str, Decimal]()
        rows = database.execute("SELECT dataset, algorithm, epsilon, time FROM runs ORDER BY id")
        for dataset, algorithm, text, time in rows.fetchall():
            epsilon = Decimal(str(text))
            if not epsilon > 0:
                raise self._damaged()
            totals[dataset] = totals.get(dataset, Decimal()) + epsilon
            entries.append(Entry(dataset, algorithm, epsilon, totals[dataset], time))
        return entries

    def _damaged(self) -> LedgerError:
        return LedgerError(
            f"The budget ledger {self.path} is damaged. Restore it from a backup, or move it away "
            "to start a new one that knows nothing of past runs."
        )


def _new_total(entries: list[Entry], dataset: str, epsilon: float, cap: float) -> Decimal:
    spent = sum((entry.epsilon for entry in entries if entry.dataset == dataset), Decimal())
    if spent + Decimal(str(epsilon)) > Decimal(str(cap)):
        raise LedgerError(
            f"BUDGET_CAP: '{dataset}' has spent epsilon {float(spent):g}, and {epsilon:g} more "
            f"would pass the cap of {cap:g}. Reuse published layers at no cost (groups go into "
            "pipkq:selectplaces), explore with pipkq:exactquery, or raise the cap."
        )
    return spent + Decimal(str(epsilon))
