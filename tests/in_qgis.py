"""Fixtures for the folders whose tests need QGIS."""

import gc
import shutil
from functools import cache
from pathlib import Path

import pytest
from qgis.core import QgsProcessingContext, QgsProject, QgsVectorLayer
from qgis.PyQt import sip

from pipkq_plugin.processing.algorithm import shared_ledger
from scripts.headless import load_processing

_load_once = cache(load_processing)


@pytest.fixture(scope="session", autouse=True)
def processing(qgis_app):
    assert ".qgis-settings" in qgis_app.qgisSettingsDirPath()
    # pytest-qgis keeps its profile between runs, and a ledger left there would be taken in.
    shutil.rmtree(Path(qgis_app.qgisSettingsDirPath(), "pipkq"), ignore_errors=True)
    yield _load_once()
    # QGIS never frees a failed run's traceback, and a layer that outlives QGIS crashes the process.
    gc.collect()
    for each in gc.get_objects():
        is_ours = issubclass(type(each), QgsVectorLayer | QgsProject | QgsProcessingContext)
        if is_ours and not sip.isdeleted(each) and sip.ispyowned(each):
            sip.delete(each)


@pytest.fixture
def ledger(qgis_app, own_ledger):
    """This test's own ledger, which starts empty."""
    return shared_ledger()
