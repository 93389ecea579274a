import sqlite3
import sys
from contextlib import closing

import pytest

from pipkq_plugin.core.files import obstacle


def test_a_free_file_has_no_obstacle_and_is_left_as_it_was(tmp_path):
    (tmp_path / "a.csv").write_text("kept")
    assert obstacle(tmp_path / "a.csv", replace=True) == ""
    assert obstacle(tmp_path / "new.csv", replace=True) == ""
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("a.csv", "kept")]


def test_folders(tmp_path):
    assert "is a folder" in obstacle(tmp_path, replace=True)
    assert "does not exist" in obstacle(tmp_path / "none" / "a.csv", replace=True)


@pytest.mark.parametrize(("output", "held"), [("a.csv", "a.csv"), ("a.shp", "a.dbf")])
def test_only_windows_cannot_replace_an_open_file(tmp_path, output, held):
    (tmp_path / held).write_text("")
    with (tmp_path / held).open():
        reason = obstacle(tmp_path / output, replace=True)
    assert ("is open in QGIS" in reason) == (sys.platform == "win32")


def test_a_table_can_be_added_to_a_geopackage_that_is_open_but_not_locked(tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.gpkg", isolation_level=None)) as other:
        other.execute("CREATE TABLE a (b)")
        assert obstacle(tmp_path / "a.gpkg", replace=False) == ""
        other.execute("BEGIN EXCLUSIVE")
        assert "locked" in obstacle(tmp_path / "a.gpkg", replace=False)
