import shutil

import pytest
from hypothesis import HealthCheck, settings

from pipkq_plugin.layers.datasets import profile_ledger
from scripts.headless import load_processing

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def processing(qgis_app):
    return load_processing()


@pytest.fixture(autouse=True)
def ledger(qgis_app):
    """Start each test with no ledger, in a profile that is known to be a throwaway one."""
    found = profile_ledger()
    assert ".qgis-settings" in found.path.parts  # pytest-qgis makes it
    shutil.rmtree(found.path.parent, ignore_errors=True)
    return found
