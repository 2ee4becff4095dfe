"""Key columns in PostgreSQL, and drawing from their sequences.

Each statement looks the table up by its name, as the INSERT will, so it follows the `search_path`.
"""

from rowkey._databases.catalog import Drawn, Found, Generator, OwnSequence, SequenceCatalog
from rowkey._databases.counters import CounterTable
from rowkey._databases.postgresql.counters import SYNCHRONOUS
from rowkey._runtime import log

# Any change to a column's identity or default writes a new version of its row in the catalog.
_FINGERPRINT = "a.attrelid::text || '/' || a.xmin::text"
# `pg_get_serial_sequence` would also find one that DROP DEFAULT left behind.
_SEQUENCE = """coalesce(
    (SELECT min(objid) FROM pg_depend JOIN pg_sequence ON seqrelid = objid WHERE deptype = 'i'
        AND classid = 'pg_class'::regclass AND refobjid = a.attrelid AND refobjsubid = a.attnum),
    (SELECT min(refobjid) FROM pg_attrdef d JOIN pg_depend ON objid = d.oid
        JOIN pg_sequence ON seqrelid = refobjid WHERE classid = 'pg_attrdef'::regclass
        AND adrelid = a.attrelid AND adnum = a.attnum
        AND pg_get_expr(adbin, adrelid) ~ '^nextval[(]''([^'']|'''')*''::regclass[)]$'))"""
# A commit is flushed only if it wrote to the log, and most draws write nothing.
_DURABLY = f", pg_logical_emit_message(true, 'rowkey', ''::text)::text, {SYNCHRONOUS}"
# `setval` could lower a sequence that others are drawing from, unless the key is far ahead of them.
_NEAR = 100_000
_MOST_DRAWS = 10_000_000
_MOST_TRIES = 100
_LOCKS = int.from_bytes(b"rk") << 32


class PostgreSQLCatalog(SequenceCatalog):
    @property
    def _attribute(self) -> str:
        return (
            f"a.attrelid = to_regclass({self.text(self.table)}) "
            f"AND a.attname = {self.text(self.raw_column)}::name"
        )

    def _type_query(self) -> str:
        return (
            "SELECT format_type(a.atttypid, a.atttypmod), a.atthasdef OR a.attidentity <> '' "
            f"FROM pg_attribute a WHERE {self._attribute}"
        )

    def find(self) -> Found | None:
        rows = self.query(
            f"SELECT {_FINGERPRINT}, has_column_privilege(a.attrelid, a.attnum, 'SELECT'), "
            "seqrelid::bigint, seqincrement, seqmax, a.attidentity <> 'a' FROM pg_attribute a "
            f"LEFT JOIN pg_sequence ON seqrelid = {_SEQUENCE} WHERE {self._attribute}"
        )
        for fingerprint, is_readable, *sequence in rows:
            return Found(fingerprint, OwnSequence(*sequence) if sequence[0] else None, is_readable)
        return None

    def draw(
        self, count: int, sequences: dict[str, int], with_highest_row: bool, durably: bool
    ) -> Drawn:
        highest = (
            f"(SELECT max({self.column})::bigint FROM {self.table})" if with_highest_row else "NULL"
        )
        rest = f"{highest}{_DURABLY * durably}"
        if count == 1 and sequences:  # Planning the subqueries would take a third of the time.
            cases = "".join(
                f"WHEN '{mark}' THEN CASE WHEN {_may(id, 'USAGE, UPDATE')} "
                f"THEN nextval({id:d}::oid) END "
                for mark, id in sequences.items()
            )
            for mark, key, highest_row, *_ in self.query(
                f"SELECT {_FINGERPRINT}, CASE {_FINGERPRINT} {cases}END, {rest} "
                f"FROM pg_attribute a WHERE {self._attribute}"
            ):
                return Drawn(mark, [] if key is None else [key], highest_row)
        else:
            for mark, keys, highest_row, *_ in self.query(
                f"SELECT mark, ARRAY(SELECT nextval(id) FROM generate_series(1, {count:d}) "
                f"WHERE has_sequence_privilege(id, 'USAGE, UPDATE')), {rest} "
                f"FROM {self._choosing(sequences)}"
            ):
                return Drawn(mark, keys, highest_row)
        return Drawn(None, [], None)

    def draw_up_to(self, key: int, sequences: dict[str, int]) -> bool:
        last = "CASE WHEN has_sequence_privilege(id, 'USAGE') THEN pg_sequence_last_value(id) END"
        reached = self.one(
            f"SELECT CASE WHEN last >= {key:d} THEN last WHEN last >= {key - _NEAR:d} "
            "THEN (SELECT max(drawn) FROM (SELECT nextval(id) AS drawn "
            f"FROM generate_series(last + 1, {key:d})) AS each) END "
            f"FROM (SELECT id, {last} AS last FROM {self._choosing(sequences)} OFFSET 0) AS shown"
        )
        return reached is not None and reached >= key

    def _choosing(self, sequences: dict[str, int]) -> str:
        """A table of the column's fingerprint, and the id of its sequence if that is listed."""
        cases = "".join(f"WHEN '{mark}' THEN {id:d}::oid " for mark, id in sequences.items())
        chosen = f"CASE {_FINGERPRINT} {cases}END" if cases else "NULL::oid"
        return (
            f"(SELECT {_FINGERPRINT} AS mark, {chosen} AS id FROM pg_attribute a "
            f"WHERE {self._attribute}) AS found"
        )

    def may_draw(self, sequence: OwnSequence) -> bool:
        return bool(self.one(f"SELECT {_may(sequence.id, 'USAGE, UPDATE')}"))

    def next_value(self, sequence: OwnSequence) -> str:
        return f"nextval({sequence.id:d}::oid)"

    def move_sequence(self, sequence: OwnSequence, past: int) -> None:
        if sequence.step < 0 or past < 1:
            return
        id, draw = sequence.id, self.next_value(sequence)
        # A sequence that was just made or restarted shows no value until one is drawn.
        shown = (
            f"CASE WHEN {_may(id, 'USAGE, SELECT')} THEN pg_sequence_last_value({id:d}::oid) END"
        )
        position = f"coalesce({shown}, CASE WHEN {_may(id, 'USAGE, UPDATE')} THEN {draw} END)"
        for _ in range(_MOST_TRIES):
            [(last, may_draw, may_set)] = self.query(
                f"SELECT {position}, {_may(id, 'USAGE, UPDATE')}, {_may(id, 'UPDATE')}"
            )
            if not may_draw or (draws := (past - last) // sequence.step) <= 0:
                return
            if draws > _NEAR and may_set:
                if self._set_if_far(id, past, past - _NEAR * sequence.step, position):
                    return
            elif draws <= _MOST_DRAWS:
                self.query(f"SELECT max({draw}) FROM (SELECT generate_series(1, {draws:d})) AS n")
                return
            else:
                break
        log.warning(
            "the sequence of %s is far below the key %d, and this role could not move it: "
            "an owner can run `rowkey sync`",
            self.table,
            past,
        )
        log.flush()

    def _set_if_far(self, id: int, value: int, below: int, position: str) -> bool:
        """One caller at a time. The lock ends with the statement, and not with the transaction."""
        lock = _LOCKS | id
        locking = f"SELECT pg_try_advisory_lock({lock:d}) AS locked OFFSET 0"
        setting = (
            f"SELECT locked, CASE WHEN locked THEN CASE WHEN {position} < {below:d} "
            f"THEN setval({id:d}::oid, {value:d}) END END AS was_set FROM ({locking}) AS l OFFSET 0"
        )
        was_set = self.one(
            f"SELECT was_set, CASE WHEN locked THEN pg_advisory_unlock({lock:d})::text "
            f"ELSE pg_sleep(0.01)::text END FROM ({setting}) AS s"
        )
        return was_set is not None

    def schema_if_default(self) -> str | None:
        schema: str | None = self.one(
            "SELECT nspname::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
            f"WHERE c.oid = to_regclass({self.text(self.table)}) AND pg_table_is_visible(c.oid)"
        )
        return schema

    def generator(self) -> Generator:
        """One that was left behind still knows the highest key."""
        rows = self.query(
            f"SELECT {_SEQUENCE} IS NOT NULL, (SELECT max(CASE WHEN "
            "has_sequence_privilege(seqrelid, 'USAGE, SELECT') AND seqincrement > 0 "
            "THEN pg_sequence_last_value(seqrelid) END) FROM pg_sequence "
            f"WHERE seqrelid = {_SEQUENCE} OR seqrelid IN (SELECT objid FROM pg_depend "
            "WHERE classid = 'pg_class'::regclass AND refobjid = a.attrelid "
            f"AND refobjsubid = a.attnum)) FROM pg_attribute a WHERE {self._attribute}"
        )
        return Generator(rows[0][0], rows[0][1] or 0) if rows else Generator(False, 0)

    def drop_generator(self) -> None:
        alter = f"ALTER TABLE {self.table} ALTER COLUMN {self.column}"
        self.query(f"{alter} DROP IDENTITY IF EXISTS")
        self.query(f"{alter} DROP DEFAULT")

    def add_generator(self) -> None:
        self.query(
            f"ALTER TABLE {self.table} ALTER COLUMN {self.column} "
            "ADD GENERATED BY DEFAULT AS IDENTITY"
        )

    def move_generator(self, past: int) -> None:
        if (found := self.find()) and found.sequence:
            self.move_sequence(found.sequence, past)

    def may_read(self, home: CounterTable) -> bool:
        return bool(
            self.one(
                "SELECT has_schema_privilege(n.oid, 'USAGE') "
                "AND has_table_privilege(c.oid, 'SELECT') "
                "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
                f"WHERE nspname = {self.text(home.raw_schema or '')}::name "
                f"AND relname = {self.text(home.raw_table)}::name"
            )
        )


def _may(id: int, rights: str) -> str:
    """An expression for having any of those rights."""
    return f"has_sequence_privilege({id:d}::oid, '{rights}')"
