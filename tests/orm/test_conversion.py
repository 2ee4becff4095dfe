"""A change of a key's type keeps every row and foreign key, or is refused with nothing changed."""

import io
import uuid

import pytest
import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from django.db import migrations, models

import rowkey.django as fields
import rowkey.sqlalchemy as types
from rowkey import ColumnTypeError, TypeId, Ulid, UnifiedId
from tests.support.families import chain, open_family, uuids

every_database = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb", "mysql"])
three_databases = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])


def spelled(key, values):
    kind = key.removeprefix("compact ")
    if kind in ("user", "team"):
        return [TypeId.from_uuid(value, kind) for value in values]
    return list(map(Ulid.from_uuid, values)) if kind == "ulid" else values


def foreign_keys(db):
    engine = sa.create_engine(db.sqlalchemy_url())
    found = sa.inspect(engine).get_multi_foreign_keys()
    engine.dispose()
    return sorted(
        (table, key["constrained_columns"], key["referred_table"], str(key["options"]))
        for (_, table), keys in found.items()
        for key in keys
    )


@every_database
def test_a_key_is_converted_through_every_spelling_and_back(database, framework, name):
    db, values = database(name), uuids(3)
    steps = ["stock uuid", "user", "team", "compact team", "ulid", "compact uuid7", "comb"]
    with open_family(framework, db, steps[0]) as family:
        family.insert(values)
        before = foreign_keys(db)
        for key in steps[1:]:
            family.convert(key)
            assert family.joined() == chain(spelled(key, values)), key
            assert family.finds(str(values[1])) and family.finds(spelled(key, values)[2])
        for key in reversed(steps[:-1]):
            family.undo()
            assert family.joined() == chain(spelled(key, values)), key
        assert foreign_keys(db) == before


@three_databases
def test_a_unified_id_is_converted_between_its_text_and_its_number(database, framework, name):
    ids = [UnifiedId(-5), UnifiedId(41), UnifiedId("1234567890123")]
    with open_family(framework, database(name), "compact unified") as family:
        family.insert(ids)
        family.convert("unified")
        assert family.joined() == chain(ids)
        family.convert("stock integer")
        assert family.joined() == chain(list(map(int, ids)))


@three_databases
@pytest.mark.parametrize(
    ("old", "new"), [("stock uuid", "uuid7"), ("stock uuid", "comb"), ("stock text", "ulid")]
)
def test_an_unedited_change_that_keeps_the_values_just_works(database, framework, name, old, new):
    ids = spelled(new, uuids(3))
    with open_family(framework, database(name), old) as family:
        family.insert(ids)
        family.alter(new)
        assert family.joined() == chain(ids)
        assert family.finds(ids[1])
        family.undo()
        assert family.joined() == chain(ids)


@three_databases
@pytest.mark.parametrize(
    ("old", "ids", "news", "remedy"),
    [
        ("stock uuid", uuids(2), ["user", "ulid"], "(?i)use .*convert_?key"),
        (
            "user",
            spelled("user", uuids(2)),
            ["team", "stock uuid", "compact user"],
            "(?i)convert_?key",
        ),
        ("compact ulid", Ulid.many(2), ["ulid"], "add compact=True"),
        ("stock text", [Ulid.new().lower()], ["ulid"], "(?i)convert_?key"),
        ("stock integer", [1, 2], ["uuid7", "compact uuid7", "user"], "integer key cannot become"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.islower() else "",
)
def test_an_unedited_change_that_would_damage_keys_is_refused(
    database, framework, name, old, ids, news, remedy
):
    with open_family(framework, database(name), old) as family:
        family.insert(ids)
        for new in news:
            with pytest.raises(ColumnTypeError, match=remedy):
                family.alter(new)
        assert family.joined() == chain(ids)


@three_databases
def test_an_empty_table_takes_the_change_so_that_old_migrations_still_run(
    database, framework, name
):
    with open_family(framework, database(name), "stock uuid") as family:
        family.alter("user")
        family.alter("compact ulid")
        family.insert(ids := Ulid.many(2))
        assert family.joined() == chain(ids)


@three_databases
@pytest.mark.parametrize("fault", ["junk", "twin"])
def test_a_conversion_that_fails_changes_nothing(database, framework, name, fault):
    db, value = database(name), uuid.uuid4()
    ids = [str(value), "it's junk" if fault == "junk" else Ulid.from_uuid(value)]
    with open_family(framework, db, "stock text") as family:
        family.insert(ids)
        before = foreign_keys(db)
        with pytest.raises(
            Exception, match="it's junk" if fault == "junk" else "(?i)unique|duplicate"
        ):
            family.convert("uuid7")
        assert family.joined() == chain(ids)
        assert foreign_keys(db) == before


@three_databases
def test_an_integer_key_cannot_be_converted_either(database, framework, name):
    with open_family(framework, database(name), "stock integer") as family:
        family.insert([1])
        with pytest.raises(ColumnTypeError, match="integer key cannot become"):
            family.convert("uuid7")
        assert family.joined() == chain([1])


@three_databases
def test_more_rows_than_a_page_and_nothing_else_about_them_changes(database, name):
    db, values = database(name), sorted(uuids(6000))
    stamp = "timestamp NULL" + " ON UPDATE CURRENT_TIMESTAMP" * (name == "mariadb")
    quoted = "`a:b%`" if name == "mariadb" else '"a:b%"'
    db.sql(f"CREATE TABLE {quoted} (id varchar(36) PRIMARY KEY, seen {stamp})")
    db.sql(f"INSERT INTO {quoted} (id) VALUES " + ",".join(f"('{each}')" for each in values))
    engine = sa.create_engine(db.sqlalchemy_url())
    with engine.begin() as connection:
        Operations(MigrationContext.configure(connection)).convert_key("a:b%", type_=types.UlidType)
    engine.dispose()
    assert sorted(db.sql(f"SELECT * FROM {quoted}")) == [
        (id, None) for id in spelled("ulid", values)
    ]


def test_a_database_default_would_give_the_old_spelling(database, framework):
    db = database("postgresql")
    with open_family(framework, db, "stock uuid") as family:
        db.sql("ALTER TABLE parent ALTER id SET DEFAULT gen_random_uuid()")
        with pytest.raises(ColumnTypeError, match="drop that in an earlier step"):
            family.convert("user")


def test_a_rebuilt_sqlite_table_does_not_give_a_deleted_key_again(database):
    with open_family("django", database("sqlite"), "stock uuid") as family:
        family.insert(values := uuids(3))
        family.rows("child").filter(id=3).delete()
        family.convert("ulid")
        assert family.rows("child").create(parent_id=values[0]).id == 4


def test_django_refuses_before_the_first_step_where_none_can_be_undone(database):
    db = database("mariadb")
    with open_family("django", db, "stock integer") as family:
        family.insert([1])
        drop, key = migrations.DeleteModel("child"), fields.UUID7Field(primary_key=True)
        for steps in [
            [migrations.AlterField("parent", "id", key)],
            [migrations.RemoveField("parent", "id"), migrations.AddField("parent", "uuid", key)],
        ]:
            with pytest.raises(ColumnTypeError, match="integer key cannot become"):
                family.run(drop, *steps)
        assert family.joined() == chain([1])


def test_convert_key_also_makes_the_fields_other_changes(database):
    with open_family("django", database("postgresql"), "stock uuid") as family:
        family.run(migrations.AddField("club", "code", models.UUIDField(null=True)))
        family.rows("club").create(code=(value := uuid.uuid4()))
        family.run(fields.ConvertKey("club", "code", fields.UlidField(unique=True, db_column="c")))
        assert family.rows("club").get().code == Ulid.from_uuid(value)
        with pytest.raises(Exception, match="unique"):
            family.rows("club").create(code=value)


def test_printed_sql_never_holds_a_damaging_change(database):
    with open_family("django", database("postgresql"), "stock uuid") as family:
        step = migrations.AlterField("parent", "id", fields.UlidField(primary_key=True))
        assert "ALTER" not in family.run(step, collect_sql=True)
    options = {"as_sql": True, "output_buffer": (printed := io.StringIO())}
    op = Operations(MigrationContext.configure(dialect_name="postgresql", opts=options))
    with pytest.raises(ColumnTypeError, match="convert_key"):
        op.alter_column("parent", "id", existing_type=sa.Uuid(), type_=types.UlidType())
    op.alter_column("parent", "id", existing_type=sa.Uuid(), type_=types.UuidType())
    assert printed.getvalue().count("ALTER TABLE") == 1
