"""Counters in MySQL and MariaDB, and in the servers that speak their protocol."""

from contextlib import AbstractContextManager
from time import monotonic

from rowkey._databases.counters import Move, ReplicatedTable, Survey, as_text
from rowkey._databases.mysql.client import setting_text
from rowkey._databases.session import Session
from rowkey.errors import StoreError

# Each node of a cluster has an id and table files of its own, and all have the same commits.
_CLUSTER_MARKS = {
    "wsrep_on": "(SELECT variable_value FROM {}.global_status "
    "WHERE variable_name = 'wsrep_cluster_state_uuid')",
    "group_replication_group_name": "@@group_replication_group_name",
}


class MySQLCounters(ReplicatedTable):
    overflow_signs = ("value is out of range",)
    lasting_signs = ("denied", "Unknown ", "SSL is required", "certificate", "the server warned")
    clock = "TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000"

    _a_second_old_at = 0.0

    @property
    def _is_ours(self) -> str:
        """Picks our table's rows in `information_schema`."""
        schema = "DATABASE()" if self.raw_schema is None else self.text(self.raw_schema)
        return f"table_schema = {schema} AND table_name = {self.text(self.raw_table)}"

    def create_statement(self) -> str:
        # A text column's default collation would merge "user", "User" and "usér".
        return (
            f"CREATE TABLE IF NOT EXISTS {self.table} ({self.name} VARBINARY(255) PRIMARY KEY, "
            f"{self.value} BIGINT NOT NULL) ENGINE=InnoDB"
        )

    def may_create(self, session: Session) -> bool:
        # Preparing a statement checks the rights that it needs.
        session.run(f"SET @rowkey = {self.text(self.create_statement())}")
        try:
            return session.succeeds("PREPARE rowkey FROM @rowkey")
        finally:
            session.succeeds("DEALLOCATE PREPARE rowkey")
            session.run("SET @rowkey = NULL")

    def check_table(self, session: Session) -> bool:
        ours = self._is_ours
        tables = session.rows(
            "SELECT engine, TIMESTAMPDIFF(MICROSECOND, create_time, NOW(6)) AS age "
            f"FROM information_schema.tables WHERE {ours}"
        )
        if not tables:
            return False
        if (age := tables[0][1]) is not None:
            self._a_second_old_at = monotonic() + 1.01 - int(age) / 1e6
        engine = as_text(tables[0][0] or "a view")
        if engine != "InnoDB":
            raise self.unsafe(
                f"it is {engine}, which is not transactional",
                f"Run ALTER TABLE {self.table} ENGINE=InnoDB.",
            )
        columns = [
            [as_text(cell).lower() for cell in row]
            for row in session.rows(
                f"SELECT column_name, data_type, extra FROM information_schema.columns WHERE {ours}"
            )
        ]
        types = {name: data_type for name, data_type, _ in columns}
        self.check_counter_column(
            types.get(self.raw_value.lower()), f"MODIFY {self.value} BIGINT NOT NULL"
        )
        if any("auto_increment" in extra for _, _, extra in columns):
            raise self.unsafe(
                "it has an AUTO_INCREMENT column, whose value would pass for the counter's",
                "Drop that column.",
            )
        unique_keys = session.rows(
            "SELECT GROUP_CONCAT(column_name) FROM information_schema.statistics "
            f"WHERE {ours} AND non_unique = 0 GROUP BY index_name"
        )
        if {as_text(key or "").lower() for (key,) in unique_keys} != {self.raw_name.lower()}:
            raise self.not_unique()
        return True

    def durability_fault(self, session: Session) -> str | None:
        [settings] = session.rows(
            "SELECT version(), @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog"
        )
        version, flush, log_bin, sync_binlog = map(setting_text, settings)
        if "Vitess" in version or "PlanetScale" in version:
            raise self.unsafe(
                "Vitess does not reliably return LAST_INSERT_ID's value",
                "Keep the counters in another database.",
            )
        if "TiDB" in version:  # It commits through Raft, and these settings do nothing there.
            return None
        if flush not in ("1", "3"):  # MariaDB's 3 syncs more than 1 does.
            return f"innodb_flush_log_at_trx_commit is {flush}; set it to 1"
        # Recovery rolls back what the binary log lacks.
        if log_bin not in ("0", "OFF") and sync_binlog != "1":
            return f"sync_binlog is {sync_binlog}; set it to 1"
        return None

    def marks(self, session: Session) -> dict[str, str]:
        wanted = "', '".join(["version", "server_uuid", *_CLUSTER_MARKS])
        rows = session.rows(f"SHOW VARIABLES WHERE variable_name IN ('{wanted}')")
        variables = {setting_text(name): setting_text(value) for name, value in rows}
        version = variables.get("version", "")
        for variable, mark in _CLUSTER_MARKS.items():
            if variables.get(variable, "OFF") not in ("OFF", "", "None"):
                schema = "information_schema" if "MariaDB" in version else "performance_schema"
                return {"server": mark.format(schema)}
        # A restored dump is a new table.
        created = "CAST(create_time AS CHAR)"
        marks = {
            "table": f"(SELECT {created} FROM information_schema.tables WHERE {self._is_ours})"
        }
        if "TiDB" in version:
            return marks
        server = "@@server_uuid" if "server_uuid" in variables else "CAST(@@server_id AS CHAR)"
        return marks | {"server": server}

    def too_new_for(self) -> float:
        """The time at which a table was made is kept in whole seconds."""
        return min(max(self._a_second_old_at - monotonic(), 0), 1.01)

    def transaction(self, session: Session) -> AbstractContextManager[None]:
        return session.transaction("BEGIN")

    def rows_to_settle(self, session: Session) -> dict[str, int]:
        return self.rows(session, "FOR UPDATE")  # A plain read may show an earlier snapshot.

    def move(self, session: Session, moves: list[Move]) -> None:
        self._upsert(session, moves, "{}")

    def move_and_survey(
        self, session: Session, moves: list[Move], marks: dict[str, str], names: list[str]
    ) -> tuple[int, Survey | None]:
        # An INSERT cannot read another row of its own table, so such a move follows it.
        apart = [move for move in moves if move.only_if and move.only_if[0] != move.name]
        top = self._upsert(
            session, [move for move in moves if move not in apart], "LAST_INSERT_ID({})"
        )
        for name, floor, count, _, only_if in apart:
            assert only_if is not None
            session.run(  # It locks the two rows in the order that another's INSERT does.
                f"UPDATE {self.table} AS moved STRAIGHT_JOIN {self.table} AS other "
                f"SET moved.{self.value} = GREATEST(moved.{self.value}, {floor:d}) + {count:d} "
                f"WHERE moved.{self.name} = {self.text(name)} "
                f"AND other.{self.name} = {self.text(only_if[0])} "
                f"AND other.{self.value} >= {only_if[1]:d}"
            )
        # The marks stay out of these statements, which a replica may run again with its own.
        return top, self.survey(session, marks, names)

    def _upsert(self, session: Session, moves: list[Move], last: str) -> int:
        firsts = [f"{move.first:d} + {move.count:d}" for move in moves]
        firsts[-1] = last.format(firsts[-1])
        rows = ", ".join(
            f"({self.text(move.name)}, {first})" for move, first in zip(moves, firsts, strict=True)
        )
        cursor = session.run(
            f"INSERT INTO {self.table} ({self.name}, {self.value}) VALUES {rows} "
            f"ON DUPLICATE KEY UPDATE {self.value} = "
            + self.moved_value(moves, self.name, self.value, last)
        )
        if getattr(cursor, "warning_count", 0):
            raise StoreError(f"the server warned: {session.rows('SHOW WARNINGS')}")
        return int(cursor.lastrowid or 0)
