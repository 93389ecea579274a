"""Listing the best matches of many groups at once, with no place above one that beats it.

Arrays have a row for each group and a column for each of its candidates, cheapest first.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Ints, Rows, count_up, least_by, run_starts
from ..progress import Progress

FREE = -1  # in place of the rival that a candidate waits for


def list_best(
    match: Floats, values: Floats, tolerance: Floats, k: int, progress: Progress
) -> tuple[Rows, Rows, Ints]:
    """Take, `k` times, the best match that no unlisted candidate beats; ties to the first column.

    Parameters
    ----------
    match
        (groups, candidates); -inf where a row has fewer candidates than there are columns.
    values
        (items, groups, candidates), in the order of each group's chain. Lower is better, a missing
        value is infinite, and a column that holds no candidate is NaN.
    tolerance
        (items, groups): how much worse a rival may be and still beat a candidate.

    Returns
    -------
    The row, column and tier of each listed place, ordered by row and then by rank.
    """
    wanted = np.minimum(np.isfinite(match).sum(axis=1), k)
    tier = np.zeros(match.shape, dtype=np.int64)  # 0 until a candidate is listed
    waits_for = np.full(match.shape, FREE, dtype=np.int64)
    offered, rows, total = match.copy(), count_up(len(match)), max(int(wanted.sum()), 1)
    listed: list[tuple[Rows, Rows, Ints]] = [(rows[:0], rows[:0], rows[:0])]
    while wanted.any():
        progress.at(1 - wanted.sum() / total)
        if 2 * np.count_nonzero(wanted) <= len(wanted):  # shed the rows that are done
            busy = wanted > 0
            rows, wanted, tier, waits_for = rows[busy], wanted[busy], tier[busy], waits_for[busy]
            match, offered = match[busy], offered[busy]
            values, tolerance = values[:, busy], tolerance[:, busy]
        best = offered.argmax(axis=1)
        offered[count_up(len(best)), best] = -np.inf
        row, rival = _rivals_that_beat(values, tolerance, best)

        # A beaten candidate cannot be listed before all its rivals are, so it need not be looked
        # at again until one of them is. The worst match among them is likely to be the last.
        unlisted = np.flatnonzero(tier[row, rival] == 0)
        last = unlisted[least_by(row[unlisted], match[row[unlisted], rival[unlisted]])]
        waits_for[row[last], best[row[last]]] = rival[last]

        takes = wanted > 0
        takes[row[last]] = False
        # All who beat a listed place stand above it, so its tier is one past the highest of theirs.
        above, first = np.zeros(len(best), dtype=np.int64), np.flatnonzero(run_starts(row))
        above[row[first]] = np.maximum.reduceat(tier[row, rival], first)
        tier[takes, best[takes]] = above[takes] + 1
        listed.append((rows[takes], best[takes], above[takes] + 1))
        wanted -= takes
        freed = waits_for == np.where(takes, best, match.shape[1])[:, None]
        offered[freed], waits_for[freed] = match[freed], FREE
    row, column, tiers = (np.concatenate(part) for part in zip(*listed, strict=True))
    order = np.argsort(row, kind="stable")
    return row[order], column[order], tiers[order]


def _rivals_that_beat(values: Floats, tolerance: Floats, column: Rows) -> tuple[Rows, Rows]:
    """List the rows and columns of those who beat each row's `column` (definition 14)."""
    own = values[:, count_up(len(column)), column]
    bar = own + tolerance
    close = values[0] <= bar[0, :, None]
    for item in range(1, len(values)):
        close &= values[item] <= bar[item, :, None]
    row, rival = np.nonzero(close)
    theirs, ours = values[:, row, rival], own[:, row]
    first_difference = (theirs != ours).argmax(axis=0), count_up(len(row))
    better = theirs[first_difference] < ours[first_difference]
    return row[better], rival[better]
