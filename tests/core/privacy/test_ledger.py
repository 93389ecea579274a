import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from decimal import Decimal

import pytest

from pipkq_plugin.core.errors import LedgerError
from pipkq_plugin.core.privacy.ledger import Ledger
from tests.support import ROOT

PRELUDE = """
import os, sqlite3, sys
from pathlib import Path
from pipkq_plugin.core.errors import LedgerError
from pipkq_plugin.core.privacy.ledger import Ledger
ledger = Ledger(Path(sys.argv[1]))
"""


@pytest.fixture
def book(tmp_path):
    return Ledger(tmp_path / "pipkq" / "ledger.sqlite")


def start(book, code):
    command = [sys.executable, "-c", PRELUDE + code, str(book.path)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT)


def test_totals_are_exact_and_kept_apart_by_dataset(book):
    assert [book.debit("a", "x", 0.1, 0.3) for _ in range(3)] == [0.1, 0.2, 0.3]
    assert book.debit("a'; DROP TABLE runs; --", "x", 0.25, 0.3) == 0.25
    with pytest.raises(LedgerError, match=r"selectplaces.*exactquery.*raise the cap"):
        book.debit("a", "x", 0.1, 0.3)
    assert len(book.entries()) == 4


def test_concurrent_processes_share_the_cap_exactly(book):
    code = """
for _ in range(10):
    try:
        print(ledger.debit("a", "x", 1, 25))
    except LedgerError as error:
        assert "BUDGET_CAP" in str(error), error
"""
    processes = [start(book, code) for _ in range(4)]
    totals = [float(line) for process in processes for line in process.communicate()[0].split()]
    assert [process.returncode for process in processes] == [0] * 4
    assert sorted(totals) == list(range(1, 26))


def test_a_kill_in_mid_write_loses_no_earlier_run(book):
    book.debit("a", "x", 1, 10)
    # A tiny cache and a huge row make SQLite write to the file itself before the commit.
    code = """
connect = sqlite3.connect
def dying(*arguments, **options):
    database = connect(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")
    database.set_trace_callback(lambda sql: sql == "COMMIT" and os._exit(9))
    return database
sqlite3.connect = dying
ledger.debit("a", "x" * 3_000_000, 1, 10)
"""
    with start(book, code) as process:
        assert process.wait() == 9
    assert book.path.stat().st_size > 1_000_000
    assert book.debit("a", "x", 1, 10) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("exists", [False, True])
def test_a_read_only_profile_refuses_the_run(book, exists):
    book.path.parent.mkdir()
    if exists:
        book.debit("a", "x", 1, 10)
        book.path.chmod(0o444)
    book.path.parent.chmod(0o555)
    code = """
os.chdir(ledger.path.parent)
if os.geteuid() == 0:
    os.chroot(".")
    os.seteuid(65534)  # root ignores permissions
try:
    Ledger(Path(ledger.path.name)).debit("a", "x", 1, 10)
except LedgerError as error:
    print(error)
"""
    message = start(book, code).communicate()[0]
    book.path.parent.chmod(0o755)
    assert "no private run goes unrecorded" in message
    assert len(book.entries()) == exists


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: b"",
        lambda _: b"not a database" * 99,
        lambda data: data[:4096],
        lambda data: data[:4096] + bytes(4096),
        lambda data: data.replace(b"1.5", b"1?5"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(book, damage):
    book.debit("a", "x", 1.5, 10)
    book.path.write_bytes(damaged := damage(book.path.read_bytes()))
    with pytest.raises(LedgerError, match="damaged"):
        book.debit("a", "x", 1, 10)
    assert book.path.read_bytes() == damaged


def test_a_newer_format_is_refused(book):
    book.debit("a", "x", 1, 10)
    with closing(sqlite3.connect(book.path)) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(LedgerError, match="newer"):
        book.debit("a", "x", 1, 10)


def test_format_1_keeps_opening(book):
    book.path.parent.mkdir()
    with closing(sqlite3.connect(book.path)) as database:
        database.executescript("""
            PRAGMA application_id = 1347439441; PRAGMA user_version = 1;
            CREATE TABLE runs (id INTEGER PRIMARY KEY, dataset TEXT NOT NULL,
                algorithm TEXT NOT NULL, epsilon TEXT NOT NULL, time TEXT NOT NULL);
            INSERT INTO runs VALUES
                (1, 'survey', 'pipkq:privatequery', '0.5', '2027-01-02T09:00:00+00:00');
        """)
    assert [(e.dataset, e.total) for e in book.entries()] == [("survey", Decimal("0.5"))]
    assert book.debit("survey", "x", 1, 10) == 1.5
