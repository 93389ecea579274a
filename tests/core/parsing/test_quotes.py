import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.parsing.quotes import broken_quote_line


@given(
    st.lists(st.lists(st.text('a ,;"\né', max_size=5), min_size=1, max_size=4), max_size=5),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_writes_is_whole(rows, quoting, delimiter):
    text = io.StringIO()
    csv.writer(text, quoting=quoting, delimiter=delimiter).writerows(rows)
    assert broken_quote_line(text.getvalue().encode(), delimiter.encode(), strict=True) is None


@pytest.mark.parametrize(
    ("text", "lenient", "strict"),
    [
        ('a,b\n1,"open\n2,x\n', 2, 2),
        ('a,b\n1,"fine\nstill"\n2,"open\n3,"open too\n4,x', 4, 4),
        ('a,b\n1,x\n2,5" tall\n3,6" tall\n', 3, 3),
        ('a,b\n1,Cafe "De Zon"\n', None, 2),
        ('a , b\n1 , "padded" \n', None, None),
    ],
)
def test_the_line_of_the_first_harmful_quote(text, lenient, strict):
    assert broken_quote_line(text.encode(), b",", strict=False) == lenient
    assert broken_quote_line(text.encode(), b",", strict=True) == strict
