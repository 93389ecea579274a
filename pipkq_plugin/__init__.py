"""PIPKQ: private, preference-aware k nearest places on road networks, for QGIS."""

from typing import Any


def classFactory(iface: Any) -> Any:
    """Create the plugin. QGIS is imported only here, so that the core works without it."""
    from .plugin import PipkqPlugin  # noqa: PLC0415

    return PipkqPlugin(iface)
