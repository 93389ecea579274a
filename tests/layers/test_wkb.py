"""Lines as WKB without shapely, against shapely."""

import numpy as np
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from pipkq_plugin.core.geometry import LineGeometry, MultiLineGeometry
from pipkq_plugin.layers.wkb import from_wkb, to_wkb

VERTEX = st.tuples(st.floats(-1e7, 1e7), st.floats(-1e7, 1e7))
ROWS = st.lists(st.lists(st.lists(VERTEX, min_size=2, max_size=4), min_size=1, max_size=3))


@settings(max_examples=50, derandomize=True, deadline=None)
@given(ROWS, st.slices(5))
def test_lines_and_multilines_are_written_as_shapely_writes_them(rows, some):
    parts = [part for row in rows for part in row]
    xy = np.array([vertex for part in parts for vertex in part]).reshape(-1, 2)
    lines = LineGeometry(xy, np.array([*map(len, parts)], dtype=np.int64))
    multilines = MultiLineGeometry(lines, np.array([*map(len, rows)], dtype=np.int64))
    assert to_wkb(lines) == [shapely.LineString(part).wkb for part in parts]
    assert to_wkb(multilines.take(some)) == [shapely.MultiLineString(r).wkb for r in rows[some]]
    assert from_wkb(to_wkb(lines)).lines()[0].tolist() == xy.tolist()
