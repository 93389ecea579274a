"""Start the QGIS desktop with the zip in a new profile, and run a script inside it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from scripts import package
from tests.isolation import without_checkout


def launch(folder, script="tour.py", timeout=600, **settings):
    """Return what the script saved in `folder`, where its screenshots go too."""
    folder = Path(folder).resolve()
    shutil.rmtree(folder / "profiles", ignore_errors=True)
    profile = folder / "profiles" / "default"
    shutil.unpack_archive(package.build_zip(folder, {}), profile / "python" / "plugins")
    (profile / "QGIS").mkdir()
    (profile / "QGIS" / "QGIS3.ini").write_text(
        "[PythonPlugins]\npipkq_plugin=true\nprocessing=true\ndb_manager=false\nMetaSearch=false\n"
        "[app]\nnews-feed\\items\\httpsfeedqgisorg\\disabled=true\n"
        "[core]\nNewsFeed\\httpsfeedqgisorg\\disabled=true\n"
        "[fonts]\ndownloadMissingFonts=false\n"
        "[plugin-manager]\nautomatically-check-for-updates=false\n"
    )
    environment = without_checkout(Path(__file__).parent)
    environment["TOUR"] = json.dumps({"folder": str(folder), **settings})
    command = [
        "qgis",
        "--nologo",
        "--noversioncheck",
        "--profiles-path",
        str(folder),
        "--code",
        str(Path(__file__).with_name(script)),
    ]
    if shutil.which("xvfb-run"):  # without it, Qt draws off screen
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1400x1000x24", *command]
        environment["QT_QPA_PLATFORM"] = "xcb"
    (folder / "seen.json").unlink(missing_ok=True)
    done = subprocess.run(
        command,
        env=environment,
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=timeout,
        check=False,
    )
    assert (folder / "seen.json").exists(), done.stdout + done.stderr
    seen = json.loads((folder / "seen.json").read_text())
    assert "error" not in seen, seen["error"]
    return seen


if __name__ == "__main__":
    launch(sys.argv[1])
    print(f"Wrote the screenshots in {sys.argv[1]}")
