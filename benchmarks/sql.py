"""The functions of `rowkey sql`, a call in PostgreSQL, beside its own `gen_random_uuid()`"""

from functools import partial

from benchmarks.harness import Row
from benchmarks.orm import best_of
from rowkey._databases.postgresql import functions
from tests.support.servers import PostgreSQL

ROWS = 200_000
# typeid-sql took these many microseconds where gen_random_uuid() took 0.8. We aim at half of each.
CALLS = {
    "rowkey_typeid('user')": 7.9,
    "rowkey_typeid_text('user', id)": 4.5,
    "rowkey_typeid_uuid(typeid)": 6.6,
    **dict.fromkeys(["rowkey_uuid7()", "rowkey_comb()", "rowkey_ulid()", "rowkey_unified()"]),
}
BASELINE = "gen_random_uuid()"


def rows():
    with (
        PostgreSQL("max_parallel_workers_per_gather=0", "jit=off") as server,
        server.connect() as db,
    ):
        db.execute(functions.script())
        db.execute(
            "CREATE TABLE ids AS SELECT id, rowkey_typeid_text('user', id) AS typeid "
            f"FROM (SELECT rowkey_uuid7() AS id FROM generate_series(1, {ROWS})) AS made"
        )
        queries = {call: f"SELECT count({call}) FROM ids" for call in ["id", BASELINE, *CALLS]}
        seconds = best_of({call: partial(db.execute, sql) for call, sql in queries.items()}, 7)
    taken = {call: (each - seconds["id"]) * 1e9 / ROWS for call, each in seconds.items()}
    for call, theirs in CALLS.items():
        yield Row(
            f"`{call}`", taken[call], f"`{BASELINE}`", taken[BASELINE], theirs and 1.6 / theirs
        )
