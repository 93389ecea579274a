"""Fixtures for the folders whose tests need QGIS."""

from functools import cache

import pytest

from pipkq_plugin.processing.algorithm import shared_ledger
from scripts.headless import load_processing

_load_once = cache(load_processing)


@pytest.fixture(scope="session", autouse=True)
def processing(qgis_app):
    return _load_once()


@pytest.fixture
def ledger(qgis_app, own_ledger):
    """This test's own ledger, which starts empty."""
    return shared_ledger()
