"""Fixtures for the folders whose tests need QGIS."""

import shutil
from functools import cache

import pytest

from pipkq_plugin.layers.datasets import profile_ledger
from scripts.headless import load_processing

_load_once = cache(load_processing)


@pytest.fixture(scope="session", autouse=True)
def processing(qgis_app):
    return _load_once()


@pytest.fixture(autouse=True)
def ledger(qgis_app):
    """Start each test with no ledger, in a profile that is known to be a throwaway one."""
    found = profile_ledger()
    assert ".qgis-settings" in found.path.parts  # pytest-qgis makes it
    shutil.rmtree(found.path.parent, ignore_errors=True)
    return found
