"""Best matches, the look-up and the meeting place on GeoDataFrames."""

import pytest
from shapely import LineString, Point

from pipkq_plugin import api
from tests.api.test_modes import frame

STREET = frame(LineString([(0, 0), (2000, 0)]))
VENUES = frame(
    *(Point(x, 0) for x in (50, 300, 1500)), name=["Gilt", "Thrift", "Far"], price=[246, 45, 60]
)
PARTY = frame(Point(0, 0), Point(100, 0), who=["a", "b"], price=["yes", "yes"])
PUBLIC = {"roads": STREET, "pois": VENUES, "lower_fields": ["price"], "k": 1}


def test_a_price_first_group_passes_the_dear_place_next_door():
    found = api.exactquery(**PUBLIC, users=PARTY, user_id="who")
    assert found.results[["poi_name", "why"]].to_numpy().tolist() == [
        ["Thrift", "Cheapest; 250 m by road"]
    ]
    assert found.links.length.tolist() == pytest.approx([250], abs=0.01)
    assert "Thrift suits group 1 best" in found.report
    nearest_first = api.exactquery(**PUBLIC, users=PARTY, user_id="who", order="nearest")
    assert nearest_first.results.poi_name.tolist() == ["Gilt"]

    home = frame(Point(310, 0))
    looked_up = api.bestplaces(**PUBLIC, clusters=found.clusters, origins=home).output
    assert looked_up.why.tolist() == ["The nearest, cheapest; 10 m by road"]


def test_a_party_gets_each_persons_trip():
    found = api.meetingplace(**PUBLIC, users=PARTY, user_id="who", goal="longest")
    assert found.results.poi_name.tolist() == ["Thrift"]
    assert found.trips.user_id.tolist() == ["a", "b"]
    assert found.trips.cost.tolist() == pytest.approx([300, 200], abs=0.01)
