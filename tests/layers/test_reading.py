"""Both ways of reading a layer fill the same table."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from qgis.core import QgsCoordinateTransformContext, QgsField, QgsVectorLayer
from qgis.PyQt.QtCore import QMetaType

from pipkq_plugin.core.inputs.places import POIS
from pipkq_plugin.layers import arrow_stream, snapshot
from pipkq_plugin.layers.snapshot import EVERY_ROW, Narrowing
from pipkq_plugin.layers.source import Source
from tests.support import layer, opened, points, save

NAMES = itertools.count()
SHAPES = {
    "Point": ["Point (1 2)", "Point (-3.25 4e5)"],
    "PointZ": ["PointZ (1 2 3)"],
    "LineString": ["LineString (0 0, 1 1)", "LineString (0 0, 1 1, 5 2)"],
    "LineStringZM": ["LineStringZM (0 0 1 2, 1 1 3 4)"],
    "MultiLineString": ["MultiLineString ((0 0, 1 1))", "MultiLineString ((0 0, 1 1), (2 2, 3 5))"],
    "MultiPolygon": ["MultiPolygon (((0 0, 0 4, 4 4, 0 0)))"],
}
CELLS = {
    "whole": st.integers(-(2**55), 2**55),
    "real": st.integers(-800, 800).map(lambda n: n / 8),
    "word": st.sampled_from(
        ["yes", "no", "é ü 価", "a much longer answer, in 'quotes'", "x" * 200]
    ),
    "flag": st.booleans(),
}


@st.composite
def layers(draw):
    kind, count = draw(st.sampled_from(sorted(SHAPES))), draw(st.integers(1, 9))

    def column(cells):
        return [draw(cells), *draw(st.lists(st.none() | cells, min_size=count, max_size=count))]

    columns = {name: column(cells) for name, cells in CELLS.items()}
    return kind, column(st.sampled_from(SHAPES[kind])), columns


def read(loaded, names, narrowing=EVERY_ROW, *, by_columns):
    """Read a layer one way, with the other way broken."""
    found = Source(POIS, loaded, QgsCoordinateTransformContext(), narrowing)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(arrow_stream, "ROWS_AT_ONCE", 4)
        if by_columns:
            patch.setattr(snapshot, "loop_batches", None)
        else:
            found.shown.arrow = None
        table = found.read(names)
    cells = [
        (each.name, each.kind, [None if cell != cell else cell for cell in each.values.tolist()])
        for each in table.columns
    ]
    shapes = table.geometry.shapes() if table.geometry else []
    drawn = [shapely.get_coordinates(shape).tolist() for shape in shapes]
    return sorted(zip(table.row_ids.tolist(), *(c for *_, c in cells), drawn, strict=False)), [
        each[:2] for each in cells
    ]


@given(
    layers(),
    st.sampled_from([".gpkg", ".shp", ".geojson"]),
    st.sampled_from(["", '"real" > 0', "word = 'yes' OR word IS NULL"]),
    st.none() | st.sets(st.integers(0, 10)),
    st.sets(st.sampled_from(sorted(CELLS))),
)
def test_the_arrow_stream_equals_the_feature_loop(
    tmp_path_factory, made, suffix, subset, selected, names
):
    kind, shapes, columns = made
    path = tmp_path_factory.getbasetemp() / f"reading{next(NAMES)}{suffix}"
    loaded = opened(save(layer(kind, shapes, "EPSG:3067", **columns), path))
    assert loaded.setSubsetString(subset)
    narrowing = Narrowing(None if selected is None else tuple(selected))
    fast, slow = (read(loaded, sorted(names), narrowing, by_columns=way) for way in (True, False))
    assert fast == slow
    if not subset and selected is None:
        assert [list(row[1:-1]) for row in fast[0]] == [
            [columns[name][row] for name in sorted(names)] for row in range(len(shapes))
        ]


@pytest.fixture
def five(tmp_path):
    return opened(save(points(*((n, 0) for n in range(5)), n=[1, 2, 3, 4, 5]), tmp_path / "a.gpkg"))


def numbers(loaded, narrowing=EVERY_ROW, name="n"):
    table = Source(POIS, loaded, QgsCoordinateTransformContext(), narrowing).read([name])
    return table[name].values.tolist()


def test_a_selection_an_expression_and_a_limit_all_apply(five):
    everything = Narrowing((1, 2, 4, 5), "n > 1", 2, five.createExpressionContext())
    assert numbers(five, everything) == [2, 4]
    assert numbers(five, replace(everything, expression="")) == [1, 2]
    assert numbers(five, replace(everything, selected=None, limit=-1)) == [2, 3, 4, 5]
    assert numbers(five, Narrowing(())) == []


def test_edits_and_virtual_fields_are_not_read_from_the_file(five):
    five.addExpressionField("n * 10", QgsField("tens", QMetaType.Type.Int))
    assert numbers(five, name="tens") == [10, 20, 30, 40, 50]
    five.startEditing()
    five.deleteFeature(2)
    five.changeAttributeValue(3, five.fields().indexOf("n"), 33)
    assert numbers(five) == [1, 33, 4, 5]
    five.rollBack()


def test_the_encoding_that_the_analyst_set_is_used(tmp_path):
    (tmp_path / "a.csv").write_bytes("n,name\n1,Café\n".encode("cp1252"))
    loaded = QgsVectorLayer(str(tmp_path / "a.csv"))
    loaded.setProviderEncoding("windows-1252")
    assert numbers(loaded, name="name") == ["Café"]


def test_lists_and_objects_come_as_json_text(tmp_path):
    (tmp_path / "a.geojson").write_text(
        '{"type": "FeatureCollection", "features": [{"type": "Feature", "geometry": null, '
        '"properties": {"tags": ["a", "é"], "more": {"open": 9}}}]}',
        encoding="utf-8",
    )
    loaded = opened(tmp_path / "a.geojson")
    assert numbers(loaded, name="tags") == ['["a", "é"]']
    assert numbers(loaded, name="more")[0].replace(" ", "") == '{"open":9}'


def test_an_unclosed_or_infinite_shape_leaves_the_others_alone():
    shapes = ["Polygon ((0 0, 4 0, 4 4))", "Polygon ((0 0, 1e308 0, 1e308 -1e308, 0 0))"]
    shapes += ["Polygon ((10 10, 12 10, 12 12, 10 12, 10 10))", None]
    table = Source(POIS, layer("Polygon", shapes), QgsCoordinateTransformContext()).read([])
    np.testing.assert_array_equal(table.geometry.points()[2:], [[11, 11], [np.nan, np.nan]])
