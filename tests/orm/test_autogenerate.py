"""What Alembic writes by itself when a model's id column changes."""

import contextlib
import types

import pytest
import sqlalchemy as sa
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from alembic.operations import Operations
from sqlalchemy import orm
from sqlalchemy.dialects import mysql

import rowkey.sqlalchemy
from rowkey import ColumnTypeError
from rowkey.sqlalchemy import typeid_key, ulid_key, uuid7_key

pytestmark = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])


def model(**columns):
    base = types.new_class("Base", (orm.DeclarativeBase,))
    return type("User", (base,), {"__tablename__": "users", **columns})


@pytest.fixture
def engine(database, name):
    engine = sa.create_engine(database(name).sqlalchemy_url())
    yield engine
    engine.dispose()


def create(engine, User, *rows):
    User.metadata.create_all(engine)
    with orm.Session(engine) as session, session.begin():
        session.add_all(User(**row) for row in rows)


def migrate(engine, User):
    """Run the upgrade as it is written. Returns a call that runs the downgrade."""

    def run(operations):
        code = render_python_code(operations, render_as_batch=True, render_item=render)
        with engine.begin() as connection:
            op = Operations(MigrationContext.configure(connection))
            exec(f"if True:\n    {code}", {"op": op, "sa": sa, "rowkey": rowkey, "mysql": mysql})

    def render(what, item, context):
        is_ours = type(item).__module__.startswith("rowkey")
        return is_ours and f"rowkey.sqlalchemy.{item!r}"

    with engine.connect() as connection:
        script = produce_migrations(MigrationContext.configure(connection), User.metadata)
    run(script.upgrade_ops)
    with engine.connect() as connection:
        again = produce_migrations(MigrationContext.configure(connection), User.metadata)
    assert again.upgrade_ops.as_diffs() == []
    return lambda: run(script.downgrade_ops)


def test_the_stock_uuid_column_is_adopted_as_it_is(engine):
    id = rowkey.uuid7()
    create(engine, model(id=orm.mapped_column(sa.Uuid, primary_key=True)), {"id": id})
    User = model(id=uuid7_key())
    with engine.connect() as connection:
        script = produce_migrations(MigrationContext.configure(connection), User.metadata)
        assert script.upgrade_ops.as_diffs() == []
        assert connection.scalar(sa.select(User.id).where(User.id == id)) == id


@pytest.mark.parametrize("key", [lambda: typeid_key("team"), ulid_key, uuid7_key], ids=range(3))
def test_another_spelling_is_seen_and_refused_before_any_other_step(engine, key):
    create(engine, model(id=typeid_key("user"), age=orm.mapped_column(sa.Integer)), {})
    with pytest.raises(ColumnTypeError, match=r"op\.convert_key"):
        migrate(engine, model(id=key(), born=orm.mapped_column(sa.Integer)))
    assert [each["name"] for each in sa.inspect(engine).get_columns("users")] == ["id", "age"]


@pytest.mark.parametrize("steps", [[False], [True, False]], ids=["at once", "in two deploys"])
def test_a_new_unique_id_is_filled(engine, steps):
    create(engine, model(id=uuid7_key()), {}, {}, {})
    undo = []
    for count, nullable in enumerate(steps, 3):
        public = ulid_key(primary_key=False, nullable=nullable, index=True, unique=True)
        undo.append(migrate(engine, User := model(id=uuid7_key(), public=public)))
        with engine.begin() as connection:
            assert connection.scalar(sa.select(sa.func.count(User.public.distinct()))) == count
            with contextlib.suppress(sa.exc.IntegrityError), connection.begin_nested():
                connection.execute(sa.insert(User.__table__).values(public=None))
    for downgrade in reversed(undo):
        downgrade()
    assert [each["name"] for each in sa.inspect(engine).get_columns("users")] == ["id"]
