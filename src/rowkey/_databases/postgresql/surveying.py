"""Auditing PostgreSQL. Reading its catalog locks no table, so a migration cannot hold that up."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rowkey._databases.mending import Mender
from rowkey._databases.postgresql.mending import PostgreSQLMender
from rowkey._databases.schema import (
    Column,
    ForeignKey,
    Generator,
    Index,
    Table,
    decimal_limits,
    integer_limits,
)
from rowkey._databases.surveying import LOCK_SECONDS, SAMPLE, Surveyor, settle
from rowkey._databases.types import ColumnType

_OURS = """c.relkind IN ('r', 'p') AND c.relpersistence <> 't' AND n.oid = c.relnamespace
    AND nspname <> 'information_schema' AND nspname !~ '^pg_' AND NOT EXISTS (SELECT FROM pg_depend
        WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')"""
_TABLES = f"""SELECT c.oid::bigint, nspname::text, relname::text, c.oid::regclass::text,
    greatest(reltuples, pg_stat_get_live_tuples(c.oid))::bigint, relkind = 'p',
    (SELECT inhparent::bigint FROM pg_inherits WHERE inhrelid = c.oid AND inhseqno = 1),
    (SELECT partattrs::int2[] FROM pg_partitioned_table WHERE partrelid = c.oid)
    FROM pg_class c, pg_namespace n WHERE {_OURS} ORDER BY 2, 3"""
# With a table to look in, pg_get_expr would lock it. Only a generated column's needs one.
_COLUMNS = f"""SELECT attrelid::bigint, attnum, attname::text, quote_ident(attname),
    format_type(coalesce(nullif(typbasetype, 0), atttypid), greatest(typtypmod, atttypmod)),
    NOT attnotnull, CASE WHEN attgenerated = '' THEN pg_get_expr(adbin, 0) END
    FROM pg_class c JOIN pg_attribute ON attrelid = c.oid JOIN pg_type t ON t.oid = atttypid
    LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum), pg_namespace n
    WHERE {_OURS} AND attnum > 0 AND NOT attisdropped ORDER BY 1, 2"""
_SEQUENCES = """SELECT owner::bigint, number, seqrelid::regclass::text, seqmin, seqmax,
    seqincrement, has_sequence_privilege(seqrelid, 'SELECT') FROM pg_sequence JOIN (
        SELECT objid, refobjid, refobjsubid FROM pg_depend
        WHERE deptype = 'i' AND classid = 'pg_class'::regclass
        UNION ALL SELECT refobjid, adrelid, adnum FROM pg_attrdef d JOIN pg_depend
        ON objid = d.oid AND classid = 'pg_attrdef'::regclass AND refclassid = 'pg_class'::regclass
    ) AS uses (sequence, owner, number) ON sequence = seqrelid"""
# A partial index serves a foreign key only if it leaves out nothing but that column's nulls.
_INDEXES = """SELECT indrelid::bigint, indexrelid::regclass::text,
    (indkey::int2[])[0:indnkeyatts - 1], indisunique AND indpred IS NULL, indisprimary, amname,
    opcname ~ '_pattern_ops$' FROM pg_index JOIN pg_opclass o ON o.oid = indclass[0]
    JOIN pg_am a ON a.oid = opcmethod WHERE indisvalid AND amname IN ('btree', 'hash')
    AND (indpred IS NULL OR indpred::text
        LIKE '{NULLTEST :arg {VAR :varno 1 :varattno ' || indkey[0] || ' %:nulltesttype 1 %')"""
_FOREIGN_KEYS = """SELECT oid::bigint, quote_ident(conname), conrelid::bigint, conkey,
    confrelid::bigint, confkey FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
    ORDER BY conname"""
_BITS = {"smallint": 16, "integer": 32, "bigint": 64}


def _limits(column_type: ColumnType) -> range | None:
    if column_type.name in _BITS:
        return integer_limits(_BITS[column_type.name])
    is_whole = column_type.name.startswith("numeric(") and column_type.name.endswith(",0)")
    return decimal_limits(column_type.length or 0) if is_whole else None


class PostgreSQLSurveyor(Surveyor):
    connect_options: ClassVar = {"prepare_threshold": None, "autocommit": True}
    has_uuid_type = True

    def begin(self, seconds: int) -> None:
        """Row security then raises where it would hide rows, and a name comes with its schema."""
        settings = {"statement_timeout": seconds * 1000, "lock_timeout": LOCK_SECONDS * 1000}
        fixed = ["row_security = off", "search_path = pg_catalog", "jit = off"]
        every = [*fixed, *(f"{name} = {value}" for name, value in settings.items())]
        self.session.run("; SET LOCAL ".join(["BEGIN READ ONLY", *every]))

    def mender(self) -> Mender:
        return PostgreSQLMender(self)

    def tables(self) -> list[Table]:
        found, parents, keys, has_rows = {}, {}, {}, set()
        for id, schema, name, sql, rows, is_partitioned, parent, key in self.rows(_TABLES):
            label = name if schema == "public" else f"{schema}.{name}"
            found[id] = Table(schema, name, label, sql, 0 if is_partitioned else max(rows, 0), id)
            parents[id], keys[id] = parent, key or ()
            has_rows |= set() if is_partitioned else {id}
        roots = {}
        for id in found:
            roots[id] = id
            while parents[roots[id]] in found:
                roots[id] = parents[roots[id]]
        column = self._read_columns(found, roots)
        parts: dict[Table, set[int]] = defaultdict(set)
        for id, table in found.items():
            root = found[roots[id]]
            root.partitioned_by += [column(id, number) for number in keys[id]]
            parts[root] |= has_rows & {id}
            if root is not table:
                root.rows, root.has_children = (root.rows or 0) + (table.rows or 0), True
        self._read_indexes({id: found[root] for id, root in roots.items()}, parts, column)
        self._read_generators(column)
        self._read_foreign_keys(column)
        return [table for id, table in found.items() if roots[id] == id]

    def _read_columns(
        self, tables: dict[int, Table], roots: dict[int, int]
    ) -> Callable[[int, int], Any]:
        """Returns a call that finds a column by table and number: for a partition, its root's."""
        names = {}
        for id, number, name, sql, type_name, is_nullable, default in self.rows(_COLUMNS):
            if (table := tables.get(id)) is None:  # It was made a moment ago.
                continue
            names[id, number], declared = name, ColumnType(type_name)
            kind = "text" if type_name.startswith(("text", "character varying")) else type_name
            table.columns[name] = Column(
                table, name, sql, declared, kind, _limits(declared), is_nullable, default or ""
            )
        return lambda id, number: (
            tables[roots[id]].columns.get(names[id, number]) if (id, number) in names else None
        )

    def _read_indexes(
        self, roots: dict[int, Table], parts: dict[Table, set[int]], column: Callable[..., Any]
    ) -> None:
        """An index that every partition has counts as the table's."""
        alike: dict[Any, tuple[Index, set[int]]] = {}
        for id, sql, numbers, is_unique, is_primary, method, is_for_text in self.rows(_INDEXES):
            if (root := roots.get(id)) is None:
                continue
            columns = [column(id, number) for number in numbers]
            is_ordered = method == "btree" and not is_for_text
            index = Index(sql, columns, is_unique, is_primary, is_ordered, is_for_text)
            if id == root.id and (root.partitioned_by or not root.has_children):
                root.indexes.append(index)
            else:
                shape = root, *columns, is_unique, is_primary, is_ordered
                alike.setdefault(shape, (index, set()))[1].add(id)
        for (root, *_), (index, owners) in alike.items():
            has_it = any(each.columns == index.columns for each in root.indexes)
            is_parents_own = root.id in owners and index.is_unique
            if not has_it and (owners >= parts[root] or is_parents_own):
                index.is_ordered &= owners >= parts[root]
                root.indexes.append(index)

    def _read_generators(self, column: Callable[..., Any]) -> None:
        self._may_select: dict[str, bool] = {}
        for id, number, sql, lowest, highest, step, may_select in self.rows(_SEQUENCES):
            found = column(id, number)
            if found and (not found.default or found.default.startswith("nextval(")):
                label = f"the sequence {sql.removeprefix('public.')}"
                found.generator = Generator(label, sql, range(lowest, highest + 1), step)
                self._may_select[sql] = may_select

    def _read_foreign_keys(self, column: Callable[..., Any]) -> None:
        for id, name, child, numbers, parent, parent_numbers in self.rows(_FOREIGN_KEYS):
            columns = [column(child, number) for number in numbers]
            parents = [column(parent, number) for number in parent_numbers]
            if all([*columns, *parents]):
                known = columns[0].table.foreign_keys  # Each partition may have its own.
                if not any((each.columns, each.parents) == (columns, parents) for each in known):
                    known.append(ForeignKey(name, columns, parents, id))

    def read_generators(self, columns: Sequence[Column]) -> None:
        generators = [column.generator for column in columns if column.generator]
        settle(generators, self.probe([self._last_value(each) for each in generators]))

    def _last_value(self, sequence: Generator) -> str:
        """With USAGE alone, one that has just been started or restarted shows nothing."""
        unused = f"last_value::numeric - ({sequence.step:d})"
        if self._may_select[sequence.sql]:
            return (
                f"SELECT CASE WHEN is_called THEN last_value ELSE {unused} END FROM {sequence.sql}"
            )
        return f"pg_sequence_last_value({self.database.text(sequence.sql)}::regclass)"

    def cache_bytes(self) -> int:
        return int(self.rows("SELECT pg_size_bytes(current_setting('shared_buffers'))")[0][0])

    def index_bytes(self, table: Table, index: Index) -> str:
        id = f"{self.database.text(index.sql)}::regclass"
        whole = f"SELECT sum(pg_relation_size(relid)) FROM pg_partition_tree({id})"
        return whole if table.partitioned_by else f"pg_relation_size({id})"

    def estimated_highest(self, column: Column) -> str:
        text, table = self.database.text, column.table
        return (
            "SELECT max(value) FROM pg_stats, unnest(histogram_bounds::text::numeric[] "
            "|| most_common_vals::text::numeric[]) AS value "
            f"WHERE schemaname = {text(table.schema)}::name "
            f"AND tablename = {text(table.name)}::name AND attname = {text(column.name)}::name"
        )

    def newest(self, column: Column) -> str:
        """Asking for `ctid` keeps an index from giving the values in their own order."""
        table, last_pages = column.table, ""
        if not table.has_children and self.session.connection.info.server_version >= 140_000:
            pages = f"pg_relation_size({table.id:d}::oid) / current_setting('block_size')::int"
            last_pages = f"WHERE ctid > ('(' || greatest({pages} - 2, 0) || ',0)')::tid"
        return f"SELECT {column.sql}, ctid FROM {table.sql} {last_pages} LIMIT {SAMPLE:d}"

    def listed(self, column: Column, query: str) -> str:
        value = f"encode({column.sql}, 'hex')" if column.kind == "bytea" else f"{column.sql}::text"
        return f"SELECT string_agg(left({value}, 40), ',') FROM ({query}) AS s"
