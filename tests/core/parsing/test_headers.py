import numpy as np
import pytest

from pipkq_plugin.core.parsing.headers import list_columns, second_header
from pipkq_plugin.core.parsing.pairing import explain_unpaired, pair_columns
from pipkq_plugin.core.parsing.positions import area_codes, find_areas, lon_lat_columns

QUESTION = "How important is the quality of the following when choosing a community venue?"
GRID = [f"{QUESTION} [{label}]" for label in ("Low prices", "Quality - overall", "Close to home")]


@pytest.mark.parametrize(
    ("names", "column_map", "right"),
    [
        (["id", *GRID], {}, {"price": 1, "quality": 2, "distance": 3}),
        (GRID, {"distance": ""}, {"price": 0, "quality": 1}),
        (["Quality ", "price paid", "PRICE", "distance_km"], {}, {"quality": 0, "price": 2}),
        (["q/price", "What counts? - Quality", "Travel time"], {}, {"price": 0, "quality": 1}),
        (["Q [Price]", "Q [Price of parking]", "quality"], {}, {"price": 0, "quality": 2}),
        (["price", "Q [Cost]", "quality"], {"Price": "cost"}, {"price": 1, "quality": 2}),
        (["price 1", "price 2", "quality"], {}, {"quality": 2}),
        (["price and quality"], {}, {}),
        (["priceless", "quality"], {}, {"quality": 1}),
    ],
)
def test_a_column_pairs_when_only_one_fits(names, column_map, right):
    pairing = pair_columns(names, ["price", "quality"], column_map)
    assert list(pairing.columns.items()) == [(item, names[n]) for item, n in right.items()]
    assert pairing.unpaired.keys() == {"price", "quality"} - right.keys()


def test_a_column_with_another_use_does_not_pair():
    assert pair_columns(["Is price first?"], ["price"], {}, taken=["Is price first?"]).unpaired


def test_messages_show_where_headers_differ():
    message = explain_unpaired(pair_columns(GRID, ["noise"], {}), GRID, {})
    assert "'... [Low prices]', '... [Quality - overall]', '... [Close to home]'" in message
    names = [f"How much does {x} matter when you are choosing a community venue?" for x in "ab"]
    assert list_columns(names, names) == "'... a ...', '... b ...'"


@pytest.mark.parametrize(
    ("first_row", "right"),
    [
        ({"ResponseId": "Response ID", "Q1": "What counts? - Price"}, {"price": "Q1"}),
        (
            {"Respondent ID": None, "What counts?": "Taste", "field_3": "Price"},
            {"price": "field_3"},
        ),
        ({"ResponseId": "R_1", "Q1": "What counts? - Price"}, {}),
    ],
)
def test_a_second_header_row_names_the_columns(first_row, right):
    headings = second_header(first_row, ["ResponseId", "Respondent ID"])
    assert pair_columns(list(first_row), ["price"], {}, headings=headings).columns == right


def test_longitude_and_latitude_by_their_names():
    assert lon_lat_columns(["Latitude ", "x", "LNG"]) == ("LNG", "Latitude ")
    assert lon_lat_columns(["lon", "longitude", "lat"]) is None
    assert lon_lat_columns(["LocationLongitude", "LocationLatitude"]) is None


def test_areas_by_their_codes():
    public = ["1069 AB", "1053", "01234", "SW1A", "Oost", None, "oost "]
    codes, kind = area_codes(np.array(public, dtype=object))
    given = ["1069ab", " 1069  Ab", "1053 ZZ", 1053.0, 1234, "01234-5678", "sw1a 1aa", "OOST"]
    found = find_areas(
        np.array([*given, "1069 AC", "", None, "0", "Oost West"], dtype=object), codes
    )
    assert found.tolist() == [*kind[[0, 0, 1, 1, 2, 2, 3, 6]], *[-1] * 5]
    assert kind[4] == kind[6] != kind[5] == -1
