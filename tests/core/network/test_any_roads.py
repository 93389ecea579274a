"""Whatever is drawn, building either names the fault or gives a network whose answers agree."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

from pipkq_plugin.core import limits
from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.network.areas import draw_areas
from pipkq_plugin.core.network.cells import colour_cells
from pipkq_plugin.core.network.nearest import nearest_places
from pipkq_plugin.core.network.routes import draw_routes
from pipkq_plugin.core.network.voronoi import Voronoi
from tests.core.network.support import drawn, grid, place, turns

along = st.sampled_from([0, 0.004, 3, 50, 100, 100.008, 200])
points = st.tuples(along, along)
lines = st.lists(points, min_size=2, max_size=4)
far = st.sampled_from([None, shapely.Point(1e7, 0), shapely.Point(1e12, 0), shapely.LineString()])
barriers = st.one_of(far, points.map(shapely.Point), lines.map(shapely.LineString))


@settings(max_examples=60)
@given(
    st.lists(st.tuples(lines, st.sampled_from([1, 1, np.inf])), min_size=1, max_size=7),
    st.lists(
        st.tuples(st.one_of(far, points.map(shapely.Point), lines), st.booleans()), max_size=4
    ),
    st.lists(barriers, max_size=2),
    st.sampled_from([0, 0, 4, 60]),
    st.lists(points, min_size=2, max_size=5),
)
def test_nearest_routes_and_voronoi_agree(roads, rules, closures, tolerance, spots):
    try:
        network = drawn(
            [line for line, _ in roads],
            backward=[rate for _, rate in roads],
            tolerance=tolerance,
            turns=turns(*(line for line, _ in rules), only=[only for _, only in rules]),
            barriers=np.array(closures, dtype=object),
        )
    except PipkqError as error:
        assert str(error).startswith(("ROADS: ", "BARRIERS: "))
        return
    placed = place(network, spots[:2], spots)
    ranking = nearest_places(placed, 1)
    voronoi = Voronoi.around(placed.graph, placed.place_node)
    cost = voronoi.cost[placed.origin_node]
    assert ranking.cost == pytest.approx(cost[np.isfinite(cost)], abs=0.001)
    ends = placed.origin_node[ranking.origin], placed.place_node[ranking.place]
    routes = draw_routes(placed.graph, *ends, ranking.cost).shapes()
    assert shapely.length(routes) == pytest.approx(ranking.cost, abs=0.03)
    stretches = voronoi.stretches(70)
    areas = draw_areas(network, stretches)
    assert shapely.is_valid(areas.polygons).all()
    assert areas.owner.tolist() == np.unique(stretches.owner).tolist()
    assert len(set(colour_cells(network, stretches)[areas.owner])) == len(areas.owner)


def test_too_many_links_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "LINKS", 7)
    with pytest.raises(PipkqError, match="8 stretches between junctions in ROADS"):
        drawn(grid(3))
