"""The contract of every store."""

import os
import uuid
from functools import partial

import psycopg2
import pytest

from rowkey import Allocator, MemoryStore, SqlStore
from rowkey.testing import StoreContract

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
            connection.cursor().execute(f"DROP TABLE IF EXISTS {store._table.table}")
            connection.commit()


class TestOurStores(StoreContract):
    pass


class NeverSaysNo(MemoryStore):
    def give_back(self, name, expected, lowered):
        return super().give_back(name, self.counters().get(name), lowered)


class IgnoresCase(MemoryStore):
    def reserve(self, name, count, floor):
        return super().reserve(name.lower(), count, floor)


class IgnoresTheFloor(MemoryStore):
    def reserve(self, name, count, floor):
        return super().reserve(name, count, 0)


@pytest.mark.parametrize("broken", [NeverSaysNo, IgnoresCase, IgnoresTheFloor])
def test_the_contract_catches_a_broken_store(broken):
    with pytest.raises(AssertionError, match="expected"):
        for name, test in vars(StoreContract).items():
            if name.startswith("test"):
                test(StoreContract(), broken())
