"""On a QGIS that cannot run the engine, the plugin loads and says what to install."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import pipkq_plugin

ROOT = Path(pipkq_plugin.__file__).parents[1]
START = """
import json, os, sys
from qgis.core import QgsApplication
from qgis.gui import QgsMessageBar
application = QgsApplication([], True)
application.initQgis()
bar = QgsMessageBar()
class Desktop:
    def messageBar(self):
        return bar
{change}
import pipkq_plugin
plugin = pipkq_plugin.classFactory(Desktop())
plugin.initGui()
print(json.dumps(dict(
    shown=[item.text() for item in bar.items()],
    toolbox=plugin.provider.warningMessage(),
    algorithms=len(plugin.provider.algorithms()),
    files=[m.__file__ for name, m in sys.modules.items() if name.startswith("pipkq_plugin")],
)), flush=True)
plugin.unload()
os._exit(0)
"""


def start(folder, change=""):
    """Start the plugin in a new QGIS whose path begins with `folder`, and return its sentence."""
    path = os.pathsep.join([str(folder), str(ROOT), os.environ.get("PYTHONPATH", "")])
    done = subprocess.run(
        [sys.executable, "-c", START.format(change=change)],
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert seen["algorithms"] == 0
    assert seen["shown"] == [seen["toolbox"]]
    assert ". " not in seen["toolbox"]
    assert "QGIS 3.44 or later" in seen["toolbox"]
    return seen


def test_python_3_9_is_named_and_can_parse_all_that_loads(tmp_path):
    seen = start(tmp_path, "sys.version_info = (3, 9, 5); sys.platform = 'darwin'")
    assert seen["toolbox"] == (
        "PIPKQ needs Python 3.10 or later, and this QGIS has 3.9: "
        "install the newest release of QGIS 3.44 or later from qgis.org."
    )
    files = list(map(Path, seen["files"]))
    assert {file.stem for file in files} == {
        *("__init__", "assets", "plugin", "provider", "requirements")
    }
    for file in files:
        text = file.read_text(encoding="utf-8")
        ast.parse(text, feature_version=(3, 9))
        # Python 3.9 parses `A | None`, but fails when it evaluates it.
        assert " | None" not in text or "from __future__ import annotations" in text


@pytest.mark.parametrize(
    ("name", "version", "wanted"),
    [("numpy", "1.20.1", "1.26"), ("scipy", "1.9.3", "1.11"), ("shapely", "1.8.5.post1", "2.0")],
)
def test_an_old_package_is_named(tmp_path, name, version, wanted):
    sentence = start(tmp_path, f"import {name}; {name}.__version__ = {version!r}")["toolbox"]
    assert sentence.startswith(f"PIPKQ needs {name} {wanted} or later, and this QGIS has {version}")


@pytest.mark.parametrize("error", ["ImportError", "ValueError"])
def test_a_scipy_whose_compiled_parts_fail_is_named(tmp_path, error):
    (tmp_path / "scipy").mkdir()
    (tmp_path / "scipy/__init__.py").write_text("__version__ = '1.17.0'")
    (tmp_path / "scipy/sparse.py").write_text(f"raise {error}('Symbol not found.\\nSee above.')")
    assert (
        f"scipy 1.11 or later, and the one in this QGIS fails to load ({error})"
        in start(tmp_path)["toolbox"]
    )
