"""What an audit reads of a database's catalog. A `sql` attribute is the name, quoted."""

from __future__ import annotations

from dataclasses import dataclass, field

from rowkey._databases.types import ColumnType, Form


@dataclass(eq=False)
class Generator:
    """A sequence, an AUTO_INCREMENT, a rowid or a rowkey counter."""

    label: str
    sql: str = ""
    limits: range | None = None
    """`None` if it goes as far as its column."""
    step: int = 1
    can_lag: bool = True
    """Whether it can give a key that a row already has."""
    last: int | None = None
    """The furthest key that it has given. `None` until it is read, or if it cannot be."""
    fault: str | None = None
    """Why it cannot be read."""


@dataclass(eq=False)
class Column:
    table: Table = field(repr=False)
    name: str
    sql: str
    type: ColumnType
    kind: str
    """Its type, less what does not matter when two are compared."""
    limits: range | None
    """Of an integer column."""
    is_nullable: bool
    default: str = ""
    generator: Generator | None = None

    @property
    def label(self) -> str:
        return f"{self.table.label}.{self.name}"

    @property
    def is_text(self) -> bool:
        return self.type.form in (Form.TEXT, Form.HEX)

    @property
    def is_indexed(self) -> bool:
        """Whether an index gives its values in order."""
        return any(index.is_ordered and index.starts_with([self]) for index in self.table.indexes)

    @property
    def is_unique(self) -> bool:
        return any(index.is_unique and index.columns == [self] for index in self.table.indexes)


@dataclass(eq=False)
class Index:
    """One over all rows."""

    sql: str
    columns: list[Column | None]
    """`None` stands for an expression."""
    is_unique: bool
    is_primary: bool
    is_ordered: bool = True
    is_for_text: bool = False
    """Whether it must go before its column can be of another type."""

    def starts_with(self, columns: list[Column]) -> bool:
        return set(self.columns[: len(columns)]) == set(columns)


@dataclass(eq=False)
class ForeignKey:
    name: str
    columns: list[Column]
    parents: list[Column]
    id: int = 0


@dataclass(eq=False)
class Table:
    """Partitions are folded into their parent."""

    schema: str
    name: str
    label: str
    """Its name, after its schema unless that is the default one."""
    sql: str
    rows: int | None
    """An estimate."""
    id: int = 0
    columns: dict[str, Column] = field(default_factory=dict)
    indexes: list[Index] = field(default_factory=list)
    foreign_keys: list[ForeignKey] = field(default_factory=list)
    partitioned_by: list[Column | None] = field(default_factory=list)
    has_children: bool = False
    is_clustered: bool = False
    """Whether its rows are kept in the order of its key, and not as they came."""

    @property
    def primary_key(self) -> list[Column | None]:
        return next((index.columns for index in self.indexes if index.is_primary), [])

    @property
    def has_key(self) -> bool:
        return any(
            index.is_primary
            or (index.is_unique and all(each and not each.is_nullable for each in index.columns))
            for index in self.indexes
        )

    @property
    def unindexed_foreign_keys(self) -> list[ForeignKey]:
        """A unique index on a part of one finds its rows too."""
        return [
            key
            for key in self.foreign_keys
            if not any(
                index.starts_with(key.columns)
                or (index.is_unique and set(index.columns) <= set(key.columns))
                for index in self.indexes
            )
        ]


def integer_limits(bits: int, is_unsigned: bool = False) -> range:
    return range(1 << bits) if is_unsigned else range(-(1 << bits - 1), 1 << bits - 1)


def decimal_limits(digits: int) -> range:
    return range(1 - 10**digits, 10**digits)
