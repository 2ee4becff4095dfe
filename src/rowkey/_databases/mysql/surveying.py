"""Auditing MySQL and MariaDB: the database that the URL names, or else every one."""

import re
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, ClassVar

from rowkey._databases.counters import as_text
from rowkey._databases.database import Database
from rowkey._databases.mending import Mender
from rowkey._databases.mysql.mending import MySQLMender
from rowkey._databases.schema import (
    Column,
    ForeignKey,
    Generator,
    Index,
    Table,
    decimal_limits,
    integer_limits,
)
from rowkey._databases.surveying import (
    CATALOG_SECONDS,
    LOCK_SECONDS,
    Surveyor,
    Unreadable,
    settle,
)
from rowkey._databases.types import ColumnType, Form

_BITS = {"tinyint": 8, "smallint": 16, "mediumint": 24, "int": 32, "bigint": 64}
_SYSTEM = "('information_schema', 'mysql', 'performance_schema', 'sys')"


class MySQLSurveyor(Surveyor):
    connect_options: ClassVar = {"read_timeout": CATALOG_SECONDS + 5, "autocommit": True}

    def __init__(self, database: Database, connect: Callable[..., Any], location: str) -> None:
        super().__init__(database, connect, location)
        [(version, self._schema)] = self.session.rows("SELECT VERSION(), DATABASE()")
        self._is_mariadb = "MariaDB" in version
        self.has_uuid_type = self.session.succeeds("SELECT CAST(NULL AS UUID)")
        self.session.run(f"SET lock_wait_timeout = {LOCK_SECONDS:d}, sql_mode = ''")
        self.session.run("SET SESSION TRANSACTION READ ONLY")
        self.session.succeeds("SET information_schema_stats_expiry = 0")  # Else a day old.
        self._sizes: dict[Table, tuple[int, int]] = {}

    def begin(self, seconds: int) -> None:
        limit = (
            f"max_statement_time = {seconds}"
            if self._is_mariadb
            else f"max_execution_time = {seconds}000"
        )
        self.session.run(f"SET {limit}")

    def mender(self) -> Mender:
        return MySQLMender(self)

    def _ask(self, view: str, columns: str, rest: str = "") -> list[Any]:
        """Each row begins with its table's schema and name."""
        scope = "= DATABASE()" if self._schema else f"NOT IN {_SYSTEM}"
        rows = self.rows(
            f"SELECT table_schema, table_name, {columns} FROM information_schema.{view} "
            f"WHERE table_schema {scope} {rest}"
        )
        return [[as_text(v) if isinstance(v, bytes) else v for v in row] for row in rows]

    def hidden(self) -> list[str]:
        """Only a role that may read a whole schema is told that a table is not in it."""
        schemas = [self._schema or "mysql"]  # With the right to read that, it may read every one.
        answers = self.probe(
            [f"SELECT 1 FROM {self.quote(each, 'rowkey_none')}" for each in schemas]
        )
        denied = isinstance(answers[0], Unreadable) and "denied" in answers[0].cause
        return [self._schema or "*"] if denied else []

    def tables(self) -> list[Table]:
        found: dict[tuple[str, str], Table] = {}
        facts = "table_rows, data_length, index_length, engine"
        kinds = "AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') ORDER BY 1, 2"
        for schema, name, rows, data, indexes, engine in self._ask("tables", facts, kinds):
            label = name if schema == self._schema else f"{schema}.{name}"
            table = found[schema, name] = Table(schema, name, label, self.quote(schema, name), rows)
            table.is_clustered, self._sizes[table] = engine == "InnoDB", (data or 0, indexes or 0)
        for read in (
            self._read_columns,
            self._read_indexes,
            self._read_links,
            self._read_partitions,
        ):
            read(found)
        return list(found.values())

    def _read_columns(self, tables: dict[tuple[str, str], Table]) -> None:
        facts = "column_name, column_type, data_type, is_nullable, column_default, extra"
        for *place, name, declared, base, nullable, default, extra in self._ask("columns", facts):
            if (table := tables.get(tuple(place))) is None:
                continue
            column_type, is_unsigned = ColumnType(declared), "unsigned" in declared
            limits = integer_limits(_BITS[base], is_unsigned) if base in _BITS else None
            if base == "decimal" and ",0)" in declared:
                limits = decimal_limits(column_type.length or 0)
            is_text = column_type.form in (Form.TEXT, Form.HEX)
            kind = "text" if is_text else base + " unsigned" * is_unsigned
            column = Column(
                table, name, self.quote(name), column_type, kind, limits, nullable == "YES"
            )
            table.columns[name] = column
            if "auto_increment" in extra:
                column.generator = Generator("its AUTO_INCREMENT", can_lag=False)
            elif self._is_mariadb and (sequence := re.fullmatch(r"nextval\((.*)\)", default or "")):
                column.generator = Generator(f"the sequence {sequence[1]}", sequence[1])

    def _read_indexes(self, tables: dict[tuple[str, str], Table]) -> None:
        facts = "index_name, non_unique, index_type, column_name"
        rows = self._ask("statistics", facts, "ORDER BY 1, 2, 3, seq_in_index")
        for (*place, name, non_unique, method), parts in groupby(rows, itemgetter(0, 1, 2, 3, 4)):
            if (table := tables.get(tuple(place))) and method in ("BTREE", "HASH"):
                columns = [table.columns.get(part[-1]) for part in parts]
                is_unique, is_primary = not int(non_unique), name == "PRIMARY"
                table.indexes.append(Index(name, columns, is_unique, is_primary, method == "BTREE"))

    def _read_links(self, tables: dict[tuple[str, str], Table]) -> None:
        facts = (
            "constraint_name, referenced_table_schema, referenced_table_name, column_name, "
            "referenced_column_name"
        )
        rest = "AND referenced_table_name IS NOT NULL ORDER BY 1, 2, 3, ordinal_position"
        rows = self._ask("key_column_usage", facts, rest)
        for names, group in groupby(rows, itemgetter(0, 1, 2, 3, 4)):
            child, parent, parts = tables.get(names[:2]), tables.get(names[3:]), list(group)
            if child and parent:
                columns: Any = [child.columns.get(part[-2]) for part in parts]
                parents: Any = [parent.columns.get(part[-1]) for part in parts]
                if all([*columns, *parents]):
                    child.foreign_keys.append(ForeignKey(names[2], columns, parents))

    def _read_partitions(self, tables: dict[tuple[str, str], Table]) -> None:
        facts = "concat_ws(',', partition_expression, subpartition_expression)"
        first = "AND partition_ordinal_position = 1"
        for *place, expression in self._ask("partitions", facts, first):
            if table := tables.get(tuple(place)):
                names = re.findall(r"`((?:[^`]|``)*)`", expression)
                table.partitioned_by = [
                    table.columns.get(name.replace("``", "`")) for name in names
                ]

    def read_generators(self, columns: Sequence[Column]) -> None:
        following = {(*place,): value for *place, value in self._ask("tables", "auto_increment")}
        sequences = []
        for column in columns:
            if (generator := column.generator) and generator.sql:
                sequences.append(generator)
            elif generator and (value := following.get((column.table.schema, column.table.name))):
                generator.last = value - 1
        facts = "next_not_cached_value - increment, minimum_value, maximum_value, increment"
        for generator in sequences:
            found = self.attempt(f"SELECT {facts} FROM {generator.sql}")
            if not isinstance(found, Unreadable):
                [(found, lowest, highest, step)] = found
                generator.limits, generator.step = range(lowest, highest + 1), step or 1
            settle([generator], [found])

    def cache_bytes(self) -> int:
        return int(self.rows("SELECT @@innodb_buffer_pool_size")[0][0])

    def index_bytes(self, table: Table, index: Index) -> str:
        """Only the sum of a table's other indexes is shown to every role."""
        rows, others = self._sizes[table]
        if index.is_primary and table.is_clustered:
            return f"{rows:d}"
        return f"{others // max(len(table.indexes) - table.is_clustered, 1):d}"

    def listed(self, column: Column, query: str) -> str:
        value = f"HEX({column.sql})" if column.type.form is Form.BYTES else column.sql
        return f"SELECT GROUP_CONCAT(LEFT(CAST({value} AS CHAR), 40)) FROM ({query}) AS s"
