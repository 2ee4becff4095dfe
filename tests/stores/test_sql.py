"""Real servers that are unsafe, locked, cut off or gone."""

import contextlib
import sqlite3
import threading
import time

import pytest

import rowkey
from rowkey import Allocator, SqlStore, StoreError, UnsafeStoreError
from rowkey._stores import sql
from tests.support import servers
from tests.support.processes import both_forks, in_child, in_threads, needs_fork, script
from tests.support.proxy import Proxy
from tests.support.servers import wait_until
from tests.support.stores import take

ALL = ["sqlite", "postgresql", "mariadb", "mysql"]
MY = "CREATE TABLE rowkey_counters (name VARBINARY(255)"


@pytest.mark.parametrize(
    ("name", "statement", "message"),
    [
        (
            "postgresql",
            "CREATE UNLOGGED TABLE rowkey_counters (name text PRIMARY KEY, next_max bigint)",
            "unlogged.*SET LOGGED",
        ),
        (
            "postgresql",
            "CREATE TABLE rowkey_counters (name text PRIMARY KEY, next_max int)",
            "integer, not BIGINT.*TYPE bigint",
        ),
        (
            "postgresql",
            "CREATE TABLE rowkey_counters (name text PRIMARY KEY)",
            "no column.*value_column",
        ),
        (
            "sqlite",
            "CREATE TABLE rowkey_counters (name TEXT PRIMARY KEY, next_max REAL)",
            "real, not BIGINT",
        ),
        ("mariadb", f"{MY} PRIMARY KEY, next_max BIGINT) ENGINE=MyISAM", "MyISAM.*ENGINE=InnoDB"),
        ("mysql", f"{MY} PRIMARY KEY, next_max INT)", "int, not BIGINT.*MODIFY"),
        ("mariadb", f"{MY}, next_max BIGINT)", "no unique key"),
        ("mysql", f"{MY} UNIQUE, next_max BIGINT, id SERIAL)", "AUTO_INCREMENT"),
    ],
)
def test_an_unsafe_table_is_refused_with_cause_and_remedy(database, name, statement, message):
    db = database(name)
    db.sql(statement)
    with pytest.raises(UnsafeStoreError, match=message):
        Allocator(db.url, allow_non_durable=True).next("a")
    assert db.sql("SELECT count(*) FROM rowkey_counters") == [(0,)]


@pytest.mark.parametrize(
    ("name", "setting", "change", "undo"),
    [
        ("postgresql", "fsync", "ALTER SYSTEM SET fsync = off", "ALTER SYSTEM RESET fsync"),
        ("mariadb", "innodb_flush_log_at_trx_commit", "SET GLOBAL {} = 2", "SET GLOBAL {} = 1"),
        ("mysql", "sync_binlog", "SET GLOBAL {} = 0", "SET GLOBAL {} = 1"),
    ],
)
def test_commits_that_are_not_durable_need_a_waiver(
    database, monkeypatch, name, setting, change, undo
):
    db = database(name)

    def apply(statement, shown):
        db.sql(statement.format(setting))
        if name == "postgresql":
            db.sql("SELECT pg_reload_conf()")
            wait_until(lambda: db.sql("SHOW fsync") == [(shown,)])

    apply(change, "off")
    try:
        with pytest.raises(UnsafeStoreError, match=f"{setting}.*allow_non_durable.*ROWKEY_ALLOW"):
            Allocator(db.url).next("a")
        assert Allocator(db.url, allow_non_durable=True).reserve("a", 1) == range(1, 2)
        monkeypatch.setenv("ROWKEY_ALLOW_NON_DURABLE", "1")
        assert Allocator(db.url).reserve("a", 1) == range(2, 3)
    finally:
        apply(undo, "on")


def test_a_sqlite_connection_to_memory_is_refused():
    with pytest.raises(UnsafeStoreError, match="database of its own"):
        SqlStore("sqlite", lambda: sqlite3.connect(":memory:")).reserve("a", 1, 0)


@pytest.mark.parametrize("name", ALL)
def test_another_programs_table_is_shared_as_it_is(database, name):
    db = database(name)
    key = '"Key"' if name in ("sqlite", "postgresql") else "`Key`"
    table, value = (key.replace("Key", word) for word in ("Linear %s Allocator", "NextMax"))
    db.sql(f"CREATE TABLE {table} ({key} varchar(255) PRIMARY KEY, {value} bigint)")
    db.sql(f"INSERT INTO {table} VALUES ('orders', 500)")
    options = {"table": "Linear %s Allocator", "name_column": "Key", "value_column": "NextMax"}
    with Allocator(db.url, **options) as keys:
        assert (keys.next("orders"), keys.next("é")) == (501, 1)
    counters = db.sql(f"SELECT * FROM {table} WHERE {key} NOT LIKE ' rowkey:%'")
    assert sorted(counters) == [("orders", 501), ("é", 1)]


def test_server_defaults_do_not_move_or_weaken_the_counter(database):
    db = database("postgresql")
    db.sql("CREATE SCHEMA tenant")
    for setting in (
        "search_path = tenant",
        "default_transaction_isolation = serializable",
        "synchronous_commit = off",
    ):
        db.sql(f"ALTER DATABASE {db.name} SET {setting}")
    with Allocator(db.url) as keys:
        in_threads(lambda: [keys.store.reserve("a", 1, 0) for _ in range(10)])
    db.server.kill()
    db.server.start()
    assert db.sql("SELECT next_max FROM public.rowkey_counters WHERE name = 'a'") == [(80,)]


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_role_without_ddl_rights_works_once_the_table_is_there(database, name):
    db = database(name)
    user = f"writer_{db.name}"
    account = user if name == "postgresql" else f"{user}@'127.0.0.1'"
    db.sql(f"CREATE USER {account}")
    if name == "mariadb":
        db.sql(f"GRANT SELECT ON {db.name}.* TO {account}")
    keys = Allocator(db.server.url(db.name, user=user))
    with pytest.raises(StoreError, match=r"missing.*rowkey init.*denied"):
        keys.next("a")
    Allocator(db.url).initialize()
    with pytest.raises(StoreError, match="denied"):
        keys.next("a")
    db.sql(f"GRANT SELECT, INSERT, UPDATE ON rowkey_counters TO {account}")
    assert keys.next("a") == 1
    keys.close()


def test_read_only_and_missing_stores_name_the_cause(database, tmp_path):
    db = database("postgresql")
    Allocator(db.url).initialize()
    db.sql(f"ALTER DATABASE {db.name} SET default_transaction_read_only = on")
    Allocator(tmp_path / "keys.db").initialize()
    (tmp_path / "junk").write_text("not a database " * 100)
    read_only = f"{(tmp_path / 'keys.db').as_uri()}?mode=ro"
    for location, cause in [
        (db.url, "read-only"),
        (SqlStore("sqlite", lambda: sqlite3.connect(read_only, uri=True)), "readonly"),
        (tmp_path / "missing" / "keys.db", "missing.*unable to open"),
        (tmp_path / "junk", "not a database"),
    ]:
        with pytest.raises(StoreError, match=cause):
            Allocator(location).next("a")


def test_a_reservation_neither_joins_nor_waits_on_the_applications_transaction(database):
    db = database("postgresql")
    with Allocator(db.url) as keys, db.connect() as application:
        application.execute("BEGIN; CREATE TABLE orders (id bigint)")
        first = keys.reserve("orders", 5)
        application.execute("ROLLBACK")
        assert keys.reserve("orders", 5).start == first.stop


@needs_fork
def test_locked_rows_and_silent_servers_fail_in_bounded_time(database):
    """The cases wait side by side, since each takes its full timeout."""
    cases = []
    with contextlib.ExitStack() as stack:
        for name in ("sqlite", "postgresql", "mysql"):
            db = database(name)
            keys = Allocator(db.url)
            keys.reserve("a", 1)
            blocker = stack.enter_context(contextlib.closing(db.connect())).cursor()
            blocker.execute("BEGIN")
            blocker.execute("UPDATE rowkey_counters SET next_max = 2")
            cases.append((keys, "lock"))
        lone = stack.enter_context(servers.PostgreSQL())
        for server, url in [
            (lone, lone.url("postgres")),
            ((db := database("mariadb")).server, db.url),
        ]:
            keys = Allocator(url)
            for _ in range(6):  # Enough for it to keep a connection, which then goes silent.
                keys.reserve("a", 1)
            stack.enter_context(servers.paused(server))
            cases.append((keys, "did not answer|timed out|timeout"))

        def fail():
            keys, cause = cases.pop()
            with pytest.raises(StoreError, match=f"(?i){cause}"):
                keys.reserve("a", 1)

        started = time.monotonic()
        in_threads(fail, len(cases))
        assert time.monotonic() - started < 25


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
@pytest.mark.parametrize(("cut", "first_key"), [("before", 1), ("after", 11)])
def test_a_cut_commit_is_never_used(database, name, cut, first_key, monkeypatch):
    db = database(name)
    Allocator(db.url).initialize()
    with Proxy(db.server.port) as proxy, Allocator(db.server.url(db.name, proxy.port)) as keys:
        monkeypatch.setattr(sql, "_NO_RETRY_AFTER", 1)
        proxy.planned.append(cut)
        assert keys.reserve("a", 10).start == first_key
        proxy.planned.extend([cut] * 200)
        with pytest.raises(StoreError):
            keys.next("a")


def test_a_cancelled_wait_for_a_standby_is_not_taken_for_a_commit(server):
    server("postgresql")
    with servers.PostgreSQL() as lone:
        keys = Allocator(lone.url("postgres"))
        keys.initialize()
        lone.sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'")
        lone.kill()
        lone.start()
        done = threading.Event()

        def cancel():
            while not done.wait(0.05):
                lone.sql(
                    "SELECT pg_cancel_backend(pid) FROM pg_stat_activity "
                    "WHERE wait_event = 'SyncRep'"
                )

        (canceller := threading.Thread(target=cancel)).start()
        try:
            with pytest.raises(StoreError, match="may not be durable"):
                keys.next("a")
        finally:
            done.set()
            canceller.join()


def test_keys_in_hand_outlast_an_outage_and_recovery_needs_no_restart(database):
    db = database("postgresql")
    with Allocator(db.url) as keys:
        orders = keys.sequence("orders", block_size=5)
        next(orders)
        db.server.kill()
        try:
            assert take(orders, 4) == [2, 3, 4, 5]
            with pytest.raises(StoreError, match="refused"):
                next(orders)
        finally:
            db.server.start()
        assert next(orders) == 6


def test_a_connection_is_kept_only_while_the_store_is_busy(database):
    db = database("postgresql")

    def connections():
        query = f"SELECT count(*) FROM pg_stat_activity WHERE datname = '{db.name}'"
        return db.server.sql(query)[0][0]

    keys = Allocator(db.url)
    opened, connect = [], keys.store.connect
    keys.store.connect = lambda: opened.append(1) or connect()
    for number in range(200):
        keys.next(f"name{number}")
    assert len(opened) < 20
    wait_until(lambda: connections() == 0, 5)
    keys.close()


@both_forks
@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_a_child_uses_a_connection_of_its_own(database, name, fork):
    with Allocator(database(name).url) as keys:
        orders = keys.sequence("orders", block_size=1)
        drawn = take(orders, 10) + in_child(fork, lambda: take(orders, 3)) + take(orders, 10)
    assert drawn == list(range(1, 24))


@needs_fork
def test_a_child_that_exits_does_not_end_its_parents_session(database):
    pytest.importorskip("MySQLdb")  # Unlike the others, it says goodbye when it is collected.
    db = database("mariadb")
    code = f"""
        import os, sys, time, MySQLdb, rowkey
        from rowkey._runtime import background
        # As after a fork from C, which does not wait for the idle connection to be closed.
        background.nap, background._LONGEST_FORK_DELAY = lambda _: time.sleep(60), 0
        opened = []
        def connect():
            opened.append(1)
            return MySQLdb.connect("127.0.0.1", "root", "", "{db.name}", {db.server.port})
        keys = rowkey.Allocator(rowkey.SqlStore("mysql", connect))
        for _ in range(6): keys.reserve("a", 1)
        if os.fork() == 0:
            keys.reserve("a", 1)
            sys.exit()
        os.wait()
        opened.clear()
        print(keys.reserve("a", 1).start, len(opened))
    """
    assert script(code) == "8 0"


def test_unknown_options_and_dialects_are_refused():
    for make in (
        lambda: Allocator("keys.db", tabel="x"),
        lambda: SqlStore("oracle", dict),
        lambda: Allocator("keys.db", table=""),
        lambda: SqlStore("sqlite", "keys.db"),
    ):
        with pytest.raises(rowkey.InvalidValueError):
            make()
