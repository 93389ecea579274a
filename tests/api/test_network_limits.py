import pytest

from pipkq_plugin import api
from pipkq_plugin.core import limits
from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.inputs import roads
from pipkq_plugin.core.network import snapping
from pipkq_plugin.core.sample import QUERY


def test_too_many_roads_are_refused_before_epsilon_is_spent(monkeypatch):
    made, query = api.sampledata(), {name.lower(): value for name, value in QUERY.items()}
    monkeypatch.setattr(limits, "SEGMENTS", len(made.roads) + 1)
    with pytest.raises(PipkqError, match="segments in roads are more than the limit"):
        api.privatequery(roads=made.roads, pois=made.pois, users=made.users, **query)
    assert api.budget().output.empty


def test_a_run_that_frees_its_roads_still_makes_every_output(monkeypatch):
    monkeypatch.setattr(roads, "MANY_SEGMENTS", 0)
    monkeypatch.setattr(snapping, "FEW_SEGMENTS", 0)
    monkeypatch.setattr(snapping, "SEGMENTS_A_POINT", 50)
    made, query = api.sampledata(), {name.lower(): value for name, value in QUERY.items()}
    found = api.privatequery(roads=made.roads, pois=made.pois, users=made.users, **query)
    assert len(found.results) == len(found.routes) == QUERY["K"] * len(found.clusters) > 0
    assert set(found.voronoi.poi_id) == set(found.voronoi_areas.poi_id)
    assert "<svg" in found.report
