"""A column holds what the value is, and code that does not know its type still finds the row."""

import asyncio
import contextlib
import pickle
import uuid

import asyncpg
import pytest
import sqlalchemy as sa
from django.core.exceptions import ValidationError
from django.db import transaction
from django.test.utils import CaptureQueriesContext
from sqlalchemy import orm

import rowkey.django as fields
from rowkey import ColumnTypeError, InvalidValueError, TypeId, Ulid, UnifiedId, uuid7
from rowkey.sqlalchemy import (
    TypeIdType,
    UlidType,
    allocated_key,
    snowflake_key,
    typeid_key,
)
from tests.support.families import open_family, uuids
from tests.support.processes import in_threads
from tests.support.shops import UserId, open_shop

three_databases = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
NEW = {"uuid7": uuid7, "ulid": Ulid.new, "unified": UnifiedId.new, "user": UserId.new}


@three_databases
def test_each_kind_has_the_stock_column_of_its_value(database, framework, name):
    def column_of(key):
        with open_family(framework, db := database(name), key):
            engine = sa.create_engine(db.sqlalchemy_url())
            found = sa.inspect(engine).get_columns("parent")[0]["type"].compile(engine.dialect)
            engine.dispose()
            return found

    assert column_of("uuid7") == (stock := column_of("stock uuid"))
    assert column_of("comb") == ("CHAR(36)" if (name, stock) == ("mariadb", "UUID") else stock)
    assert [column_of(key) for key in ("unified", "user")] == ["VARCHAR(13)", "VARCHAR(31)"]


@three_databases
@pytest.mark.parametrize("key", ["user", "compact user", "ulid", "compact ulid"])
def test_a_row_is_found_by_its_uuid_and_an_id_of_another_type_finds_none(
    database, framework, name, key
):
    value, other = uuids(2)
    with open_family(framework, database(name), key) as family:
        family.insert([value, other])
        assert all(map(family.finds, [value, str(value), value.hex, Ulid.from_uuid(value)]))
        foreign = TypeId.from_uuid(value, "order")
        assert not family.finds(foreign)
        assert family.count_other_than(foreign, other) == 1
        if "compact" not in key:
            assert not any(map(family.finds, ["junk", "", 5]))
        for unfit in (foreign, "junk"):
            with pytest.raises(Exception, match=r"is not a|of another type"):
                family.insert([unfit])


@three_databases
@pytest.mark.parametrize(
    ("real", "declared"),
    [
        *((f"compact {key}", key) for key in NEW),
        ("user", "compact user"),
        ("stock uuid", "ulid"),
        ("ulid", "user"),
    ],
)
def test_the_first_use_of_a_column_of_another_type_raises(
    database, framework, name, real, declared
):
    if (name, declared) == ("postgresql", "uuid7"):
        return  # Both are a uuid column.
    id = NEW[declared.removeprefix("compact ")]()
    with open_family(framework, db := database(name), real) as family:
        family.declare(declared)
        remedy = "add compact=True" if "compact" in real else "(?i)convert_?key"
        for use in (lambda: family.finds(id), lambda: family.insert([id]), family.joined):
            with pytest.raises(ColumnTypeError, match=remedy):
                use()
    assert not db.sql("SELECT 1 FROM parent")


def test_django_checks_a_column_wherever_a_statement_uses_it_and_only_then(database):
    with open_family("django", database("sqlite"), "compact ulid") as family:
        family.declare("ulid")
        parents, id = family.rows("parent"), Ulid.new()
        query = parents.filter(id=id).query
        assert id in query.get_compiler(connection=family.connection).as_sql()[1]
        for use in (
            parents.filter(id__startswith="01").count,
            family.rows("child").filter(parent=id).count,
            family.rows("club").filter(id__in=parents.filter(id=id).values("child")).count,
            lambda: list(parents.raw("SELECT * FROM parent")),
            lambda: family.rows("child").update(parent=id),
        ):
            with pytest.raises(ColumnTypeError):
                use()
    with open_family("django", database("sqlite"), "ulid") as family:
        with CaptureQueriesContext(family.connection) as queries:
            family.finds(id)
        assert len(queries) == 1


def test_the_check_does_not_make_a_sqlite_writer_fail_where_it_would_have_waited(database):
    with open_family("django", db := database("sqlite"), "ulid") as family:

        def write():
            with transaction.atomic(family.connection.alias):
                family.rows("parent").model._meta.pk._checked.clear()  # As in a new process.
                family.rows("parent").create()

        in_threads(lambda: [write() for _ in range(10)], 4)
    assert db.sql("SELECT count(*) FROM parent") == [(40,)]


def test_a_row_that_is_not_in_its_canonical_spelling_is_not_read_as_another(database, framework):
    with open_family(framework, database("sqlite"), "stock text") as family:
        family.insert([Ulid.new().lower()])
        family.declare("ulid")
        with pytest.raises(InvalidValueError, match="canonical text"):
            family.joined()


@three_databases
@pytest.mark.parametrize("kind", ["uuid4", "uuid7", "comb", "unified", "ulid", "typeid"])
def test_a_parameter_with_no_type_matches(database, name, kind):
    with open_shop("sqlalchemy", kind, database(name)) as shop:
        shop.insert([1] * 10)
        fifth, Parent = shop.page()[4], shop.Parent
        after = sa.tuple_(Parent.number, Parent.id) > sa.tuple_(1, fifth)
        by_text = sa.text(f"SELECT number FROM {Parent.__tablename__} WHERE id = :id")
        with shop.engine.connect() as connection:
            assert len(connection.execute(sa.select(Parent.id).where(after)).all()) == 5
            assert connection.execute(by_text.bindparams(id=fifth)).all() == [(1,)]


@pytest.mark.parametrize("kind", ["uuid4", "uuid7", "unified", "ulid", "typeid"])
def test_an_id_is_a_parameter_of_the_drivers(database, framework, kind):
    query = f"SELECT number FROM {kind}_parent WHERE id = "

    async def with_asyncpg(url, id):
        connection = await asyncpg.connect(url)
        try:
            return await connection.fetchval(query + "$1", id)
        finally:
            await connection.close()

    for name, mark in [("postgresql", "%s"), ("sqlite", "?")]:
        with open_shop(framework, kind, db := database(name)) as shop:
            [id] = shop.insert([7])
        if name == "postgresql":
            assert asyncio.run(with_asyncpg(db.url, id)) == 7
        elif isinstance(id, uuid.UUID):
            id = id.hex  # sqlite3 takes no UUID, whoever made the column.
        with contextlib.closing(db.connect()) as connection:
            assert connection.execute(query + mark, [id]).fetchall() == [(7,)]


def test_one_row_is_one_object_however_its_key_was_spelled():
    class Base(orm.DeclarativeBase):
        pass

    class Profile(Base):
        __tablename__ = "profiles"
        id = orm.mapped_column(sa.ForeignKey("users.id"), primary_key=True)
        user = orm.relationship("User")

    class User(Base):
        __tablename__ = "users"
        id = typeid_key(UserId)

    Base.metadata.create_all(engine := sa.create_engine("sqlite://"))
    first, second = uuids(2)
    (later := User()).id = str(second)
    rows = [User(id=first), later, Profile(id=first)]
    with orm.Session(engine) as session:
        session.add_all(rows)
        session.flush()
        assert {*session.scalars(sa.select(User)), *session.scalars(sa.select(Profile))} == {*rows}
        assert session.get(User, first) is rows[0]
        assert [session.get(User, id) for id in (TypeId.from_uuid(first, "x"), "junk")] == [
            None
        ] * 2
        sa.event.listen(engine, "before_cursor_execute", lambda *_: pytest.fail("it was loaded"))
        assert rows[2].user is rows[0]


def test_a_django_object_gets_the_spelling_of_its_row(database):
    with open_family("django", database("sqlite"), "user") as family:
        made = family.rows("parent").create(id=uuid.uuid4())
        assert made == family.rows("parent").get()


def test_a_django_field_takes_what_its_stock_field_does_and_validates_more():
    value = uuid.uuid4()
    assert fields.UUID7Field().to_python(value.urn) == value
    for field in (fields.UUID7Field(), fields.UlidField(), fields.TypeIdField(prefix="a")):
        for junk in ("junk", TypeId.new("b")):
            with pytest.raises(ValidationError):
                field.clean(junk, None)
    assert fields.UlidField(max_length=40).deconstruct()[3] == {"max_length": 40}
    with pytest.raises(InvalidValueError, match="26 characters"):
        fields.UlidField(max_length=20)


@pytest.mark.parametrize("child_first", [False, True])
def test_a_foreign_key_takes_its_parents_type(child_first):
    metadata = sa.MetaData()
    keys = {"a": snowflake_key(), "b": typeid_key("b", compact=True), "c": allocated_key()}
    tables = [
        lambda: [sa.Table(name, metadata, named(key.column)) for name, key in keys.items()],
        lambda: sa.Table("child", metadata, *(link(name, f"{name}.id") for name in keys)),
        lambda: sa.Table("grandchild", metadata, *(link(name, f"child.{name}") for name in keys)),
    ]

    def named(column):
        column.name = column.key = "id"
        return column

    def link(name, target):
        return sa.Column(name, sa.Integer, sa.ForeignKey(target))

    for declare in reversed(tables) if child_first else tables:
        declare()
    assert [repr(column.type) for column in metadata.tables["grandchild"].c] == [
        "SnowflakeType()",
        "TypeIdType('b', compact=True)",
        "IntegerKeyType()",
    ]
    for unlike in (TypeIdType("b"), TypeIdType("c", compact=True), UlidType(compact=True)):
        with pytest.raises(ColumnTypeError, match=r"foreign key \w+\.b_id .* b\.id"):
            name = f"t{len(metadata.tables)}{id(unlike)}"
            sa.Table(name, metadata, sa.Column("b_id", unlike, sa.ForeignKey("b.id")))


def test_what_holds_an_id_type_can_be_pickled():
    id, column = TypeId.new("a"), sa.column("id", TypeIdType("a", compact=True))
    query = pickle.loads(pickle.dumps(sa.select(column).where(column == id)))
    assert id.uuid.hex in str(query.compile(compile_kwargs={"literal_binds": True}))
    (field := fields.TypeIdField(prefix="a", compact=True)).to_python(id)
    assert pickle.loads(pickle.dumps(field)).deconstruct() == field.deconstruct()
