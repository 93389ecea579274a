"""The nearest road, by grid and by tree, against shapely."""

import numpy as np
import pytest
import shapely

from pipkq_plugin.core.network import index, snapping
from pipkq_plugin.core.network.snapping import Snapper
from pipkq_plugin.core.network.spots import NOWHERE
from tests.core.network.support import METRES, drawn, grid


@pytest.mark.parametrize("seed", range(6))
def test_many_points_and_few_attach_alike_to_their_nearest_road(seed, monkeypatch):
    random = np.random.default_rng(seed)
    start = random.normal(200, 10 ** random.uniform(0.5, 2.7, (200, 1, 1)), (200, 1, 2))
    steps = random.normal(0, 10 ** random.uniform(0, 2.3, start.shape))
    lines = np.concatenate([np.hstack([start, start + steps]), grid(5)])
    points = np.concatenate(
        [random.normal(200, 500, (4000, 2)), grid(5).mean(axis=1) + 50, [(np.nan, 0)]]
    )
    snapper, found = Snapper(drawn(lines), 300, 0), []
    for worth in (0, np.inf):
        monkeypatch.setattr(index, "WORTH_A_GRID", worth)
        found.append(snapper.attach(METRES.to_space(points)))
    assert np.array_equal(*found)

    spots, gaps = found[0]
    network, on = snapper.network, spots != NOWHERE
    roads = shapely.multilinestrings(shapely.linestrings(lines))
    expected = np.append(shapely.distance(shapely.points(points[:-1]), roads), np.inf)
    assert gaps == pytest.approx(np.where(expected <= 300.005, expected, np.inf), abs=0.011)
    assert np.hypot(*(network.xy_at(spots[on]) - points[on]).T) == pytest.approx(gaps[on], abs=0.01)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("reach", [40, 1000, np.inf])
def test_an_index_of_the_roads_round_the_points_gives_the_very_same_spots(seed, reach, monkeypatch):
    random = np.random.default_rng(seed)
    lines = [*grid(12), *random.uniform(-300, 9000, (6, 3, 2))]
    points = np.vstack([random.uniform(-400, 1500, (12, 2)), [(3e4, 2e4), (np.nan, np.nan)]])
    space = METRES.to_space(points)
    expected = Snapper(drawn(lines), reach).attach(space)
    monkeypatch.setattr(snapping, "FEW_SEGMENTS", 0)
    monkeypatch.setattr(snapping, "SEGMENTS_A_POINT", 0)
    monkeypatch.setattr(snapping, "FIRST_REACH", 10)
    found = Snapper(network := drawn(lines), reach).attach(space)
    assert not network.is_indexed
    assert [each.tolist() for each in found] == [each.tolist() for each in expected]
