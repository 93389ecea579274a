import itertools
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.preferences.hufp import frequent_itemsets, maximal_itemsets


def itemset(letters):
    return sum(1 << (ord(letter) - ord("a")) for letter in letters)


def test_tables_1_to_4_of_the_paper():
    baskets = Counter(map(itemset, ["acdgmp", "aclo", "abcmo", "abfps"]))
    frequent = frequent_itemsets(baskets, 0.4 * 4)
    singles = {
        itemset(item): count for item, count in zip("acbmop", (4, 3, 2, 2, 2, 2), strict=True)
    }
    assert {x: n for x, n in frequent.items() if x.bit_count() == 1} == singles
    assert {x: n for x, n in frequent.items() if x & itemset("p") and x.bit_count() > 1} == {
        itemset("ap"): 2
    }


@given(st.dictionaries(st.integers(0, 127), st.integers(1, 9), max_size=25), st.integers(1, 30))
def test_mining_equals_counting_every_itemset(baskets, least):
    counts = {x: sum(n for basket, n in baskets.items() if basket & x == x) for x in range(1, 128)}
    expected = {x: n for x, n in counts.items() if n >= least}
    assert frequent_itemsets(baskets, least) == expected
    inside = {x for x, y in itertools.permutations(expected, 2) if x & y == x}
    assert maximal_itemsets(expected).keys() == expected.keys() - inside
