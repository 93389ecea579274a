"""A GeoPackage that is filled by columns equals one that GDAL filled, and is as sound."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from osgeo_utils.samples import validate_gpkg
from qgis.core import QgsFeature, QgsFeatureRequest, QgsGeometry, QgsRectangle

from pipkq_plugin.layers import geopackage
from pipkq_plugin.processing import writing
from tests.support import contents, layer, opened, run, sample


def both_ways(monkeypatch, folder, name, output, **parameters):
    ours = run(name, **parameters | {output: str(folder / 'our "own".gpkg')})[output]
    with monkeypatch.context() as patch:
        patch.setattr(writing, "is_plain", lambda _: False)
        theirs = run(name, **parameters | {output: str(folder / "gdal.gpkg")})[output]
    # QGIS stores a missing point as an empty one, and GDAL rounds the extent's last digit.
    assert str(contents(ours)) == str(contents(theirs)).replace("Point EMPTY", "")
    assert opened(ours).extent().toString(6) == opened(theirs).extent().toString(6)
    assert opened(ours).featureCount() == opened(theirs).featureCount()
    return ours, theirs


def inside(path, box):
    request = QgsFeatureRequest().setFilterRect(QgsRectangle(*box))
    return sorted(feature.id() for feature in opened(path).getFeatures(request))


def check_index(path):
    with closing(sqlite3.connect(path)) as database:
        [(name,)] = database.execute("SELECT table_name FROM gpkg_geometry_columns")
        assert database.execute("SELECT rtreecheck(?)", [f"rtree_{name}_geom"]).fetchone() == (
            "ok",
        )


@pytest.mark.parametrize("count", [0, 1, 51, 52, 2700])  # a node holds 51, so up to three levels
def test_points_their_index_and_later_edits(monkeypatch, tmp_path, count):
    monkeypatch.setattr(geopackage, "ROWS_AT_ONCE", 1000)
    dice = np.random.default_rng(count)
    homes = [*(dice.random((count, 2)) * 1000 + (385_000, 6_672_000)), None]
    people = layer("Point", homes, "EPSG:3067", a=["yes"] * len(homes))
    ours, theirs = both_ways(
        monkeypatch,
        tmp_path,
        "completepreferences",
        "OUTPUT",
        USERS=people,
        PREFERENCE_FIELDS=["a"],
    )
    check_index(ours)
    for corner in dice.random((5, 2)) * 900 + (385_000, 6_672_000):
        box = (*corner, *(corner + 200))
        assert inside(ours, box) == inside(theirs, box)
    assert len(inside(ours, (0, 0, 1e7, 1e7))) == count

    edited = opened(ours)
    added = QgsFeature(edited.fields())
    added.setGeometry(QgsGeometry.fromWkt("Point (5 5)"))
    assert edited.dataProvider().addFeatures([added])[0]
    assert edited.dataProvider().deleteFeatures([1])
    del edited
    assert inside(ours, (0, 0, 9, 9)) == [count + 2]
    assert opened(ours).featureCount() == count + 1
    check_index(ours)


@pytest.mark.parametrize("output", ["VORONOI", "VORONOI_AREAS", "RESULTS", "ROUTES"])
def test_every_kind_of_geometry_passes_the_standards_checks(monkeypatch, tmp_path, output):
    ours, theirs = both_ways(monkeypatch, tmp_path, "exactquery", output, **sample(50))
    check_index(ours)
    middle = opened(ours).extent().scaled(0.4)
    box = middle.xMinimum(), middle.yMinimum(), middle.xMaximum(), middle.yMaximum()
    assert inside(ours, box) == inside(theirs, box) != []
    plain = run("exactquery", **sample(50) | {output: str(tmp_path / "plain.gpkg")})[output]
    assert validate_gpkg.check(plain, abort_at_first_error=False, extra_checks=True) == []
