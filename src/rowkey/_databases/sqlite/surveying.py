"""Auditing a SQLite file, which is opened read-only. Every integer there has 64 bits."""

import re
import sqlite3
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from time import monotonic
from typing import Any

from rowkey._databases.counters import DEFAULT_TABLE, as_text
from rowkey._databases.mending import Mender
from rowkey._databases.schema import Column, ForeignKey, Generator, Index, Table, integer_limits
from rowkey._databases.sqlite.mending import COUNTERS_FILE, SQLiteMender
from rowkey._databases.surveying import LOCK_SECONDS, SAMPLE, Counter, Surveyor, Unreadable
from rowkey._databases.types import ColumnType

# A virtual table keeps its data in others, whose names begin with its own.
_OURS = """WITH virtual AS MATERIALIZED (SELECT name || '_' AS start FROM sqlite_master
        WHERE type = 'table' AND NOT rootpage),
    t AS (SELECT name, sql FROM sqlite_master WHERE type = 'table' AND rootpage
        AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
        AND NOT EXISTS (SELECT 1 FROM virtual WHERE substr(name, 1, length(start)) = start))"""
_AFFINITIES = {
    "INTEGER": "INT",
    "TEXT": "CHAR|CLOB|TEXT",
    "BLOB": "BLOB|^$",
    "REAL": "REAL|FLOA|DOUB",
}
_ENTRY_OVERHEAD = 8


def _affinity(declared: str) -> str:
    found = (name for name, signs in _AFFINITIES.items() if re.search(signs, declared.upper()))
    return next(found, "NUMERIC")


def _read_only(path: str) -> str:
    return f"{Path(path).as_uri()}?mode=ro"


class SQLiteSurveyor(Surveyor):
    def open(self, connect: Callable[..., Any]) -> Any:
        options = {"uri": True, "timeout": LOCK_SECONDS, "isolation_level": None}
        return connect(database=_read_only(self.location), **options)

    def begin(self, seconds: int) -> None:
        deadline, connection = monotonic() + seconds, self.session.connection
        connection.set_progress_handler(lambda: monotonic() > deadline, 100_000)
        connection.text_factory = as_text  # A value that is not UTF-8 is no reason to stop.

    def mender(self) -> Mender:
        return SQLiteMender(self)

    def tables(self) -> list[Table]:
        found: dict[str, Table] = {}
        for name, definition in self.rows(f"{_OURS} SELECT * FROM t ORDER BY 1"):
            table = found[name.lower()] = Table("main", name, name, self.quote(name), None)
            table.is_clustered = bool(re.search(r"(?i)WITHOUT\s+ROWID[\s\w,]*$", definition))
        keys = self._read_columns(found)
        self._read_indexes(found)
        for table, key in keys.items():
            if not table.primary_key:  # Every primary key but the rowid has an index.
                table.indexes.append(Index("", [*key], is_unique=True, is_primary=True))
                key[0].generator, table.is_clustered = Generator("its rowid", can_lag=False), True
        self._read_foreign_keys(found)
        if self.rows("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_stat1'"):
            counts = "SELECT lower(tbl), max(CAST(stat AS integer)) FROM sqlite_stat1 GROUP BY 1"
            for name, rows in self.rows(counts):
                if name in found:
                    found[name].rows = rows
        return list(found.values())

    def _read_columns(self, tables: dict[str, Table]) -> dict[Table, list[Column]]:
        """Returns each table's primary key."""
        keys: dict[Table, list[Column]] = {}
        query = 'SELECT t.name, c.name, type, "notnull", pk FROM t, pragma_table_xinfo(t.name) c'
        for table_name, name, declared, is_required, in_key in self.rows(f"{_OURS} {query}"):
            table, kind = tables[table_name.lower()], _affinity(declared)
            limits = integer_limits(64) if kind == "INTEGER" else None
            # It ignores a declared length, and every other difference within an affinity.
            table.columns[name] = column = Column(
                table, name, self.quote(name), ColumnType(kind), kind, limits, not is_required
            )
            if in_key:
                keys.setdefault(table, []).append(column)
        return keys

    def _read_indexes(self, tables: dict[str, Table]) -> None:
        rows = self.rows(
            f'{_OURS} SELECT t.name, i.name, "unique", origin, partial, c.name FROM t, '
            "pragma_index_list(t.name) i, pragma_index_info(i.name) c ORDER BY 1, 2, seqno"
        )
        definitions = dict(self.rows("SELECT name, sql FROM sqlite_master WHERE type = 'index'"))
        for (owner, name, unique, origin, partial), parts in groupby(
            rows, itemgetter(0, 1, 2, 3, 4)
        ):
            table = tables[owner.lower()]
            columns = [table.columns.get(part[-1]) for part in parts]
            first = re.escape(columns[0].name if columns[0] else "")
            only_values = rf"(?i)WHERE\s+\W?{first}\W?\s+IS\s+NOT\s+NULL\s*$"
            if not partial or re.search(only_values, definitions[name]):
                index = Index(name, columns, unique and not partial, origin == "pk", not partial)
                table.indexes.append(index)

    def _read_foreign_keys(self, tables: dict[str, Table]) -> None:
        def named(table: Table, name: str) -> Any:
            return next((c for c in table.columns.values() if c.name.lower() == name.lower()), None)

        rows = self.rows(
            f'{_OURS} SELECT t.name, id, "table", "from", "to" '
            "FROM t, pragma_foreign_key_list(t.name) ORDER BY 1, 2, seq"
        )
        for (owner, _, target), group in groupby(rows, itemgetter(0, 1, 2)):
            child, parent, parts = tables[owner.lower()], tables.get(target.lower()), list(group)
            if parent:
                columns = [named(child, part[3]) for part in parts]
                parents: Any = [named(parent, part[4]) for part in parts if part[4]]
                parents = parents or parent.primary_key
                if all([*columns, *parents]) and len(columns) == len(parents):
                    child.foreign_keys.append(ForeignKey("", columns, parents))

    def read_generators(self, columns: Sequence[Column]) -> None:
        found = self.attempt("SELECT name, seq FROM sqlite_sequence")
        remembered = {} if isinstance(found, Unreadable) else dict(found)
        for column in columns:
            if column.generator:
                column.generator.last = remembered.get(column.table.name, 0)

    def counters(self, tables: Sequence[Table]) -> list[Counter] | Unreadable:
        """The ORMs keep theirs in a second file."""
        own, file = super().counters(tables), f"{self.location}-keys"
        if isinstance(own, Unreadable) or not Path(file).exists():
            return own
        table = f"{COUNTERS_FILE}.{DEFAULT_TABLE}"
        try:
            self.session.connection.execute(f"ATTACH ? AS {COUNTERS_FILE}", [_read_only(file)])
        except sqlite3.Error as error:
            return Unreadable(str(error))
        rows = self.attempt(f"SELECT name, next_max FROM {table}")
        if isinstance(rows, Unreadable):
            return own if "no such table" in rows.cause else rows
        return own + [Counter(name, table, value) for name, value in rows]

    def cache_bytes(self) -> int:
        return 0  # Each connection has its own.

    def is_value(self, column: Column) -> str:
        """Any column can hold text, which sorts after every number."""
        if column.limits:
            return f"{column.sql} BETWEEN {column.limits.start:d} AND {column.limits[-1]:d}"
        return super().is_value(column)

    def estimated_rows(self, table: Table) -> str:
        if table.rows is None and not table.is_clustered:
            return (
                f"(SELECT max(rowid) FROM {table.sql}) - (SELECT min(rowid) FROM {table.sql}) + 1"
            )
        return super().estimated_rows(table)

    def index_bytes(self, table: Table, index: Index) -> str:
        """An estimate, since `dbstat` would read all of it."""
        column = index.columns[0]
        assert column is not None
        size = "8" if column.limits else f"SELECT length({column.sql}) FROM ({self.sample(column)})"
        return f"({self.estimated_rows(table)}) * (({size}) + {_ENTRY_OVERHEAD:d})"

    def newest(self, column: Column) -> str:
        return f"SELECT {column.sql} FROM {column.table.sql} ORDER BY rowid DESC LIMIT {SAMPLE:d}"

    def listed(self, column: Column, query: str) -> str:
        name = column.sql
        value = f"CASE typeof({name}) WHEN 'blob' THEN hex({name}) ELSE {name} END"
        return f"SELECT group_concat(substr({value}, 1, 40)) FROM ({query})"
