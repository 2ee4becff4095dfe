"""Counters in a SQLite file."""

from rowkey._databases.counters import PlainTable
from rowkey._databases.session import Session
from rowkey._runtime import clock
from rowkey.errors import StoreError


class SQLiteCounters(PlainTable):
    overflow_signs = ("CHECK constraint failed",)
    lasting_signs = ("unable to open", "not a database", "readonly", "malformed", "no such")

    def create_statement(self) -> str:
        # Past 2**63 the sum would turn into a REAL, and repeat for ever.
        return (
            f"CREATE TABLE IF NOT EXISTS {self.table} ({self.name} TEXT PRIMARY KEY, "
            f"{self.value} INTEGER NOT NULL CHECK (typeof({self.value}) = 'integer'))"
        )

    def check_table(self, session: Session) -> bool:
        columns = session.rows(
            f"SELECT lower(name), lower(type) FROM pragma_table_info({self.text(self.raw_table)})"
        )
        if columns:
            found = dict(columns).get(self.raw_value.lower())
            # Any type with INT in its name holds 64 bits.
            self.check_counter_column(
                "bigint" if found and "int" in found else found,
                "RENAME TO another name, and copy its rows into a table from `rowkey init`",
            )
        return bool(columns)

    def durability_fault(self, session: Session) -> str | None:
        if not session.rows("PRAGMA database_list")[0][2]:
            raise self.unsafe("each connection has a database of its own", "Connect to a file.")
        [(mode,)] = session.rows("PRAGMA journal_mode")
        return f"journal_mode is {mode}; leave it at DELETE" if mode in ("off", "memory") else None

    def reserve(self, session: Session, name: str, count: int, floor: int) -> int:
        with session.transaction("BEGIN IMMEDIATE"):
            session.run(
                f"INSERT INTO {self.table} ({self.name}, {self.value}) "
                f"VALUES ({self.text(name)}, {floor:d} + {count:d}) ON CONFLICT ({self.name}) "
                f"DO UPDATE SET {self.value} = max({self.value}, {floor:d}) + {count:d}"
            )
            [(top,)] = session.rows(
                f"SELECT {self.value} FROM {self.table} WHERE {self.name} = {self.text(name)}"
            )
            if not isinstance(top, int):  # In a table that was made without our check.
                raise StoreError(self.overflow_signs[0])
        return top

    def now_ms(self, session: Session) -> int:
        return clock.now_ms()
