"""The tiled triangulation, against Qhull on all the sites at once."""

import numpy as np
import pytest
import shapely
from scipy.spatial import Delaunay

from pipkq_plugin.core.network import triangles
from pipkq_plugin.core.progress import SILENT


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(triangles, "SITES_A_TILE", 60)


@pytest.mark.parametrize("seed", range(10))
def test_tiles_give_the_same_triangles(seed):
    random = np.random.default_rng(seed)
    towns = random.uniform(0, 30, (6, 2))[random.integers(6, size=100 * 2 ** (seed % 5))]
    sites = random.normal(towns)
    ours = triangles.triangulate(sites, SILENT)
    assert sorted(np.sort(ours).tolist()) == sorted(np.sort(Delaunay(sites).simplices).tolist())


@pytest.mark.parametrize("jitter", [0, 1e-13, 1e-3])
def test_sites_that_share_circles_are_covered_exactly_once(jitter):
    sites = np.argwhere(np.ones((30, 30))).astype(float)
    inner = ((sites > 0) & (sites < 29)).all(axis=1)
    sites[inner] += np.random.default_rng(0).uniform(-jitter, jitter, (inner.sum(), 2))
    drawn = shapely.polygons(sites[triangles.triangulate(sites, SILENT)])
    assert len(drawn) == 2 * 29**2
    assert shapely.area(drawn).sum() == pytest.approx(29**2)
    assert shapely.union_all(drawn).area == pytest.approx(29**2)
    assert shapely.is_ccw(shapely.get_exterior_ring(drawn)).all()
