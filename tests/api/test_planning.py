"""The planning tools through the Python API."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

from pipkq_plugin import api

METRES = "+proj=tmerc +lat_0=60 +lon_0=25 +datum=WGS84"


def frame(shapes, index=None, **columns):
    return gpd.GeoDataFrame(columns, geometry=list(shapes), index=index, crs=METRES)


def on_street(*xs, **columns):
    return frame((shapely.Point(x, 0) for x in xs), **columns)


@pytest.fixture(scope="module")
def street():
    return api.network(frame([shapely.LineString([(0, 0), (10_000, 0)])]))


def test_the_matrix_is_a_frame_with_the_ids_as_they_came(street):
    homes, shops = on_street(0, 50_000, index=["a", "b"]), on_street(300, 100, index=[2**60, 7])
    table = api.odmatrix(roads=street, origins=homes, pois=shops).output
    expected = pd.DataFrame(
        {"origin_id": list("aabb"), "poi_id": [7, 2**60] * 2, "cost": [100, 300, np.nan, np.nan]}
    )
    pd.testing.assert_frame_equal(table, expected, check_dtype=False)
    for given in ({"origins": homes, "max_cost": 0}, {"origins": homes[:0]}):
        empty = api.odmatrix(roads=street, pois=shops, **given).output
        assert (len(empty), list(empty)) == (0, list(expected))


def test_bands_take_a_list_of_breaks(street):
    found = api.serviceareas(roads=street, pois=on_street(5000), breaks=[300, 100.5], merge=True)
    assert found.lines.length.tolist() == pytest.approx([201, 399], abs=0.01)
    assert found.areas.to_cost.tolist() == [100.5, 300]
    assert found.areas.poi_id.isna().all()


def test_the_score_shares_each_place_among_the_people_near_it(street):
    homes = on_street(0, 1000, 2000, 50_000, people=[100, 300, 200, 1])
    clinics = on_street(500, 1500, doctors=[2, 10], code=[11, 12])
    given = {"weight_field": "people", "supply_field": "doctors", "poi_id": "code"}
    found = api.access(roads=street, origins=homes, pois=clinics, max_cost=600, **given)
    assert found.output.score[:3].tolist() == pytest.approx([2 / 400, 2 / 400 + 10 / 500, 10 / 500])
    assert found.output.poi_id.fillna(0).tolist() == [11, 11, 12, 0]
    assert found.places.people.tolist() == [400, 200]
    assert found.places.demand.tolist() == [400, 500]


def test_sites_under_both_goals(street):
    given = {"roads": street, "origins": on_street(0, 100, 4000, 8000, 9000), "max_cost": 200}
    given["candidates"] = on_street(50, 4000, name=["west", "middle"])
    for goal, site, total, covered in (
        (0, "middle", 16_900, 1),
        ("most_covered", "west", 20_950, 2),
    ):
        found = api.choosesites(**given, candidate_id="name", goal=goal)
        assert found.sites.site_id.tolist() == [site]
        assert (found.total_cost, found.covered, found.gap) == pytest.approx(
            (total, covered, 0), 1e-5
        )
    with pytest.raises(api.PipkqError, match=r"count.*3 is more than the 2"):
        api.choosesites(**given, count=3)


@pytest.mark.parametrize(
    ("lines", "place", "breaks"),
    [
        ([[(0, 0), (0.5, 0)]], (0, 0), [5]),
        ([[(0, 0), (900, 0)]], (450, 0), [0.01, 0.02]),
        ([[(0, 0), (900, 0)]], (450, 0), [100, 1e15]),
        ([[(0, 0), (900, 0)]], (450, 0), range(5, 505, 5)),
        ([[(0, 0), (300_000, 0)], [(0, 0), (0, 200_000)]], (0, 0), [1000, 150_000]),
        ([[(0, 0), (900, 0), (900, 900), (0, 900), (0, 0)]], (0, 0), [500, 1799, 5000]),
    ],
)
def test_bands_of_any_size_are_valid_and_hold_their_roads(lines, place, breaks):
    roads, places = frame(map(shapely.LineString, lines)), frame([shapely.Point(place)])
    found = api.serviceareas(roads=roads, pois=places, breaks=breaks)
    areas, lines = (each.set_index("to_cost") for each in (found.areas, found.lines))
    assert areas.is_valid.all()
    held = lines.intersection(areas.loc[lines.index]).length.sum()
    assert held == pytest.approx(lines.length.sum(), rel=0.05, abs=0.06)


def test_a_band_across_180_degrees_stays_in_one_piece():
    road = shapely.LineString([(179.99, -16), (179.999, -16), (-179.99, -16)])
    roads, places = (
        gpd.GeoDataFrame(geometry=[each], crs=4326) for each in (road, shapely.Point(179.999, -16))
    )
    areas = api.serviceareas(roads=roads, pois=places, breaks=500).areas
    west, _, east, _ = areas.total_bounds
    assert areas.is_valid.all()
    assert (east - west) * 107_000 == pytest.approx(1000, rel=0.02)


def test_a_place_that_nobody_can_reach_has_no_roads():
    roads = frame([shapely.LineString([(0, 0), (900, 0)])], oneway=["yes"])
    given = {"roads": roads, "direction_field": "oneway", "pois": on_street(0), "breaks": 100}
    assert api.serviceareas(**given, travel="from").lines.length.tolist() == pytest.approx([100])
    found = api.serviceareas(**given)
    assert found.lines.empty
    assert not found.areas.intersects(shapely.Point(5, 0)).any()
    for travel, cost in (("from", 500), ("to", np.nan)):
        trip = {"origins": on_street(500), "travel": travel, "direction_field": "oneway"}
        found = api.access(roads=roads, pois=on_street(0), **trip)
        assert found.output.cost[0] == pytest.approx(cost, nan_ok=True)
        chosen = api.choosesites(roads=roads, candidates=on_street(0, 0), count=2, **trip)
        assert (chosen.unreached, chosen.gap) == (travel == "to", 0)
        assert "mean trip" in chosen.report


def far_apart():
    """One road in each of three towns round the world, and a place in the middle of each."""
    towns = [(-170, -40), (25, 60), (4, 52)]
    lines = [shapely.LineString([(x - 0.01, y), (x + 0.01, y + 0.001)]) for x, y in towns]
    return (gpd.GeoDataFrame(geometry=each, crs=4326) for each in (lines, shapely.centroid(lines)))


def test_service_areas_lie_on_their_own_roads_in_a_layer_of_the_whole_world():
    roads, places = far_apart()
    areas = api.serviceareas(roads=roads, pois=places[1:], breaks=[300], fragment_distance=0).areas
    assert areas.contains(places[1:], align=False).tolist() == [True, True]


def test_service_areas_on_both_sides_of_the_earth_are_only_lines():
    roads, places = far_apart()
    found = api.serviceareas(roads=roads, pois=places, breaks=[300], fragment_distance=0)
    assert len(found.lines) == 3
    with pytest.raises(api.PipkqError, match="one region at a time"):
        len(found.areas)
