"""Load the same rows under each kind of key, one scratch table at a time."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from tqdm import tqdm

from rowkey._compare import keys
from rowkey._databases.measuring import Target
from rowkey._runtime import checks
from rowkey._stores.location import open_store
from rowkey._stores.sql import SqlStore
from rowkey.errors import InvalidValueError, RowkeyError, StoreError

_MOST_ROWS = 10**9
_STORED_BYTES_A_ROW, _LOG_BYTES_A_ROW, _PAGE_BYTES = 100, 200, 8192


class Result(NamedTuple):
    """`None` stands for what the server cannot report."""

    kind: str
    rows_per_second: float
    log_bytes_per_row: float | None
    index_bytes: int | None
    index_fill: float | None
    other_writes: int | None


class Report(NamedTuple):
    database: str
    rows: int
    results: list[Result]
    notes: list[str]


def compare(url: str | None, rows: int, names: list[str], say: Callable[[str], object]) -> Report:
    rows = checks.integer("--rows", rows, 1, _MOST_ROWS)
    names = list(dict.fromkeys(names or keys.NAMES))
    if unknown := set(names) - set(keys.NAMES):
        raise InvalidValueError(f"unknown kind {min(unknown)!r}: use {', '.join(keys.NAMES)}")
    with _connected(url) as (database, target):
        say(_forecast(rows, names, target.table))
        with tqdm(
            total=rows * len(names), unit=" rows", unit_scale=True, disable=None, leave=False
        ) as bar:
            results = [_measure(target, name, rows, bar.update) for name in names]
        return Report(database, rows, results, _notes(target, results))


@contextmanager
def _connected(url: str | None) -> Iterator[tuple[str, Target]]:
    with tempfile.TemporaryDirectory(prefix="rowkey-") as folder:
        store = open_store(Path(folder, "compare.db") if url is None else url)
        if not isinstance(store, SqlStore) or not (measurer := store._database.measurer()):
            raise InvalidValueError("compare runs on PostgreSQL, MySQL, MariaDB and SQLite files")
        target = None
        try:
            target = measurer(store.connect)
            yield store._database.title, target
        except RowkeyError:
            raise
        except Exception as error:  # Each driver has exceptions of its own.
            raise StoreError(f"cannot compare keys in {store._where}: {error}") from None
        finally:
            if target:
                target.session.close()


def _forecast(rows: int, names: list[str], table: str) -> str:
    def size(count: int) -> str:
        return tqdm.format_sizeof(count, "B")

    usual = rows * len(names) * _LOG_BYTES_A_ROW
    scattered = [kind for kind in map(keys.kind_named, names) if kind and kind.is_scattered]
    worst = usual + rows * len(scattered) * _PAGE_BYTES
    return (
        f"Writing {rows:,} rows for each of {len(names)} kinds into the scratch table {table}: "
        f"about {size(rows * _STORED_BYTES_A_ROW)} at a time. Expect {size(usual)} of log in all, "
        f"or up to {size(worst)} if random keys outgrow the server's memory."
    )


def _measure(target: Target, name: str, rows: int, advance: Callable[[int], object]) -> Result:
    kind, seconds = keys.kind_named(name), 0.0
    try:
        target.create(kind.type.width if kind else None, keys.text_length(name))
        before = target.traffic()
        for batch in keys.commits(name, rows):
            insert = target.prepare(batch)
            started = perf_counter()
            insert()
            seconds += perf_counter() - started
            advance(len(batch))
        after = target.traffic()
        index = target.index(rows)
    finally:
        target.drop()
    if before is None or after is None:
        return Result(name, rows / seconds, None, *index, None)
    log_bytes = (after.log_bytes - before.log_bytes) / rows
    return Result(name, rows / seconds, log_bytes, *index, after.other_writes - before.other_writes)


def _notes(target: Target, results: list[Result]) -> list[str]:
    notes = list(target.remarks)
    largest, cache = max(result.index_bytes or 0 for result in results), target.cache_bytes()
    if 0 < largest <= cache:
        notes.append(
            f"Every index fits in memory ({largest / 1e6:.1f} MB at most, and the cache holds "
            f"{cache / 1e6:.0f} MB), so the kinds look more alike than in a larger table: "
            "raise --rows."
        )
    if disturbed := [result.kind for result in results if result.other_writes]:
        notes.append(f"Other traffic is in the log figure of {', '.join(disturbed)}.")
    figures = {
        "log_bytes_per_row": "log volume",
        "index_bytes": "index size",
        "index_fill": "index fill",
    }
    if missing := [label for field, label in figures.items() if getattr(results[0], field) is None]:
        notes.append(
            f"Left out, as this database does not report it to this user: {', '.join(missing)}."
        )
    return notes
