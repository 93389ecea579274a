import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_ledger(tmp_path_factory, monkeypatch):
    """Keep every test away from the user's ledger, and from that of any other test."""
    monkeypatch.setenv("PIPKQ_LEDGER", str(tmp_path_factory.mktemp("own") / "pipkq/ledger.sqlite"))
