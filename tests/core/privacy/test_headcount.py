from fractions import Fraction

import numpy as np
import pytest

from pipkq_plugin.core.errors import PipkqError
from pipkq_plugin.core.privacy.headcount import count_heads
from tests.core.privacy.town import gate, grid, records

TOWN = grid(3)


def stops(guard):
    try:
        count_heads(guard)
    except PipkqError:
        return True
    return False


@pytest.mark.parametrize("people", [250, 5000])
@pytest.mark.parametrize(("x", "unreadable", "cause"), [(0, True, "read"), (9e5, False, "swapped")])
def test_a_misread_table_costs_a_tenth_at_most(people, x, unreadable, cause):
    held = records(TOWN, [(x, 0)] * people, unreadable=unreadable)
    for seed in range(10):
        guard = gate(held, seed=seed)
        with pytest.raises(PipkqError, match=cause) as error:
            count_heads(guard)
        assert 1 - guard.left in (Fraction(1, 25), Fraction(1, 10))
        assert f"Only the {100 - 100 * guard.left}% of EPSILON" in str(error.value)


def test_doubt_is_settled_by_a_recount():
    """250 people are 10 noise scales of the first count, and 25 of the two together."""
    guard = gate(records(TOWN, [(0, 0)] * 250, unreadable=True), seed=1)
    assert stops(guard)
    assert [table.share for table in guard.released] == [Fraction(4, 100), Fraction(6, 100)]


@pytest.mark.parametrize("people", [0, 1, 500])
def test_noise_does_not_stop_a_sound_table(people):
    held = records(TOWN, np.zeros((people, 2)))
    assert not any(stops(gate(held, seed=seed)) for seed in range(200))


def test_people_off_the_roads_are_counted_apart():
    heads = count_heads(gate(records(TOWN, [(0, 0)] * 3000 + [(9e5, 0)] * 1000)))
    assert (heads.everyone, heads.placed) == pytest.approx((4000, 3000), abs=150)
