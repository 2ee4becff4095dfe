"""An orders table whose key can be changed by unedited migrations, behind one face for both ORMs.

A key is "stock", "ours", or either with "32" after it. Lines refer to orders, as a foreign key.
"""

import contextlib
import itertools
import textwrap

import sqlalchemy as sa
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from alembic.operations import Operations
from django.db import IntegrityError, connections, migrations, models, transaction
from django.db.migrations.state import ProjectState
from sqlalchemy import orm
from sqlalchemy.dialects import mysql, postgresql, sqlite

import rowkey
import rowkey.django
import rowkey.sqlalchemy
from tests.support.shops import django_alias


class SqlAlchemyOrders:
    Conflict = sa.exc.IntegrityError

    def __init__(self, database, key, user=None, table="orders", schema=None):
        self.engine = sa.create_engine(database.sqlalchemy_url(user=user))
        self.table, self.schema, self.downgrades = table, schema, []
        self.declare(key)

    def declare(self, key):
        class Base(orm.DeclarativeBase):
            metadata = sa.MetaData(schema=self.schema)

        narrow = key.endswith("32")
        stock = sa.Integer if narrow else sa.BigInteger().with_variant(sa.Integer, "sqlite")

        class Order(Base):
            __tablename__ = self.table
            if key.startswith("stock"):
                __table_args__ = ({"sqlite_autoincrement": True},)
                id = orm.mapped_column(stock, primary_key=True)
            else:
                id = rowkey.sqlalchemy.allocated_key(bits=32 if narrow else 64)
            code = orm.mapped_column(sa.Integer, unique=True)

        class Line(Base):
            __tablename__ = "order_lines"
            order_id = orm.mapped_column(
                stock, sa.ForeignKey(Order.id), primary_key=True, autoincrement=False
            )

        self.key, self.Order = key, Order

    def create(self):
        self.migrate(self.key)

    def migrate(self, key):
        self.declare(key)
        with self.engine.begin() as connection:
            options = {"compare_server_default": True}
            context = MigrationContext.configure(connection, opts=options)
            script = produce_migrations(context, self.Order.metadata)
            up, down = (
                render_python_code(steps, render_item=context.opts["render_item"])
                for steps in (script.upgrade_ops, script.downgrade_ops)
            )
        self.run(up)
        self.downgrades.append(down)
        return up

    def roll_back_to(self, key):
        self.run(self.downgrades.pop())
        self.declare(key)

    def run(self, code):
        with self.engine.begin() as connection:
            names = {"op": Operations(MigrationContext.configure(connection))}
            exec(textwrap.dedent(f"    {code}"), names | {"sa": sa, "rowkey": rowkey})

    def rename(self, table):
        self.run(f"op.rename_table({self.table!r}, {table!r})")
        if self.key.startswith("ours"):
            self.run(f"op.carry_keys({table!r}, renamed_from={self.table!r})")
        self.table = table
        self.declare(self.key)

    def save(self, *objects, commit=True, **values):
        with orm.Session(self.engine) as session:
            session.add_all(objects := objects or [self.Order(**values)])
            session.flush()
            key = objects[-1].id
            if commit:
                session.commit()
            return key

    def bulk(self, codes, conflicts=None):
        name = self.engine.dialect.name
        statement = {"sqlite": sqlite, "postgresql": postgresql}.get(name, mysql).insert(self.Order)
        if conflicts and name in ("sqlite", "postgresql"):
            statement = statement.on_conflict_do_nothing()
        elif conflicts == "ignore":
            statement = statement.prefix_with("IGNORE")
        elif conflicts:
            statement = statement.on_duplicate_key_update(code=statement.inserted.code)
        with orm.Session(self.engine) as session, session.begin():
            session.execute(statement, [{"code": code} for code in codes])

    def assign_keys(self, objects):
        with orm.Session(self.engine) as session:
            rowkey.sqlalchemy.assign_keys(session, objects)

    def sql(self, statement):
        """On the application's connection."""
        with self.engine.begin() as connection:
            connection.exec_driver_sql(statement)

    def close(self):
        self.engine.dispose()


class DjangoOrders:
    Conflict = IntegrityError
    _labels = (f"orders{number}" for number in itertools.count())

    def __init__(self, database, key, user=None, table="orders", schema=None):
        self.connection = connections[django_alias(database, user)]
        self.connection.inc_thread_sharing()  # So that the test's own thread may close it.
        if schema:
            table = ".".join(map(self.connection.ops.quote_name, (schema, table)))
        self.label, self.applied = next(self._labels), []
        fields = [("id", self.field(key)), ("code", models.IntegerField(null=True, unique=True))]
        order = models.OneToOneField(f"{self.label}.Order", models.CASCADE, primary_key=True)
        self.initial = self.migration(
            migrations.CreateModel("Order", fields, {"db_table": table}),
            migrations.CreateModel("Line", [("order", order)], {"db_table": "order_lines"}),
        )
        self.state = self.initial.mutate_state(ProjectState())

    @staticmethod
    def field(key):
        if key.startswith("ours"):
            return rowkey.django.AllocatedField(primary_key=True, bits=32 if "32" in key else 64)
        return (models.AutoField if "32" in key else models.BigAutoField)(primary_key=True)

    @property
    def Order(self):
        return self.state.apps.get_model(self.label, "Order")

    def migration(self, *operations):
        made = migrations.Migration("step", self.label)
        made.operations = operations
        return made

    def create(self):
        with self.connection.schema_editor() as editor:
            self.initial.apply(ProjectState(), editor)

    def apply(self, *operations):
        self.applied.append((migration := self.migration(*operations), self.state.clone()))
        with self.connection.schema_editor() as editor:
            self.state = migration.apply(self.state, editor)

    def migrate(self, key):
        self.apply(migrations.AlterField("Order", "id", self.field(key)))

    def roll_back_to(self, key):
        migration, self.state = self.applied.pop()
        with self.connection.schema_editor() as editor:
            migration.unapply(self.state.clone(), editor)

    def rename(self, table):
        self.apply(migrations.AlterModelTable("Order", table))

    def save(self, *objects, commit=True, **values):
        with transaction.atomic(self.connection.alias):
            for order in objects or [self.Order(**values)]:
                order.save(using=self.connection.alias)
            transaction.set_rollback(not commit, self.connection.alias)
        return order.id

    def bulk(self, codes, conflicts=None):
        options = {"ignore_conflicts": conflicts == "ignore"}
        if conflicts == "update":
            options = {"update_conflicts": True, "update_fields": ["code"]}
            if self.connection.features.supports_update_conflicts_with_target:
                options["unique_fields"] = ["code"]
        orders = [self.Order(code=code) for code in codes]
        return self.Order.objects.using(self.connection.alias).bulk_create(orders, **options)

    def assign_keys(self, objects):
        rowkey.django.assign_keys(objects, using=self.connection.alias)

    def sql(self, statement):
        with self.connection.cursor() as cursor:
            cursor.execute(statement)

    def close(self):
        self.connection.close()


@contextlib.contextmanager
def opener(framework):
    """Each call is another process, as far as rowkey's state goes."""
    kind = {"sqlalchemy": SqlAlchemyOrders, "django": DjangoOrders}[framework]
    with contextlib.ExitStack() as stack:

        def open_orders(database, key, create=False, **options):
            orders = stack.enter_context(contextlib.closing(kind(database, key, **options)))
            if create:
                orders.create()
            return orders

        yield open_orders
