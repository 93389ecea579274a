"""A layer of stand-ins, which any tool can take in place of the people."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Bools
from ..errors import PipkqError
from ..inputs.roads import RoadNetwork
from ..parsing.values import fold, quote
from ..privacy.estimate import Estimates
from ..privacy.stand_ins import Crowd
from ..reports.guarantee import TOO_FEW_NOTE
from ..runs.outputs import LayerOutput
from ..runs.parameters import Shape
from ..table import Table, integers, point_table, reals, texts

DECIMALS = 4
NOTE = "Stand-in, not a real home"
STAND_INS = LayerOutput(
    "STAND_INS",
    "Stand-ins (not real homes)",
    "Weighted points along the roads, which other tools take for people at no further epsilon.",
    shape=Shape.POINT,
    columns="weight; with items, key_pref and 0 or 1 for each; cell, cell_lo, cell_hi, caution",
    style="stand_ins",
    reusable=True,
    by_default=False,
)


def check_item_names(items: Sequence[str]) -> None:
    """Refuse an item whose column the stand-ins need for something else."""
    for name in items:
        if fold(name) in ("weight", "key_pref", "cell_lo", "cell_hi"):
            raise PipkqError(
                f"USERS: the stand-ins have a column {quote(name)} of their own. Rename that item."
            )


def stand_ins_table(
    crowd: Crowd, items: Sequence[str], matters: Bools, too_few: bool, roads: RoadNetwork
) -> Table:
    """Make the layer. `matters` has a column for each of the first `items` that was asked."""
    people, density = crowd.people, crowd.density
    cell, counted = (
        density.atoms.part_at(density.cell, people.spot),
        Estimates.of_people(density.table),
    )
    preferences = []
    if matters.shape[1]:
        preferences.append(texts("key_pref", np.array(items, dtype=object)[people.key]))
        preferences += map(integers, items, matters.T.astype(np.int64))
    columns = [
        reals("weight", np.maximum(people.weight.round(DECIMALS), 10.0**-DECIMALS)),
        *preferences,
        integers("cell", cell + 1),
        integers("cell_lo", counted.low[cell]),
        integers("cell_hi", counted.high[cell]),
        texts("caution", [f"{NOTE}. {TOO_FEW_NOTE}" if too_few else NOTE] * len(cell)),
    ]
    return point_table(columns, roads.network.xy_at(people.spot), roads.crs)
