"""Build the plugin's zip with the standard library alone, and optionally install it."""

from __future__ import annotations

import argparse
import configparser
import io
import os
import shutil
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = "pipkq_plugin"
PUBLISHER_FIELDS = ("email", "homepage", "repository", "tracker")


def build_zip(folder: Path, publisher: dict[str, str]) -> Path:
    """Write the zip, with the publisher's details in its metadata."""
    metadata = configparser.ConfigParser(interpolation=None)
    metadata.optionxform = str  # type: ignore[assignment,method-assign]
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    metadata["general"].update({name: value for name, value in publisher.items() if value})
    text = io.StringIO()
    metadata.write(text, space_around_delimiters=False)

    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{PACKAGE}-{metadata['general']['version']}.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(f"{PACKAGE}/metadata.txt", text.getvalue())
        archive.write(ROOT / "LICENSE", f"{PACKAGE}/LICENSE")
        for file in sorted((ROOT / PACKAGE).rglob("*.*")):
            if "__pycache__" not in file.parts:
                archive.write(file, file.relative_to(ROOT))
    return path


def profile_folder(profile: str) -> Path:
    """Return a profile's folder from its path or, under QGIS's usual place, its name."""
    if Path(profile).name != profile:
        return Path(profile)
    if custom := os.environ.get("QGIS_CUSTOM_CONFIG_PATH"):
        return Path(custom, "profiles", profile)
    data = {
        "win32": Path(os.environ.get("APPDATA", "")),
        "darwin": Path.home() / "Library/Application Support",
    }.get(sys.platform, Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"))
    newest = "QGIS4" if (data / "QGIS/QGIS4").is_dir() else "QGIS3"
    return data / "QGIS" / newest / "profiles" / profile


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "dist")
    parser.add_argument("--install", metavar="PROFILE")
    for name in PUBLISHER_FIELDS:
        parser.add_argument(f"--{name}", default="")
    options = parser.parse_args()
    path = build_zip(options.folder, {name: getattr(options, name) for name in PUBLISHER_FIELDS})
    print(f"Wrote {path}")
    if options.install:
        plugins = profile_folder(options.install) / "python" / "plugins"
        shutil.rmtree(plugins / PACKAGE, ignore_errors=True)
        shutil.unpack_archive(path, plugins)
        print(f"Installed in {plugins}. Tick PIPKQ under Plugins > Manage and Install Plugins.")


if __name__ == "__main__":
    main()
