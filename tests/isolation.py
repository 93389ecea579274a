"""An environment for child processes that must find the plugin only where it was installed."""

import os
from pathlib import Path

from scripts.package import ROOT


def without_checkout(*extra_paths):
    """Return this environment with no test profile, and with the checkout off the Python path."""
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    paths = [path for path in paths if path and Path(path).resolve() != ROOT]
    profile = ("QGIS_OPTIONS_PATH", "QGIS_CUSTOM_CONFIG_PATH")
    environment = {name: value for name, value in os.environ.items() if name not in profile}
    return environment | {"PYTHONPATH": os.pathsep.join([*map(str, extra_paths), *paths])}
