"""Cancelling, outputs that cannot be written, and limits."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from qgis.core import QgsProcessingContext

from pipkq_plugin.core import limits
from tests.support import (
    ROOT,
    Log,
    algorithm,
    opened,
    points,
    refusal,
    rows,
    run,
    sample,
    save,
    street,
)


@pytest.mark.parametrize(
    "name", ["privatequery", "exactquery", "nearest", "voronoi", "checkinputs", "previewprivacy"]
)
@pytest.mark.parametrize("percent", [0, 35, 60, 90])
def test_a_cancelled_run_never_reports_success(name, percent):
    inputs, log = sample(200), Log()
    outputs = {
        each.name(): "TEMPORARY_OUTPUT"
        for each in algorithm(name).destinationParameterDefinitions()
    }
    log.progressChanged.connect(lambda done: done > percent and log.cancel())
    _, succeeded = algorithm(name).run(
        inputs | outputs | {"ORIGINS": inputs["USERS"], "TRIALS": 1}, QgsProcessingContext(), log
    )
    assert log.isCanceled()
    assert not succeeded


def test_progress_only_rises_and_names_the_stages():
    log, seen = Log(), []
    log.progressChanged.connect(seen.append)
    run("privatequery", ..., **sample(), log=log)
    assert seen == sorted(seen)
    assert seen[-1] == 100
    assert all(f"Stage {number}" in str(log) for number in range(1, 5))


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("p.gpkg", "{}/p.gpkg"),
        ("p.gpkg", "{}/./p"),
        ("p.gpkg", "{}/link.gpkg"),
        ("p.shp", "{}/p.dbf"),
        ("p.gpkg", "ogr:dbname='{}/p.gpkg' table=\"P\" (geom)"),
    ],
)
def test_an_output_cannot_overwrite_an_input(tmp_path, source, output):
    places = save(points((0, 0), code=[7]), tmp_path / source)
    (tmp_path / "link.gpkg").symlink_to(places)
    assert "would overwrite POIS" in refusal(
        "voronoi", ROADS=street(), POIS=places, VORONOI=output.format(tmp_path)
    )
    assert rows(places, "code") == [7]


def test_outputs_may_share_a_geopackage_but_not_a_table(tmp_path):
    places, table = (
        save(points((0, 0), code=[7]), tmp_path / "p.gpkg"),
        f"ogr:dbname='{tmp_path}/p.gpkg' table=\"{{}}\" (geom)",
    )
    inputs = {"ROADS": street(), "POIS": places}
    assert "would overwrite VORONOI" in refusal(
        "voronoi", **inputs, VORONOI=table.format("a"), VORONOI_AREAS=table.format("a")
    )
    assert "would overwrite VORONOI" in refusal(
        "voronoi", **inputs, VORONOI=str(tmp_path / "v.shp"), VORONOI_AREAS=str(tmp_path / "v.shp")
    )
    run("voronoi", **inputs, VORONOI=table.format("a"), VORONOI_AREAS=table.format("b"))
    assert [opened(f"{places}|layername={name}").featureCount() for name in "pab"] == [1, 1, 1]


def test_a_locked_file_is_an_error(tmp_path):
    path = save(points((0, 0)), tmp_path / "out.gpkg")
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert "locked" in refusal("voronoi", ROADS=street(), POIS=points((0, 0)), VORONOI=path)


def in_a_new_process(code, *arguments):
    script = (
        "import resource, signal, sys\nfrom scripts.headless import run_headless\nfrom "
        "tests.support import *\n"
    )
    script += f"def main(_):\n{code}\nrun_headless(main)"
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments],
        cwd=ROOT,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
def test_a_full_disk_is_an_error(tmp_path):
    code = """
    inputs = sample(300)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))
    for suffix in ("gpkg", "shp", "geojson", "csv"):
        inputs["OUTPUT"] = f"{sys.argv[1]}/out.{suffix}"
        print(refusal("nearest", "OUTPUT", **inputs | {"K": 50}, ORIGINS=inputs["USERS"]))
"""
    messages = in_a_new_process(code, str(tmp_path))
    assert [message.split(" (")[0] for message in messages] == [
        "OUTPUT: the output could not be written"
    ] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="needs resource limits")
def test_limits_and_crowded_spots_under_a_memory_cap():
    """A table of 20,000 users by 20,000 places would need 3 GB."""
    code = """
    spread = points(*((n / 2, 0) for n in range(20_000)), taste=[1] * 20_000)
    crowded = points(*[(50, 0)] * 20_000, taste=[1] * 20_000)
    run("voronoi", ..., ROADS=street(), POIS=crowded)
    in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + 2**30, in_use + 2**30))
    print(refusal("nearest", ROADS=street(), POIS=spread, ORIGINS=spread, K=1000))
    for case in ((crowded, spread, 500), (spread, crowded, 1), (spread, spread, 1e6)):
        inputs = dict(zip(("USERS", "POIS", "GROUP_RADIUS"), case), ROADS=street(), K=2)
        found = run("exactquery", "CLUSTERS", "RESULTS", **inputs, HIGHER_FIELDS=["taste"])
        print(found["RESULTS"].featureCount() / found["CLUSTERS"].featureCount())
"""
    refused, *ratios = in_a_new_process(code)
    assert refused.startswith("20,000,000 rows of OUTPUT are more than the limit of 10,000,000")
    assert ratios == ["2.0"] * 3


@pytest.mark.parametrize(
    ("limit", "named"),
    [
        ("USERS", "USERS"),
        ("PLACES", "POIS"),
        ("SEGMENTS", "ROADS"),
        ("ROWS", "RESULTS"),
        ("ITEMS", "HIGHER_FIELDS"),
        ("ROUTE_VERTICES", "ROUTES"),
    ],
)
def test_past_a_limit_the_run_is_refused(limit, named, monkeypatch):
    inputs = sample(50)
    monkeypatch.setattr(limits, limit, 4)
    message = refusal("exactquery", "ROUTES", **inputs)
    assert named in message
    assert "limit" in message
