import numpy as np
import pytest

from pipkq_plugin.core.grouping.layout import lay_out
from pipkq_plugin.core.grouping.people import People
from pipkq_plugin.core.progress import SILENT
from tests.core.network.support import METRES


@pytest.mark.parametrize("radius", [300, 100_000], ids=["a centre is added", "a centre is moved"])
def test_each_village_gets_a_centre_from_a_start_that_no_small_move_improves(radius):
    """Two centres share the first village, and one lies between the other two."""
    village = np.repeat([0, 1, 2], 40)
    xy = np.random.default_rng(0).normal(0, 20, (120, 2))
    xy[:, 0] += np.array([0, 9000, 11_000])[village]
    start = np.where(village == 0, xy[:, 0] > np.median(xy[:40, 0]), 2)
    same = np.zeros(120, dtype=np.int64)
    people = People(METRES.to_space(xy), same, same, np.ones(120))
    group = lay_out(people, start, same, 10, radius, SILENT)
    assert all(len(set(village[group == number])) == 1 for number in set(group))
    assert np.unique(group, return_counts=True)[1].min() >= 10
