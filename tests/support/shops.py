"""A parent and a child table with one kind of key, behind the same few calls in both ORMs."""

import contextlib
import itertools
import uuid
from functools import cache, partial

import django
import sqlalchemy as sa
from django.conf import settings
from django.db import connections, models, transaction
from sqlalchemy import orm

import rowkey.django as fields
import rowkey.sqlalchemy as columns
from rowkey import TypeId, Ulid, UnifiedId


class UserId(TypeId, prefix="user"):
    pass


def user_text():
    return str(UserId.new())


def identity_column():
    return orm.mapped_column(sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)


KINDS = {
    "allocated": (int, columns.allocated_key, fields.AllocatedField),
    "snowflake": (int, columns.snowflake_key, fields.SnowflakeField),
    "unified": (UnifiedId, columns.unified_key, fields.UnifiedIdField),
    "comb": (uuid.UUID, columns.comb_key, fields.CombField),
    "sqlserver-comb": (uuid.UUID, columns.sqlserver_comb_key, fields.SqlServerCombField),
    "uuid7": (uuid.UUID, columns.uuid7_key, fields.UUID7Field),
    "ulid": (Ulid, columns.ulid_key, fields.UlidField),
    "typeid": (
        UserId,
        partial(columns.typeid_key, UserId),
        partial(fields.TypeIdField, prefix=UserId),
    ),
}
KINDS |= {
    f"compact-{kind}": (KINDS[kind][0], *(partial(each, compact=True) for each in KINDS[kind][1:]))
    for kind in ("unified", "comb", "typeid")
}
BASELINES = {
    "identity": (int, identity_column, models.BigAutoField),
    "uuid4": (
        uuid.UUID,
        lambda: orm.mapped_column(sa.Uuid, primary_key=True, default=uuid.uuid4),
        lambda **options: models.UUIDField(default=uuid.uuid4, **options),
    ),
    "text": (
        str,
        lambda: orm.mapped_column(sa.String(31), primary_key=True, default=user_text),
        lambda **options: models.CharField(max_length=31, default=user_text, **options),
    ),
}
EVERY = KINDS | BASELINES


def table_name(kind, role):
    return f"{kind.replace('-', '_')}_{role}"


class SqlAlchemyShop:
    def __init__(self, kind, database):
        id_type, key, _ = EVERY[kind]

        class Base(orm.DeclarativeBase):
            pass

        class Parent(Base):
            __tablename__ = table_name(kind, "parent")
            id: orm.Mapped[id_type] = key()
            number: orm.Mapped[int]

        class Child(Base):
            __tablename__ = table_name(kind, "child")
            id: orm.Mapped[id_type] = key()
            parent_id: orm.Mapped[id_type] = orm.mapped_column(sa.ForeignKey(Parent.id))
            parent = orm.relationship(Parent)

        self.Parent, self.Child = Parent, Child
        self.engine = sa.create_engine(database.sqlalchemy_url())
        Base.metadata.create_all(self.engine)

    def insert(self, numbers, bulk=False, id=None, commit=True):
        """Each parent with one child. Returns the parents' ids."""
        with orm.Session(self.engine) as session:
            parents = [self.Parent(number=number, **{"id": id} if id else {}) for number in numbers]
            for parent in parents:
                session.add(self.Child(parent=parent))
                if not bulk:
                    session.flush()
            session.flush()
            ids = [parent.id for parent in parents]
            if commit:
                session.commit()
            return ids

    def _scalars(self, query):
        with orm.Session(self.engine) as session:
            return list(session.scalars(query))

    def numbers(self, *ids):
        return sorted(self._scalars(sa.select(self.Parent.number).where(self.Parent.id.in_(ids))))

    def page(self, after=None, size=None):
        query = sa.select(self.Parent.id).order_by(self.Parent.id).limit(size)
        return self._scalars(query if after is None else query.where(self.Parent.id > after))

    def joined(self, number):
        query = (
            sa.select(self.Child.parent_id).join(self.Parent).where(self.Parent.number == number)
        )
        return self._scalars(query)

    def read(self):
        return self._scalars(sa.select(self.Parent))

    def close(self):
        self.engine.dispose()


_aliases = (f"shop{number}" for number in itertools.count())


def set_up_django():
    if not settings.configured:
        settings.configure(DATABASES={"default": {}})
        django.setup()


def django_alias(database, user=None):
    set_up_django()
    configured = connections.configure_settings({"default": database.django_settings(user)})
    connections.settings[alias := next(_aliases)] = configured["default"]
    return alias


@cache
def django_models(kind):
    set_up_django()

    def model(role, **attributes):
        name = table_name(kind, role)
        meta = type("Meta", (), {"app_label": "shops", "db_table": name})
        key = EVERY[kind][2](primary_key=True)
        return type(
            name, (models.Model,), {"__module__": __name__, "Meta": meta, "id": key, **attributes}
        )

    parent = model("parent", number=models.IntegerField())
    return parent, model("child", parent=models.ForeignKey(parent, models.CASCADE, db_index=False))


class DjangoShop:
    def __init__(self, kind, database):
        self.Parent, self.Child = django_models(kind)
        self.alias = django_alias(database)
        self.parents, self.children = (
            each.objects.using(self.alias) for each in (self.Parent, self.Child)
        )
        with connections[self.alias].schema_editor() as editor:
            editor.create_model(self.Parent)
            editor.create_model(self.Child)

    def insert(self, numbers, bulk=False, id=None, commit=True):
        parents = [self.Parent(number=number, **{"id": id} if id else {}) for number in numbers]
        with transaction.atomic(self.alias):
            if bulk:
                self.parents.bulk_create(parents)
                self.children.bulk_create(self.Child(parent_id=parent.id) for parent in parents)
            else:
                for parent in parents:
                    parent.save(using=self.alias)
                    self.Child(parent=parent).save(using=self.alias)
            transaction.set_rollback(not commit, self.alias)
        return [parent.id for parent in parents]

    def numbers(self, *ids):
        return sorted(self.parents.filter(id__in=ids).values_list("number", flat=True))

    def page(self, after=None, size=None):
        found = self.parents.all() if after is None else self.parents.filter(id__gt=after)
        return list(found.order_by("id").values_list("id", flat=True)[:size])

    def joined(self, number):
        return [child.parent_id for child in self.children.filter(parent__number=number)]

    def read(self):
        return list(self.parents.all())

    def close(self):
        connections[self.alias].close()


@contextlib.contextmanager
def open_shop(framework, kind, database):
    shop = {"sqlalchemy": SqlAlchemyShop, "django": DjangoShop}[framework](kind, database)
    with contextlib.closing(shop):
        yield shop
