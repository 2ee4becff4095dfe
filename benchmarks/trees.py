"""A tree of 20,000 rows in one table that refers to itself, on PostgreSQL"""

import random
from collections import defaultdict

import sqlalchemy as sa
from django.db import connections, models, transaction
from sqlalchemy import orm

import rowkey.django
import rowkey.sqlalchemy
from benchmarks.harness import Peer, calls
from tests.support import servers
from tests.support.databases import Database
from tests.support.shops import django_alias

ROWS = 20_000
_chance = random.Random(1)
PARENTS = [None, *(_chance.randrange(row) for row in range(1, ROWS))]


def rows():
    with servers.PostgreSQL() as server:
        yield from with_sqlalchemy(Database(server))
        yield from with_django(Database(server))


def with_sqlalchemy(database):
    class Base(orm.DeclarativeBase):
        pass

    class Node(Base):
        __tablename__ = "nodes"
        id = orm.mapped_column(sa.BigInteger, primary_key=True)
        number = orm.mapped_column(sa.Integer)
        parent_id = orm.mapped_column(sa.ForeignKey("nodes.id"))
        parent = orm.relationship("Node", remote_side=id)

    Base.metadata.create_all(engine := sa.create_engine(database.sqlalchemy_url()))

    def related():
        nodes = []
        for number, parent in enumerate(PARENTS):
            nodes.append(Node(number=number, parent=None if parent is None else nodes[parent]))
        with orm.Session(engine) as session, session.begin():
            session.add_all(nodes)

    def ahead(insert):
        nodes = [Node(number=number) for number in range(ROWS)]
        with orm.Session(engine) as session, session.begin():
            rowkey.sqlalchemy.assign_keys(session, nodes)
            for node, parent in zip(nodes[1:], PARENTS[1:], strict=True):
                node.parent_id = nodes[parent].id
            insert(session, nodes)

    for insert in (orm.Session.add_all, orm.Session.bulk_save_objects):
        yield from calls(
            f"SQLAlchemy, `assign_keys` and `{insert.__name__}`",
            lambda insert=insert: ahead(insert),
            Peer("`add_all` of related objects", related, 2),
            rounds=5,
            unit="ms",
        )
    engine.dispose()


def with_django(database):
    alias = django_alias(database)

    class Node(models.Model):
        id = models.BigAutoField(primary_key=True)
        number = models.IntegerField()
        parent = models.ForeignKey("self", models.CASCADE, null=True)

        class Meta:
            app_label = "trees"

    with connections[alias].schema_editor() as editor:
        editor.create_model(Node)
    depths, levels = [], defaultdict(list)
    for row, parent in enumerate(PARENTS):
        depths.append(0 if parent is None else depths[parent] + 1)
        levels[depths[row]].append(row)

    def insert(groups, has_keys=False):
        nodes = [Node(number=number) for number in range(ROWS)]
        with transaction.atomic(alias):
            if has_keys:
                rowkey.django.assign_keys(nodes, alias)
            for group in groups:
                for row in filter(None, group):
                    nodes[row].parent_id = nodes[PARENTS[row]].id
                if len(group) == 1:
                    nodes[group[0]].save(using=alias)
                else:
                    Node.objects.using(alias).bulk_create(nodes[row] for row in group)

    yield from calls(
        "Django, `assign_keys` and one `bulk_create`",
        lambda: insert([range(ROWS)], has_keys=True),
        Peer("`save` of each", lambda: insert([row] for row in range(ROWS))),
        Peer(f"`bulk_create` for each of {len(levels)} levels", lambda: insert(levels.values())),
        rounds=3,
        unit="ms",
    )
    connections[alias].close()
