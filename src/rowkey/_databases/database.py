"""What one database's folder says of it.

Statements carry their values as literals. Drivers disagree on placeholders, and one that binds a
number as text makes MySQL repeat keys. Numbers are formatted with `:d`, and text goes through
`text`, whose output no content can break out of.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar

from rowkey._runtime import checks
from rowkey.errors import InvalidValueError

if TYPE_CHECKING:
    from rowkey._databases.catalog import Catalog
    from rowkey._databases.connector import Connector
    from rowkey._databases.counters import CounterTable
    from rowkey._databases.measuring import Target
    from rowkey._databases.rewriting import Rewriter
    from rowkey._databases.session import Session
    from rowkey._databases.surveying import Surveyor
    from rowkey._databases.url import ServerUrl

_LONGEST_IDENTIFIER = 63
_NEEDS_NO_ESCAPE = re.compile(r'[\w "./-]*', re.ASCII).fullmatch


class Database:
    """The defaults are standard SQL's. Methods import the folder's other modules as needed."""

    title: ClassVar[str] = "this database"
    names: ClassVar[tuple[str, ...]] = ()
    """In URLs, and in the ORMs."""
    holds_counters: ClassVar[bool] = False
    embedded: ClassVar[bool] = False
    """Whether it is a file that this process opens, and not a server."""
    has_sequences: ClassVar[bool] = False
    """Whether a column's generator can give keys ahead of the INSERT."""
    narrow_key_type: ClassVar[str | None] = None
    """For a 32-bit primary key, where INTEGER would give it a generator."""
    quotes: ClassVar[tuple[str, str]] = ('"', '"')
    default_schema: ClassVar[str | None] = None
    """Of the counter table."""
    bytes_type: ClassVar[str] = "binary(16)"
    """The compact column for a 128-bit id, where `uuid_type` has none."""
    binds_uuids: ClassVar[bool] = True
    """Whether all its drivers take a `uuid.UUID` for its UUID type."""

    def quote(self, identifier: str) -> str:
        what = "a table, schema or column name"
        if not isinstance(identifier, str):
            raise checks.wrong_type(what, "text", identifier)
        if not 0 < len(checks.utf8(what, identifier)) <= _LONGEST_IDENTIFIER or "\0" in identifier:
            raise InvalidValueError(
                f"{what} must be 1 to {_LONGEST_IDENTIFIER} bytes with no NUL, "
                f"not {checks.quote(identifier)}"
            )
        return self.dotted(identifier)

    def dotted(self, *names: str) -> str:
        """Quoted and joined, for names that the database itself gave."""
        opening, closing = self.quotes
        return ".".join(opening + name.replace(closing, 2 * closing) + closing for name in names)

    def text(self, value: str) -> str:
        """A literal."""
        return "'" + value.replace("'", "''") + "'"

    def plain_text(self, value: str) -> str:
        """As `text`, but an id or a usual name stays readable."""
        return f"'{value}'" if _NEEDS_NO_ESCAPE(value) else self.text(value)

    def bytes_literal(self, value: bytes) -> str:
        return f"X'{value.hex()}'"

    def uuid_type(self, in_guid_order: bool) -> str | None:
        """Its own UUID column, if that sorts such ids in the order in which they were made."""
        return None

    def scatters_uuids(self, version: int | None) -> bool:
        """Whether its UUID type sorts such ids otherwise than by their bytes."""
        return False

    def connector(self, url: ServerUrl) -> Connector:
        """Connects to a server with our own choice of driver."""
        raise InvalidValueError(f"{self.title} has no server to connect to")

    def file_connector(self, path: str) -> Connector:
        raise InvalidValueError(f"{self.title} is not a file")

    def prepare(self, session: Session) -> None:
        """Set up a new connection of ours."""
        session.autocommit()

    def counter_table(self) -> type[CounterTable]:
        raise InvalidValueError(f"rowkey keeps no counters in {self.title}")

    def catalog(self) -> type[Catalog]:
        from rowkey._databases.catalog import Catalog

        return Catalog

    def rewriter(self) -> type[Rewriter]:
        from rowkey._databases.rewriting import Rewriter

        return Rewriter

    def measurer(self) -> type[Target] | None:
        """For `rowkey compare`."""
        return None

    def surveyor(self) -> type[Surveyor] | None:
        """For `rowkey audit`."""
        return None
