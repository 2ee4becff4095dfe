"""Connections that are the application's, that return dicts, or that are slow or scarce."""

import asyncio
import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import psycopg
import psycopg2.extras
import psycopg_pool
import pymysql
import pytest
import sqlalchemy as sa
from sqlalchemy.ext.asyncio import create_async_engine

from rowkey import Allocator, Snowflake, SqlStore
from rowkey.errors import StoreError
from rowkey.sqlalchemy import snowflake_key
from rowkey.testing import frozen
from tests.support import servers
from tests.support.interrupting import raising_at_every_call
from tests.support.proxy import Proxy
from tests.support.servers import wait_until


def orders_table():
    return sa.Table("orders", sa.MetaData(), snowflake_key(name="id").column)


def test_a_pools_connections_come_back_as_they_were(database):
    db, orders = database("postgresql"), orders_table()
    with psycopg_pool.ConnectionPool(db.url, min_size=2, close_returns=True) as pool:
        engine = sa.create_engine(
            "postgresql+psycopg://", poolclass=sa.NullPool, creator=pool.getconn
        )
        db.sql("CREATE TABLE orders (id bigint PRIMARY KEY)")
        with engine.begin() as connection:
            connection.execute(orders.insert())
        for key in range(1000, 1010):
            with engine.connect() as connection:
                driver = connection.connection.driver_connection
                assert (driver.prepare_threshold, "wait" in vars(driver)) == (5, False)
                connection.exec_driver_sql(f"INSERT INTO orders VALUES ({key})")
    assert db.sql("SELECT count(*) FROM orders") == [(1,)]


class Kept:
    """Makes `close` do nothing, as a pool's connection does."""

    def close(self):
        pass


def kept_connection(db, name):
    """With a function that reads all the settings that we might change."""
    if name == "sqlite":
        kind = type("Pooled", (Kept, sqlite3.Connection), {})
        made = sqlite3.connect(db.name, factory=kind, timeout=1)
        made.row_factory = sqlite3.Row
        pragmas = [f"PRAGMA {each}" for each in ("busy_timeout", "synchronous", "fullfsync")]
        return made, lambda: [
            made.isolation_level,
            made.in_transaction,
            *(dict(made.execute(each).fetchone()) for each in pragmas),
        ]
    if name in ("mariadb", "mysql"):
        kind = type("Pooled", (Kept, pymysql.Connection), {})
        made = kind(host="127.0.0.1", port=db.server.port, user="root", database=db.name)
        query = (
            "SELECT @@autocommit, @@sql_mode, @@time_zone, @@lock_wait_timeout, "
            "@@innodb_lock_wait_timeout"
        )
        return made, lambda: [cursor := made.cursor(), cursor.execute(query)] and cursor.fetchall()
    if name == "psycopg2":
        kind = type("Pooled", (Kept, psycopg2.extensions.connection), {})
        made = psycopg2.connect(db.url, connection_factory=kind)
        return made, lambda: [made.autocommit, made.info.transaction_status]
    made = type("Pooled", (Kept, psycopg.Connection), {}).connect(db.url)
    return made, lambda: [
        made.info.transaction_status,
        made.autocommit,
        made.row_factory,
        made.wait,
        made._notice_handlers.copy(),
        made.prepare_threshold,
    ]


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "psycopg2", "mariadb", "mysql"])
def test_no_setting_is_left_changed_even_after_an_error(database, name):
    dialect = "postgresql" if name == "psycopg2" else name
    connection, settings = kept_connection(database(dialect), name)
    before, store = settings(), SqlStore(dialect, lambda: connection)
    assert store.reserve("a", 1, 2**63 - 2) == 2**63 - 1
    assert settings() == before
    with pytest.raises(Exception, match="exhausted"):
        store.reserve("a", 1, 0)
    assert settings() == before


def test_a_time_limit_leaves_no_changed_connection_in_a_pool(database):
    db = database("postgresql")
    with psycopg_pool.ConnectionPool(db.url, min_size=1, max_size=500, close_returns=True) as pool:

        def work():
            store = SqlStore("postgresql", pool.getconn)
            return store.now_ms

        for _ in raising_at_every_call(work):
            with pool.connection() as connection:
                assert (connection.autocommit, connection.prepare_threshold) == (False, 5)


def test_an_async_drivers_connection_comes_back_as_it_was(database):
    db, orders, opened = database("postgresql"), orders_table(), []
    db.sql("CREATE TABLE orders (id bigint PRIMARY KEY)")

    class Pooled(psycopg.AsyncConnection):
        async def close(self):
            opened.append((self.autocommit, self.prepare_threshold, len(self._notice_handlers)))
            await super().close()

    async def use():
        engine = create_async_engine(
            "postgresql+psycopg://", async_creator=lambda: Pooled.connect(db.url)
        )
        async with engine.begin() as connection:
            await connection.execute(orders.insert())
        await engine.dispose()

    asyncio.run(use())
    ours, applications = opened
    assert ours == applications


def dict_connectors(db):
    def sqlite():
        connection = sqlite3.connect(db.name)
        connection.row_factory = lambda cursor, row: dict(sqlite3.Row(cursor, row))
        return connection

    return {
        "sqlite": sqlite,
        "postgresql": lambda: psycopg.connect(db.url, row_factory=psycopg.rows.dict_row),
        "psycopg2": lambda: psycopg2.connect(db.url, cursor_factory=psycopg2.extras.RealDictCursor),
        "mysql": lambda: pymysql.connect(
            host="127.0.0.1",
            port=db.server.port,
            user="root",
            database=db.name,
            cursorclass=pymysql.cursors.DictCursor,
        ),
    }


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "psycopg2", "mysql"])
def test_connections_with_dict_cursors_work(database, name):
    dialect = "postgresql" if name == "psycopg2" else name
    store = SqlStore(dialect, dict_connectors(database(dialect))[name])
    with Allocator(store) as keys:
        assert [keys.next("a"), keys.next("a"), Snowflake(keys).new() > 0] == [1, 2, True]
    assert store.counters()["a"] == 2


def test_a_reservation_is_one_message_so_a_stalled_client_holds_no_lock(database):
    db = database("postgresql")
    with Proxy(db.server.port) as proxy, Allocator(db.server.url(db.name, proxy.port)) as keys:
        for _ in range(10):
            keys.reserve("a", 1)

        def one_message():
            before = proxy.requests
            keys.reserve("a", 1)
            return proxy.requests == before + 1

        wait_until(one_message)
        top, proxy.stalled = keys.counters()["a"], "answers"
        (stalled := threading.Thread(target=keys.reserve, args=("a", 1))).start()
        query = "SELECT next_max FROM rowkey_counters WHERE name = 'a' FOR UPDATE NOWAIT"
        wait_until(lambda: db.sql(query) == [(top + 1,)], 3)
        proxy.stalled = False
        stalled.join()


def test_one_snowflake_a_second_opens_under_one_connection_in_eight(database):
    db = database("postgresql")
    with Proxy(db.server.port) as proxy, frozen(datetime.now(UTC) - timedelta(hours=1)) as clock:
        flakes = Snowflake(Allocator(db.server.url(db.name, proxy.port) + "?sslmode=disable"))
        for _ in range(48):
            flakes.new()
            flakes._keys.store.close()  # As happens by itself within the second.
            clock.step(timedelta(seconds=1))
    assert proxy.connections <= 48 / 8


@pytest.mark.parametrize("name", ["postgresql", "mariadb"])
def test_no_lease_ends_before_it_arrives_over_a_slow_link(database, name):
    db = database(name)
    with Proxy(db.server.port, round_trip=0.03) as proxy:
        keys = Allocator(db.server.url(db.name, proxy.port))
        reserve, leases = keys.store.reserve, []
        keys.store.reserve = lambda *call: leases.append(call) or reserve(*call)
        keys.initialize()
        flakes = Snowflake(keys)
        flakes.new()
        time.sleep(2)
        flakes.new()
    assert len(leases) == 2


def test_a_refused_connection_is_retried_at_uneven_times_for_six_seconds(monkeypatch):
    def refuse():
        raise ConnectionRefusedError

    pauses = []
    monkeypatch.setattr("rowkey._stores.sql.sleep", pauses.append)
    monkeypatch.setattr("rowkey._stores.sql.monotonic", lambda: sum(pauses))
    with pytest.raises(StoreError, match="ConnectionRefusedError"):
        SqlStore("postgresql", refuse).reserve("a", 1, 0)
    assert sum(pauses) == pytest.approx(6)
    assert len({pause for pause in pauses if pause > 1e-6}) > 5


def test_300_clients_that_start_at_once_all_get_keys(server, monkeypatch):
    server("postgresql")
    # How many connections fit into the usual time depends on what else the machine is doing.
    monkeypatch.setattr("rowkey._stores.sql._NO_RETRY_AFTER", 60)
    with servers.PostgreSQL("max_connections=25") as small, ThreadPoolExecutor(300) as pool:
        start = threading.Barrier(300)

        def first_key(_):
            keys = Allocator(small.url("postgres"))
            start.wait()
            return keys.reserve("a", 1).start

        assert len(set(pool.map(first_key, range(300)))) == 300
