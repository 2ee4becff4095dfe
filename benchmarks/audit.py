"""`rowkey audit` as a whole command, on PostgreSQL, with one table of 10 million rows"""

from functools import partial

from benchmarks.harness import Row, timed
from tests.support.databases import Database
from tests.support.processes import rowkey
from tests.support.servers import PostgreSQL

ROWS = 10_000_000


def table(number):
    """A generated key, a foreign key, a reference with no constraint, and a text id."""
    parent = number // 2
    return (
        f"CREATE TABLE thing{number} (id bigserial PRIMARY KEY, thing{parent}_id int, "
        f"owner bigint REFERENCES thing{parent}, uuid text, note text); "
        f"CREATE INDEX ON thing{number} (owner); INSERT INTO thing{number} VALUES (DEFAULT, 1, 1);"
    )


def rows():
    with PostgreSQL() as server:
        db, made, before = Database(server), 1, None
        db.sql(f"{table(0)} INSERT INTO thing0 (note) SELECT '' FROM generate_series(2, {ROWS})")
        for count in (2000, 4000):
            for first in range(made, count, 100):
                db.sql("".join(map(table, range(first, min(first + 100, count)))))
            made = count
            seconds = min(timed(partial(rowkey, "audit", "--url", db.url)) for _ in range(3))
            peer, theirs = (
                ("twice the time of half as many", 2 * before) if before else ("the limit", 5)
            )
            yield Row(f"{count:,} tables", seconds, peer, theirs, 0.9 if before else 1, "s")
            before = seconds
