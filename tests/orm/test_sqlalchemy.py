import asyncio
import re
import sys
import time

import pytest
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import mssql
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.orm import Mapped, Session
from sqlmodel import Field, SQLModel

from rowkey import Allocator, Snowflake, SqlStore, Ulid, UnifiedId
from rowkey.sqlalchemy import (
    SqlServerCombType,
    UlidType,
    UnifiedIdType,
    UuidType,
    advance_counters,
    allocated_key,
    snowflake_key,
    typeid_key,
    ulid_key,
    unified_key,
)
from tests.support.processes import rowkey, run
from tests.support.shops import UserId, open_shop


class Base(orm.DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"
    id: Mapped[int] = allocated_key()
    note: Mapped[int | None]
    kind: Mapped[str] = orm.mapped_column(sa.String(9), server_default="order")
    __mapper_args__ = {"polymorphic_on": kind, "polymorphic_identity": "order"}  # noqa: RUF012


class Rush(Order):
    __tablename__ = "rushes"
    id: Mapped[int] = orm.mapped_column(sa.ForeignKey("orders.id"), primary_key=True)
    __mapper_args__ = {"polymorphic_identity": "rush"}  # noqa: RUF012


class Event(Base):
    __tablename__ = "events"
    id: Mapped[int] = snowflake_key()
    public: Mapped[UserId] = typeid_key(UserId, primary_key=False, unique=True)
    other: Mapped[UnifiedId | None] = orm.mapped_column(UnifiedIdType)


def memory_engine(base=Base):
    base.metadata.create_all(engine := sa.create_engine("sqlite://"))
    return engine


def test_a_generated_key_exists_once_the_object_is_built():
    text = str(UserId.new())
    assert {type(event.public) for event in (Event(), Event(public=None), Event(public=text))} == {
        UserId
    }
    assert Event(public=text).public == text


def test_each_in_memory_database_counts_from_one_and_a_rollback_is_left_alone():
    for _ in range(2):
        with Session(memory_engine()) as session:
            session.add(Order())
            session.flush()
            session.add(Event())
            session.flush()
            session.rollback()
            session.add_all([Rush(), Order()])
            assert session.scalars(sa.select(Order.id).order_by(Order.id)).all() == [2, 3]


def test_an_explicit_key_counts_before_others_in_its_flush():
    with Session(memory_engine()) as session:
        session.add_all(orders := [Order(), Order(id=1), Order()])
        session.flush()
        assert [order.id for order in orders] == [2, 1, 3]


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mysql"])
def test_core_and_bulk_inserts(database, name):
    Base.metadata.create_all(engine := sa.create_engine(database(name).sqlalchemy_url()))
    table = Order.__table__
    with Session(engine) as session:
        assert session.execute(table.insert()).inserted_primary_key == (1,)
        session.execute(table.insert(), [{"note": 1}, {"note": 2}])
        session.execute(table.insert().values([{"note": 1}, {"note": 2}]))
        session.execute(sa.insert(Order), [{"note": 1}, {"id": 100}, {"note": 2}])
        session.execute(table.insert().values(id=200))
        session.bulk_save_objects([Order(), Order(id=300)])
        session.execute(table.update().where(table.c.id == 300).values(id=400))
        session.execute(table.insert().values([{"note": 1, "id": 500}, {"note": 2}]))
        session.execute(sa.insert(Event), [{"other": None}, {"other": "dnfpvu1ld2da4"}])
        assert sorted(session.scalars(sa.select(Order.id))) == [
            1,
            2,
            3,
            4,
            5,
            6,
            100,
            101,
            200,
            201,
            400,
            500,
            501,
        ]
        assert set(session.scalars(sa.select(Event.other))) == {None, "DNFPVU1LD2DA4"}
    engine.dispose()


@pytest.mark.parametrize("kind", ["allocated", "snowflake", "ulid"])
@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mysql"])
def test_parents_and_children_go_in_two_statements(database, name, kind):
    with open_shop("sqlalchemy", kind, database(name)) as shop:
        sent = []
        sa.event.listen(shop.engine, "before_cursor_execute", lambda *call: sent.append(call[2]))
        shop.insert(range(500), bulk=True)
        assert sum(statement.startswith("INSERT") for statement in sent) == 2


@pytest.mark.parametrize(
    ("name", "driver"),
    [("postgresql", "psycopg"), ("postgresql", "psycopg2"), ("mariadb", "mysqldb")],
)
def test_our_connection_has_the_settings_and_is_outside_a_full_pool(database, name, driver):
    if driver == "mysqldb":
        pytest.importorskip("MySQLdb")
    db = database(name)
    url = sa.make_url(db.sqlalchemy_url(driver))._replace(port=None)
    engine = sa.create_engine(
        url, connect_args={"port": db.server.port}, pool_size=1, max_overflow=0, pool_timeout=1
    )
    Base.metadata.create_all(engine)
    with Session(engine) as session:
        session.add_all([Order(), Event()])
        session.flush()
        assert db.sql("SELECT count(*) FROM orders") == [(0,)]
        assert any("snowflake" in counter for counter in Allocator(db.url).counters())
    engine.dispose()


def test_a_creator_that_returns_the_applications_connection_is_refused(database):
    with database("postgresql").connect() as only:
        engine = sa.create_engine(
            "postgresql+psycopg://", creator=lambda: only, poolclass=sa.StaticPool
        )
        Base.metadata.create_all(engine)
        with Session(engine) as session, pytest.raises(Exception, match="pass an Allocator"):
            session.add(Event())
            session.flush()
        assert not only.closed


@pytest.mark.parametrize(
    ("name", "driver"),
    [
        ("sqlite", "aiosqlite"),
        ("postgresql", "asyncpg"),
        ("postgresql", "psycopg"),
        ("mariadb", "asyncmy"),
    ],
)
def test_async_sessions_do_not_block_the_loop(database, name, driver, monkeypatch):
    reserve = SqlStore.reserve

    def off_the_loop(*arguments):
        with pytest.raises(RuntimeError, match="no running event loop"):
            asyncio.get_running_loop()
        time.sleep(0.02)
        return reserve(*arguments)

    monkeypatch.setattr(SqlStore, "reserve", off_the_loop)
    engine = create_async_engine(database(name).sqlalchemy_url(driver))

    async def insert():
        async with AsyncSession(engine) as session, session.begin():
            session.add_all([Order() for _ in range(30)] + [Event()])

    async def use():
        async with engine.begin() as connection:
            await connection.run_sync(Base.metadata.create_all)
        await asyncio.gather(*(insert() for _ in range(8)))
        async with AsyncSession(engine) as session:
            await session.execute(sa.insert(Order), [{"id": 5000}, {"note": 1}])
            ids = sorted(await session.scalars(sa.select(Order.id)))
            publics = list(await session.scalars(sa.select(Event.public)))
        await engine.dispose()
        return ids, publics

    ids, publics = asyncio.run(use())
    assert ids == [*range(1, 241), 5000, 5001]
    assert [type(public) for public in publics] == [UserId] * 8


def test_dataclass_mappings_need_no_arguments():
    class Data(orm.MappedAsDataclass, orm.DeclarativeBase):
        pass

    class Note(Data):
        __tablename__ = "notes"
        id: Mapped[int] = allocated_key()
        public: Mapped[Ulid] = ulid_key(primary_key=False, init=False)
        text: Mapped[str]

    with Session(memory_engine(Data)) as session:
        session.add(note := Note("hello"))
        assert isinstance(note.public, Ulid)
        session.flush()
        assert note.id == 1


def test_mixins_and_annotated_give_each_table_its_own_counter():
    class Own(orm.DeclarativeBase):
        pass

    class Keyed:
        id: Mapped[int] = allocated_key(bits=32)
        public: Mapped[UnifiedId] = unified_key(primary_key=False)

    models = [type(name, (Keyed, Own), {"__tablename__": name}) for name in "ab"]
    with Session(memory_engine(Own)) as session:
        session.add_all(rows := [model() for model in models])
        assert all(row.public for row in rows)
        session.flush()
        assert [row.id for row in rows] == [1, 1]
    assert models[0].__table__.c.id.type.compile(session.bind.dialect) == "INTEGER"


def test_sqlmodel():
    class Hero(SQLModel, table=True):
        id: int | None = Field(default=None, sa_column=allocated_key().column)
        public: UserId | None = Field(
            default=None, sa_column=typeid_key(UserId, primary_key=False).column
        )

    with Session(memory_engine(SQLModel)) as session:
        session.add_all(heroes := [Hero(), Hero.model_validate({})])
        assert isinstance(heroes[0].public, UserId)
        session.commit()
        assert [(hero.id, type(hero.public)) for hero in heroes] == [(1, UserId), (2, UserId)]


def test_a_passed_allocator_is_shared_by_databases(keys):
    class Own(orm.DeclarativeBase):
        pass

    class Row(Own):
        __tablename__ = "rows"
        id: Mapped[int] = allocated_key(keys)
        flake: Mapped[int] = snowflake_key(Snowflake(keys), primary_key=False)

    for expected in (1, 2):
        with Session(memory_engine(Own)) as session:
            session.add(row := Row())
            session.flush()
            assert row.id == expected
    assert len(keys.counters()) == 2


def test_counters_move_past_rows_imported_elsewhere(database, tmp_path):
    db = database("sqlite")
    Base.metadata.create_all(engine := sa.create_engine(db.url))
    with Session(engine) as session, session.begin():
        session.add(Order())
    db.sql("INSERT INTO orders (id) VALUES (700)")
    assert advance_counters(engine, Base.metadata) == {"orders": 700}
    with Session(engine) as session:
        assert session.execute(Order.__table__.insert()).inserted_primary_key[0] > 700
    db.sql("INSERT INTO orders (id) VALUES (9000)")
    (tmp_path / "app.py").write_text(
        MODELS.format(url=db.sqlalchemy_url("aiosqlite"), make="ext.asyncio.create_async_engine")
    )
    assert (
        rowkey("sync", "--sqlalchemy", "app:Base", "app:engine", cwd=tmp_path).stdout
        == "orders\t9000\n"
    )
    assert Allocator(db.name + "-keys").counters()["orders"] >= 9000


def test_sql_server_gets_types_that_keep_the_order_and_literals_render():
    kinds = [SqlServerCombType(), UuidType(), UlidType(compact=True)]
    assert [each.compile(mssql.dialect()) for each in kinds] == [
        "UNIQUEIDENTIFIER",
        "CHAR(36)",
        "BINARY(16)",
    ]
    with Session(memory_engine()) as session:
        session.add(event := Event(other=UnifiedId.new()))
        session.flush()
        query = sa.select(Event.id).filter_by(public=str(event.public), other=str(event.other))
        literal = query.compile(session.bind, compile_kwargs={"literal_binds": True})
        assert session.scalar(sa.text(str(literal))) == event.id


MODELS = """
import sqlalchemy.ext.asyncio
from sqlalchemy import ForeignKey, orm
import rowkey
from rowkey.sqlalchemy import *

class UserId(rowkey.TypeId, prefix="user"): ...
class Base(orm.DeclarativeBase): ...
class User(Base):
    __tablename__ = "users"
    id = typeid_key(UserId)
    a, b, c = (key(primary_key=False, unique=True) for key in (unified_key, comb_key, ulid_key))
class Order(Base):
    __tablename__ = "orders"
    id = allocated_key()
    user_id = orm.mapped_column(ForeignKey("users.id"))
engine = sqlalchemy.{make}({url!r})
"""


@pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
def test_alembic_runs_unedited_settles_and_keeps_the_counter_table(database, name, tmp_path):
    db = database(name)
    (tmp_path / "app.py").write_text(MODELS.format(url=db.sqlalchemy_url(), make="create_engine"))
    (tmp_path / "steps.py").write_text(f"""
import pathlib
import app
from alembic import command, config

command.init(config.Config("alembic.ini"), "migrations")
env = pathlib.Path("migrations/env.py")
env.write_text("import app\\n" + env.read_text().replace("data = None", "data = app.Base.metadata"))
settings = config.Config("alembic.ini")
settings.set_main_option("sqlalchemy.url", {db.sqlalchemy_url()!r})
command.revision(settings, "first", autogenerate=True)
command.upgrade(settings, "head")
app.rowkey.Allocator({db.url!r}).initialize()
with app.orm.Session(app.engine) as session, session.begin():
    session.add_all([app.User(), app.Order()])
command.check(settings)
command.downgrade(settings, "base")
""")
    run(sys.executable, "steps.py", cwd=tmp_path)
    [migration] = (tmp_path / "migrations/versions").glob("*.py")
    assert set(re.findall(r"rowkey[.\w]*\.", migration.read_text())) == {
        "rowkey.",
        "rowkey.sqlalchemy.",
    }
    assert list(Allocator(db.url).counters()) == (["orders"] if name == "mariadb" else [])
