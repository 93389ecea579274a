"""Modes, turns and barriers on GeoDataFrames."""

import pickle

import geopandas as gpd
import pandas as pd
import pytest
from shapely import LineString, Point

from pipkq_plugin import api

METRES = "+proj=tmerc +lat_0=60 +lon_0=25 +k=1 +datum=WGS84 +units=m"


def frame(*shapes, **columns):
    return gpd.GeoDataFrame(columns, geometry=list(shapes), crs=METRES)


def osmnx_edges():
    """A straight way of 100 m that is partly steps, and a one-way street of 300 m around it."""
    edges = frame(
        LineString([(0, 0), (100, 0)]),
        LineString([(0, 0), (0, 100), (100, 100), (100, 0)]),
        LineString([(100, 0), (100, -200), (0, -200), (0, 0)]),
        highway=[["residential", "steps"], "residential", "service"],
        oneway=[False, True, False],
        maxspeed=[None, ["30", "60"], float("nan")],
    )
    return edges.set_index(pd.MultiIndex.from_tuples([(1, 2, 0), (1, 2, 1), (2, 1, 0)]))


def there_and_back(roads, **options):
    ends = frame(Point(0, 0), Point(100, 0))
    found = api.nearest(roads=roads, pois=ends, origins=ends, k=2, **options).output
    return found.cost[found["rank"] == 2].tolist()


def test_osmnx_edges_and_their_prepared_form():
    for mode, metres in ("walk", [100, 100]), ("car", [300, 500]):
        prepared = api.preparenetwork(roads=osmnx_edges(), mode=mode).output
        assert there_and_back(osmnx_edges(), mode=mode) == there_and_back(prepared) == metres
    minutes = there_and_back(osmnx_edges(), mode="car", strategy="fastest")
    assert minutes == pytest.approx([0.3 / (0.8 * 40) * 60, 0.5 / 15 * 60])
    with pytest.raises(api.PipkqError, match="choose walk"):
        api.network(osmnx_edges())


def test_a_network_keeps_its_barriers_and_lists_those_that_match_no_road():
    barriers = frame(Point(50, 0), Point(50, 40)).to_crs(4326)
    network = pickle.loads(pickle.dumps(api.network(osmnx_edges(), mode="walk", barriers=barriers)))
    assert there_and_back(network) == [300, 300]
    here = frame(Point(0, 0))
    unmatched = api.nearest(roads=network, pois=here, origins=here).unmatched
    assert unmatched[["layer", "source_id"]].to_numpy().tolist() == [["BARRIERS", "1"]]


def test_groups_follow_the_roads_of_the_mode():
    """Two households are 100 m apart on foot, and 300 m apart by car."""
    users = frame(*[Point(0, 0), Point(100, 0)] * 3, taste=[1] * 6, key_pref=["taste"] * 6)
    given = {"users": users, "preference_fields": ["taste"], "key_field": "key_pref"}
    completed = api.completepreferences(**given).output
    groups = [
        api.clusterusers(
            roads=osmnx_edges(), mode=mode, users=completed, group_radius=120, min_group_size=1
        ).clusters
        for mode in ("walk", "car")
    ]
    assert list(map(len, groups)) == [1, 2]
