"""Surveys and places as plain DataFrames. The people are invented."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely

from pipkq_plugin import api
from pipkq_plugin.core.errors import PipkqError

ROADS = gpd.GeoDataFrame(geometry=[shapely.LineString([(25, 60), (25.02, 60)])], crs=4326)
PLACES = pd.DataFrame(
    {"lon": [25.0, 25.02], "lat": 60, "taste": ["4/5", "2/5"], "price": ["$$", "$"]}
)
QUALTRICS = pd.DataFrame(
    [
        ["Response ID", "Longitude?", "Latitude?", "What counts? - Taste", "What counts? - Price"],
        ['{"ImportId":"_recordId"}', *['{"ImportId":"QID1"}'] * 4],
        ["a", "25.001", "60", "Important", "Vital"],
        ["b", "25,019", "60", "Very important", "Not important"],
    ],
    columns=["ResponseId", "lon", "lat", "Q1_1", "Q1_2"],
)


def members(**more):
    inputs = {"roads": ROADS, "pois": PLACES, "users": QUALTRICS, "user_id": "ResponseId"}
    return api.exactquery(**inputs, higher_fields=["taste"], lower_fields=["price"], **more).members


def test_a_qualtrics_export_needs_no_recoding():
    found = members(answer_map={"Vital": 5})
    assert found[["user_id", "key_pref", "taste", "price"]].to_numpy().tolist() == [
        ["a", "price", 1, 1],
        ["b", "taste", 1, 0],
    ]
    assert found.geometry.x.tolist() == pytest.approx([25.001, 25.019])


def test_an_unknown_word_is_named_with_the_keyword_that_mends_it():
    with pytest.raises(PipkqError, match=r"'Q1_2' holds 'Vital'.*answer_map"):
        members()
