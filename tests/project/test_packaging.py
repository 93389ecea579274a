"""The zip, the wheel and the git URL, each on its own outside the checkout."""

import configparser
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from pipkq_plugin.assets import RESOURCES
from pipkq_plugin.core.jobs import JOBS
from pipkq_plugin.core.sample import QUERY
from scripts import package
from tests.isolation import without_checkout
from tests.support import ROOT, opened, output_names, rows, run, sample

SUFFIXES = {"REPORT": "html", "PAGE": "pdf"}
SCRIPT = """
import os, sys
from qgis.core import QgsApplication
application = QgsApplication([], False)
application.initQgis()
sys.path.append(QgsApplication.pkgDataPath() + "/python/plugins")
import processing
import pipkq_plugin
from pipkq_plugin.core.sample import QUERY
from pipkq_plugin.provider import PipkqProvider
provider = PipkqProvider()
application.processingRegistry().addProvider(provider)
layers = processing.run("pipkq:sampledata", dict.fromkeys(["ROADS", "POIS", "USERS"], "memory:"))
found = processing.run("pipkq:privatequery", layers | QUERY | {"RESULTS": "memory:"})
places = found["RESULTS"].featureCount()
print(pipkq_plugin.__file__, places, len(provider.algorithms()), flush=True)
os._exit(0)
"""
API_SCRIPT = """
import importlib.util, json
from pipkq_plugin import api
from pipkq_plugin.core.sample import QUERY
assert not (importlib.util.find_spec("qgis") or importlib.util.find_spec("osgeo"))
made = api.sampledata(user_count=600)
inputs = {name.lower(): value for name, value in QUERY.items()}
inputs |= {"roads": made.roads, "pois": made.pois, "users": made.users}
private, exact = api.privatequery(**inputs), api.exactquery(**inputs).results
rows = exact[["cluster_id", "rank", "poi_id", "cost"]].to_numpy().tolist()
print(json.dumps([private.epsilon_total, len(private.results), rows]))
"""


def call(folder, *command, stdin=None, extra_path=()):
    """Run a command with a profile of its own, and no way to import from the checkout."""
    environment = without_checkout(*extra_path)
    environment["QGIS_CUSTOM_CONFIG_PATH"] = str(folder / "config")
    done = subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment,
        input=stdin,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    call(
        folder,
        sys.executable,
        "-I",
        "-S",
        ROOT / "scripts/package.py",
        "--folder",
        folder,
        "--install",
        "default",
    )
    call(folder, "qgis_process", "plugins", "enable", "pipkq_plugin")
    return folder


def test_every_algorithm_runs_from_the_zip_through_qgis_process(installed):
    def process(name, **inputs):
        outputs = {
            each: f"{name}_{each}.{SUFFIXES.get(each, 'gpkg')}" for each in output_names(name)
        }
        inputs |= {each: str(installed / path) for each, path in outputs.items()}
        text = call(
            installed,
            "qgis_process",
            "run",
            f"pipkq:{name}",
            "-",
            stdin=json.dumps({"inputs": inputs}),
        )
        results[name] = json.loads(text[text.index("{") :])["results"]
        assert all((installed / path).stat().st_size for path in outputs.values())
        return results[name]

    results = {}
    layers = process("sampledata", USER_COUNT=500) | QUERY
    private = process("privatequery", **layers)
    assert private["EPSILON_TOTAL"] == 1
    assert (
        opened(private["RESULTS"]).featureCount()
        == 3 * opened(private["CLUSTERS"]).featureCount()
        > 0
    )
    completed = process(
        "completepreferences",
        **layers,
        PREFERENCE_FIELDS=["taste", "price", "service", "environment"],
    )
    groups = process("clusterusers", **layers | {"USERS": completed["OUTPUT"]})
    process("selectplaces", **layers, CLUSTERS=groups["CLUSTERS"])
    process("nearest", **layers, ORIGINS=layers["USERS"])
    process("protectplaces", **layers, BOUNDS=["taste", 1, 5])
    assert opened(process("budget")["OUTPUT"]).featureCount() == 2
    party = f"{layers['USERS']}|subset=user_id < 4"
    process("meetingplace", **layers | {"USERS": party})
    process("bestplaces", **layers, CLUSTERS=groups["CLUSTERS"], ORIGINS=party)
    for name in JOBS.keys() - results.keys():
        process(name, **layers, ORIGINS=layers["USERS"], TRIALS=1)
    assert set(results) == {kind.id for kind in JOBS.values()}


def test_the_zip_is_what_the_plugin_site_wants(tmp_path):
    path = package.build_zip(tmp_path, {"homepage": "https://example.org/a%20b"})
    with zipfile.ZipFile(path) as archive:
        names = archive.namelist()
        archive.extractall(tmp_path)
    assert {name.split("/")[0] for name in names} == {"pipkq_plugin"}
    assert {
        "pipkq_plugin/LICENSE",
        "pipkq_plugin/__init__.py",
        "pipkq_plugin/resources/icon.svg",
    } <= set(names)
    assert path.stat().st_size < 25e6
    metadata = configparser.ConfigParser(interpolation=None)
    metadata.read(tmp_path / "pipkq_plugin/metadata.txt")
    assert (metadata["general"]["homepage"], metadata["general"]["email"]) == (
        "https://example.org/a%20b",
        "",
    )
    call(tmp_path, sys.executable, "-m", "bandit", "--recursive", "--ignore-nosec", "pipkq_plugin")
    secrets = call(
        tmp_path,
        sys.executable,
        "-m",
        "detect_secrets",
        "scan",
        "--no-verify",
        "--all-files",
        "pipkq_plugin",
    )
    assert json.loads(secrets)["results"] == {}


@pytest.fixture(scope="module", params=["wheel", "git"])
def target(request, tmp_path_factory):
    """What a user gives to pip."""
    route, tmp_path = request.param, tmp_path_factory.mktemp("built")
    source = tmp_path / "source"
    cache = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "pipkq_plugin", source / "pipkq_plugin", ignore=cache)
    for name in ("pyproject.toml", "metadata.txt", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    if route == "wheel":
        call(tmp_path, sys.executable, "-m", "build", "--outdir", "dist", source)
        return next((tmp_path / "dist").glob("*.whl")).as_uri()
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=", "commit", "--message=Test"],
    ):
        call(source, "git", *command)
    return f"git+file://localhost{source}"  # pip 24.0 wants a host after "name @"


def test_pip_gives_scripts_the_provider_and_the_sample(target, tmp_path):
    call(tmp_path, sys.executable, "-m", "pip", "install", "--no-deps", "--target", "site", target)
    path, places, algorithms = call(
        tmp_path, sys.executable, "-c", SCRIPT, extra_path=[str(tmp_path / "site")]
    ).split()
    assert path.startswith(str(tmp_path / "site"))
    assert int(places) >= 3
    assert int(algorithms) == len(JOBS) + len([*RESOURCES.glob("models/*.model3")])


def test_the_api_runs_in_a_new_environment_without_qgis(target, tmp_path):
    python = tmp_path / "new/bin/python"
    call(tmp_path, sys.executable, "-m", "venv", "new")
    call(
        tmp_path,
        python,
        "-I",
        "-m",
        "pip",
        "install",
        "--no-compile",
        f"pipkq-plugin[api] @ {target}",
    )
    bare = ["env", "-u", "PROJ_DATA", "-u", "PROJ_LIB", "-u", "GDAL_DATA", python, "-I"]
    spent, private_rows, exact = json.loads(call(tmp_path, *bare, "-c", API_SCRIPT))
    assert (spent, private_rows >= 3) == (1, True)
    inside = run("exactquery", "RESULTS", **sample())["RESULTS"]
    assert [tuple(row) for row in exact] == rows(inside, "cluster_id", "rank", "poi_id", "cost")
    assert len(exact) > 100


def test_without_scipy_the_plugin_loads_and_says_what_to_install(tmp_path):
    script = SCRIPT.split("import processing", maxsplit=1)[0] + (
        "sys.modules['scipy'] = None\nimport pipkq_plugin\nplugin = "
        "pipkq_plugin.classFactory(None)\nplugin.initProcessing()\n"
        "print(len(plugin.provider.algorithms()), "
        "plugin.provider.warningMessage(), flush=True)\nos._exit(0)"
    )
    message = call(tmp_path, sys.executable, "-c", script, extra_path=[str(ROOT)])
    assert message.startswith("0 PIPKQ needs")
    assert 'pip install "scipy>=1.11"' in message
