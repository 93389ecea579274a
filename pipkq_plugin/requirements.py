"""Whether this QGIS's Python can run the engine, and what to install if it cannot.

This module, `plugin`, `provider` and `assets` load before the check, so they must run on
Python 3.9, as in QGIS 3.40 for macOS, and import nothing else of the package at their top.
"""

from __future__ import annotations

import re
import sys
from functools import cache
from importlib import import_module

from .assets import tr

OLDEST_PYTHON = (3, 10)
OLDEST = {"numpy": (1, 26), "scipy": (1, 11), "shapely": (2, 0)}
# scipy loads its compiled parts on demand, so a broken copy passes a bare ``import scipy``.
COMPILED_PARTS = {"scipy": ("scipy.sparse.csgraph", "scipy.spatial", "scipy.special")}


@cache
def unmet_requirement() -> str:
    """Return one sentence that says what is wrong and what to install; nothing if all is well."""
    if sys.version_info[:2] < OLDEST_PYTHON:
        found = tr("this QGIS has {}").format(_dotted(sys.version_info[:2]))
        return _sentence("Python", OLDEST_PYTHON, found)
    for name, oldest in OLDEST.items():
        if found := _package_fault(name, oldest):
            return _sentence(name, oldest, found)
    return ""


def _package_fault(name: str, oldest: tuple[int, int]) -> str:
    try:
        version = import_module(name).__version__
        if tuple(map(int, re.findall("[0-9]+", version)[:2])) < oldest:
            return tr("this QGIS has {}").format(version)
        for part in COMPILED_PARTS.get(name, ()):
            import_module(part)
    except Exception as error:  # A mismatched binary raises ValueError, OSError and others.
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            return tr("this QGIS has none")
        return tr("the one in this QGIS fails to load ({})").format(type(error).__name__)
    return ""


def _sentence(name: str, oldest: tuple[int, int], found: str) -> str:
    if sys.platform in ("win32", "darwin"):
        advice = tr("install the newest release of QGIS 3.44 or later from qgis.org")
    else:
        # On Linux, QGIS takes Python and its packages from the system.
        advice = tr("install QGIS 3.44 or later from conda-forge, with scipy and shapely")
        if name in OLDEST:
            command = f'python -m pip install "{name}>={_dotted(oldest)}"'
            advice += tr(", or run {} with QGIS's own Python").format(command)
    return tr("PIPKQ needs {} {} or later, and {}: {}.").format(
        name, _dotted(oldest), found, advice
    )


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
