from types import SimpleNamespace

import numpy as np
import pytest

from pipkq_plugin.core.accuracy import agreement


def choice(*places_of_groups):
    origin = np.repeat(np.arange(len(places_of_groups)), [len(each) for each in places_of_groups])
    placed = SimpleNamespace(origin_node=places_of_groups, place_node=range(9))
    selection = SimpleNamespace(origin=origin, place=np.concatenate(places_of_groups))
    return SimpleNamespace(placed=placed, selection=selection)


@pytest.mark.parametrize(
    ("joined", "kept"),
    [([0, 0, 1], 3 / 6), ([1, 1, 0], 0), ([0, 0, 2], 4 / 6), ([0, -1, 2], 3 / 6)],
)
def test_agreement_is_the_share_of_each_persons_exact_places_that_they_keep(joined, kept):
    exact, private = choice([0, 1], [2, 3]), choice([1, 5], [3, 6], [3, 2])
    assert agreement(exact, np.array([0, 0, 1]), private, np.array(joined)) == pytest.approx(kept)
