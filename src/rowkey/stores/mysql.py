"""Counters in MySQL and MariaDB."""

from collections.abc import Callable
from typing import Any

from rowkey.errors import StoreError, needs_extra
from rowkey.stores.dialect import (
    CONNECT_TIMEOUT,
    LOCK_TIMEOUT,
    REPLY_TIMEOUT,
    Connector,
    Dialect,
    as_text,
    keyword_options,
)
from rowkey.stores.session import Session
from rowkey.stores.url import ServerUrl

TIMEOUTS = {
    "connect_timeout": CONNECT_TIMEOUT,
    "read_timeout": REPLY_TIMEOUT,
    "write_timeout": REPLY_TIMEOUT,
}


class MySQL(Dialect):
    title = "MySQL"
    quotes = ("`", "`")
    overflow_signs = ("value is out of range",)
    clock_query = "SELECT TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000"

    @staticmethod
    def connector(url: ServerUrl) -> Callable[[], Any]:
        with needs_extra("mysql"):
            import pymysql
        arguments = {
            "host": url.host,
            "port": url.port,
            "user": url.user,
            "password": url.password and url.password.encode(),  # PyMySQL would use Latin-1.
            "database": url.database,
        }
        return Connector(pymysql.connect, **arguments | TIMEOUTS | keyword_options(url))

    def text(self, value: str) -> str:
        return f"_utf8mb4 X'{value.encode().hex()}'"

    def prepare(self, session: Session) -> None:
        session.run(
            f"SET autocommit = 1, innodb_lock_wait_timeout = {LOCK_TIMEOUT}, "
            f"lock_wait_timeout = {LOCK_TIMEOUT}, sql_mode = 'STRICT_ALL_TABLES'"
        )
        session.run("COMMIT")  # A caller's own set-up may have begun a transaction.

    def create_statement(self) -> str:
        # A text column's default collation would merge "user", "User" and "usér".
        return (
            f"CREATE TABLE IF NOT EXISTS {self.table} ({self.name} VARBINARY(255) PRIMARY KEY, "
            f"{self.value} BIGINT NOT NULL) ENGINE=InnoDB"
        )

    def check_table(self, session: Session) -> bool:
        schema = "DATABASE()" if self.raw_schema is None else self.text(self.raw_schema)
        ours = f"table_schema = {schema} AND table_name = {self.text(self.raw_table)}"
        tables = session.rows(f"SELECT engine FROM information_schema.tables WHERE {ours}")
        if not tables:
            return False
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
        [(flush, has_binlog, sync_binlog)] = session.rows(
            "SELECT @@innodb_flush_log_at_trx_commit, @@log_bin, @@sync_binlog"
        )
        if flush not in (1, 3):  # MariaDB's 3 syncs more than 1 does.
            return f"innodb_flush_log_at_trx_commit is {flush}; set it to 1"
        if has_binlog and sync_binlog != 1:  # Recovery rolls back what the binary log lacks.
            return f"sync_binlog is {sync_binlog}; set it to 1"
        return None

    def reserve(self, session: Session, name: str, count: int, floor: int) -> int:
        cursor = session.run(
            f"INSERT INTO {self.table} ({self.name}, {self.value}) "
            f"VALUES ({self.text(name)}, LAST_INSERT_ID({floor:d} + {count:d})) "
            f"ON DUPLICATE KEY UPDATE {self.value} = "
            f"LAST_INSERT_ID(GREATEST({self.value}, {floor:d}) + {count:d})"
        )
        if getattr(cursor, "warning_count", 0):
            raise StoreError(f"the server warned: {session.rows('SHOW WARNINGS')}")
        return int(cursor.lastrowid)
