"""Picking each group's places tier by tier, as the paper does."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import CostArray, Floats, Nodes, Rows
from ..grouping.groups import Chain
from ..preferences.answers import DISTANCE
from ..progress import Progress
from .candidates import CROWDED, Candidates, Picks
from .match import Matcher
from .thinning import thin
from .tiers import first_by_tier, preference_scores, tolerances

Answer = tuple[Rows, Rows, list[int]]  # the places, the row of the nodes that holds each, the tiers


def pick_by_tier(
    batch: Candidates,
    matcher: Matcher,
    chains: Sequence[Chain],
    k: int,
    relaxation: float,
    by_preference: bool,
    progress: Progress,
) -> Picks:
    """Pick by tier, then by preference if asked, then by cost and id. `chains` cover all groups."""
    spreads = {item: scale.spread for item, scale in matcher.scales.items()}
    known: dict[tuple[Chain, bytes], Answer] = {}

    def rank(chain: Chain, nodes: Nodes, cost: CostArray, tolerance: Floats) -> Answer:
        row, place = batch.placed.places_at(nodes)
        order = np.lexsort((place, cost[row]))
        row, place = row[order], place[order]
        values = np.array(
            [cost[row] if item == DISTANCE else matcher.criteria[item][place] for item in chain]
        )
        values[np.isnan(values)] = np.inf
        if by_preference:
            order = np.argsort(preference_scores(values), kind="stable")
            row, place, values = row[order], place[order], values.take(order, axis=1)
        kept = thin(values, k)
        chosen, tiers = first_by_tier(values.take(kept, axis=1), tolerance, k)
        return place[kept[chosen]], row[kept[chosen]], tiers

    places, pairs, tiers = [batch.groups[:0]], [batch.groups[:0]], []
    for number, group in enumerate(batch.groups.tolist()):
        progress.at(number / len(batch.groups))
        chain, own = chains[group], slice(batch.first[number], batch.first[number + 1])
        nodes, cost = batch.node[own], batch.cost[own]
        spreads[DISTANCE] = float(cost.max())
        tolerance = tolerances(np.array([spreads[item] for item in chain]), relaxation)
        if batch.sizes[number] < CROWDED * len(nodes):
            place, row, tier = rank(chain, nodes, cost, tolerance)
        else:
            # With many places on few spots, groups that see the spots alike get the same answer.
            slack = tolerance[chain.index(DISTANCE)] if DISTANCE in chain else 0.0
            view = np.sort(cost).searchsorted(np.concatenate([cost, cost + slack]), side="right")
            key = chain, nodes.tobytes() + view.tobytes()
            if key not in known:
                known[key] = rank(chain, nodes, cost, tolerance)
            place, row, tier = known[key]
        places.append(place)
        pairs.append(own.start + row)
        tiers += tier
    pair = np.concatenate(pairs)
    group_of_pair = np.repeat(batch.groups, np.diff(batch.first))
    return Picks(
        group_of_pair[pair], np.concatenate(places), batch.cost[pair], np.array(tiers, np.int64)
    )
