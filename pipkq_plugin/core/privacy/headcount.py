"""The first noisy table: how many people there are, and whether the table was misread wholesale."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Ints
from ..errors import PipkqError
from ..network.network import NOWHERE
from .gate import Gate, NoisyTable
from .records import Records

SOUND, UNREADABLE, LEFT_OUT = range(3)
LARGE_SHARE = 0.5
SUSPECT, CERTAIN = 4, 13  # noise scales; noise alone passes the second once in a million runs
RECOUNT = Fraction(1, 4)
CAUSES = {
    UNREADABLE: "have cells that cannot be read. For ratings set MATTERS_FROM, and check the "
    "spelling in KEY_FIELD",
    LEFT_OUT: "have no position near the roads. Check that X_FIELD and Y_FIELD are not swapped, "
    "and check the CRS and POINT_TOLERANCE",
}


@dataclass(frozen=True)
class Headcount:
    """Noisy numbers of all people and of those on the network, and the variance of each."""

    everyone: float
    placed: float
    variance: float


def count_heads(gate: Gate[Records], share: Fraction) -> Headcount:
    """Count people, and stop the run if noisy counts show that most rows are unusable."""
    table = gate.count("1: people, by whether their row is usable", share, 3, _state)
    if _causes(table, SUSPECT) and not _causes(table, CERTAIN):
        table = gate.count("1: a recount, as many rows seemed unusable", RECOUNT, 3, _state)
    for cause in _causes(table, CERTAIN):
        raise PipkqError(
            f"USERS: noisy counts show that most people {CAUSES[cause]}. pipkq:checkinputs lists "
            "the rows. This run's epsilon is spent."
        )
    counts = np.where(table.values > 3 * table.scale, table.values, 0)
    counts[SOUND] = max(table.values[SOUND], 0)
    return Headcount(float(counts.sum()), float(counts[:LEFT_OUT].sum()), float(table.variance[0]))


def _state(records: Records) -> tuple[Ints, int]:
    readable = np.where(records.users.unreadable, UNREADABLE, SOUND)
    return np.where(records.spot == NOWHERE, LEFT_OUT, readable), 1


def _causes(table: NoisyTable, scales: float) -> list[int]:
    least = max(scales * table.scale[0], LARGE_SHARE * np.maximum(table.values, 0).sum())
    return [cause for cause in CAUSES if table.values[cause] > least]
