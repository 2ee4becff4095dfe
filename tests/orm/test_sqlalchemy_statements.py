"""Allocated keys in each shape of SQLAlchemy statement, with the stock key as the control."""

import asyncio

import pytest
import sqlalchemy as sa
from sqlalchemy import orm
from sqlalchemy.dialects import mssql
from sqlalchemy.ext.asyncio import AsyncSession, create_async_engine
from sqlalchemy.schema import CreateTable

import rowkey
from rowkey.sqlalchemy import allocated_key, assign_keys, snowflake_key, ulid_key
from tests.support.orders import opener
from tests.support.shops import identity_column

each_database = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])
with_control = pytest.mark.parametrize("key", [identity_column, allocated_key])


def model_of(key, **columns):
    base = type("Base", (orm.DeclarativeBase,), {})
    attributes = {"__tablename__": "orders", "id": key(), "n": orm.mapped_column(sa.Integer)}
    return type("Order", (base,), attributes | columns)


@pytest.fixture
def connect(database):
    engines = []

    def connect(name, model):
        engines.append(engine := sa.create_engine(database(name).sqlalchemy_url()))
        model.metadata.create_all(engine)
        return engine

    yield connect
    for engine in engines:
        engine.dispose()


def three_rows():
    return (
        sa.union_all(*(sa.select(sa.literal(n).label("n")) for n in range(3))).subquery().select()
    )


@with_control
@pytest.mark.parametrize("has_other_default", [False, True])
def test_insert_from_select_gives_a_key_each_on_postgresql(connect, key, has_other_default):
    order = model_of(
        key, other=orm.mapped_column(sa.Integer, default=7 if has_other_default else None)
    )
    with connect("postgresql", order).begin() as connection:
        for query in (three_rows(), sa.select(order.n).distinct(), sa.select(order.n).limit(3)):
            connection.execute(sa.insert(order).from_select(["n"], query))
        rows = connection.execute(sa.select(order.id, order.other).order_by(order.id)).all()
    assert rows == [(id, 7 if has_other_default else None) for id in range(1, 10)]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("sqlite", allocated_key),
        ("mariadb", allocated_key),
        ("postgresql", snowflake_key),
        ("postgresql", ulid_key),
    ],
)
def test_insert_from_select_is_refused_where_all_rows_would_share_a_key(connect, name, key):
    order = model_of(key)
    with connect(name, order).begin() as connection:
        with pytest.raises(rowkey.InvalidValueError, match=r"SELECT.*orders.id"):
            connection.execute(sa.insert(order).from_select([order.n], three_rows()))
        assert connection.scalar(sa.select(sa.func.count(order.id))) == 0


@each_database
def test_keys_that_only_the_database_sees_are_not_collided_with(connect, name):
    order = model_of(allocated_key)
    with connect(name, order).begin() as connection:
        connection.execute(sa.insert(order))
        connection.execute(sa.insert(order).from_select(["id"], sa.select(order.id + 1)))
        assert connection.execute(sa.insert(order)).inserted_primary_key == (3,)


@each_database
def test_explicit_keys_in_every_shape_are_passed(connect, name):
    order = model_of(allocated_key)
    table, bound = order.__table__, sa.bindparam("k")
    shapes = [
        lambda key: (table.insert().values(id=bound), {"k": key}),
        lambda key: (table.insert().values(id=bound), [{"k": key}, {"k": key - 1}]),
        lambda key: (table.insert().values([(key, 1), (key - 1, 2)]),),
        lambda key: (sa.insert(order).values({order.id: str(key)}),),
        lambda key: (sa.lambda_stmt(lambda: sa.insert(order).values(id=key)),),
        lambda key: (sa.update(order).where(order.id == key - 99).values(id=key),),
    ]
    with orm.Session(connect(name, order)) as session:
        for number, shape in enumerate(shapes, 1):
            session.execute(*shape(100 * number))
            assert session.execute(table.insert()).inserted_primary_key == (100 * number + 1,)


@with_control
@pytest.mark.parametrize("name", ["sqlite", "mariadb"])
def test_none_stands_for_a_new_key(connect, name, key):
    order = model_of(key)
    with connect(name, order).begin() as connection:
        connection.execute(sa.insert(order), [{"id": None}, {"id": None}])
        connection.execute(sa.insert(order).values(id=None))
        connection.execute(sa.insert(order).values([{"id": None}, {"id": None}]))
        assert sorted(connection.scalars(sa.select(order.id))) == [1, 2, 3, 4, 5]


@each_database
def test_a_key_given_as_text_in_a_batch_with_a_server_default(connect, name):
    order = model_of(allocated_key, kind=orm.mapped_column(sa.Integer, server_default="1"))
    with orm.Session(connect(name, order)) as session:
        session.add_all(orders := [order(id="101"), order(), order(id="50")])
        session.flush()
        assert [each.id for each in orders] == [101, 102, 50]
        returning = sa.insert(order).returning(order.id, sort_by_parameter_order=True)
        assert session.scalars(returning, [{"id": "300"}, {"id": "200"}]).all() == [300, 200]


@with_control
def test_every_shape_lets_the_database_assign_a_key_that_is_generated_always(connect, key):
    order = model_of(key)
    table = order.__table__
    with orm.Session(connect("postgresql", order)) as session:
        session.execute(sa.text("DROP TABLE orders"))
        session.execute(
            sa.text("CREATE TABLE orders (id bigint GENERATED ALWAYS AS IDENTITY, n int)")
        )
        assert session.execute(table.insert()).inserted_primary_key == (1,)
        session.execute(table.insert().values([{"n": 1}, {"n": 2}]))
        session.execute(table.insert().from_select(["n"], three_rows()))
        returning = sa.insert(order).returning(order.id, sort_by_parameter_order=True)
        assert session.scalars(returning, [{"n": 1}, {"n": 2}]).all() == [7, 8]
        inserted = sa.select(order).from_statement(sa.insert(order).values(n=1).returning(order))
        assert session.scalars(inserted).one().id == 9
        session.bulk_save_objects(saved := [order(), order()], return_defaults=True)
        assert [each.id for each in saved] == [10, 11]


@with_control
def test_an_engine_that_can_connect_only_on_its_own_loop(database, key):
    """As with Cloud SQL's connector."""
    import asyncpg

    db, order = database("postgresql"), model_of(key)

    async def use():
        loop = asyncio.get_running_loop()

        async def connect():
            assert asyncio.get_running_loop() is loop
            return await asyncpg.connect(db.url)

        engine = create_async_engine("postgresql+asyncpg://", async_creator=connect)
        async with AsyncSession(engine) as session:
            await session.run_sync(assign_keys, [])
            await session.run_sync(lambda own: order.metadata.create_all(own.connection()))
            await session.run_sync(assign_keys, [first := order()])
            session.add_all(orders := [first, order()])
            await session.flush()
            ids = [each.id for each in orders]
        await engine.dispose()
        return ids

    assert asyncio.run(use()) == [1, 2]


@with_control
def test_a_graph_gets_its_keys_in_one_statement_for_each_table(connect, key):
    order = model_of(
        key, kind=orm.mapped_column(sa.Text), __mapper_args__={"polymorphic_on": "kind"}
    )
    child_key = orm.mapped_column(sa.ForeignKey("orders.id"), primary_key=True)
    rush = type(
        "Rush",
        (order,),
        {
            "__tablename__": "rushes",
            "id": child_key,
            "__mapper_args__": {"polymorphic_identity": "rush"},
        },
    )
    express = type("Express", (order,), {"__mapper_args__": {"polymorphic_identity": "express"}})
    engine, sent = connect("postgresql", order), []
    with orm.Session(engine) as session:
        session.connection()
        assign_keys(session, [rush()])
        sa.event.listen(engine, "before_cursor_execute", lambda *call: sent.append(call[2]))
        assign_keys(session, objects := [kind() for kind in (rush, express) * 50])
        assert len(sent) == 1
        session.add_all(objects)
        session.commit()
        assert sorted(session.scalars(sa.select(order.id))) == list(range(2, 102))


def test_only_postgresql_gets_an_identity_and_not_with_an_allocator(keys):
    def statement(dialect, *allocator):
        table = model_of(lambda: allocated_key(*allocator)).__table__
        return str(CreateTable(table.to_metadata(sa.MetaData())).compile(dialect=dialect))

    postgresql = sa.make_url("postgresql://").get_dialect()()
    assert "IDENTITY" in statement(postgresql)
    assert "IDENTITY" not in statement(postgresql, keys) + statement(mssql.dialect())


def test_autogenerate_moves_a_column_to_an_allocator_and_then_settles(database, keys):
    db = database("postgresql")
    with opener("sqlalchemy") as open_orders, pytest.MonkeyPatch.context() as patch:
        orders = open_orders(db, "stock", create=True)
        orders.bulk(range(100))
        db.sql("DELETE FROM orders")
        patch.setattr(rowkey.sqlalchemy, "allocated_key", lambda bits: allocated_key(keys))
        assert "op.carry_keys('orders', 'id', to='counter')" in orders.migrate("ours")
        assert orders.save() == 101
        assert keys.counters() == {"orders": 120}
        assert "op." not in orders.migrate("ours")
        with pytest.raises(Exception, match="null value"):
            db.sql("INSERT INTO orders DEFAULT VALUES")
        orders.engine.dispose()
        patch.setattr(rowkey, "keys_of_the_model", keys, raising=False)
        orders.run("op.carry_keys('orders', to='generator', allocator=rowkey.keys_of_the_model)")
        assert db.sql("INSERT INTO orders DEFAULT VALUES RETURNING id") == [(121,)]


def test_a_rebuilt_sqlite_table_keeps_all_else_and_is_never_half_done(database):
    db = database("sqlite")
    for statement in [
        "CREATE TABLE orders (code TEXT COLLATE NOCASE CHECK (code <> 'id INTEGER,'), "
        "[id] integer PRIMARY KEY AUTOINCREMENT, twice AS (id * 2))",
        "CREATE TABLE order_lines (order_id REFERENCES orders ON DELETE CASCADE)",
        "CREATE INDEX lowered ON orders (lower(code))",
        "CREATE VIEW codes AS SELECT code FROM orders",
        "CREATE TRIGGER lines AFTER INSERT ON orders "
        "BEGIN INSERT INTO order_lines VALUES (new.id); END",
        "INSERT INTO orders (code) VALUES ('a')",
    ]:
        db.sql(statement)

    def everything():
        definitions = db.sql("SELECT replace(sql, '\"', '') FROM sqlite_master ORDER BY name")
        return str(definitions).lower(), db.sql("SELECT * FROM orders, order_lines, codes")

    before = everything()
    with opener("sqlalchemy") as open_orders:
        orders = open_orders(db, "ours")
        orders.sql("PRAGMA foreign_keys = ON")
        with pytest.raises(rowkey.InvalidValueError, match="foreign_keys = OFF"):
            orders.run("op.carry_keys('orders', to='counter')")
        orders.sql("PRAGMA foreign_keys = OFF")
        orders.run("op.carry_keys('orders', to='counter')")
        assert "[id] bigint primary key," in everything()[0]
        orders.run("op.carry_keys('orders', to='generator')")
    assert everything() == before
