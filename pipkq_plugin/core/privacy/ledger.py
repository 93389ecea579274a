"""The record of what each dataset has spent: one for each user of the computer."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timezone
from decimal import ROUND_CEILING, Context, Decimal
from fractions import Fraction
from pathlib import Path

from ..errors import LedgerError
from .ledger_datasets import Accounts, Dataset
from .ledger_file import Charge, LedgerFile, opened

__all__ = ["Dataset", "Debit", "Entry", "Ledger", "user_ledger"]

# Where the ledger lies in the user's data folder, and where format 1 lay in a QGIS profile.
LEDGER_FILE = "pipkq/ledger.sqlite"
# The profiles in the user's data folder: the desktop's, then those of standalone PyQGIS, which
# are under the program's name if it has one.
PROFILE_PATTERNS = ("QGIS/QGIS*/profiles/*", "*/profiles/*", "profiles/*")
# A share such as a third has no exact decimal, and a charge is never rounded down.
ROUNDING_UP = Context(prec=17, rounding=ROUND_CEILING)


@dataclass(frozen=True)
class Entry:
    """One run, with its dataset's total up to and including it. The time is in UTC."""

    dataset: str
    algorithm: str
    epsilon: Decimal
    total: Decimal
    time: str


@dataclass(frozen=True)
class Debit:
    """A recorded run: its dataset's total with it, and whether that had been zero."""

    total: float
    is_first: bool
    run_id: int
    charge: Charge


@dataclass(frozen=True)
class Ledger:
    """A ledger that is safe across processes and crashes, and never starts again by itself.

    Each use first takes in the runs that it lacks from the `older` ledgers, which are only read.
    """

    path: Path
    older: tuple[Path, ...] = ()

    def entries(self) -> list[Entry]:
        """List every run, in the order recorded."""
        accounts = Accounts()
        return [
            Entry(
                charge.dataset.label,
                charge.algorithm,
                charge.epsilon,
                accounts.add(charge.dataset, charge.epsilon),
                charge.time,
            )
            for charge in self._charges()
        ]

    def sources_of_people(self) -> set[str]:
        """Return the sources that runs have read as people."""
        charges = self._charges()
        return {c.dataset.source for c in charges if c.algorithm != "pipkq:protectplaces"} - {""}

    def check(self, dataset: Dataset, epsilon: float, cap: float) -> None:
        """Refuse early a run that `debit` would refuse."""
        _spent_before(self._charges(), dataset, epsilon, cap)

    def debit(self, dataset: Dataset, algorithm: str, epsilon: float, cap: float) -> Debit:
        """Record a run at its whole epsilon, unless that would take its dataset past the cap."""
        with self._writing() as file:
            spent = _spent_before(file.charges.values(), dataset, epsilon, cap)
            now = datetime.now(timezone.utc).isoformat(timespec="seconds")
            charge = Charge(dataset, algorithm, Decimal(str(epsilon)), now)
            return Debit(float(spent + charge.epsilon), not spent, file.append(charge), charge)

    def settle(self, debit: Debit, share: Fraction) -> float:
        """Charge a run that stopped early this share of its epsilon. Return its dataset's total."""
        if not 0 <= share <= 1:
            raise ValueError(f"A run cannot use {share} of its epsilon.")
        used = Fraction(debit.charge.epsilon) * share
        with self._writing() as file:
            if file.charges.get(debit.run_id) != debit.charge:
                raise LedgerError(
                    f"The budget ledger {self.path} no longer holds this run as it was recorded."
                )
            file.replace_epsilon(debit.run_id, ROUNDING_UP.divide(used.numerator, used.denominator))
            place = list(file.charges).index(debit.run_id)
            return float(_accounts(file.charges.values()).total(place))

    def _charges(self) -> list[Charge]:
        """Read every run. A ledger that lacks none is not written to, nor made."""
        charges = []
        if self.path.exists():
            with opened(self.path, to_write=False) as file:
                charges = list(file.charges.values())
        if not _lacking(charges, self._older_charges()):
            return charges
        with self._writing() as file:
            return list(file.charges.values())

    @contextmanager
    def _writing(self) -> Iterator[LedgerFile]:
        older = self._older_charges()
        with opened(self.path, to_write=True) as file:
            file.upgrade()
            for charge in _lacking(file.charges.values(), older):
                file.append(charge)
            yield file

    def _older_charges(self) -> list[Charge]:
        charges: list[Charge] = []
        for path in filter(Path.exists, self.older):
            with opened(path, to_write=False) as file:
                charges += file.charges.values()
        return charges


def user_ledger(profiles: Iterable[Path] = ()) -> Ledger:
    """Return the ledger that the desktop, ``qgis_process`` and the Python API share.

    It takes in the ledgers of the given QGIS profile folders, and of those in the usual places. The
    environment variable PIPKQ_LEDGER names another file, and then the usual places are left alone.
    """
    folders = list(profiles)
    if chosen := os.environ.get("PIPKQ_LEDGER"):
        path = Path(chosen).expanduser()
    else:
        data = _data_folder()
        path = data / LEDGER_FILE
        for pattern in PROFILE_PATTERNS:
            folders += [file.parents[1] for file in sorted(data.glob(f"{pattern}/{LEDGER_FILE}"))]
    return Ledger(path, tuple(dict.fromkeys(folder / LEDGER_FILE for folder in folders)))


def _data_folder() -> Path:
    """Return the folder in which Qt, and so QGIS, keeps this user's application data."""
    variable, usual = {
        "win32": ("APPDATA", "AppData/Roaming"),
        "darwin": ("", "Library/Application Support"),
    }.get(sys.platform, ("XDG_DATA_HOME", ".local/share"))
    return Path(os.environ.get(variable) or Path.home() / usual)


def _lacking(held: Iterable[Charge], older: Iterable[Charge]) -> list[Charge]:
    """Return the runs of format 1 that are not held yet, each once, oldest first."""
    known = {None, *(charge.origin for charge in held)}
    new = {charge.origin: charge for charge in older if charge.origin not in known}
    return sorted(new.values(), key=lambda charge: charge.time)


def _accounts(charges: Iterable[Charge]) -> Accounts:
    accounts = Accounts()
    for charge in charges:
        accounts.add(charge.dataset, charge.epsilon)
    return accounts


def _spent_before(
    charges: Iterable[Charge], dataset: Dataset, epsilon: float, cap: float
) -> Decimal:
    """Return what a dataset has spent, or refuse the run if epsilon more would pass the cap."""
    if not dataset.label:
        raise LedgerError(
            "DATASET_NAME: the table has no lasting source. Name the dataset, so that runs on the "
            "same data share one privacy budget."
        )
    spent = _accounts(charges).add(dataset, Decimal())
    if spent + Decimal(str(epsilon)) > Decimal(str(cap)):
        others = (
            ""
            if dataset.name.strip() or dataset.stamp or not spent
            else " Tables with the same columns count as one, unless a new file is first run "
            "under a DATASET_NAME of its own."
        )
        raise LedgerError(
            f"BUDGET_CAP: '{dataset.label}' has spent epsilon {float(spent):g}, and {epsilon:g} "
            f"more would pass the cap of {cap:g}. Reuse published layers at no cost (groups go "
            f"into pipkq:selectplaces), explore with pipkq:exactquery, or raise the cap.{others}"
        )
    return spent
