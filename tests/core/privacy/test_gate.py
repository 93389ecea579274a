from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from pipkq_plugin.core.errors import LedgerError
from pipkq_plugin.core.privacy.allocation import Allocation, group_shares
from pipkq_plugin.core.privacy.gate import Gate
from tests.core.privacy.checks import recording

WHOLE, HALF = Fraction(1), Fraction(1, 2)


def gate(records=(0, 1, 1), debit=lambda: None):
    return Gate(np.array(records), 1.0, debit)


def each(records):
    return records, 1


@given(
    arrays(np.int64, (1, 6), elements=st.integers(-3, 9)),
    arrays(np.int64, (1, 6)),
    st.integers(1, 9),
)
def test_no_record_moves_a_table_by_more_than_its_sensitivity(cells, values, sensitivity):
    with recording() as tape:
        gate().count("test", WHOLE, 5, lambda _: (cells, values), sensitivity)
    true, scales, _ = tape.releases[0]
    assert np.abs(true).sum() <= sensitivity
    assert scales.tolist() == [sensitivity * 2**16] * 5


def test_the_budget_cannot_be_overspent():
    guarded = gate()
    guarded.count("first", HALF, 2, each)
    for share in (Fraction(51, 100), Fraction(0), -HALF):
        with pytest.raises(ValueError, match="budget"):
            guarded.count("second", share, 2, each)


@pytest.mark.parametrize("parts", [[WHOLE, Fraction(0)], [WHOLE, Fraction(3, 2)], [WHOLE]])
def test_a_groups_share_must_be_positive_and_within_the_whole(parts):
    with pytest.raises(ValueError, match="positive share"):
        gate().count("test", WHOLE, 2, each, 1, parts)


def test_the_run_is_debited_once_and_before_any_noise():
    calls = []
    with recording() as tape:
        guarded = gate(debit=lambda: calls.append(len(tape.releases)))
        guarded.count("first", HALF, 2, each)
        guarded.count("second", HALF, 2, each)
    assert calls == [0]


def test_a_refused_debit_draws_no_noise():
    def refuse():
        raise LedgerError("no")

    with recording() as tape, pytest.raises(LedgerError):
        gate(debit=refuse).count("test", WHOLE, 2, each)
    assert not tape.releases


@pytest.mark.parametrize(
    ("allocation", "weights"),
    [
        (Allocation.WEIGHTED, [30, 10, 1]),
        (Allocation.UNIFORM, [1, 1, 1]),
        (Allocation.ARITHMETIC, [3, 2, 1]),
        (Allocation.GEOMETRIC, [4, 2, 1]),
    ],
)
def test_splits(allocation, weights):
    assert group_shares(allocation, np.array([30.0, 10.0, -4.0])) == [
        Fraction(w, sum(weights)) for w in weights
    ]


def test_a_long_geometric_series_leaves_every_group_a_usable_share():
    shares = group_shares(Allocation.GEOMETRIC, np.ones(5000))
    assert sum(shares) == 1
    assert min(shares) > Fraction(1, 10_000)
