"""The contract of every store."""

import os
import time
import uuid
from functools import partial

import psycopg2
import pytest

from rowkey import Allocator, ExhaustedError, MemoryStore, SqlStore, Store
from tests.support.processes import in_threads

NAMES = ["memory", "sqlite", "postgresql", "psycopg2", "pgbouncer", "mariadb", "mysql", "mssql"]


@pytest.fixture(params=NAMES)
def store(request, database):
    name = request.param
    if name == "memory":
        yield MemoryStore()
        return
    if name == "mssql":
        url = os.environ.get("ROWKEY_TEST_MSSQL_URL") or pytest.skip(
            "no SQL Server: set ROWKEY_TEST_MSSQL_URL"
        )
        store = Allocator(url, table=f"rowkey_test_{uuid.uuid4().hex}").store
    elif name == "psycopg2":
        store = SqlStore("postgresql", partial(psycopg2.connect, database("postgresql").url))
    else:
        store = Allocator(database(name).url).store
    yield store
    store.close()
    if name == "mssql":
        with store.connect() as connection:
            connection.cursor().execute(f"DROP TABLE IF EXISTS {store.dialect.table}")
            connection.commit()


def test_reserve_adds_to_the_greater_of_counter_and_floor(store):
    assert isinstance(store, Store)
    assert store.counters() == {}
    calls = [(10, 0), (5, 0), (1, 100), (1, 50), (2**40, 0)]
    assert [store.reserve("a", *call) for call in calls] == [10, 15, 101, 102, 102 + 2**40]
    assert store.reserve("b", 3, 2**62) == 2**62 + 3


def test_names_are_exact_and_stay_text(store):
    names = ["user", "User", "usér", "a'); DROP TABLE x; --", "%s ? :a $1 \\", "😀" * 63, "x" * 255]
    for count, name in enumerate(names, 1):
        store.reserve(name, count, 0)
    assert store.counters() == {name: count for count, name in enumerate(names, 1)}


def test_racing_first_uses_get_disjoint_blocks(store):
    tops = in_threads(lambda: [store.reserve("a", 3, 0) for _ in range(10)])
    assert sorted(top for each in tops for top in each) == list(range(3, 241, 3))


def test_give_back_works_only_if_nobody_has_reserved_since(store):
    store.reserve("a", 20, 0)
    assert store.give_back("a", 20, 5) is True
    assert store.reserve("a", 20, 0) == 25
    assert store.give_back("a", 20, 5) is store.give_back("missing", 20, 5) is False
    assert store.counters() == {"a": 25}


def test_the_end_of_64_bits_is_an_error_and_changes_nothing(store):
    assert store.reserve("a", 1, 2**63 - 2) == 2**63 - 1
    with pytest.raises(ExhaustedError):
        store.reserve("a", 1, 0)
    assert store.counters() == {"a": 2**63 - 1}


def test_initialize_repeats_safely_and_close_is_not_final(store):
    store.initialize()
    store.reserve("a", 1, 0)
    store.initialize()
    store.close()
    assert store.reserve("a", 1, 0) == 2


def test_it_tells_the_time(store):
    assert abs(store.now_ms() - 1000 * time.time()) < 30_000
