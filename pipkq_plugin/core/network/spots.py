"""Spots: positions on the network, whose links are laid end to end along one line.

A spot is a position on that line in whole micrometres, so one integer names any point of any road.
"""

import numpy as np

from ..arrays import Spots

MICRONS = 1_000_000  # in a metre
NOWHERE = -1  # the spot, or the node, of a point that is not on the network
SAME_SPOT = 5_000  # micrometres; reprojecting a point moves it less than this
LINK_GAP = MICRONS  # left unused before each link, so that no spot is close to another link's


def pull_to(spots: Spots, anchors: Spots) -> Spots:
    """Move each spot to the nearest of the sorted anchors, if that is within `SAME_SPOT`."""
    if not len(anchors):
        return spots
    after = np.minimum(np.searchsorted(anchors, spots), len(anchors) - 1)
    above, below = anchors[after], anchors[np.maximum(after - 1, 0)]
    nearest = np.where(np.abs(above - spots) < np.abs(spots - below), above, below)
    return np.where(np.abs(nearest - spots) <= SAME_SPOT, nearest, spots)


def merge_close(spots: Spots) -> Spots:
    """Treat spots within `SAME_SPOT` of each other as one."""
    values, kind = np.unique(spots, return_inverse=True)
    apart = np.diff(values, prepend=-2 * SAME_SPOT) > SAME_SPOT
    return values[apart][np.cumsum(apart) - 1][kind]
