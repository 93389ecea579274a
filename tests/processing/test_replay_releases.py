"""The replay test from real files, for the private population and the private counts."""

import itertools

import pytest
import shapely

from tests.core.privacy.checks import check_replay
from tests.processing.test_replay_files import CASES, EPSILON, WAYS
from tests.processing.village import CRS, EAST, NORTH, query
from tests.support import contents, layer, run


def public(name):
    if name == "privatepopulation":
        return {"ROADS": query()["ROADS"]}
    wards = [shapely.box(EAST + x, NORTH - 50, EAST + x + 1200, NORTH + 50) for x in (-9, 800)]
    return {"ZONES": layer("Polygon", [ward.wkt for ward in wards], CRS)}


# The reading is the private query's, whose own test crosses every way with every case.
@pytest.mark.parametrize(("way", "case"), list(zip(WAYS, itertools.cycle(CASES))))
@pytest.mark.parametrize("name", ["privatepopulation", "privatecounts"])
def test_one_more_row_changes_nothing_but_its_own_record(tmp_path, name, way, case):
    people, extra, parameters = CASES[case]
    asked = {"USER_ID": "who", "PREFERENCE_FIELDS": ["taste", "price"], "EPSILON": EPSILON}

    def publish(rows):
        given = public(name) | WAYS[way](tmp_path, rows) | asked | parameters
        output = run(name, "OUTPUT", **given)["OUTPUT"]
        return {"OUTPUT": (contents(output), output.metadata().abstract())}

    assert check_replay(publish, people, [extra, *people], EPSILON) > 0
