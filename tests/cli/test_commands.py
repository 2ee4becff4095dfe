import json
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from rowkey import COMPILED, __version__
from rowkey._keys.kinds import KINDS, kind_of
from tests.support.processes import failure, rowkey, run
from tests.support.servers import free_port


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for variable in ("HOME", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir(tmp_path)


def test_version_names_the_build():
    build = "compiled" if COMPILED else "pure Python"
    assert rowkey("--version").stdout == f"rowkey {__version__} ({build})\n"


@pytest.mark.parametrize("name", KINDS)
def test_new_prints_distinct_ids_of_each_kind(name):
    prefix = "user" if name == "typeid" else None
    options = ["--prefix", prefix] if prefix else []
    lines = rowkey("new", name, "-n", 40_000, "--url", "keys.db", *options).stdout.splitlines()
    assert len(set(lines)) == 40_000
    assert all(str(kind_of(name, prefix).type.parse(line)) == line for line in lines[::100])


def test_new_defaults_to_one_unified_id():
    assert len(rowkey("new").stdout) == 14
    assert rowkey("new", "-n", 0).stdout == ""


def test_next_reserves_exactly_what_it_prints(tmp_path):
    assert rowkey("next", "orders", "-n", 3).stdout == "1\n2\n3\n"
    assert rowkey("next", "orders", cwd=Path(sys.prefix)).stdout == "4\n"
    rowkey("advance", "orders", "--past", 99)
    assert rowkey("counters").stdout == "orders\t99\n"
    assert rowkey("next", "orders", env={"ROWKEY_URL": "other.db"}).stdout == "1\n"
    assert (tmp_path / "other.db").exists()


def test_it_says_when_it_creates_the_default_store(tmp_path):
    assert f"created a new store at {tmp_path}" in rowkey("next", "orders").stderr
    assert rowkey("next", "orders").stderr == rowkey("next", "a", "--url", "new.db").stderr == ""


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
def test_init_makes_the_table_or_prints_its_statement(database, name):
    db = database(name)
    db.sql(rowkey("init", "--sql", "--url", db.url, "--table", "printed").stdout)
    rowkey("init", "--url", db.url)
    assert db.sql("SELECT * FROM printed") == []
    assert db.sql("SELECT * FROM rowkey_counters WHERE name NOT LIKE ' rowkey:%'") == []


def test_a_closed_pipe_ends_it_quietly():
    command = [sys.executable, "-m", "rowkey", "new", "-n", "1000000000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait(30)) == (b"", 0)


def test_inspect_lists_the_readings():
    shown = rowkey("inspect", "01ARZ3NDEKTSV4RRFFQ69G5FAV", "-5").stdout
    assert "as ulid\n    time              2016-07-30T23:54:10.259+00:00" in shown
    [entry] = json.loads(rowkey("inspect", "--json", "DNFPVT1KD2DA4").stdout)
    assert [reading["kind"] for reading in entry["readings"]] == ["unified", "tsid"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "required"),
        (["new", "uuid9"], "unknown kind 'uuid9'"),
        (["new", "-n", "-1"], "-n must be"),
        (["new", "-n", "x"], "invalid int"),
        (["new", "snowflake"], "needs --url"),
        (["new", "ulid", "--prefix", "a"], "only the kind typeid"),
        (["next", " a"], "name"),
        (["next", "a", "--url", ""], "empty"),
        (["next", "a", "--url", "missing/keys.db"], "unable to open"),
        (["next", "a", "--url", "postgresql://u:hunter2@127.0.0.1:{port}/db"], "refused"),
        (["next", "a", "postgresql://u:hunter2@localhost/db"], "unrecognized"),
        (["next", "a", "postgresql://u:hun ter2 hunter2@localhost/db"], "unrecognized"),
        (["next", "a", "--uri=u:hunter2@localhost/db"], "unrecognized"),
        (["host=localhost password=a hunter2"], "invalid choice"),
        (["new", "-n", "mysql://u:it's\\hunter2@localhost/db"], "invalid int"),
        (["new", f"mysql://u:hunter2{'x' * 200}@localhost/db"], "unknown kind"),
        (["stamp", "mysql://u:hunter2@localhost/db", "-", "--kind", "ulid"], "No such file"),
        (["inspect", "hello"], "'hello'"),
    ],
)
def test_an_error_is_one_line_that_names_the_cause(arguments, cause):
    line = failure(*(argument.format(port=free_port()) for argument in arguments))
    assert cause in line
    assert "hunter2" not in line


def test_the_installed_script_runs():
    assert (
        run(shutil.which("rowkey", path=sysconfig.get_path("scripts")), "next", "a").stdout == "1\n"
    )
