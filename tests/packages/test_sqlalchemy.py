"""The packages around SQLAlchemy, under each kind of key and under the stock keys."""

import traceback
import uuid

import pytest
import sqlalchemy as sa
import sqlmodel
from fastapi import FastAPI
from fastapi.testclient import TestClient
from sqlalchemy import orm

from tests.packages.matrix import DATABASES, KINDS, assert_as_printed
from tests.support.shops import EVERY

STOCK = {"UUIDField": "uuid4", "CharField": "text", "BigAutoField": "identity"}


def shown(kind, key):
    """In JSON. A Snowflake is a string, since JavaScript would round it."""
    return key if kind in ("BigAutoField", "allocated") else str(key)


def plain_models(kind, engine):
    id_type, key, _ = EVERY[STOCK.get(kind, kind)]

    class Base(orm.DeclarativeBase):
        pass

    class Order(Base):
        __tablename__ = "orders"
        id: orm.Mapped[id_type] = key()
        note: orm.Mapped[str]
        customer_id: orm.Mapped[id_type] = orm.mapped_column(sa.ForeignKey("customers.id"))
        customer = orm.relationship("Customer")

    class Customer(Base):
        __tablename__ = "customers"
        id: orm.Mapped[id_type] = key()

    Base.metadata.drop_all(engine)
    Base.metadata.create_all(engine)
    with orm.Session(engine, expire_on_commit=False) as session, session.begin():
        session.add(order := Order(note="a", customer=Customer()))
    return Order, order


def check_sqlmodel(kind, engine):
    """SQLModel with FastAPI: a plain `foreign_key`, JSON and its schema"""
    id_type, key, _ = EVERY[STOCK.get(kind, kind)]

    class Base(sqlmodel.SQLModel, registry=orm.registry()):
        pass

    class Hero(Base, table=True):
        id: id_type | None = sqlmodel.Field(default=None, sa_column=key().column)
        team_id: id_type | None = sqlmodel.Field(default=None, foreign_key="team.id")

    class Team(Base, table=True):
        id: id_type | None = sqlmodel.Field(default=None, sa_column=key().column)

    Base.metadata.create_all(engine)
    app = FastAPI()

    @app.get("/teams/{id}")
    def heroes(id: id_type) -> list[Hero]:
        with sqlmodel.Session(engine) as session:
            return session.exec(sqlmodel.select(Hero).join(Team).where(Team.id == id)).all()

    with sqlmodel.Session(engine, expire_on_commit=False) as session:
        session.add(team := Team())
        session.flush()
        session.add(hero := Hero(team_id=team.id))
        session.commit()
    expected = {"id": shown(kind, hero.id), "team_id": shown(kind, team.id)}
    assert TestClient(app).get(f"/teams/{team.id}").json() == [expected]
    fields = app.openapi()["components"]["schemas"]["Hero"]["properties"].values()
    json_type = "string" if isinstance(expected["id"], str) else "integer"
    assert [field["anyOf"][0]["type"] for field in fields] == [json_type] * 2


def check_marshmallow(kind, engine):
    """marshmallow-sqlalchemy"""
    from marshmallow_sqlalchemy import SQLAlchemyAutoSchema

    Order, order = plain_models(kind, engine)

    class Schema(SQLAlchemyAutoSchema):
        class Meta:
            model = Order
            include_fk = include_relationships = load_instance = True

    dumped = Schema().dump(order)
    assert dumped["id"] == shown(kind, order.id)
    assert dumped["customer_id"] == shown(kind, order.customer_id)
    if not isinstance(dumped["customer"], uuid.UUID):  # It leaves a related UUID as it is.
        assert dumped["customer"] == dumped["customer_id"]
    with orm.Session(engine) as session:
        assert Schema().load(dumped | {"note": "b"}, session=session) is session.scalar(
            sa.select(Order)
        )
        assert kind == "CharField" or Schema().validate(dumped | {"id": "junk"}, session=session)


def check_sqladmin(kind, engine):
    """sqladmin: lists, editing, creating, export"""
    from sqladmin import Admin, ModelView

    Order, order = plain_models(kind, engine)

    class View(ModelView, model=Order):
        column_list = ("id", "customer_id", "customer.id")
        column_searchable_list = ("id",)

    Admin(app := FastAPI(), engine).add_view(View)
    client = TestClient(app, "http://testserver/admin/order", follow_redirects=False)
    assert f"details/{order.id}" in client.get(f"/list?search={str(order.id)[:1]}").text
    assert client.get(f"/details/{order.id}").status_code == 200
    keys = [shown(kind, key) for key in (order.id, order.customer_id, order.customer_id)]
    assert [list(row.values()) for row in client.get("/export/json").json()] == [keys]
    for url in (f"/edit/{order.id}", "/create"):
        form = {"note": "b", "customer": str(order.customer_id)}
        assert client.post(url, data=form).status_code == 302
    with engine.connect() as connection:
        assert connection.scalars(sa.select(Order.note)).all() == ["b", "b"]


@pytest.mark.parametrize("name", DATABASES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_manuals_table_is_what_happens(database, kind, name):
    engine, failures = sa.create_engine(database(name).sqlalchemy_url()), {}
    for check in (check_sqlmodel, check_marshmallow, check_sqladmin):
        try:
            failures[check.__doc__] = check(kind, engine)
        except Exception:
            failures[check.__doc__] = traceback.format_exc()
    engine.dispose()
    assert_as_printed(kind, name, failures)
