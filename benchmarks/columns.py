"""Columns and frames, in nanoseconds a row"""

import os

import duckdb
import hyperuuid
import numpy
import polars
import polars_hash
import polars_uuid
import pyarrow as pa
import pyarrow.compute as pc

from benchmarks.harness import Peer, calls
from rowkey import COMPILED, Allocator, KeyCipher, MemoryStore, PublicIds, columns

LARGE = 10_000_000 if COMPILED else 20_000


def rows():
    for size in (LARGE, 1000):
        yield from rows_at(size)


def rows_at(size):
    def time(case, ours, *peers):
        large = size == LARGE
        peers = [
            Peer(
                label,
                repeated(work),
                (targets[not large] if COMPILED else None) if targets else None,
            )
            for label, work, *targets in peers
        ]
        return calls(f"{case}, {size:,} rows", repeated(ours), *peers, per=size * repeats, rounds=5)

    repeats = max(1, 50_000 // size)

    def repeated(work):
        return lambda: _repeat(work, repeats)

    numbers = numpy.random.default_rng(1).integers(0, 10**9, size)
    frame = polars.DataFrame({"sku": numbers}).with_columns(
        shop="shop-" + (polars.col("sku") % 10**6).cast(str)
    )
    long_texts = frame.with_columns(
        shop=polars.col("shop") + "/a/path/that/is/much/longer/" + polars.col("shop")
    )
    table = pa.table(frame).cast(pa.schema({"sku": pa.int64(), "shop": pa.string()}))
    as_pandas, buffer, connection = table.to_pandas(), bytearray(16 * size), duckdb.connect()
    columns.register(connection)
    ready = pa.uuid().wrap_array(columns.generate("uuid7", 2048))
    options = {"type": "arrow", "side_effects": True}
    connection.create_function("idle", lambda rows: ready[: len(rows)], None, "UUID", **options)

    def sql(expression):
        return lambda: connection.sql(f"SELECT max({expression}) FROM range({size})").fetchall()

    def hash_rows(source):
        return lambda: source.with_columns(id=polars_hash.hash_rows("shop", "sku").nchash.xxh3_64())

    yield from time(
        "UUIDv7 into a buffer",
        lambda: columns.generate("uuid7", size),
        ("hyperuuid `fill_v7`", lambda: hyperuuid.fill_v7(buffer), 2, None),
        ("DuckDB `uuidv7()`", sql("uuidv7()"), 10, None),
    )
    yield from time(
        "UUIDv7 as a Polars text column",
        lambda: columns.with_keys(frame, "uuid7", text=True),
        ("polars-uuid", lambda: frame.with_columns(id=polars_uuid.uuid_v7_now()), 4, 1),
    )
    for case, source, peers_source, targets in [
        ("Polars", frame, frame, (2, 1)),
        ("Polars, 50-byte text", long_texts, long_texts, ()),
        ("Arrow", table, frame, ()),
        ("pandas", as_pandas, frame, ()),
    ]:
        yield from time(
            f"`with_derived` of a text and an integer, {case}",
            lambda source=source: columns.with_derived(source, ["shop", "sku"]),
            ("polars-hash `hash_rows`, xxh3", hash_rows(peers_source), *targets),
        )
    yield from time(
        "`with_derived`, 128 bits",
        lambda: columns.with_derived(frame, ["shop", "sku"], bits=128),
        (
            "polars-hash, SHA-256",
            lambda: frame.select(polars_hash.hash_rows("shop", "sku").chash.sha2_256()),
            2,
            None,
        ),
    )
    decimals = frame.with_columns(polars.col("sku").cast(polars.Decimal(20, 2)))
    yield from time(
        "`with_derived` of a text and a decimal",
        lambda: columns.with_derived(decimals, ["shop", "sku"]),
        ("polars-hash `hash_rows`, xxh3", hash_rows(decimals), 2, None),
    )
    yield from time(
        "`fnv1a` of text",
        lambda: columns.fnv1a(frame["shop"]),
        ("polars-hash xxh64", lambda: frame.select(polars_hash.col("shop").nchash.xxhash64())),
    )
    orders = Allocator(MemoryStore()).sequence("orders")
    yield from time(
        "dense keys",
        lambda: columns.generate(orders, size),
        ("`numpy.arange`", lambda: numpy.arange(size)),
    )
    ids, uuids, cipher = (
        columns.generate("unified", size),
        columns.generate("uuid7", size),
        KeyCipher(os.urandom(32), "a"),
    )
    public = PublicIds(os.urandom(32), "order")
    texts, digits = columns.to_text(ids, "unified"), ids.cast(pa.string())
    printing = ("Arrow, integers to text", lambda: pc.cast(ids, pa.string()))
    yield from time(
        "`from_text`",
        lambda: columns.from_text(texts, "unified"),
        ("Arrow, text to integers", lambda: digits.cast(pa.int64())),
    )
    for case, work in {
        "`to_text`": lambda: columns.to_text(ids, "unified"),
        "`partition_key`": lambda: columns.partition_key(ids),
        "`partition_number`": lambda: columns.partition_number(ids),
        "`encrypt`": lambda: columns.encrypt(ids, cipher),
        "`encrypt` as public ids": lambda: columns.encrypt(ids, public),
        "`time`": lambda: columns.time(uuids, "uuid7"),
    }.items():
        yield from time(case, work, printing)
    yield from time(
        "DuckDB `rowkey_uuid7()`",
        sql("rowkey_uuid7()"),
        ("DuckDB `uuidv7()`", sql("uuidv7()"), 1, None),
        ("an Arrow function that does no work", sql("idle(true)")),
    )
    yield from time(
        "DuckDB `rowkey_derive`",
        sql("rowkey_derive(range)"),
        ("DuckDB `md5_number`", sql("md5_number(range::text)")),
    )


def _repeat(work, times):
    for _ in range(times):
        work()
