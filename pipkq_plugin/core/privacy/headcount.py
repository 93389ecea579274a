"""The first noisy table: how many people there are, and whether the table was misread wholesale."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Floats, Ints
from ..errors import PipkqError
from ..network.network import NOWHERE
from .gate import Gate, NoisyTable
from .records import Records

SOUND, UNREADABLE, LEFT_OUT = range(3)
HEADCOUNT = Fraction(4, 100)
MOST_FOR_A_MISTAKE = Fraction(1, 10)  # what the headcount and a recount may draw together
LARGE_SHARE = 0.5
# In noise scales, summed over the counts. Noise alone passes the first once in 100 runs, and the
# second once in a million.
SUSPECT, CERTAIN = 4, 15
CAUSES = {
    UNREADABLE: "have cells that cannot be read. For ratings set MATTERS_FROM, for words set "
    "ANSWER_MAP, and check the spelling in KEY_FIELD",
    LEFT_OUT: "have no position near the map. Check that X_FIELD and Y_FIELD are not swapped, "
    "and check the CRS and POINT_TOLERANCE",
}


@dataclass(frozen=True)
class Headcount:
    """Noisy numbers of all people and of those on the network, and the variance of each."""

    everyone: float
    placed: float
    variance: float


def count_heads(gate: Gate[Records], share: Fraction = HEADCOUNT) -> Headcount:
    """Count people, and stop the run if noisy counts show that most rows are unusable.

    `share` is less than `MOST_FOR_A_MISTAKE`, and the rest of that pays for a recount in doubt.
    """
    tables = [gate.count("People, by whether their row is usable", share, 3, _state)]
    if _causes(tables, SUSPECT) and not _causes(tables, CERTAIN):
        name = "A recount, as many rows seemed unusable"
        tables.append(gate.count(name, MOST_FOR_A_MISTAKE - share, 3, _state))
    for cause in _causes(tables, CERTAIN):
        raise PipkqError(
            f"USERS: noisy counts show that most people {CAUSES[cause]}. pipkq:checkinputs lists "
            f"the rows. Only the {float(1 - gate.left):.0%} of EPSILON that was drawn is spent."
        )
    seen, variance = _pooled(tables)
    counts = np.where(seen > 2 * np.sqrt(variance), seen, 0)
    counts[SOUND] = max(seen[SOUND], 0)
    return Headcount(float(counts.sum()), float(counts[:LEFT_OUT].sum()), variance)


def _state(records: Records) -> tuple[Ints, int]:
    readable = np.where(records.users.unreadable, UNREADABLE, SOUND)
    return np.where(records.spot == NOWHERE, LEFT_OUT, readable), 1


def _pooled(tables: list[NoisyTable]) -> tuple[Floats, float]:
    """Average counts of the same cells by their precision. Also return the average's variance."""
    precision = np.array([1 / (table.variance[0] + 1e-12) for table in tables])
    seen = np.average([table.values for table in tables], axis=0, weights=precision)
    return seen, float(1 / precision.sum())


def _causes(tables: list[NoisyTable], scales: float) -> list[int]:
    """List the faults that most people have, by more than so many noise scales."""
    evidence = np.sum([table.values / table.scale for table in tables], axis=0)
    least = max(scales, LARGE_SHARE * np.maximum(evidence, 0).sum())
    return [cause for cause in CAUSES if evidence[cause] > least]
