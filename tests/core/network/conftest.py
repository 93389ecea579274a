import math

import pytest

from pipkq_plugin.core.network import floods, search, targets, waves


@pytest.fixture
def small_waves(monkeypatch):
    """Move even the narrowest wave with numpy, and give it the steps to get to its end."""
    for name in ("NARROWEST_FRONT", "ARCS_A_STEP"):
        monkeypatch.setattr(waves, name, 1)


@pytest.fixture(params=["plain", "aimed", "in rounds", "in rounds by tile", "flooded"])
def any_search(request, monkeypatch, small_waves):
    """Force each of the ways to the nearest targets, which the sizes would otherwise choose."""
    monkeypatch.setattr(targets, "WORTH_AIMING", 0 if request.param == "aimed" else math.inf)
    monkeypatch.setattr(targets, "SEARCHES_A_ROUND", 0)
    monkeypatch.setattr(targets, "WORTH_ROUNDS", 0 if "rounds" in request.param else math.inf)
    if "tile" in request.param:
        monkeypatch.setattr(targets, "NODES_A_TILE", 3)
        monkeypatch.setattr(targets, "TARGETS_A_ROUND", 0)
        monkeypatch.setattr(targets, "SERVED", 0.5)
        monkeypatch.setattr(search, "MOST_OVERLAP", 12)
    monkeypatch.setattr(floods, "FEWEST_SEARCHES", 1 if request.param == "flooded" else math.inf)
    monkeypatch.setattr(floods, "TRIAL", 5)
    monkeypatch.setattr(targets, "WORTH_A_TRIAL", 100)
    monkeypatch.setattr(targets, "TRIAL", 3)
