"""One DB-API connection of our own, in autocommit mode."""

from contextlib import suppress
from typing import Any


class Session:
    def __init__(self, connection: Any) -> None:
        self.connection = connection
        self.warnings: list[str] = []
        self.checked = False

    def autocommit(self) -> None:
        # DB-API leaves this out: some drivers have a method, others an attribute.
        if callable(getattr(self.connection, "autocommit", None)):
            self.connection.autocommit(True)
        else:
            self.connection.autocommit = True

    def run(self, statement: str) -> Any:
        """Returns the cursor."""
        cursor = self.connection.cursor()
        cursor.execute(statement)
        return cursor

    def rows(self, statement: str) -> list[Any]:
        return list(self.run(statement).fetchall())

    def close(self) -> None:
        with suppress(Exception):  # It is often closed because it broke.
            self.connection.close()
