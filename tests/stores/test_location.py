import copy
import pickle
import traceback
from pathlib import Path

import pytest

from rowkey import Allocator, InvalidValueError, MemoryStore, NotShareableError, RowkeyError
from rowkey._stores import sql
from tests.support.processes import both_forks, in_child, script
from tests.support.servers import free_port


@pytest.mark.parametrize("location", ["keys.db", "sqlite:///keys.db", "sqlite+pysqlite:///keys.db"])
def test_a_relative_path_is_fixed_at_once(location, tmp_path, monkeypatch):
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path)
    keys = Allocator(location)
    monkeypatch.chdir("elsewhere")
    keys.reserve("a", 5)
    assert pickle.loads(pickle.dumps(keys)).counters() == {"a": 5}
    assert [path.name for path in tmp_path.rglob("*.db")] == ["keys.db"]
    assert (tmp_path / "keys.db").exists()


@pytest.mark.parametrize(
    ("name", "scheme"),
    [
        ("postgresql", "postgres"),
        ("postgresql", "postgresql+psycopg"),
        ("postgresql", "postgresql+asyncpg"),
        ("mariadb", "mysql+pymysql"),
        ("mariadb", "MariaDB"),
    ],
)
def test_sqlalchemys_spellings(database, name, scheme):
    with Allocator(scheme + "://" + database(name).url.partition("://")[2]) as keys:
        assert keys.next("a") == 1


@pytest.mark.parametrize(
    "location",
    [
        "",
        " ",
        None,
        5,
        "oracle://u:hunter2@localhost/db",
        "postgresql:/u:hunter2@localhost/db",
        "host=localhost password=hunter2",
        "postgresql://u:hunter2@localhost:port/db",
        "sqlite://keys.db",
        "postgresql://u:hunter2/x@localhost/db",
        "postgresql://localhost:1/hunter2@localhost/db",
        "mysql://u:hunter2#@localhost/db",
        "mysql://u:[hunter2@localhost/db",
        " mysql://u:hunter2@localhost/db",
        "u:hunter2@localhost/db",
        "sqlite:///keys.db?mode=memory",
        "postgresql://u:12?a=hunter2@localhost/db",
        "postgresql://u:hunter2@localhost/db?sslmod=require",
        "mysql://u:hunter2@localhost/db?ssl-mode=maybe",
        Path("postgresql://u:hunter2@localhost/db"),
        Path("/srv", "mysql://u:hunter2@localhost/db"),
        Path("host=localhost password=hunter2"),
    ],
)
def test_a_bad_location_is_refused_without_quoting_it(location):
    with pytest.raises(InvalidValueError) as refusal:
        Allocator(location)
    assert "hunter2" not in "".join(traceback.format_exception(refusal.value))


@pytest.mark.parametrize("scheme", ["postgresql", "mysql", "mssql"])
def test_an_unreachable_server_is_named_and_its_password_is_not(scheme, monkeypatch):
    monkeypatch.setattr(sql, "_NO_RETRY_AFTER", 0.2)
    port, password = free_port(), "hunter2"
    keys = Allocator(f"{scheme}://user:{password}@127.0.0.1:{port}/shop")
    with pytest.raises(RowkeyError, match=f"(?i)127.0.0.1:{port}/shop: .*connect") as failure:
        keys.next("orders")
    assert failure.value.__context__ is None
    assert password not in f"{failure.value!r}{keys!r}{keys.store.connect!r}{keys.sequence('a')!r}"


def test_a_missing_driver_says_how_to_install_it():
    code = """
        import sys, rowkey
        sys.modules["psycopg"] = None
        try: rowkey.Allocator("postgresql://localhost/db")
        except ImportError as error: print(error)
    """
    assert 'pip install "rowkey[postgresql]"' in script(code)


@both_forks
def test_an_in_memory_store_refuses_to_be_cloned(fork):
    keys = Allocator(MemoryStore())
    keys.next("a")
    assert isinstance(in_child(fork, lambda: keys.next("a")), NotShareableError)
    for clone in (copy.deepcopy, pickle.dumps):
        with pytest.raises(NotShareableError):
            clone(keys.sequence("a"))
