import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipkq_plugin.core.errors import LedgerError
from pipkq_plugin.core.privacy.ledger import Dataset, Ledger, user_ledger
from pipkq_plugin.core.privacy.ledger_datasets import Accounts

ROOT = Path(__file__).parents[3]
A = Dataset("a")
PRELUDE = """
import os, sqlite3, sys
from pathlib import Path
from pipkq_plugin.core.errors import LedgerError
from pipkq_plugin.core.privacy.ledger import Dataset, Ledger
ledger = Ledger(Path(sys.argv[1]))
A = Dataset("a")
"""


@pytest.fixture
def book(tmp_path):
    return Ledger(tmp_path / "pipkq" / "ledger.sqlite")


def start(book, code):
    command = [sys.executable, "-c", PRELUDE + code, str(book.path)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT)


def test_totals_are_exact_and_kept_apart_by_dataset(book):
    assert [book.debit(A, "x", 0.1, 0.3).total for _ in range(3)] == [0.1, 0.2, 0.3]
    assert book.debit(Dataset("a'; DROP TABLE runs; --"), "x", 0.25, 0.3).total == 0.25
    with pytest.raises(LedgerError, match=r"selectplaces.*exactquery.*raise the cap"):
        book.debit(A, "x", 0.1, 0.3)
    assert len(book.entries()) == 4


def test_concurrent_processes_share_the_cap_exactly(book):
    code = """
for _ in range(10):
    try:
        print(ledger.debit(A, "x", 1, 25).total)
    except LedgerError as error:
        assert "BUDGET_CAP" in str(error), error
"""
    processes = [start(book, code) for _ in range(4)]
    totals = [float(line) for process in processes for line in process.communicate()[0].split()]
    assert [process.returncode for process in processes] == [0] * 4
    assert sorted(totals) == list(range(1, 26))


def test_a_kill_in_mid_write_loses_no_earlier_run(book):
    book.debit(A, "x", 1, 10)
    # A tiny cache and a huge row make SQLite write to the file itself before the commit.
    code = """
connect = sqlite3.connect
def dying(*arguments, **options):
    database = connect(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")
    database.set_trace_callback(lambda sql: sql == "COMMIT" and os._exit(9))
    return database
sqlite3.connect = dying
ledger.debit(A, "x" * 3_000_000, 1, 10)
"""
    with start(book, code) as process:
        assert process.wait() == 9
    assert book.path.stat().st_size > 1_000_000
    assert book.debit(A, "x", 1, 10).total == 2


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")
@pytest.mark.parametrize("exists", [False, True])
def test_a_read_only_folder_refuses_the_run(book, exists):
    book.path.parent.mkdir()
    if exists:
        book.debit(A, "x", 1, 10)
        book.path.chmod(0o444)
    book.path.parent.chmod(0o555)
    code = """
os.chdir(ledger.path.parent)
if os.geteuid() == 0:
    os.chroot(".")
    os.seteuid(65534)  # root ignores permissions
try:
    Ledger(Path(ledger.path.name)).debit(A, "x", 1, 10)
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
        lambda data: data.replace(b"1.5", b"-15"),
        lambda data: data.replace(b"1.5", b"NaN"),
        lambda data: data.replace(b"[]x", b"[?x"),
    ],
)
def test_a_damaged_file_is_refused_and_left_alone(book, damage):
    book.debit(A, "x", 1.5, 10)
    book.path.write_bytes(damaged := damage(book.path.read_bytes()))
    with pytest.raises(LedgerError, match="damaged"):
        book.debit(A, "x", 1, 10)
    assert book.path.read_bytes() == damaged


def test_a_newer_format_is_refused(book):
    book.debit(A, "x", 1, 10)
    with closing(sqlite3.connect(book.path)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(LedgerError, match="newer"):
        book.debit(A, "x", 1, 10)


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
    assert book.debit(Dataset("survey"), "x", 1, 10).total == 1.5


def test_format_2_keeps_opening(book):
    book.path.parent.mkdir()
    with closing(sqlite3.connect(book.path)) as database:
        database.executescript("""
            PRAGMA application_id = 1347439441; PRAGMA user_version = 2;
            CREATE TABLE runs (id INTEGER PRIMARY KEY, name TEXT NOT NULL, source TEXT NOT NULL,
                columns TEXT NOT NULL, stamp TEXT NOT NULL, algorithm TEXT NOT NULL,
                epsilon TEXT NOT NULL, time TEXT NOT NULL, origin TEXT UNIQUE);
            INSERT INTO runs VALUES (1, '', '/a.csv', '["id", "taste"]', '',
                'pipkq:privatequery', '0.5', '2027-01-02T09:00:00+00:00', NULL);
        """)
    assert book.debit(Dataset("", "/b.csv", ("taste", "id")), "x", 1, 10).total == 1.5


def test_a_draft_left_by_a_crash_does_not_stop_the_first_run(book, monkeypatch):
    monkeypatch.delattr(os, "link")
    book.path.parent.mkdir()
    book.path.with_name("ledger.sqlite.new").write_bytes(b"half a file")
    assert book.debit(A, "x", 1, 10).total == 1


COLUMNS = ("id", "taste", "price")
LONG = ("id", "How important? [Price]", "How important? [Taste]", "accessibility")
CUT = ("id", "How import", "How impo_1", "accessibil")


@pytest.mark.parametrize(
    "runs",
    [
        # Each run is a name, a source, columns, a stamp, and the right total at epsilon 1.
        pytest.param(
            [("", "a", COLUMNS, "", 1), ("", "b", ("PRICE", "Taste", "id"), "", 2)], id="save as"
        ),
        pytest.param([("", "a", COLUMNS, "", 1), ("", "a", ("id",), "", 2)], id="other criteria"),
        pytest.param(
            [("", "a", COLUMNS, "", 1), ("", "b", ("id", "quiet"), "", 1)], id="other survey"
        ),
        pytest.param([("", "a", (), "", 1), ("", "b", (), "", 1)], id="no columns"),
        pytest.param([("", "a", COLUMNS, "", 1), ("n", "a", COLUMNS, "", 2)], id="name added"),
        pytest.param([("n", "a", COLUMNS, "", 1), ("", "b", COLUMNS, "", 2)], id="name dropped"),
        pytest.param([("n", "a", COLUMNS, "", 1), ("m", "a", COLUMNS, "", 2)], id="name changed"),
        pytest.param([("Straße", "a", (), "", 1), (" STRASSE", "b", (), "", 2)], id="letter case"),
        pytest.param(
            [("n", "a", COLUMNS, "", 1), ("m", "b", COLUMNS, "", 1), ("n", "a", COLUMNS, "", 2)],
            id="new name on a new source",
        ),
        pytest.param(
            [
                ("", "a", COLUMNS, "", 1),
                ("", "b", COLUMNS, "", 2),
                ("n", "b", (), "", 3),
                ("n", "c", (), "", 4),
                ("", "a", (), "", 5),
            ],
            id="copy, name, copy",
        ),
        pytest.param(
            [("n", "a", COLUMNS, "", 1), ("m", "b", COLUMNS, "", 1), ("", "c", COLUMNS, "", 3)],
            id="might be either",
        ),
        pytest.param([("", "a", LONG, "", 1), ("", "b", CUT, "", 2)], id="to a shapefile"),
        pytest.param([("", "a", CUT, "", 1), ("", "b", LONG, "", 2)], id="from a shapefile"),
        pytest.param(
            [
                ("", "a", ("How important? [Price]",), "", 1),
                ("", "b", ("How important? [Noise]",), "", 1),
            ],
            id="long names that differ",
        ),
        pytest.param(
            [("", "a", ("My-id",), "", 1), ("", "b", ("my_id",), "", 2)], id="to a database"
        ),
        pytest.param(
            [
                ("", "a", COLUMNS, "s", 1),
                ("", "a", COLUMNS, "t", 1),
                ("", "a", COLUMNS, "", 1),
                ("", "b", (), "s", 2),
            ],
            id="samples",
        ),
        pytest.param([("n", "a", (), "", 1), ("n", "b", (), "s", 2)], id="named sample"),
    ],
)
def test_which_runs_share_a_budget(book, runs):
    debits = [book.debit(Dataset(*run[:4]), "x", 1, 10) for run in runs]
    totals = [run[4] for run in runs]
    assert [(each.total, each.is_first) for each in debits] == [(n, n == 1) for n in totals]
    assert [entry.total for entry in book.entries()] == totals


@given(
    st.lists(
        st.builds(
            Dataset,
            st.sampled_from(["", "", "n", "m", "o"]),
            st.sampled_from(["", *"abcdef"]),
            st.sampled_from([(), ("p",), ("q",), ("p", "q")]),
        ),
        max_size=14,
    )
)
def test_totals_are_those_of_connected_runs(datasets):
    accounts, groups = Accounts(), []
    for number, new in enumerate(datasets):
        parts = ("name", "source") if new.name else ("source", "columns")
        joined = [
            group
            for group in groups
            for part in parts
            if getattr(new, part)
            and any(getattr(datasets[n], part) == getattr(new, part) for n in group)
        ]
        groups = [group for group in groups if group not in joined] + [{number}.union(*joined)]
        assert accounts.add(new, Decimal(2**number)) == sum(2**n for n in groups[-1])
    for group in groups:
        assert {accounts.total(n) for n in group} == {sum(2**n for n in group)}


def test_a_table_that_nothing_identifies_needs_a_name(book):
    with pytest.raises(LedgerError, match="DATASET_NAME"):
        book.check(Dataset(" "), 1, 10)


def test_a_run_that_stops_early_pays_its_share(book):
    first, second = book.debit(A, "x", 2, 3), book.debit(A, "x", 1, 3)
    with pytest.raises(LedgerError, match="BUDGET_CAP"):
        book.check(A, 1, 3)
    assert book.settle(first, Fraction(1, 10)) == 1.2
    book.check(A, 1, 3)
    book.settle(second, Fraction(1, 3))
    assert 0 < Fraction(book.entries()[1].epsilon) - Fraction(1, 3) < 1e-16


def test_settling_never_lowers_another_run(book):
    debit = book.debit(A, "x", 1, 10)
    book.path.unlink()
    book.debit(Dataset("b"), "x", 1, 10)
    with pytest.raises(LedgerError, match="no longer holds"):
        book.settle(debit, Fraction(0))
    assert book.entries()[0].epsilon == 1


def spend_in_profile(profile, dataset, epsilon):
    """Record a run as the versions that kept format 1 did."""
    path = profile / "pipkq" / "ledger.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            PRAGMA application_id = 1347439441; PRAGMA user_version = 1;
            CREATE TABLE IF NOT EXISTS runs (id INTEGER PRIMARY KEY, dataset TEXT NOT NULL,
                algorithm TEXT NOT NULL, epsilon TEXT NOT NULL, time TEXT NOT NULL);
        """)
        row = dataset, "x", str(epsilon), "2027-01-02T09:00:00+00:00"
        database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?)", row)
    return path


@pytest.fixture(
    params=[
        ("linux", ".local/share"),
        ("darwin", "Library/Application Support"),
        ("win32", "AppData/Roaming"),
    ]
)
def data(request, tmp_path, monkeypatch):
    """The data folder of a new user of each platform."""
    platform, folder = request.param
    monkeypatch.setattr("pipkq_plugin.core.privacy.ledger.sys", SimpleNamespace(platform=platform))
    for name in ("PIPKQ_LEDGER", "XDG_DATA_HOME", "APPDATA"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path / folder


def test_every_profile_comes_in_once(data, tmp_path):
    desktop, elsewhere = data / "QGIS/QGIS3/profiles/default", tmp_path / "portable"
    spend_in_profile(desktop, "Survey", 1)
    old = spend_in_profile(desktop, "Survey", 1)
    shutil.copytree(data / "QGIS/QGIS3", data / "QGIS/QGIS4", copy_function=shutil.copyfile)
    spend_in_profile(data / "QGIS/QGIS4/profiles/default", "survey", 4)
    spend_in_profile(data / "python3/profiles/default", "/a.csv", 8)
    spend_in_profile(data / "profiles/default", "pipkq-sample-1", 16)
    spend_in_profile(elsewhere, "/a.csv", 32)
    before = old.read_bytes()

    book = user_ledger([elsewhere, desktop, tmp_path / "unused"])
    assert book.path == data / "pipkq" / "ledger.sqlite"
    assert sorted(entry.epsilon for entry in book.entries()) == [1, 1, 4, 8, 16, 32]
    assert old.read_bytes() == before
    assert user_ledger().debit(Dataset("SURVEY", "/a.csv"), "x", 0.5, 99).total == 46.5
    assert book.debit(Dataset(stamp="pipkq-sample-1"), "x", 1, 99).total == 17

    spend_in_profile(desktop, "Survey", 2)
    assert book.debit(Dataset(source="/a.csv"), "x", 0.5, 99).total == 49
    shutil.rmtree(data / "QGIS")
    assert len(user_ledger().entries()) == 10


def test_a_chosen_ledger_leaves_the_users_alone(data, tmp_path, monkeypatch):
    spend_in_profile(data / "QGIS/QGIS3/profiles/default", "a", 1)
    spend_in_profile(tmp_path / "given", "a", 2)
    monkeypatch.setenv("PIPKQ_LEDGER", str(tmp_path / "chosen.sqlite"))
    assert user_ledger([tmp_path / "given"]).debit(A, "x", 4, 10).total == 6
    assert not (data / "pipkq").exists()


def test_a_profiles_own_ledger_may_be_the_chosen_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PIPKQ_LEDGER", str(spend_in_profile(tmp_path, "a", 1)))
    assert [user_ledger([tmp_path]).debit(A, "x", 1, 10).total for _ in range(2)] == [2, 3]


def test_a_damaged_profile_stops_the_whole_migration(tmp_path):
    spend_in_profile(tmp_path / "sound", "a", 1)
    spend_in_profile(tmp_path / "broken", "a", 2).write_bytes(b"")
    book = user_ledger([tmp_path / "sound", tmp_path / "broken"])
    with pytest.raises(LedgerError, match=r"broken.*is damaged"):
        book.debit(A, "x", 1, 10)
    assert not book.path.exists()


def test_processes_that_migrate_together_count_a_profile_once(book, tmp_path):
    old = spend_in_profile(tmp_path / "profile", "a", 10)
    code = f"print(Ledger(ledger.path, (Path({str(old)!r}),)).debit(A, 'x', 1, 99).total)"
    processes = [start(book, code) for _ in range(3)]
    assert sorted(float(process.communicate()[0]) for process in processes) == [11, 12, 13]
