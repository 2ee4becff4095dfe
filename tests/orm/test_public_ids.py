"""A public id in a model: it reads as text, and finds the row of its key or none."""

from functools import cache

import pytest
import sqlalchemy as sa
import sqlmodel
from django.core.exceptions import FieldError, ImproperlyConfigured
from django.db import connections, models
from django.db.migrations.state import ModelState
from django.db.models import F, Max, Q, Value
from django.db.models.functions import Cast, Coalesce, Concat, Length, Rank
from sqlalchemy import orm

from rowkey import InvalidValueError, PublicIds
from rowkey.django import AllocatedField, PublicIdField
from rowkey.sqlalchemy import allocated_key, public_id
from tests.support.shops import django_alias, set_up_django

SECRET = "correct horse battery staple"
orders, lines = PublicIds(SECRET, "order"), PublicIds(SECRET, "line")
FIRST, SECOND, THIRD = map(orders.encrypt, (1, 2, 3))
NO_ROW = ["junk", "", "1", 1, True, lines.encrypt(1), orders.encrypt(2**40), FIRST[:-1], "a\0"]
three_databases = pytest.mark.parametrize("name", ["sqlite", "postgresql", "mariadb"])


@cache
def django_models():
    set_up_django()

    class Shown(models.Model):
        public_id = PublicIdField(orders)

        class Meta:
            abstract, app_label = True, "public"

    class Order(Shown):
        id = models.AutoField(primary_key=True)
        number = models.IntegerField(null=True, blank=True)
        receipt = PublicIdField(lines, "number")

    class Rush(Order):
        class Meta:
            app_label = "public"

    class Line(models.Model):
        id = AllocatedField(primary_key=True)
        public_id = PublicIdField(lines)
        order = models.ForeignKey(Order, models.CASCADE, null=True)

        class Meta:
            app_label = "public"

    return Order, Rush, Line


@pytest.fixture
def shop(database, name):
    connection = connections[alias := django_alias(database(name))]
    with connection.schema_editor() as editor:
        for model in django_models():
            editor.create_model(model)
    Orders, Rushes, Lines = (model.objects.using(alias) for model in django_models())
    Orders.create(), Orders.create(), Rushes.create(number=7)
    Lines.create(order_id=1), Lines.create()
    yield Orders.order_by("public_id"), Rushes, Lines.order_by("id")
    connection.close()


@three_databases
def test_django_finds_selects_and_joins_by_it(shop):
    Orders, Rushes, Lines = shop
    assert Orders.get(public_id=SECOND).id == Orders.get(public_id=Value(SECOND)).id == 2
    assert [each.public_id for each in Orders.exclude(public_id=SECOND)] == [FIRST, THIRD]
    assert list(Orders.filter(public_id__gt=FIRST).values_list("id", flat=True)) == [2, 3]
    assert list(Orders.in_bulk([FIRST, *NO_ROW], field_name="public_id")) == [FIRST]
    assert Orders.values().first() == {"id": 1, "number": None}
    assert Orders.values("id", "public_id").first() == {"id": 1, "public_id": FIRST}
    assert Orders.aggregate(last=Max("public_id")) == {"last": THIRD}
    assert Orders.annotate(it=F("public_id")).get(it=FIRST).it == FIRST
    assert Lines.get(order__public_id=FIRST).public_id == lines.encrypt(1)
    assert Orders.get(public_id__in=Lines.values("order__public_id")).id == 1
    assert list(Lines.values_list("order__public_id", flat=True)) == [FIRST, None]
    assert Lines.get(order__public_id=None).id == Lines.exclude(order__public_id=FIRST).get().id
    assert Rushes.get(public_id=THIRD, receipt=lines.encrypt(7)).receipt == lines.encrypt(7)
    assert Orders.filter(public_id=FIRST).update(number=5) == 1


@three_databases
def test_django_matches_no_row_for_what_is_not_an_id_of_one(shop):
    Orders, _, Lines = shop
    for bad in NO_ROW:
        assert not Orders.filter(Q(public_id=bad) | Q(public_id__in=[bad]) | Q(public_id__gt=bad))
        assert not Lines.filter(order__public_id=bad)
        assert Orders.exclude(public_id=bad).exclude(public_id__in=[bad, FIRST]).count() == 2
        assert Lines.exclude(order__public_id=bad).count() == 2
    with pytest.raises(FieldError):
        Orders.filter(public_id__endswith="1")


@pytest.mark.parametrize("name", ["sqlite"])
def test_a_django_object_has_one_once_it_has_a_key_and_nothing_records_it(shop):
    Orders, Order = shop[0], django_models()[0]
    assert [Order().public_id, Order(id="1").public_id] == [None, FIRST]
    (order := Orders.first()).clean_fields()
    with pytest.raises(AttributeError, match="cannot be set"):
        Orders.get_or_create(public_id=orders.encrypt(9))
    order.refresh_from_db()
    order.save()
    assert list(ModelState.from_model(Order).fields) == ["id", "number"]


@pytest.mark.parametrize("name", ["sqlite"])
def test_no_django_function_shows_the_key(shop):
    Orders, _, Lines = shop
    text = models.CharField()
    for function in (
        Concat("order__public_id", Value("!"), output_field=text),
        Cast("public_id", text),
        Cast(Coalesce("order__public_id", "public_id"), text),
        Length("public_id"),
    ):
        with pytest.raises(FieldError, match="still its integer key"):
            Lines.annotate(shown=function)
    assert Orders.aggregate(n=models.Count("public_id"), top=Max("public_id")) == {
        "n": 3,
        "top": THIRD,
    }
    ranked = models.Window(Rank(), partition_by="public_id", order_by="public_id")
    assert {each.rank for each in Orders.annotate(rank=ranked)} == {1}


def test_a_django_key_that_is_no_integer_is_refused():
    set_up_django()

    class Named(models.Model):
        name = models.CharField(primary_key=True, max_length=5)
        public_id = PublicIdField(orders)

        class Meta:
            app_label = "public"

    with pytest.raises(ImproperlyConfigured, match="shows an integer"):
        Named.objects.filter(public_id=FIRST)


class Base(orm.DeclarativeBase):
    pass


class Shown:
    public_id = public_id(orders)


class Order(Shown, Base):
    __tablename__ = "orders"
    id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
    number: orm.Mapped[int | None]
    receipt = public_id(lines, "number")


class Line(Base):
    __tablename__ = "lines"
    id: orm.Mapped[int] = allocated_key()
    public_id = public_id(lines)
    order_id = orm.mapped_column(sa.ForeignKey("orders.id"))
    order = orm.relationship(Order)


@pytest.fixture
def session(database, name):
    Base.metadata.create_all(engine := sa.create_engine(database(name).sqlalchemy_url()))
    with orm.Session(engine) as session:
        session.add_all([first := Order(), Order(), Order(number=7), Line(order=first), Line()])
        assert first.public_id is None
        session.commit()
        yield session
    engine.dispose()


def found(session, *conditions):
    return session.scalars(sa.select(Order.id).where(*conditions).order_by(Order.public_id)).all()


@three_databases
def test_sqlalchemy_finds_selects_and_joins_by_it(session):
    assert found(session, Order.public_id == SECOND) == [2]
    assert found(session, Order.public_id != SECOND) == [1, 3]
    assert found(session, Order.public_id.in_([FIRST, THIRD, *NO_ROW])) == [1, 3]
    assert found(session, Order.public_id > FIRST, Order.receipt.is_(None)) == [2]
    row = session.execute(sa.select(Order.id, Order.public_id).filter_by(public_id=FIRST)).one()
    assert row._asdict() == {"id": 1, "public_id": FIRST}
    assert session.scalar(sa.select(Order.public_id).order_by(Order.public_id.desc())) == THIRD
    other = orm.aliased(Order)
    joined = sa.select(Line.public_id, other.public_id).outerjoin(other).order_by(Line.id)
    assert session.execute(joined).all() == [(lines.encrypt(1), FIRST), (lines.encrypt(2), None)]
    assert len(session.execute(joined.where(other.public_id == FIRST)).all()) == 1
    prepared = sa.select(Order).where(Order.public_id == sa.bindparam("id"))
    third = session.scalar(prepared, {"id": THIRD})
    assert (third.public_id, third.receipt) == (THIRD, lines.encrypt(7))
    session.execute(sa.update(Order).where(Order.public_id == THIRD).values(number=8))
    assert vars(third)["number"] == 8


@three_databases
def test_sqlalchemy_matches_no_row_for_what_is_not_an_id_of_one(session):
    id = Order.public_id
    for bad in NO_ROW:
        assert found(session, (id == bad) | id.in_([bad]) | (id > bad)) == []
        assert found(session, id != bad, ~(id == bad), id.not_in([bad, FIRST])) == [2, 3]
    with pytest.raises(InvalidValueError, match="compared whole"):
        id.like("order%")


@pytest.mark.parametrize("name", ["sqlite"])
def test_no_sqlalchemy_function_shows_the_key(session):
    shown = Order.public_id
    for function in (sa.cast(shown, sa.String), sa.func.upper(sa.func.max(shown))):
        with pytest.raises(InvalidValueError, match="still its integer key"):
            session.execute(sa.select(function))
    assert session.execute(sa.select(sa.func.count(shown), sa.func.min(shown))).one()[1] == FIRST


def test_sqlmodel_and_dataclasses():
    class Own(sqlmodel.SQLModel, registry=orm.registry()):
        pass

    class Hero(Own, table=True):
        id: int | None = sqlmodel.Field(default=None, primary_key=True)
        public_id = public_id(orders)

    class Data(orm.MappedAsDataclass, orm.DeclarativeBase):
        metadata = Own.metadata

    class Note(Data):
        __tablename__ = "notes"
        id: orm.Mapped[int] = allocated_key()
        public_id = public_id(orders)

    Own.metadata.create_all(engine := sa.create_engine("sqlite://"))
    with sqlmodel.Session(engine) as session:
        for model in (Hero, Note):
            session.add(row := model())
            assert row.public_id is None
            assert session.exec(sqlmodel.select(model).where(model.public_id == FIRST)).one() is row
            assert session.exec(sqlmodel.select(model.public_id)).one() == row.public_id == FIRST
            with pytest.raises((AttributeError, ValueError)):
                row.public_id = SECOND
