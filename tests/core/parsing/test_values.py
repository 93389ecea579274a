import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.parsing.values import (
    bare_number,
    canonical_id,
    column_numbers,
    fold,
    map_distinct,
    quantity,
)


@given(
    st.integers(-(10**9), 10**9),
    st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]),
    st.sampled_from(["{}", "${}", "{} €", "EUR {}"]),
)
def test_money_in_any_local_form(cents, marks, pattern):
    text = pattern.format(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks)))
    assert column_numbers(np.array([text], dtype=object), "price")[0].tolist() == [cents / 100]


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_number_reads_the_same_as_text(value):
    assert bare_number(fold(repr(value))) == value


@given(st.text(max_size=30) | st.text("0123456789.,-e$ '", max_size=12))
def test_no_text_raises(text):
    found = quantity(fold(text))
    assert found is None or math.isfinite(found.value)


@pytest.mark.parametrize("text", ["4/5", "1-2", "1.2.3", "1,23,4", "60.1 n", "inf", "1e999", "<5"])
def test_not_a_bare_number(text):
    assert math.isnan(bare_number(text))


def test_ids_read_the_same_under_any_type():
    assert len({canonical_id(str(value)) for value in ("1", "001", 1, 1.0, True, "+1")}) == 1
    assert canonical_id("12345678901234567890123456789012") != canonical_id(
        "12345678901234567890123456789013"
    )


def test_the_word_none_is_not_null():
    assert map_distinct(np.array(["None", None, True, 1], dtype=object), str) == [
        "none",
        "",
        "true",
        "1",
    ]
