"""No SQL Server runs here, so its statements go through a T-SQL parser."""

from importlib.util import find_spec

import pytest
import sqlglot
from sqlglot import expressions

from rowkey._databases.mssql import DATABASE
from tests.support.processes import script

table = DATABASE.counter_table()(DATABASE, "LinearKeyAllocator", None, "Key", "NextMax")


class Parsed(Exception):
    pass


class Parser:
    """Stands where a session would, and stops at the first statement."""

    def run(self, statement):
        raise Parsed(sqlglot.parse(statement, dialect="tsql"))

    rows = run


def parsed(method, *arguments):
    with pytest.raises(Parsed) as stop:
        method(Parser(), *arguments)
    return stop.value.args[0]


@pytest.mark.parametrize("name", ["orders", "é'; --"])
def test_reserve_is_one_merge_that_holds_its_lock_and_answers_after_it_has_ended(name):
    _, merge, answer = parsed(table.reserve, name, 20, 0)
    assert merge.this.sql("tsql") == "[dbo].[LinearKeyAllocator] AS t WITH (HOLDLOCK)"
    assert isinstance(merge.args["on"].right, expressions.Cast)  # A literal has no collation.
    assert merge.sql("tsql").endswith("OUTPUT inserted.[NextMax] INTO @reserved")
    assert answer.sql("tsql") == "SELECT highest FROM @reserved"


def test_the_other_statements_parse():
    kinds = [type(each) for each in parsed(table.give_back, "orders", 20, 5)]
    assert kinds == [expressions.Update, expressions.Select]
    for query in (table.check_table, table.durability_fault, table.rows, table.now_ms):
        [select] = parsed(query)
        assert all(column.alias_or_name for column in select.selects)  # As dict rows need.
    create = table.create_statement().partition("IS NULL ")[2]
    assert isinstance(sqlglot.parse_one(create, dialect="tsql"), expressions.Create)


def test_mssql_django_declares_an_id_at_its_full_length():
    """It needs no server to write the statement."""
    if not find_spec("mssql"):
        pytest.skip("mssql-django, the backend for SQL Server, is not installed")
    code = """
        import django, django.conf, rowkey
        django.conf.settings.configure(DATABASES={"default": {"ENGINE": "mssql", "NAME": "db"}})
        from django.db import connection
        from mssql.base import CursorWrapper
        from rowkey.django import UlidField
        def declaration(value):
            cursor = CursorWrapper.__new__(CursorWrapper)
            return cursor.format_group_by_params("WHERE id = %s GROUP BY n", [value])[0].split()[2]
        print(declaration(bytes(16)), end=" ")
        print(declaration(UlidField(compact=True).get_db_prep_value(rowkey.Ulid.new(), connection)))
    """
    assert script(code) == "VARBINARY VARBINARY(16)"
