import contextlib
import sqlite3
from pathlib import Path


class Database:
    """One empty database, with a way to look at it that does not go through rowkey."""

    def __init__(self, home):
        self.server = None if isinstance(home, Path) else home
        self.name = self.server.new_database() if self.server else str(home)
        self.url = self.server.url(self.name) if self.server else f"sqlite:///{home}"

    def connect(self):
        if self.server:
            return self.server.connect(self.name)
        return sqlite3.connect(self.name, isolation_level=None)

    def sql(self, statement):
        if self.server:
            return self.server.sql(statement, self.name)
        with contextlib.closing(self.connect()) as connection:
            return connection.execute(statement).fetchall()
