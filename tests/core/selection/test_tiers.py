import math
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.selection import tiers
from tests.reference.selection import beats

places = st.integers(1, 4).flatmap(
    lambda items: st.lists(
        st.tuples(*[st.sampled_from([0, 1, 2, 3, 5, math.inf])] * items), min_size=1, max_size=60
    )
)


@pytest.mark.parametrize("few_pairs", [0, 16_384], ids=["as a large input", "as a small one"])
@given(places, st.sampled_from([0, 1, 2.5]), st.integers(1, 70), st.sampled_from([8, 65_536]))
def test_lazy_tiers_equal_all_against_all(few_pairs, values, slack, k, pairs_at_once):
    tolerance = [slack * i for i in range(len(values[0]))]
    left, expected = list(range(len(values))), []
    for tier in range(1, len(values) + 1):
        best = [p for p in left if not any(beats(values[q], values[p], tolerance) for q in left)]
        expected += [(p, tier) for p in best]
        left = [p for p in left if p not in best]
    with patch.multiple(tiers, PAIRS_AT_ONCE=pairs_at_once, FEWEST_AT_ONCE=3, FEW_PAIRS=few_pairs):
        found = tiers.first_by_tier(np.array(values, dtype=float).T, np.array(tolerance), k)
    assert list(zip(*found, strict=True)) == expected[:k]


def test_a_beaten_place_still_beats_others():
    # The first beats the second and the second the third, but the first is too poor on item 2.
    values = np.array([[0, 1, 2], [2, 1, 0]], dtype=float)
    assert tiers.first_by_tier(values, np.array([0, 1.0]), 3) == ([0, 1, 2], [1, 2, 3])


def test_the_tiers_of_a_large_square_are_its_diagonals():
    cells = np.random.default_rng(0).permutation(np.argwhere(np.ones((70, 70))))
    chosen, found = tiers.first_by_tier(cells.T.astype(float), np.zeros(2), 15)
    assert found == [tier for tier in range(1, 6) for _ in range(tier)]
    assert (cells[chosen].sum(axis=1) + 1).tolist() == found
