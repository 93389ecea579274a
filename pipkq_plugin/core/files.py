"""Finding out beforehand whether a file can be written."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

SHAPEFILE_PARTS = (".shp", ".shx", ".dbf")
SQLITE_FILES = (".gpkg", ".sqlite")


def obstacle(path: Path, *, replace: bool) -> str:
    """Say why a file cannot be made, replaced or, without `replace`, changed; empty if it can."""
    if not path.parent.is_dir():
        return f"the folder {path.parent} does not exist."
    if path.is_dir():
        return f"{path} is a folder. Give a file name."
    try:
        # Windows reports every folder as writable, so only trying tells.
        with tempfile.NamedTemporaryFile(dir=path.parent):
            pass
    except OSError:
        return f"the folder {path.parent} cannot be written in. Check its permissions."
    suffixes = SHAPEFILE_PARTS if path.suffix.lower() == ".shp" else (path.suffix,)
    for part in filter(Path.exists, map(path.with_suffix, suffixes)):
        if not os.access(part, os.W_OK):
            return f"{part} cannot be written. Check its permissions."
        if replace and _is_held_open(part):
            return (
                f"{part} is open in QGIS or another program, so it cannot be replaced. Remove its "
                "layer, or choose another name."
            )
    if path.is_file() and path.suffix.lower() in SQLITE_FILES and _is_locked(path):
        return f"{path} is locked by another program."
    return ""


def _is_held_open(path: Path) -> bool:
    """Rename a file to itself, which changes nothing. Windows refuses it as it would a delete."""
    try:
        path.replace(path)
    except PermissionError:
        return True
    return False


def _is_locked(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE")
    except sqlite3.DatabaseError as error:
        return "locked" in str(error)
    return False
