"""The HUFP-tree (definitions 7 to 9) and the itemsets mined from it (definitions 10 and 11).

Itemsets are integers in which item i is bit i.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from .answers import members

Paths = dict[int, float]


def frequent_itemsets(transactions: Mapping[int, float], min_count: float) -> dict[int, float]:
    """Return every non-empty itemset that weighs at least `min_count`, with its weight."""
    support: dict[int, float] = defaultdict(float)
    for itemset, weight in transactions.items():
        for item in members(itemset):
            support[item] += weight
    # The header table holds the frequent items, best supported first (theorem 3).
    header = sorted((i for i in support if support[i] >= min_count), key=lambda i: (-support[i], i))
    serial = {item: 1 << number for number, item in enumerate(header)}
    paths: Paths = defaultdict(float)
    for itemset, weight in transactions.items():
        paths[sum(serial.get(item, 0) for item in members(itemset))] += weight
    found: dict[int, float] = {}
    _mine(paths, [1 << item for item in header], 0, min_count, found)
    return found


def maximal_itemsets(frequent: Mapping[int, float]) -> dict[int, float]:
    """Keep the frequent itemsets that lie inside no other."""
    inside = set()
    for itemset in frequent:
        rest = itemset
        while rest:
            inside.add(itemset ^ (rest & -rest))
            rest &= rest - 1
    return {itemset: count for itemset, count in frequent.items() if itemset not in inside}


def _mine(
    paths: Paths, header: list[int], suffix: int, min_count: float, found: dict[int, float]
) -> None:
    """Mine the conditional tree of `suffix`, from its deepest item up.

    A node is hashed by the serial numbers on its path from the root, so its parent is the same key
    without its highest bit, and ``nodes[n]`` is the sibling chain of serial number n - 1.
    """
    nodes: list[Paths] = [{} for _ in range(len(header) + 1)]
    for path, count in paths.items():
        nodes[path.bit_length()][path] = count
    for number in range(len(header) - 1, -1, -1):
        if not nodes[number + 1]:
            continue
        base = {path ^ (1 << number): count for path, count in nodes[number + 1].items()}
        for parent, count in base.items():  # theorem 4: counts add up towards the root
            siblings = nodes[parent.bit_length()]
            siblings[parent] = siblings.get(parent, 0.0) + count
        total = sum(base.values())
        if total >= min_count:
            found[suffix | header[number]] = total
            _mine(base, header[:number], suffix | header[number], min_count, found)
