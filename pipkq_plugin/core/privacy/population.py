"""A private population: weighted stand-ins along the roads, with preferences if asked for."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..arrays import Bools, Floats, distinct, mean_by, sum_by
from ..network.network import Network
from ..progress import SILENT, Progress
from .census import FOR_ANY_ZONES, map_density
from .gate import Gate, NoisyTable
from .headcount import count_heads
from .noisy_answers import Questions, Survey, complete_privately
from .plan import share_out, too_few
from .records import Records
from .regions import Parts
from .stand_ins import (
    Crowd,
    cut_districts,
    give_keys,
    in_heavy_components,
    place_stand_ins,
    tick_items,
)
from .tastes import Voters, count_tastes

HEADCOUNT = Fraction(2, 100)
# What the headcount leaves is shared in these proportions.
POSITIONS_ALONE = {"regions": 4, "cells": 94}
WITH_ITEMS = {"answers": 6, "leaders": 4, "regions": 6, "cells": 48, "keys": 15, "votes": 19}
# With fewer to a cell, a zone's border would miss by more than the noise does.
STAND_INS_A_CELL, MOST_STAND_INS = 40, 60_000
FEWEST_STAND_INS = 2000
# In noise scales. A detached road with less may hold nobody, yet it would claim a site of its own.
LIGHTEST_COMPONENT = 3


@dataclass(frozen=True)
class Population:
    """Stand-ins, and the noisy tables that are all they were made from.

    `matters` is (stand-ins, asked items). Without items it has no column, and keys mean nothing.
    """

    crowd: Crowd
    matters: Bools
    too_few: bool
    tables: list[NoisyTable]


def populate(
    gate: Gate[Records], network: Network, questions: Questions | None, progress: Progress = SILENT
) -> Population:
    """Spend the gate's whole budget on stand-ins for its people."""
    heads = count_heads(gate, HEADCOUNT)
    if questions is None:
        share = share_out(gate, POSITIONS_ALONE)
    else:
        share = share_out(gate, WITH_ITEMS, declared=questions.declared)
    part = progress.part(0, 0.6, "Counting people along the roads, with noise")
    shares = share["regions"], share["cells"]
    density = map_density(gate, shares, network, heads, FOR_ANY_ZONES, part)
    wanted = np.clip(STAND_INS_A_CELL * len(density.variance), FEWEST_STAND_INS, MOST_STAND_INS)
    crowd = place_stand_ins(density, int(wanted))
    least = float(LIGHTEST_COMPONENT / (gate.epsilon * share["cells"]))
    crowd = replace(crowd, people=in_heavy_components(network, crowd.people, least))
    matters = np.zeros((len(crowd.people.spot), 0), dtype=bool)

    if questions is not None:
        part = progress.part(0.7, 1, "Counting what matters to them, with noise")
        everyone = max(heads.everyone, 1.0)
        survey = complete_privately(
            gate, share["answers"], share["leaders"], questions, everyone, part.part(0, 0.4)
        )
        district = cut_districts(gate, share["keys"], crowd, part.part(0.4, 0.7))
        crowd = give_keys(gate, share["keys"], crowd, district, len(questions.items))
        yeses = _shares(gate, share["votes"], crowd, district, survey, part.part(0.7, 1))
        matters = tick_items(crowd.people.key, yeses[:, : questions.asked])
    few = too_few(float(density.people.sum()), gate.epsilon)
    return Population(crowd, matters, few, gate.released)


def _shares(
    gate: Gate[Records],
    share: Fraction,
    crowd: Crowd,
    district: Parts,
    survey: Survey,
    progress: Progress,
) -> Floats:
    """Let each district's people with one key vote. Return (stand-ins, items) shares of yeses."""
    people, atoms = crowd.people, crowd.density.atoms
    home = atoms.part_at(district, people.spot)
    sample, group = distinct(home, people.key)
    # The last row is for people who are nowhere.
    group_of = np.full((district.max() + 2, len(survey.shares)), -1, dtype=np.int64)
    group_of[home, people.key] = group
    gate.revise(lambda r: replace(r, group=group_of[atoms.part_at(district, r.spot), r.key]))
    space = mean_by(group, people.space, people.weight, len(sample))
    voters = Voters(people.key[sample], space, sum_by(group, people.weight, len(sample)))
    return count_tastes(gate, share, voters, survey, progress).shares[group]
