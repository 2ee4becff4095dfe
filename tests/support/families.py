"""A key with everything that refers to it, migrated through Django's or Alembic's operations."""

import contextlib
import uuid
from functools import partial

import sqlalchemy as sa
from alembic.migration import MigrationContext
from alembic.operations import Operations
from django.db import connections, migrations, models
from django.db.migrations.state import ProjectState

import rowkey.django as fields
import rowkey.sqlalchemy as types
from tests.support.shops import django_alias

KEYS = {
    "stock uuid": (models.UUIDField, sa.Uuid),
    "stock text": (partial(models.CharField, max_length=40), partial(sa.String, 40)),
    "stock integer": (models.BigIntegerField, sa.BigInteger),
    "uuid7": (fields.UUID7Field, types.UuidType),
    "comb": (fields.CombField, types.CombType),
    "ulid": (fields.UlidField, types.UlidType),
    "unified": (fields.UnifiedIdField, types.UnifiedIdType),
    "user": (partial(fields.TypeIdField, prefix="user"), partial(types.TypeIdType, "user")),
    "team": (partial(fields.TypeIdField, prefix="team"), partial(types.TypeIdType, "team")),
}
KEYS |= {
    f"compact {name}": tuple(partial(each, compact=True) for each in pair)
    for name, pair in KEYS.items()
    if not name.startswith("stock")
}


def uuids(count):
    return [uuid.uuid4() for _ in range(count)]


class DjangoFamily:
    """Each parent has the one before as its boss, a profile, a note on that, and a child."""

    def __init__(self, database, key):
        self.connection = connections[django_alias(database)]
        self.state, self._done = ProjectState(), []
        link = partial(models.ForeignKey, on_delete=models.CASCADE)
        auto = partial(models.AutoField, primary_key=True)
        one = models.OneToOneField("f.parent", models.CASCADE, primary_key=True)
        tables = {
            "parent": {"id": self._key(key), "boss": link("f.parent", null=True)},
            "profile": {"parent": one},
            "note": {"id": auto(), "profile": link("f.profile", related_name="+")},
            "child": {"id": auto(), "parent": link("f.parent", db_constraint=False)},
            "club": {"id": auto(), "members": models.ManyToManyField("f.parent")},
        }
        self.run(
            *(
                migrations.CreateModel(name, list(columns.items()), {"db_table": name})
                for name, columns in tables.items()
            )
        )

    def _key(self, key):
        return KEYS[key][0](primary_key=True)

    def run(self, *operations, atomic=True, collect_sql=False):
        migration = migrations.Migration("step", "f")
        migration.operations = operations
        with self.connection.schema_editor(atomic=atomic, collect_sql=collect_sql) as editor:
            after = migration.apply(self.state.clone(), editor, collect_sql)
        if collect_sql:
            return "\n".join(editor.collected_sql)
        self._done.append((migration, self.state))
        self.state = after
        self.state.clear_delayed_apps_cache()

    def undo(self):
        migration, self.state = self._done.pop()
        with self.connection.schema_editor() as editor:
            migration.unapply(self.state.clone(), editor)

    def alter(self, key):
        self.run(migrations.AlterField("parent", "id", self._key(key)))

    def convert(self, key):
        self.run(fields.ConvertKey("parent", "id", self._key(key)))

    def declare(self, key):
        """Change the model, and not the tables."""
        alter = migrations.AlterField("parent", "id", self._key(key))
        self.run(migrations.SeparateDatabaseAndState(state_operations=[alter]))

    def rows(self, name):
        return self.state.apps.get_model("f", name).objects.using(self.connection.alias)

    def insert(self, ids):
        for boss, id in zip([None, *ids], ids, strict=False):
            self.rows("parent").create(id=id, boss_id=boss)
            self.rows("profile").create(parent_id=id)
            self.rows("note").create(profile_id=id)
            self.rows("child").create(parent_id=id)
        self.rows("club").create().members.set(ids)

    def joined(self):
        """Each parent's id in order, with its boss's, through every link."""
        notes = self.rows("note").filter(
            profile__parent__child__isnull=False, profile__parent__club__isnull=False
        )
        pairs = notes.order_by("id").values_list("profile__parent__id", "profile__parent__boss")
        return list(pairs)

    def finds(self, id):
        return self.rows("parent").filter(id=id).exists()

    def count_other_than(self, *ids):
        return self.rows("parent").exclude(id__in=ids).exclude(id=ids[0]).count()

    def close(self):
        self.connection.close()


class AlembicFamily:
    def __init__(self, database, key):
        self.engine, self._done = sa.create_engine(database.sqlalchemy_url()), []
        self.declare(key)
        self.tables["parent"].metadata.create_all(self.engine)

    def declare(self, key):
        metadata, self.type = sa.MetaData(), KEYS[key][1]()
        self.key, auto = key, partial(sa.Column, "id", sa.Integer, primary_key=True)
        columns = {
            "parent": [
                sa.Column("id", self.type, primary_key=True, autoincrement=False),
                sa.Column("boss_id", sa.ForeignKey("parent.id")),
            ],
            "profile": [sa.Column("parent_id", sa.ForeignKey("parent.id"), primary_key=True)],
            "note": [auto(), sa.Column("profile_id", sa.ForeignKey("profile.parent_id"))],
            "child": [
                auto(),
                sa.Column("parent_id", sa.ForeignKey("parent.id", ondelete="CASCADE"), index=True),
            ],
        }
        self.tables = {name: sa.Table(name, metadata, *each) for name, each in columns.items()}

    @contextlib.contextmanager
    def migration(self):
        with self.engine.connect() as connection:
            context = MigrationContext.configure(connection, opts={"transactional_ddl": True})
            with context.begin_transaction():
                yield Operations(context)

    def alter(self, key, old=None):
        """As autogenerate writes it: each column alone, with the old type as it is reflected."""
        reflected = sa.inspect(self.engine).get_columns("parent")[0]["type"]
        names = [("child", "parent_id"), ("note", "profile_id"), ("parent", "id")]
        with self.migration() as op:
            for table, column in [*names, ("parent", "boss_id"), ("profile", "parent_id")]:
                with op.batch_alter_table(table) as batch:
                    batch.alter_column(
                        column,
                        existing_type=old or reflected,
                        type_=KEYS[key][1](),
                        existing_nullable=(table, column)
                        not in [names[2], ("profile", "parent_id")],
                    )
        self._done.append((partial(self.alter, old=KEYS[key][1]()), self.key))
        self.declare(key)

    def convert(self, key):
        with self.migration() as op:
            op.convert_key("parent", type_=KEYS[key][1](), existing_type=self.type)
        self._done.append((self.convert, self.key))
        self.declare(key)

    def undo(self):
        step, key = self._done.pop()
        step(key)
        self._done.pop()

    def insert(self, ids):
        with self.engine.begin() as connection:
            for boss, id in zip([None, *ids], ids, strict=False):
                rows = [{"id": id, "boss_id": boss}, {"parent_id": id}, {"profile_id": id}]
                for table, row in zip(self.tables.values(), [*rows, rows[1]], strict=True):
                    connection.execute(table.insert(), row)

    def _select(self, query):
        with self.engine.connect() as connection:
            return [tuple(row) for row in connection.execute(query)]

    def joined(self):
        parent, profile, note, child = self.tables.values()
        every = note.join(profile).join(parent).join(child)
        return self._select(sa.select(parent).select_from(every).order_by(note.c.id))

    def finds(self, id):
        parent = self.tables["parent"]
        return bool(self._select(sa.select(1).where(parent.c.id == id)))

    def count_other_than(self, *ids):
        id = self.tables["parent"].c.id
        return len(self._select(sa.select(id).where(id.not_in(ids), ~(id == ids[0]))))

    def close(self):
        self.engine.dispose()


def open_family(framework, database, key):
    family = {"django": DjangoFamily, "sqlalchemy": AlembicFamily}[framework]
    return contextlib.closing(family(database, key))


def chain(ids):
    """What `joined` gives for those ids."""
    return list(zip(ids, [None, *ids], strict=False))
