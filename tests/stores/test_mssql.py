"""No SQL Server runs here, so its statements go through a T-SQL parser."""

import pytest
import sqlglot
from sqlglot import expressions

from rowkey.stores.mssql import SQLServer

dialect = SQLServer("LinearKeyAllocator", None, "Key", "NextMax")


class Parsed(Exception):
    pass


class Parser:
    """Stands where a session would, and stops at the first statement."""

    def run(self, statement):
        raise Parsed(sqlglot.parse_one(statement, dialect="tsql"))

    rows = run


def parsed(method, *arguments):
    with pytest.raises(Parsed) as stop:
        method(Parser(), *arguments)
    return stop.value.args[0]


@pytest.mark.parametrize("name", ["orders", "é'; --"])
def test_reserve_is_one_merge_that_holds_its_lock(name):
    merge = parsed(dialect.reserve, name, 20, 0)
    assert isinstance(merge, expressions.Merge)
    assert merge.this.sql("tsql") == "[dbo].[LinearKeyAllocator] AS t WITH (HOLDLOCK)"
    assert merge.sql("tsql").endswith("OUTPUT inserted.[NextMax]")


def test_the_other_statements_parse():
    assert isinstance(parsed(dialect.give_back, "orders", 20, 5), expressions.Update)
    for query in (dialect.check_table, dialect.durability_fault, dialect.counters, dialect.now_ms):
        assert isinstance(parsed(query), expressions.Select)
    create = dialect.create_statement().partition("IS NULL ")[2]
    assert isinstance(sqlglot.parse_one(create, dialect="tsql"), expressions.Create)
