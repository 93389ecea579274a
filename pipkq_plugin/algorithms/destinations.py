"""Refusing, before any work is done, outputs that would destroy data or cannot be written."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from qgis.core import QgsDataSourceUri, QgsProcessing, QgsVectorFileWriter

from ..core.errors import PipkqError
from ..layers.datasets import real_path

# Formats in which writing one table leaves the others alone.
CONTAINERS = (".gpkg", ".sqlite")


def check_destinations(
    destinations: Mapping[str, str], inputs: Mapping[str, tuple[str, str]]
) -> None:
    """Check outputs against each other and against each input's (file, table)."""
    taken = {name: place for name, place in inputs.items() if place[0]}
    for name, destination in destinations.items():
        path, table = _file_and_table(destination, is_layer=name != "REPORT")
        if not path:
            continue
        for other, (other_path, other_table) in taken.items():
            if _same_file(path, other_path) and not (
                table and other_table and table != other_table
            ):
                raise PipkqError(
                    f"{name}: this output would overwrite {other}. Choose another file or table "
                    "name."
                )
        taken[name] = path, table
        _check_writable(name, Path(path))


def _file_and_table(destination: str, *, is_layer: bool) -> tuple[str, str]:
    """Return the file that would be written, and the table if only that would be replaced."""
    if destination.startswith("ogr:"):
        uri = QgsDataSourceUri(destination.removeprefix("ogr:"))
        path, table = uri.database() or destination.removeprefix("ogr:").split("|")[0], uri.table()
        return real_path(path), table.casefold() if path.lower().endswith(CONTAINERS) else ""
    provider, colon, _ = destination.partition(":")
    if destination == QgsProcessing.TEMPORARY_OUTPUT or (
        colon and len(provider) > 2 and provider.isalnum()
    ):
        return "", ""
    path = destination.split("|", maxsplit=1)[0]
    if is_layer and not QgsVectorFileWriter.driverForExtension(Path(path).suffix):
        path += ".gpkg"  # as QGIS does
    return real_path(path), ""


def _same_file(one: str, other: str) -> bool:
    return one == other or (
        Path(one).exists() and Path(other).exists() and Path(one).samefile(other)
    )


def _check_writable(name: str, path: Path) -> None:
    if not path.parent.is_dir():
        raise PipkqError(f"{name}: the folder {path.parent} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise PipkqError(f"{name}: {path} cannot be written. Check its permissions.")
    if path.is_file() and path.suffix.lower() in CONTAINERS:
        try:
            with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
                database.execute("BEGIN IMMEDIATE")
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                raise PipkqError(f"{name}: {path} is locked by another program.") from error
