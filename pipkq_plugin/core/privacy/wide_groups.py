"""Halving the groups of stand-ins that are both wide and heavy, so that trips stay short."""

from __future__ import annotations

import numpy as np

from ..arrays import distinct, mean_by, norms, sum_by
from ..grouping.centres import locate_centres
from ..grouping.groups import Grouping, GroupingOptions
from ..grouping.people import People
from ..network.earth import Plane
from ..network.snapping import Snapper
from .regions import far_halves

# In least groups. Each half has half as much again, so it can lose people to its neighbours.
HEAVY = 3.0
WIDE = 0.7  # radii from the centre, on average: a little more than in a full circle of that radius


def halve_wide_groups(
    snapper: Snapper, people: People, found: Grouping, options: GroupingOptions
) -> Grouping:
    """Cut each wide and heavy group across its length, and give both halves a centre and a key.

    The search for centres leaves a few such groups by chance, and their trips add up.
    """
    group, count, weight = found.group, len(found.centre), people.weight
    flat = Plane.at(people.space[:1]).flatten(people.space)
    off_centre = norms(flat - mean_by(group, flat, weight, count)[group])
    total = sum_by(group, weight, count)
    is_wide = sum_by(group, weight * off_centre, count) > WIDE * options.radius * total
    near_half = np.where(is_wide & (total >= HEAVY * options.smallest), 0.5, np.inf)
    sample, group = distinct(2 * group + far_halves(flat, weight, group, near_half))
    centre = locate_centres(snapper, people, group, len(sample), enclosing=options.enclosing)
    return Grouping(group, centre, people.commonest_keys(group, len(sample)))
