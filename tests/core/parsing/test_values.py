import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.parsing.values import (
    bare_number,
    cell_numbers,
    column_numbers,
    fold,
    map_distinct,
    person_id,
    quantity,
    secret_number,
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


def test_the_word_none_is_not_null():
    assert map_distinct(np.array(["None", None, True, 1], dtype=object), str) == [
        "none",
        "",
        "true",
        "1",
    ]


@pytest.mark.parametrize(
    ("text", "worst", "best", "right"),
    [
        ("900,000", 0, 1e6, 900_000),
        ("900.000 €", 1e6, 0, 900_000),
        ("900,000", 0, 5e5, 900_000),
        ("900.000", 1e5, 5e5, 900_000),
        ("-900,000", -1e6, 0, -900_000),
        ("1,234,567.5", 0, 5, 1_234_567.5),
        ("4.125 stars", 1, 5, 4.125),
        ("4,125", 1, 5, 4.125),
        ("1.125", 0, 1000, 1.125),
        ("0.125", 0, 1e6, 0.125),
        ("$1,200", 0, 1000, 1200),
        ("$3.459", 5, 2, 3.459),
        ("4,5", 0, 1e6, 4.5),
        (" YES", 0, 1, 1),
        ("soon", 0, 1, math.nan),
        ("", 0, 1, math.nan),
    ],
)
def test_the_bounds_settle_a_secret(text, worst, best, right):
    assert secret_number(text, worst, best) == pytest.approx(right, nan_ok=True)


def test_different_ids_are_different_people():
    ids = ["1.1", "1.10", "7", "007", "a", "A", "Nan", "true", "1", 10**19 + 1, str(10**19 + 2)]
    assert len(set(map(person_id, ids)) - {None}) == len(ids)
    assert set(map(person_id, [7, 7.0, np.float64(7), np.int64(7), " 7 "])) == {"7"}
    assert set(map(person_id, [None, math.nan, "", " ", "NULL", "NA"])) == {None}


@pytest.mark.parametrize(
    ("cells", "value_map", "right"),
    [
        (["4/5", "3,5 / 5", "5 out of 5", ""], {}, [4, 3.5, 5, math.nan]),
        (["$$", "$", "$$ - $$$", "€€€€"], {}, [2, 1, 2.5, 4]),
        (["★★★☆☆", "★", "4 stars"], {}, [3, 1, 4]),
        (["High", "low", "Medium", "very high"], {}, [3, 1, 2, 4]),
        (["Ja", "Nee", "sí"], {}, [1, 0, 1]),
        (["Gold", "silver", "2", "low"], {"gold": 3, "silver": 2.5, "low": 0}, [3, 2.5, 2, 0]),
        ([1, 2, -99], {"1": 2, "2": 1, "-99": math.nan}, [2, 1, math.nan]),
    ],
)
def test_the_values_of_places(cells, value_map, right):
    numbers, bad = column_numbers(np.array(cells, dtype=object), "price", value_map)
    np.testing.assert_equal(numbers, right)
    assert not bad


@pytest.mark.parametrize("cells", [["4/5", "8/10"], ["$$", "$20"], ["low", "2"], ["4/5", "24/7"]])
def test_values_on_different_scales_are_refused(cells):
    assert [cell.row for cell in column_numbers(np.array(cells, dtype=object), "price")[1]] == [1]


@given(st.lists(st.text("0123456789.,-+e ", max_size=7) | st.none(), max_size=5))
def test_coordinates_read_as_any_other_number(cells):
    numbers = cell_numbers(np.array([*cells, "x"], dtype=object))
    np.testing.assert_equal(numbers[:-1], [bare_number(fold(cell)) for cell in cells])
