"""Measuring in PostgreSQL. None of it takes a superuser or an extension."""

from collections.abc import Callable
from typing import Any, ClassVar

from rowkey._databases.measuring import Index, Target, Traffic

_ENTRY_OVERHEAD = 12  # An index tuple's header and its line pointer.


class PostgreSQLTarget(Target):
    types: ClassVar = {None: "bigint GENERATED ALWAYS AS IDENTITY", 8: "bigint", 16: "uuid"}
    # A vacuum in mid-run would add its own log to some kinds and not to others.
    table_options = "WITH (autovacuum_enabled = false)"
    connect_options: ClassVar = {"prepare_threshold": None}
    _own_commits = 0

    def prepare(self, rows: list[tuple[Any, ...]]) -> Callable[[], object]:
        data = "".join("\t".join(map(str, row)) + "\n" for row in rows).encode()

        def copy() -> None:
            statement = f"COPY {self.table} ({self.columns}) FROM STDIN"
            with self.session.connection.cursor().copy(statement) as stream:
                stream.write(data)
            self._own_commits += 1

        return copy

    def traffic(self) -> Traffic | None:
        import psycopg

        try:
            [(log_bytes, transactions)] = self.session.rows(
                "SELECT pg_current_wal_insert_lsn() - '0/0', "
                "txid_snapshot_xmax(txid_current_snapshot())"
            )
        except psycopg.DatabaseError:  # Some hosted services withhold the log's position.
            return None
        return Traffic(int(log_bytes), transactions - self._own_commits)

    def index(self, rows: int) -> Index:
        size = self.one(f"SELECT pg_indexes_size('{self.table}')")
        # Text has a byte for its length, and is padded to eight.
        key = (self.text_length + 8) // 8 * 8 if self.text_length else self.width or 8
        return Index(size, rows * (key + _ENTRY_OVERHEAD) / size)

    def cache_bytes(self) -> int:
        return int(self.one("SELECT pg_size_bytes(current_setting('shared_buffers'))"))
