"""Stage 3 by brute force: whole searches, and every candidate against every other."""

import math
from fractions import Fraction

import numpy as np


def candidates(network, owners, places, centre, radius, pool, max_cost):
    """Return the cost of each candidate, by id."""
    start = network.node[centre]
    if start is None:
        return {}
    metres = {node: d for node, d in network.distances_from(start).items() if d <= radius + 0.0005}
    touched = {owners.at_node(node)[1] for node in metres}
    for node, distance in metres.items():
        for other, edge in network.plain[node].items():
            if radius - distance > 0.001:
                covered = min((radius - distance) / edge["metres"], 1 - 1e-9)
                touched |= {
                    owners.along(node, other, 1e-9)[1],
                    owners.along(node, other, covered)[1],
                }
    spots = set(metres) | {network.node[places[number]] for number in touched - {None}}
    ranked = network.nearest(centre, places, len(places), max_cost)
    last = ranked[:pool][-1][1] if ranked else -1
    return {n: cost for n, cost in ranked if cost <= last or network.node[places[n]] in spots}


def spreads(criteria):
    present = {
        name: [v for v in values.values() if v is not None] for name, values in criteria.items()
    }
    return {
        name: np.percentile(v, 95) - np.percentile(v, 5) if v else 0 for name, v in present.items()
    }


def beats(q, p, tolerance):
    if any(
        mine > theirs + slack + 1e-9 for mine, theirs, slack in zip(q, p, tolerance, strict=True)
    ):
        return False
    return next((mine < theirs for mine, theirs in zip(q, p, strict=True) if mine != theirs), False)


def answer(costs, criteria, spread, chain, k, relaxation, by_preference=False):
    """Return (id, tier, cost) for the first k. `criteria` are dicts by id, with lower better."""
    if not costs:
        return []
    columns, spread = criteria | {"distance": costs}, spread | {"distance": max(costs.values())}
    n = len(chain)
    tolerance = [
        relaxation * i / (n - 1) * spread[item] if n > 1 else 0 for i, item in enumerate(chain)
    ]
    values = {
        p: [math.inf if columns[item][p] is None else columns[item][p] for item in chain]
        for p in costs
    }

    def mean_percentile(p):
        ranks = [
            sum((v[i] < values[p][i]) + Fraction(v[i] == values[p][i], 2) for v in values.values())
            for i in range(n)
        ]
        return (
            sum((n - i) * rank for i, rank in enumerate(ranks)) / len(values) / (n * (n + 1) // 2)
        )

    left, found, tier = set(costs), [], 0
    while left and len(found) < k:
        tier += 1
        best = [p for p in left if not any(beats(values[q], values[p], tolerance) for q in left)]
        best.sort(key=lambda p: (mean_percentile(p) if by_preference else 0, costs[p], p))
        found += [(p, tier, costs[p]) for p in best]
        left -= set(best)
    return found[:k]


def merit(values, p):
    """Return the share of places with a value that place p is better than, ties counting half."""
    present = [v for v in values.values() if v is not None]
    if values[p] is None:
        return 0
    return sum((values[p] < v) + (values[p] == v) / 2 for v in present) / len(present)


def best_matches(
    costs,
    criteria,
    chain,
    weights,
    k,
    pool=5,
    relaxation=0.1,
    places=None,
    least_reach=0.001,
    easy_trip=2000,
):
    """Return (id, tier, cost, match) for the first k.

    `costs` has every place that can be reached, and `places` counts those on the network.
    """
    if not costs:
        return []
    ordered = sorted(costs.values())
    usual = min(pool * k, (places or len(costs)) // 2 + 1)
    reach = max(min(ordered[:usual][-1], max(3 * ordered[:k][-1], easy_trip)), least_reach)
    costs = {p: cost for p, cost in costs.items() if cost <= ordered[: 2 * pool * k][-1]}

    share = {item: weight / sum(weights.values()) for item, weight in weights.items()}
    aversion = 0.08 + 0.6 * share.get("distance", 0) ** 2
    match = {
        p: sum(s * (1 if i == "distance" else merit(criteria[i], p)) for i, s in share.items())
        / (1 + aversion * (cost / reach) ** 2)
        for p, cost in costs.items()
    }

    chain = list(dict.fromkeys([*chain, "distance"]))
    columns, spread = criteria | {"distance": costs}, spreads(criteria) | {"distance": reach}
    tolerance = [
        relaxation * i / max(len(chain) - 1, 1) * spread[item] for i, item in enumerate(chain)
    ]
    values = {
        p: [math.inf if columns[i][p] is None else columns[i][p] for i in chain] for p in costs
    }
    beaten_by = {p: {q for q in costs if beats(values[q], values[p], tolerance)} for p in costs}

    tier, left, number = {}, set(costs), 0
    while left:
        number += 1
        tier |= {p: number for p in left if not beaten_by[p] & left}
        left -= set(tier)
    left, found = set(costs), []
    while left and len(found) < k:
        unbeaten = [p for p in left if not beaten_by[p] & left]
        p = min(unbeaten, key=lambda p: (-round(match[p], 9), costs[p], p))
        found.append((p, tier[p], costs[p], match[p]))
        left.remove(p)
    return found
