"""QGIS without a window, with Processing and the provider loaded."""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from qgis.core import QgsApplication

from pipkq_plugin.provider import PipkqProvider

_KEPT: list[Any] = []


def load_processing() -> Any:
    """Load Processing and the provider into a running QGIS, and return the processing module."""
    sys.path.append(str(Path(QgsApplication.pkgDataPath(), "python", "plugins")))
    import processing  # noqa: PLC0415 - only now on the path
    from processing.core.Processing import Processing  # noqa: PLC0415

    Processing.initialize()
    _KEPT.append(PipkqProvider())
    QgsApplication.processingRegistry().addProvider(_KEPT[-1])
    return processing


def run_headless(main: Callable[[Any], object]) -> NoReturn:
    """Call `main` with the processing module, then end the process."""
    application = QgsApplication([], False)
    application.initQgis()
    status = 0
    try:
        main(load_processing())
    except SystemExit as stop:
        status = int(bool(stop.code))
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    # exitQgis() crashes while Python still holds layers.
    os._exit(status)
