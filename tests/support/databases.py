import contextlib
import copy
import sqlite3
from pathlib import Path

import pytest


class Database:
    """One empty database, with a way to look at it that does not go through rowkey."""

    port = None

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

    @property
    def counters_url(self):
        """Where the ORMs keep their counters."""
        return self.url if self.server else Path(f"{self.name}-keys")

    def through(self, proxy):
        other = copy.copy(self)
        other.port, other.url = proxy.port, self.server.url(self.name, proxy.port)
        return other

    def sqlalchemy_url(self, driver=None, user=None):
        url = self.server.url(self.name, user=user) if user else self.url
        scheme, _, rest = url.partition(":")
        default = {"sqlite": "pysqlite", "postgresql": "psycopg"}.get(scheme, "pymysql")
        return f"{scheme}+{driver or default}:{rest}"

    def django_settings(self, user=None):
        if not self.server:
            return {"ENGINE": "django.db.backends.sqlite3", "NAME": self.name}
        backend = self.server.scheme.replace("mariadb", "mysql")
        if backend == "mysql":
            pytest.importorskip("MySQLdb")
        return {
            "ENGINE": f"django.db.backends.{backend}",
            "NAME": self.name,
            "HOST": "127.0.0.1",
            "PORT": self.port or self.server.port,
            "USER": user or self.server.user,
        }
