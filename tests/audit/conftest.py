import contextlib

import pytest
from pymysql.constants import CLIENT

import rowkey


class Audited:
    """A database, with the ways in which its owner would run a script and read an audit."""

    def __init__(self, db, name):
        self.db, self.name, self.url, self.sql = db, name, db.url, db.sql

    def run(self, script):
        if self.name == "postgresql":
            return self.db.sql(script)
        if self.name == "sqlite":
            with contextlib.closing(self.db.connect()) as connection:
                return connection.executescript(script)
        options = {"client_flag": CLIENT.MULTI_STATEMENTS}
        with self.db.server.connect(self.db.name, **options) as connection:
            (cursor := connection.cursor()).execute(script)
            while cursor.nextset():
                pass

    def found(self, url=None):
        return {(each.check, each.table, each.column) for each in rowkey.audit(url or self.url)}

    def assert_each_fix_clears_its_finding(self, *tables, url=None):
        """They are all printed first and then run in turn, as a person would."""
        counts = [self.sql(f"SELECT count(*) FROM {table}") for table in tables]
        for finding in rowkey.audit(url or self.url):
            assert finding.fix.startswith("-- Lock: ")
            self.run(finding.fix)
            assert (finding.check, finding.table, finding.column) not in self.found(url), finding
        assert self.found(url) == set()
        assert [self.sql(f"SELECT count(*) FROM {table}") for table in tables] == counts


@pytest.fixture
def audited(database):
    def make(name, script):
        (made := Audited(database(name), name)).run(script)
        return made

    return make
