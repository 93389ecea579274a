"""A web service that fails part of the way is not taken for a smaller table."""

import pytest
from qgis.core import QgsVectorLayer

from tests.processing.servers import PEOPLE, web_service
from tests.processing.village import query
from tests.support import refusal, run

SERVICES = [("WFS", True), ("WFS", False), ("arcgisfeatureserver", True)]


def people_from(address, provider):
    source = f"url='{address}/wfs' typename='my:people' version='2.0.0'"
    if provider != "WFS":
        source = f"url='{address}/rest/services/people/FeatureServer/0' crs='EPSG:3067'"
    layer = QgsVectorLayer(source, "people", provider)
    assert layer.isValid()
    return layer


@pytest.mark.parametrize(("provider", "counts"), SERVICES)
def test_a_sound_service_is_read_whole_and_has_a_lasting_name(ledger, provider, counts):
    with web_service(fails=False, counts=counts) as address:
        inputs = query(USERS=people_from(address, provider), DATASET_NAME=None)
        assert run("exactquery", "MEMBERS", **inputs)["MEMBERS"].featureCount() == PEOPLE
        run("privatequery", "CLUSTERS", **inputs)
    assert ledger.entries()[0].dataset.startswith(f"{provider}:127.0.0.1/")


@pytest.mark.parametrize(("provider", "counts"), SERVICES)
def test_a_503_on_the_last_page_spends_nothing(ledger, provider, counts):
    with web_service(fails=True, counts=counts) as address:
        inputs = query(USERS=people_from(address, provider))
        for _ in range(2):  # the second time, QGIS has the first pages in its cache
            assert "could not be read to its end" in refusal("privatequery", **inputs)
    assert ledger.entries() == []
