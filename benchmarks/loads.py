"""Declared types, known keys and lazy queries, in nanoseconds a row"""

import subprocess
import sys
import tempfile
from functools import partial

import numpy
import polars as pl
import polars_hash

from benchmarks.columns import LARGE
from benchmarks.harness import Peer, Row, calls
from rowkey import Allocator, MemoryStore, columns
from rowkey.polars import derive

ON = ["shop", "sku"]
STREAM = """
import sys, polars as pl, rowkey.polars
pl.scan_parquet([sys.argv[1]] * int(sys.argv[2])).select(
    rowkey.polars.derive("shop", "sku").max()
).collect(engine="streaming")
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def lines(size, distinct):
    numbers = numpy.random.default_rng(1).integers(0, distinct, size)
    return pl.DataFrame({"sku": numbers * 7919}).with_columns(
        shop="shop-" + (pl.col("sku") % 10**6).cast(str)
    )


def rows():
    for size in (LARGE, 1000):
        time = partial(timed, size)
        yield from known_keys(size, time)
        yield from lazy_queries(lines(size, 10**9), time)
        yield from declared_types(lines(size, 10**9), time)
    yield from streaming_memory()


def timed(size, case, ours, *peers):
    peers = [peer._replace(target=peer.target if size == LARGE else None) for peer in peers]
    rounds = 3 if size == LARGE else 30
    return calls(f"{case}, {size:,} rows", ours, *peers, per=size, rounds=rounds)


def by_hand(frame, known):
    new = frame.select(ON).unique(maintain_order=True).join(known, ON, "anti", nulls_equal=True)
    new = new.select(pl.int_range(pl.len()).alias("id") + len(known) + 1, *ON)
    return frame.join(pl.concat([known, new]), ON, "left", nulls_equal=True, maintain_order="left")


def known_keys(size, time):
    for case, distinct in [("a hundredth", size // 100), ("most", size)]:
        frame, sequence = lines(size, distinct), Allocator(MemoryStore()).sequence("a")
        held = frame.select(ON).unique().sample(fraction=0.8, shuffle=True, seed=1)
        known = columns.with_keys(held, sequence)
        yield from time(
            f"`known=`, {case} of the rows distinct",
            partial(columns.with_keys, frame, sequence, known=known, on=ON),
            Peer("Polars: anti-join, numbering and join", partial(by_hand, frame, known), 1),
        )


def lazy_queries(frame, time):
    eager = Peer("`with_derived`", lambda: columns.with_derived(frame, ON), 1 / 1.2)
    for engine in ("in-memory", "streaming"):
        ours, theirs = (
            partial(frame.lazy().with_columns(id=key).collect, engine=engine)
            for key in (derive(*ON), polars_hash.hash_rows(*ON).nchash.xxh3_64())
        )
        peer = Peer("polars-hash `hash_rows`, xxh3", theirs)
        yield from time(f"The expression, {engine}", ours, eager, peer)


def declared_types(frame, time):
    def derived(frame, **types):
        return lambda: columns.with_derived(frame, dict.fromkeys(ON) | types)

    def by_polars(frame, cleaned):
        key = polars_hash.hash_rows(*ON).nchash.xxh3_64()
        return Peer(
            "Polars' own conversion, and polars-hash",
            lambda: frame.with_columns(cleaned).with_columns(id=key),
        )

    undeclared = Peer("undeclared", derived(frame), 0.95)
    yield from time(
        "`text` and `int`, as they are", derived(frame, shop="text", sku="int"), undeclared
    )
    trimmed = pl.col("shop").str.strip_chars().str.normalize()
    yield from time("`trimmed`", derived(frame, shop="trimmed"), by_polars(frame, trimmed))
    sku = pl.col("sku")
    moment = pl.from_epoch(sku % 10**9)
    for case, read, name, conversion in [
        ("`int` from floats", sku.cast(float), "int", sku.cast(int)),
        ("`int` from text", sku.cast(str), "int", sku.cast(int)),
        (
            "`decimal` from floats",
            (sku % 10**8 / 100).round(2),
            "decimal",
            sku.cast(pl.Decimal(20, 2)),
        ),
        ("`utc` from text", moment.dt.strftime("%F %T"), "utc", sku.str.to_datetime("%F %T")),
    ]:
        given = frame.with_columns(read)
        yield from time(case, derived(given, sku=name), by_polars(given, conversion))


def streaming_memory():
    with tempfile.TemporaryDirectory() as folder:
        lines(LARGE, 10**9).write_parquet(path := f"{folder}/lines.parquet")
        more, fewer = (
            int(subprocess.check_output([sys.executable, "-c", STREAM, path, str(copies)])) // 1000
            for copies in (10, 1)
        )
    yield Row(
        f"Streaming {10 * LARGE:,} rows: memory", more, "a tenth of the rows", fewer, 0.8, "MB"
    )
