"""The array helpers, against plain Python."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from pipkq_plugin.core import arrays

ANY = st.integers(-(2**63), 2**63 - 1)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(ANY | st.integers(-9, 9), min_size=1, max_size=6), st.integers(0, 2**32))
def test_rows_are_ordered_by_key_and_then_by_number(kinds, seed):
    random = np.random.default_rng(seed)
    # Keys that differ only in their last bits are those that a packed sort cannot tell apart.
    keys = random.choice(np.array(kinds, dtype=np.int64), arrays.SORT_PACKED_FROM + 7)
    keys ^= random.integers(8, size=len(keys))
    listed = keys.tolist()
    assert arrays.order_of(keys).tolist() == sorted(range(len(keys)), key=listed.__getitem__)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 3), max_size=12))
def test_runs_are_expanded_whatever_is_empty(counts):
    run, step = arrays.expand(np.array(counts, dtype=np.int32))
    expected = [(row, n) for row, count in enumerate(counts) for n in range(count)]
    assert list(zip(run.tolist(), step.tolist(), strict=True)) == expected


def test_batches_come_back_in_their_own_rows():
    values = np.arange(5 * arrays.BATCH + 3)
    assert (arrays.in_batches(lambda rows: 2 * values[rows], len(values)) == 2 * values).all()
