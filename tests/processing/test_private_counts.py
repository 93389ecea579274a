from pathlib import Path

import numpy as np
import pytest
import shapely
from qgis.core import QgsExpressionContextUtils, QgsRenderContext, QgsSymbol

from pipkq_plugin.layers.styles import apply_style
from tests.core.privacy.checks import recording
from tests.support import Log, layer, points, refusal, reproject, rows, run, street

EXACT = {"EPSILON": 1e5, "BUDGET_CAP": 1e6}


def boxes(*spans, **columns):
    return layer("Polygon", [shapely.box(a, -50, b, 50).wkt for a, b in spans], **columns)


def counts(log=None, **more):
    """1,500 people live in the first 3 km, and taste matters to those in the first 1 km."""
    xs = np.arange(1.0, 3000, 2)
    taste = ["yes" if x < 1000 else "no" for x in xs]
    people = points(*((x, 5) for x in xs), who=list(range(70_000, 71_500)), taste=taste)
    with recording():
        return run(
            "privatecounts", ..., USERS=people, USER_ID="who", DATASET_NAME="a", log=log, **more
        )


def test_wards_get_counts_and_shares_with_intervals():
    wards = boxes((0, 2000), (2000, 4000), (4000, 9000), name=["<west>", "middle", "east"])
    found = counts(ZONES=wards, ZONE_ID="name", PREFERENCE_FIELDS=["taste"])
    output = found["OUTPUT"]
    assert output.fields().names() == (
        "zone_id people people_lo people_hi taste taste_lo taste_hi caution".split()
    )
    assert rows(output, "zone_id") == ["<west>", "middle", "east"]
    for (low, high), true in zip(
        rows(output, "people_lo", "people_hi"), (1000, 500, 0), strict=True
    ):
        assert low <= true <= high <= low + 20
    west, middle, east = rows(output, "taste", "taste_lo", "taste_hi", "caution")
    assert west[1] <= 0.5 <= west[2] < west[1] + 0.02
    assert middle[:3] == pytest.approx((0, 0, 0), abs=0.02)
    assert east == (None, 0, 1, "Too few people to tell from none")
    assert found["EPSILON_TOTAL"] == 1
    assert "epsilon = 1 " in output.metadata().abstract()
    page = Path(found["REPORT"]).read_text(encoding="utf-8")
    assert "&lt;west&gt;" in page
    assert "who answered that item" in page


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_zones_in_any_crs_count_alike_and_keep_it(crs):
    output = counts(ZONES=reproject(boxes((0, 500), (500, 2000)), crs), **EXACT)["OUTPUT"]
    assert rows(output, "people") == [250, 750]
    assert output.crs().authid() == crs


def test_counts_alone_mind_neither_a_distance_column_nor_a_priority():
    others = {"distance": [2.5] * 400, "top": ["taste"] * 400}
    people = points(*[(5, 5)] * 400, who=list(range(70_000, 70_400)), **others)
    given = {"USERS": people, "USER_ID": "who", "DATASET_NAME": "a", "ZONES": boxes((0, 9))}
    with recording():
        output = run("privatecounts", "OUTPUT", **given, KEY_FIELD="top", **EXACT)["OUTPUT"]
    assert rows(output, "people") == [400]
    assert "distance" not in output.fields().names()


def test_broken_zones_are_mended_or_left_out():
    bow_tie = "Polygon ((0 -100, 2000 110, 2000 -100, 0 110, 0 -100))"
    log, zones = Log(), layer("Polygon", [None, bow_tie, "Polygon ((0 0, 9 9, 0 0, 0 0))"])
    assert rows(counts(log, ZONES=zones, **EXACT)["OUTPUT"], "zone_id", "people") == [(2, 1000)]
    assert "ZONES: 2 left out" in str(log)


def test_catchments_count_each_person_at_their_nearest_place():
    places = points((500, 0), (500, 0), (2500, 0), code=["a", "b", "c"])
    by_road = {"ROADS": street(), "POIS": places, "POI_ID": "code", **EXACT}
    assert rows(counts(**by_road)["OUTPUT"], "zone_id", "people") == [("a", 750), ("c", 750)]
    assert rows(counts(**by_road, MAX_COST=100)["OUTPUT"], "people") == [100, 100]


def test_an_epsilon_that_protects_nobody_is_called_confidential():
    found = counts(ZONES=boxes((0, 500)), **EXACT)
    for text in (found["OUTPUT"].metadata().abstract(), Path(found["REPORT"]).read_text("utf-8")):
        assert "Confidential:" in text
        assert "made with differential privacy" not in text


def test_the_style_fades_what_noise_could_explain():
    output = counts(ZONES=boxes((0, 2000), (4000, 9000)))["OUTPUT"]
    apply_style(output, "counts")
    context, opacities = QgsRenderContext(), []
    scope = context.expressionContext()
    scope.appendScope(QgsExpressionContextUtils.layerScope(output))
    output.renderer().startRender(context, output.fields())
    for feature in output.getFeatures():
        scope.setFeature(feature)
        properties = output.renderer().symbolForFeature(feature, context).dataDefinedProperties()
        opacities.append(properties.valueAsDouble(QgsSymbol.Property.Opacity, scope)[0])
    output.renderer().stopRender(context)
    assert opacities == pytest.approx([100, 15], abs=1)


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (dict, "ZONES"),
        (lambda: {"ROADS": street()}, "ZONES"),
        (lambda: {"ZONES": boxes((0, 9)), "ROADS": street(), "POIS": points((0, 0))}, "ZONES"),
        (lambda: {"ZONES": boxes((0, 9)), "MAX_COST": 5}, "MAX_COST"),
        (lambda: {"ZONES": boxes()}, "ZONES"),
        (lambda: {"ZONES": boxes(*[(0, 9)] * 20)}, "ZONES"),
        (lambda: {"ZONES": boxes((4e5, 5e5), crs="EPSG:4326")}, "ZONES"),
    ],
)
def test_a_fault_is_named_before_any_budget_is_spent(given, named, ledger):
    people = {"USERS": points((5, 5), who=[7]), "USER_ID": "who", "DATASET_NAME": "a"}
    assert refusal("privatecounts", **people, **given()).startswith(named)
    assert ledger.entries() == []
