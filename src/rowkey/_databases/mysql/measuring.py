"""Measuring in MySQL and MariaDB."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from rowkey._databases.measuring import Index, Target, Traffic

_WRITES = ("insert", "insert_select", "update", "update_multi", "delete", "replace", "load")


class MySQLTarget(Target):
    types: ClassVar = {None: "BIGINT AUTO_INCREMENT", 8: "BIGINT", 16: "BINARY(16)"}
    table_options = "ENGINE=InnoDB"
    connect_options: ClassVar = {"read_timeout": None, "write_timeout": None}
    remarks = ("InnoDB keeps the rows in the key's index, and its log figure is the redo log.",)

    def prepare(self, rows: list[tuple[Any, ...]]) -> Callable[[], object]:
        if self.text_length:
            rows = [(f"'{key}'", number) for key, number in rows]
        elif self.is_bytes:
            rows = [(f"X'{key.hex}'", number) for key, number in rows]
        values = ",".join(f"({','.join(map(str, row))})" for row in rows)
        return partial(
            self.session.run, f"INSERT INTO {self.table} ({self.columns}) VALUES {values}"
        )

    def traffic(self) -> Traffic | None:
        everyone, own = (
            dict(self.session.rows(f"SHOW {scope} STATUS")) for scope in ("GLOBAL", "SESSION")
        )
        others = sum(int(everyone[f"Com_{write}"]) - int(own[f"Com_{write}"]) for write in _WRITES)
        return Traffic(int(everyone["Innodb_os_log_written"]), others)

    def index(self, rows: int) -> Index:
        self.session.rows(f"ANALYZE TABLE {self.table}")
        size = self.one(
            "SELECT data_length FROM information_schema.tables "
            f"WHERE table_schema = DATABASE() AND table_name = '{self.table}'"
        )
        return Index(int(size), None)

    def cache_bytes(self) -> int:
        return int(self.one("SELECT @@innodb_buffer_pool_size"))
