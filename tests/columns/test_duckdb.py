import gc
import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime
from decimal import Decimal

import duckdb
import pytest

from rowkey import UnifiedId, columns, derive_uuid, uuid7_at


@pytest.fixture
def connection(keys):
    with duckdb.connect() as connection:
        columns.register(connection)
        columns.register(connection, next_order=keys.sequence("orders"))
        yield connection


@pytest.mark.parametrize(
    ("call", "sql_type"),
    [
        ("rowkey_unified()", "BIGINT"),
        ("rowkey_comb()", "UUID"),
        ("rowkey_sqlserver_comb()", "UUID"),
        ("rowkey_uuid7()", "UUID"),
        ("rowkey_ulid()", "VARCHAR"),
        ("rowkey_typeid('user')", "VARCHAR"),
        ("next_order()", "BIGINT"),
    ],
)
def test_each_row_and_each_call_gets_its_own_key(connection, call, sql_type):
    connection.execute(f"CREATE TABLE t AS SELECT {call} a, {call} b FROM range(5000)")
    both = "SELECT a FROM t UNION ALL SELECT b FROM t"
    query = f"SELECT count(DISTINCT a), any_value(typeof(a)) FROM ({both})"
    assert connection.sql(query).fetchall()[0] == (10_000, sql_type)


@pytest.mark.parametrize("lossless", [False, True])
def test_derived_ids_are_the_scalar_ones_for_every_type(connection, lossless):
    connection.execute(f"SET arrow_lossless_conversion = {lossless}")
    values = {
        "'a'": "a",
        "'a'::ENUM('a')": "a",
        "NULL": None,
        "NULL::UUID": None,
        "5::TINYINT": 5,
        "-5::HUGEINT": -5,
        f"{2**128 - 1}::UHUGEINT": 2**128 - 1,
        "true": True,
        "1.50": Decimal("1.5"),
        "'a'::BLOB": b"a",
        f"'{uuid.UUID(int=7)}'::UUID": uuid.UUID(int=7),
        "DATE '2024-01-02'": date(2024, 1, 2),
        "TIMESTAMPTZ '2024-01-02 03:00+03'": datetime(2024, 1, 2, tzinfo=UTC),
    }
    parts = ", ".join(values)
    assert connection.sql(f"SELECT rowkey_derive({parts}), rowkey_derive_uuid({parts})").fetchall()[
        0
    ] == (
        int(UnifiedId.derive(*values.values())),
        derive_uuid(*values.values()),
    )
    with pytest.raises(duckdb.Error, match=r"floats.*rowkey_as\(field, 'int'\)"):
        connection.sql("SELECT rowkey_derive(1.5::DOUBLE)").fetchall()[0]
    declared = "rowkey_as(41::DOUBLE, 'int'), rowkey_as(true, 'bool'), rowkey_as(NULL, 'date')"
    declared += f", rowkey_as('{uuid.UUID(int=7)}'::UUID, 'bytes'), rowkey_as(5::HUGEINT, 'text')"
    assert connection.sql(f"SELECT rowkey_derive_uuid({declared})").fetchall() == [
        (derive_uuid(41, True, None, uuid.UUID(int=7).bytes, "5"),)
    ]


@pytest.mark.parametrize("count", [1, 16, 17, 64, 65, 500])
def test_any_number_of_fields(connection, count):
    fields = ", ".join([*map(str, range(count - 1)), "NULL"])
    assert connection.sql(f"SELECT rowkey_derive({fields})").fetchall() == [
        (int(UnifiedId.derive(*range(count - 1), None)),)
    ]


def test_connections_and_cursors_of_one_database_have_their_own_functions(keys, tmp_path):
    def work(number):
        with first.cursor() if number % 2 else duckdb.connect(path) as own:
            columns.register(own, next_key=keys.sequence(f"counter{number}"))
            return own.sql("SELECT max(next_key()), max(rowkey_derive(1)) FROM range(9)").fetchall()

    with duckdb.connect(path := tmp_path / "a.duckdb") as first, ThreadPoolExecutor(4) as pool:
        columns.register(first)
        assert list(pool.map(work, range(8))) == [[(9, int(UnifiedId.derive(1)))]] * 8
        gc.collect()
        assert first.sql("SELECT rowkey_to_text(41)").fetchall() == [(UnifiedId(41),)]
    with duckdb.connect(path, read_only=True) as reader:
        columns.register(reader)
        assert reader.sql("SELECT rowkey_to_text(41)").fetchall() == [(UnifiedId(41),)]


def test_conversions(connection):
    id, when = UnifiedId.fnv1a("a"), datetime(2024, 1, 2, tzinfo=UTC)
    assert connection.sql(
        f"SELECT rowkey_to_text(n), rowkey_from_text('{id}'), rowkey_partition_key(n), "
        "rowkey_partition_number(n, 10), rowkey_to_text(NULL), "
        f"epoch(rowkey_time('{uuid7_at(when)}'::UUID, 'uuid7')) FROM (SELECT rowkey_fnv1a('a') n)"
    ).fetchall()[0] == (id, int(id), id[:3], id.partition_number(10), None, when.timestamp())
