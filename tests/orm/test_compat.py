"""The private names in each `_compat.py`. A failure here says which one a new version changed."""

import inspect
from contextlib import suppress

import pytest
import sqlalchemy as sa
from alembic.autogenerate.api import AutogenContext
from alembic.migration import MigrationContext
from django.db import connections, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models.sql import compiler
from sqlalchemy import orm, util
from sqlalchemy.orm import persistence

from tests.support.shops import django_models, open_shop


def parameters(function):
    return " ".join(inspect.signature(function).parameters)


DJANGO = {
    "Model._save_table": lambda: (
        parameters(models.Model._save_table)
        == "self raw cls force_insert force_update using update_fields"
    ),
    "QuerySet._insert": lambda: parameters(models.QuerySet._insert).startswith(
        "self objs fields returning_fields raw using on_conflict"
    ),
    "SQLCompiler.execute_sql": lambda: (
        {cls for cls in vars(compiler).values() if "execute_sql" in getattr(cls, "__dict__", ())}
        <= {getattr(compiler, f"SQL{verb}Compiler") for verb in ("", "Insert", "Update", "Delete")}
    ),
    "SchemaEditor.atomic_migration": lambda: (
        "self.atomic_migration =" in inspect.getsource(BaseDatabaseSchemaEditor)
    ),
    "QuerySet._db and _hints": lambda: {"_db", "_hints"} <= vars(models.QuerySet()).keys(),
}
SQLALCHEMY = {
    "util.await_": lambda: hasattr(util, "await_") or util.await_only,
    "util.greenlet_spawn": lambda: inspect.iscoroutinefunction(util.greenlet_spawn),
    "MappedColumn._attribute_options": lambda: (
        "dataclasses_init" in orm.mapped_column()._attribute_options._fields
    ),
    "Insert's values": lambda: (
        {"_values", "_multi_values", "_select_names", "_post_values_clause", "_prefixes"}
        | {"_annotations", "_generate"}
        <= set(dir(sa.insert(sa.table("t"))))
    ),
    "_emit_insert_table and _emit_update_table": lambda: all(
        f'"_emit_{verb}_table"' in inspect.getsource(persistence) for verb in ("insert", "update")
    ),
    "ForeignKey._set_target_column": lambda: (
        parameters(sa.ForeignKey._set_target_column) == "self column"
    ),
    "Column._setup_on_memoized_fks": lambda: sa.Column._setup_on_memoized_fks,
    "Compiled.compile_state": lambda: sa.select(1).compile().compile_state.statement.is_select,
    "Table._deannotate": lambda: sa.Table._deannotate,
    "Select._distinct": lambda: sa.select(1).distinct()._distinct,
    "lambda_stmt._resolved": lambda: sa.lambda_stmt(lambda: sa.select(1))._resolved.is_select,
    "Connection._is_autocommit_isolation": lambda: sa.Connection._is_autocommit_isolation,
    "Identity._set_parent and _copy": lambda: {"_set_parent", "_copy"} <= vars(sa.Identity).keys(),
    "AutogenContext._name_filters": lambda: (
        AutogenContext(MigrationContext.configure(dialect_name="sqlite"))._name_filters == []
    ),
}


@pytest.mark.parametrize("name", [*DJANGO, *SQLALCHEMY])
def test_a_private_name_is_as_we_use_it(name):
    with suppress(AttributeError):
        if (DJANGO | SQLALCHEMY)[name]():
            return
    pytest.fail(f"{name} has changed: mend _compat.py")


def test_other_peoples_fields_are_not_taken_for_ours(database):
    class Theirs(models.IntegerField):
        declared = kind = "something of their own"

    django_models("allocated")  # From now on, bulk_create is ours.

    class Declaration(models.Model):
        amount = Theirs(null=True)

        class Meta:
            app_label = "shops"

    with open_shop("django", "allocated", database("sqlite")) as shop:
        with connections[shop.alias].schema_editor() as editor:
            editor.create_model(Declaration)
        [made] = Declaration.objects.using(shop.alias).bulk_create([Declaration()])
        assert (made.id, made.amount) == (1, None)
