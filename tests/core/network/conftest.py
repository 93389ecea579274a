import math

import pytest

from pipkq_plugin.core.network import targets


@pytest.fixture(params=["plain", "aimed", "in rounds"])
def any_search(request, monkeypatch):
    """Force each of the ways to the nearest targets, which the sizes would otherwise choose."""
    monkeypatch.setattr(targets, "WORTH_AIMING", 0 if request.param == "aimed" else math.inf)
    monkeypatch.setattr(targets, "SEARCHES_A_ROUND", 0)
    monkeypatch.setattr(targets, "WORTH_ROUNDS", 0 if request.param == "in rounds" else math.inf)
