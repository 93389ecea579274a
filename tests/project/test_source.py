"""Static checks: the direction of imports, and readiness for Qt 6."""

import ast
import enum
import importlib

import pytest

from tests.support import ROOT

PACKAGE = ROOT / "pipkq_plugin"
SOURCES = sorted(PACKAGE.rglob("*.py"))
# PyQt6 dropped these, or moved them where qgis.PyQt does not follow.
GONE = {"exec_", "QRegExp", "QDesktopWidget", "NULL"}


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module or alias.name, alias) for alias in node.names)


def qt6_faults(text):
    """List direct imports of PyQt, names that are gone, and enum members without their scope."""
    tree = ast.parse(text)
    faults = [module for module, _ in imports(tree) if module.startswith(("PyQt", "sip"))]
    names = {
        alias.asname or alias.name: getattr(importlib.import_module(module), alias.name)
        for module, alias in imports(tree)
        if module.startswith("qgis") and alias
    }
    faults += GONE & names.keys()
    for node in ast.walk(tree):
        if not isinstance(node, ast.Attribute):
            continue
        owner = names.get(node.value.id) if isinstance(node.value, ast.Name) else None
        value = getattr(owner, node.attr, None) if isinstance(owner, type) else None
        is_member = isinstance(value, enum.Enum) or (
            isinstance(value, int) and type(value) not in (int, bool)
        )
        if is_member or node.attr in GONE:
            faults.append(ast.unparse(node))
    return faults


def test_the_qt6_check_finds_planted_faults():
    text = (
        "import PyQt5\nfrom qgis.core import QgsWkbTypes\nfrom qgis.PyQt.QtCore import Qt, "
        "QVariant\n"
    )
    text += (
        "Qt.AlignLeft, Qt.AlignmentFlag.AlignLeft, QgsWkbTypes.Point, QVariant.Int, dialog.exec_()"
    )
    assert sorted(qt6_faults(text)) == [
        "PyQt5",
        "QVariant.Int",
        "QgsWkbTypes.Point",
        "Qt.AlignLeft",
        "dialog.exec_",
    ]


def test_the_source_is_ready_for_qt6():
    assert {
        path.name: faults
        for path in SOURCES
        if (faults := qt6_faults(path.read_text(encoding="utf-8")))
    } == {}


@pytest.mark.parametrize(
    ("folder", "barred"),
    [
        ("core", {"qgis", "osgeo", "pandas", "pyproj", "processing", "layers", "api", "assets"}),
        ("layers", {"processing", "api"}),
        ("api", {"qgis", "osgeo", "processing", "layers", "assets"}),
    ],
)
def test_imports_point_one_way(folder, barred):
    for path in (PACKAGE / folder).rglob("*.py"):
        used = {
            module.split(".")[0]
            for module, _ in imports(ast.parse(path.read_text(encoding="utf-8")))
        }
        assert not used & barred, path
