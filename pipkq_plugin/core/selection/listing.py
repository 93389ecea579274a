"""Listing the candidates of many groups at once, with none above one that beats it.

`values` is (items, groups, candidates), with the items in the order of each group's chain. Lower is
better, a missing value is infinite, and a cell that holds no candidate is NaN. `tolerance` is
(items, groups).
"""

from __future__ import annotations

import numpy as np

from ..arrays import Bools, Floats, Ints, Rows, count_up
from ..progress import Progress

NONE = -1
CONTENDERS = 3  # times k: the best matches tried first, and the factor by which they then grow
PAIRS_AT_ONCE = 250_000  # comparisons whose flags still fit in the processor's cache


def list_unbeaten(
    values: Floats, tolerance: Floats, k: int, contenders: int, progress: Progress
) -> tuple[Rows, Ints]:
    """Take, `k` times, each group's first column that no unlisted column beats.

    Only the first `contenders` columns are taken, but all can beat. A list that fills up is thus
    the one that all columns would give; one that runs out of contenders ends in `NONE`.

    Returns the columns and their tiers, both (groups, k).
    """
    own, groups = values[:, :, :contenders], count_up(values.shape[1])
    rivals = np.isnan(own[0]).astype(np.int64)  # an empty cell waits for ever
    step = max(PAIRS_AT_ONCE // rivals.size, 1)
    for first in range(0, values.shape[2], step):
        progress.at(0.8 * first / values.shape[2])
        some = values[:, :, first : first + step, None]
        rivals += beats(some, own[:, :, None], tolerance[:, :, None, None]).sum(axis=1)

    tier = np.ones(rivals.shape, dtype=np.int64)
    columns = np.full((len(groups), k), NONE, dtype=np.int64)
    for rank in range(k):
        progress.at(0.8 + 0.2 * rank / k)
        first_free = groups, (rivals == 0).argmax(axis=1)
        found = rivals[first_free] == 0
        if not found.any():
            break
        columns[found, rank] = first_free[1][found]
        beaten = beats(own[:, groups, first_free[1], None], own, tolerance[:, :, None])
        beaten &= found[:, None]
        rivals -= beaten
        rivals[first_free] = 1  # listed, and so never free again
        # All who beat a place are listed above it, so its tier is one past the highest of theirs.
        np.maximum(tier, tier[first_free][:, None] + 1, out=tier, where=beaten)
    return columns, tier[groups[:, None], columns]


def beats(rival: Floats, own: Floats, tolerance: Floats) -> Bools:
    """Apply definition 14 along the first axis of arrays that broadcast together."""
    close, better = rival[-1] <= own[-1] + tolerance[-1], rival[-1] < own[-1]
    for theirs, ours, slack in zip(rival[-2::-1], own[-2::-1], tolerance[-2::-1], strict=True):
        close &= theirs <= ours + slack
        better &= theirs <= ours
        better |= theirs < ours
    return close & better
